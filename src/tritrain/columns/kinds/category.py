"""A column of categories, which is what any column is that is nothing else."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns.digests import Levels
from tritrain.columns.kinds.base import FEWEST_IDS, NEARLY_UNIQUE, Column, Finding
from tritrain.columns.parsed import Parsed
from tritrain.columns.profile import LOW, ODD, Profile, count_cells
from tritrain.columns.spellings import group_spellings, match_spellings, tidy
from tritrain.tables.cells import MISSING_MARKS, Cells
from tritrain.tables.names import quoted

_FEW_LEVELS = 64


@dataclass(frozen=True, eq=False, kw_only=True)
class Codes(Parsed):
    """`values` are places among the column's levels, and -1 for any other cell."""

    names: dict[int, str]  # Of the levels that these cells have.
    cells: Cells


@dataclass(frozen=True)
class Category(Column):
    kind, option = "category", "categorical"
    stored_as = "category column"
    has_strays = False

    levels: Levels = field(default_factory=Levels)  # In order, or else the most frequent first.
    ordered: bool = False

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        counts = cells.counts[cells.is_filled]
        is_id = counts.sum() >= FEWEST_IDS and len(counts) >= NEARLY_UNIQUE * counts.sum()
        if cells.is_ordered or not is_id:
            return cls.assume(name, cells, case)
        found = cls(name)._find_levels(cells, case, fewest=2)
        found.column = replace(found.column, reason=f"{len(counts):,} different values")
        found.is_id = True
        return found

    @classmethod
    def assume(cls, name: str, cells: Cells, case: str | None = None) -> Finding:
        order = np.arange(len(cells.counts)) if cells.is_ordered else None
        return cls(name)._find_levels(cells, case, order)

    def examine(self, cells: Cells) -> Finding:
        return self._find_levels(cells, "keep", self._match(cells)[0] if self.ordered else None)

    def _find_levels(
        self, cells: Cells, case: str | None, order: np.ndarray | None = None, fewest: int = 1
    ) -> Finding:
        """`order` ranks the distinct values. Those in under `fewest` cells get no level."""
        kept = cells.is_filled.copy()
        if "NA" not in cells.missing and len(kept) < 300 and "NA" in cells.spellings:
            others = [cells.spellings[place] for place in np.flatnonzero(kept)]
            if others and all(re.fullmatch("[A-Z]{2,5}", other) for other in others):
                kept[cells.spellings.index("NA")] = True  # Namibia, or North America.
        groups = group_spellings(cells, kept & (cells.counts >= fewest), case)
        ranks = list(range(len(groups.names)))
        if order is not None:
            ranks.sort(key=lambda rank: order[groups.members[rank][0]])
        elif len(ranks) > _FEW_LEVELS:  # Among so many, a value seen once is a name and no help.
            ranks = [rank for rank in ranks if groups.counts[rank] > 1]
        places = np.full(len(kept), -1)
        for place, rank in enumerate(ranks):
            for member in groups.members[rank]:
                places[member] = place
        names = [groups.names[rank] for rank in ranks]
        reason = f"{len(groups.names):,} different values"
        column = replace(self, reason=reason, levels=Levels.of(names), ordered=order is not None)
        found = Finding(column, cells, _codes(cells, places, ~kept, dict(enumerate(names))))
        if groups.merged:
            merged = groups.describe_merged()
            found.notes.append(f"In {self.name!r}, spellings were read as one value: {merged}.")
        if groups.doubtful:
            found.notes.append(
                f"In {self.name!r}, {quoted(groups.doubtful[0])} were kept apart. "
                "--label-case merge reads them as one value."
            )
        return found

    def parse(self, cells: Cells) -> Codes:
        places, names = self._match(cells)
        blank = cells.is_mark(cells.distinct[1], MISSING_MARKS) & (places < 0)
        return _codes(cells, places, blank, names)

    def _match(self, cells: Cells) -> tuple[np.ndarray, dict[int, str]]:
        """Each distinct value's place among the levels or -1, and the names at those places."""
        names = self.levels.names_like(cells.spellings)
        return np.array([*names, -1])[match_spellings(cells, list(names.values()))], names

    def to_array(self, parsed: Parsed) -> Any:
        """Each cell under its level's name. Any other value follows the levels, under its own."""
        assert isinstance(parsed, Codes)
        renumbered = np.full(len(self.levels) + 1, -1)
        renumbered[list(parsed.names)] = np.arange(len(parsed.names))
        codes, categories = renumbered[parsed.values], list(parsed.names.values())
        if parsed.odd.any():
            others, spellings = pd.factorize(parsed.cells.distinct[0][parsed.odd])
            tidied = pd.Index([tidy(parsed.cells.spellings[i]) for i in spellings], dtype="str")
            categories = list(dict.fromkeys([*categories, *tidied]))
            codes[parsed.odd] = pd.Index(categories).get_indexer(tidied)[others]
        return pd.Categorical.from_codes(codes, pd.Index(categories, dtype="str"), self.ordered)

    @property
    def outputs(self) -> list[int]:
        return [len(self.levels)] if self.levels else []

    def encode(self, parsed: Parsed) -> np.ndarray:
        return np.where(parsed.values < 0, np.nan, parsed.values)[:, None]

    def decode(self, values: np.ndarray, seen: pd.Series) -> Any:
        # Only real cells know a category's name, and whether it is stored as text or a number.
        examples = seen
        if isinstance(seen.dtype, pd.CategoricalDtype):
            examples = pd.concat([seen, pd.Series(seen.dtype.categories, dtype=seen.dtype)])
        example = np.full(len(self.levels) + 1, -1)
        example[self.parse(Cells(examples)).values] = np.arange(len(examples))
        codes = np.nan_to_num(np.rint(values).clip(0, len(self.levels) - 1), nan=-1).astype(int)
        rows = np.where(example[codes] < 0, np.arange(len(values)) % len(seen), example[codes])
        return examples.take(rows).reset_index(drop=True)

    def profiled(self, parsed: Parsed) -> Self:
        # Good and Turing: a cell counts as new if, without it, its value would not be a level.
        counts, seen = count_cells(parsed, ()), np.bincount(parsed.values + 1)[1:]
        fewest = 2 if counts[ODD] else 1
        n_new = fewest * np.count_nonzero(seen == fewest)
        counts[[ODD, LOW]] += n_new, -n_new
        return replace(self, profile=Profile((), tuple(counts.tolist())))


def _codes(cells: Cells, places: np.ndarray, blank: np.ndarray, names: dict[int, str]) -> Codes:
    rows, odd = cells.distinct[0], (places < 0) & ~blank
    return Codes(places[rows], blank[rows], odd[rows], names=names, cells=cells)
