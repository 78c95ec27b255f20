"""Whether new rows look like those that a model was trained on, and which cells are unreadable."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tritrain.columns.kinds.base import Column, Finding
from tritrain.columns.kinds.measured import Measured
from tritrain.columns.profile import BLANK, LOW, ODD, count_cells
from tritrain.tables.cells import Cells
from tritrain.tables.names import quoted

RowNumbers = Sequence[int] | np.ndarray | None

_SURPRISE = 12.0  # A share this surprising comes by chance less than once in e**12 times.
_EXAMPLES = 3
_MOST_NOTES = 20


@dataclass(frozen=True, eq=False)
class _Tally:
    column: Column
    counts: np.ndarray
    examples: tuple[str, ...]  # Of the odd cells, all different.
    first_odd: tuple[str, ...]  # The first of them, with their rows.
    respelled: int  # Cells of another convention than the column's, beside doubtful ones.
    is_mixed: bool  # Whether doubtful cells stand beside some that follow different conventions.

    @classmethod
    def of(cls, found: Finding, rows: RowNumbers) -> "_Tally":
        column, parsed = found.column, found.parsed
        examples, first, respelled = [], [], 0
        if len(odd := parsed.odd.nonzero()[0]):
            text = Cells(found.cells.column.iloc[odd]).text
            examples = text.unique()[:_EXAMPLES].to_pylist()
            numbers = odd + 1 if rows is None else np.asarray(rows)[odd]
            shown = zip(text[:_EXAMPLES].to_pylist(), numbers, strict=False)
            first = [f"{quoted([cell])} in row {row}" for cell, row in shown]
        if parsed.doubtful and isinstance(column, Measured) and column.convention:
            respelled = parsed.excess(column.convention)
        counts = count_cells(parsed, column.profile.edges if column.profile else ())
        is_mixed = bool(parsed.doubtful and (respelled or all(parsed.misfits.values())))
        return cls(column, counts, tuple(examples), tuple(first), respelled, is_mixed)

    def __add__(self, other: "_Tally") -> "_Tally":
        return _Tally(
            self.column,
            self.counts + other.counts,
            tuple(dict.fromkeys(self.examples + other.examples))[:_EXAMPLES],
            (self.first_odd + other.first_odd)[:_EXAMPLES],
            self.respelled + other.respelled,
            self.is_mixed or other.is_mixed,
        )


@dataclass(frozen=True, eq=False)
class Drift:
    """Counts from blocks of new rows. Start from `Drift()` and add each block's with `+`."""

    tallies: dict[str, _Tally] = field(default_factory=dict)

    @classmethod
    def of(cls, findings: Sequence[Finding], rows: RowNumbers) -> "Drift":
        return cls({found.column.name: _Tally.of(found, rows) for found in findings})

    def __add__(self, other: "Drift") -> "Drift":
        tallies = dict(self.tallies)
        for name, tally in other.tallies.items():
            tallies[name] = tallies[name] + tally if name in tallies else tally
        return Drift(tallies)

    @property
    def mixes_conventions(self) -> bool:
        return any(tally.is_mixed for tally in self.tallies.values())

    def notes(self) -> list[str]:
        """A sentence for each column that is unlike what the model was trained on."""
        notes = [
            f"The column {name!r} is unlike the training rows: {'; '.join(changes)}."
            for name, tally in self.tallies.items()
            if (changes := _changes(tally))
        ]
        if len(notes) > _MOST_NOTES:
            notes[_MOST_NOTES:] = [f"So are {len(notes) - _MOST_NOTES:,} more columns."]
        return notes

    def strays(self) -> list[str]:
        """A sentence for each column with unreadable cells, which names the first by row."""
        return [
            f"In {name!r}, what is no {tally.column.kind} was read as missing: "
            + ", ".join(tally.first_odd)
            + (f" and {n_odd - _EXAMPLES:,} more." if n_odd > _EXAMPLES else ".")
            for name, tally in self.tallies.items()
            if tally.column.has_strays and (n_odd := tally.counts[ODD])
        ]


def _changes(tally: _Tally) -> list[str]:
    column, now = tally.column, tally.counts.tolist()
    if column.profile is None:
        return []
    then, edges = list(column.profile.counts), column.profile.edges
    changes = []
    if _has_grown(now, then, [BLANK], 0.05):
        changes.append(_compare(now, then, [BLANK], "are blank"))
    # Even where training met no surprise, it may have missed categories this rare.
    unmet = 0 if column.has_strays else _SURPRISE * sum(now) / max(sum(then), 1)
    if (now[ODD] > unmet and not then[ODD]) or _has_grown(now, then, [ODD], 0.01):
        what = f"no readable {column.kind}" if column.has_strays else "a new category"
        changes.append(
            f"{now[ODD]:,} of {sum(now):,} cells hold {what}, such as "
            f"{quoted(tally.examples)}, and {column.odd_fate}"
        )
    if tally.respelled and isinstance(column, Measured):
        option = column.convention_option.replace("_", "-")
        changes.append(
            f"{tally.respelled:,} of its cells do not fit --{option} {column.convention!r}, "
            "by which the others were read"
        )
    now, then = ([0, 0, *counts[LOW:]] for counts in (now, then))
    for ranges, margin, what in column.shifts(edges) if edges else []:
        if _has_grown(now, then, ranges, margin):
            return [*changes, _compare(now, then, ranges, what)]
    return changes


def _share(counts: list[int], part: list[int]) -> float:
    return sum(counts[place] for place in part) / sum(counts)


def _compare(now: list[int], then: list[int], part: list[int], what: str) -> str:
    share, before = _share(now, part), _share(then, part)
    return f"{share:.0%} of its cells {what}, against {before:.0%} in training"


def _has_grown(now: list[int], then: list[int], part: list[int], margin: float) -> bool:
    """Whether a share rose by more than `margin`, and by more than chance (a G-test)."""
    if not (sum(now) and sum(then)) or _share(now, part) <= _share(then, part) + margin:
        return False
    table = np.array([[c[part].sum(), c.sum() - c[part].sum()] for c in np.array([now, then])])
    if table.min() < 0:
        return False
    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    seen = table > 0
    return bool(np.sum(table[seen] * np.log(table[seen] / expected[seen])) > _SURPRISE)
