"""The rows that a fit sees: every labeled one, and a bounded, seeded sample of the others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.limits import LABELED_IN_PARTS
from tritrain.tables import Table
from tritrain.tables.names import find_column, quoted
from tritrain.tables.parts.part import Part
from tritrain.tables.parts.stack import File, Stack
from tritrain.tables.sources import Source
from tritrain.targets.amounts.reading import like_amounts, may_hold_amount
from tritrain.targets.classes import has_label
from tritrain.targets.corrections import corrections, differing
from tritrain.workflow.progress import Progress, counted
from tritrain.workflow.workers import Workers

MAX_DRAWN = 20_000

_LAST = 2**64 - 1  # Of the priorities.
_SPARE = 1.25
_PIECE_ROWS = 200  # A piece takes as much memory as so many rows, even if it has none.


def priorities(ordinals: np.ndarray, seed: int) -> np.ndarray:
    """A random order of the rows, lowest first. It depends on each row's place and on no block."""
    offset = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return pd.util.hash_array(ordinals.astype(np.uint64) + offset)


def given_and_cleared(labels: pd.Series) -> tuple[pd.Index, pd.Index]:
    """The positions at which edits give a label, and those at which they clear one."""
    return labels.index[labels.notna()], labels.index[labels.isna()]


@dataclass(frozen=True, eq=False)
class TableSample:
    """Rows of data, indexed by their position in the whole table.

    `places` has, for each, the number of its file in `part`, its `priority`, whether it is `pinned`
    (kept whatever its priority), and whether an earlier answer for it was `corrected`.
    """

    table: Table
    places: pd.DataFrame
    n_rows: int  # Of data, in all that was read.

    @classmethod
    def merge(cls, pieces: Iterable[Self]) -> Self:
        """Join pieces, keeping the sample bounded all the way, and put the rows in order."""
        waiting: list[Self] = []
        n_waiting, most, n_pinned = 0, 2 * MAX_DRAWN, 0
        for piece in pieces:
            waiting.append(piece := piece._thinned())
            n_waiting += len(piece.places) + _PIECE_ROWS
            n_pinned += int(piece.places.pinned.sum())
            if len(waiting) > 1:
                LABELED_IN_PARTS.check(n_pinned, "The table")
            if n_waiting > most:  # Only once it has doubled, or many labels would be copied often.
                waiting = [cls._joined(waiting)._thinned()]
                n_waiting = len(waiting[0].places)
                most = 2 * max(n_waiting, MAX_DRAWN)
        merged = cls._joined(waiting)._thinned()
        index = merged.places.index
        return merged if index.is_monotonic_increasing else merged._taken(index.argsort())

    def stays_with(self, labels: pd.Series, former: pd.Series) -> bool:
        """Whether these edits, in place of the `former`, would draw the same rows."""
        if len(self.places) == self.n_rows <= MAX_DRAWN:
            return True
        first = self.places.loc[self.places.priority.nsmallest(MAX_DRAWN).index]
        (given, cleared), (once_given, once_cleared) = map(given_and_cleared, (labels, former))
        changed = given.symmetric_difference(once_given).union(cleared.difference(once_cleared))
        is_crowded = (first.pinned | first.index.isin(given.union(once_given))).mean() > 0.5
        is_kept = changed.isin(self.places.index) | changed.isin(given)
        return bool(changed.empty or (not is_crowded and changed[is_kept].isin(first.index).all()))

    def _thinned(self) -> Self:
        """The first rows by priority, labeled or not, so that labeling one changes no other."""
        if len(self.places) <= MAX_DRAWN:
            return self
        priority, kept = self.places.priority.to_numpy(), self.places.pinned.to_numpy().copy()
        free = np.flatnonzero(~kept)
        kept[np.argpartition(priority, MAX_DRAWN)[:MAX_DRAWN]] = True
        fewest = MAX_DRAWN // 2  # Even in a table that is mostly labeled.
        if len(free) > fewest:
            free = free[np.argpartition(priority[free], fewest)[:fewest]]
        kept[free] = True
        return self._taken(np.flatnonzero(kept))

    def _taken(self, rows: np.ndarray) -> Self:
        table = self.table
        table = replace(table, cells=table.cells.take(rows), row_numbers=table.row_numbers[rows])
        return replace(self, table=table, places=self.places.take(rows))

    @classmethod
    def _joined(cls, pieces: list[Self]) -> Self:
        if len(pieces) == 1:
            return pieces[0]
        table = replace(
            pieces[0].table,
            cells=pd.concat([piece.table.cells for piece in pieces]),
            row_numbers=np.concatenate([piece.table.row_numbers for piece in pieces]),
        )
        places = pd.concat([piece.places for piece in pieces])
        return cls(table, places, sum(piece.n_rows for piece in pieces))


def draw_sample(
    source: Source,
    like: Table,
    target: str,
    options: ColumnOptions,
    edited: pd.Series,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> TableSample:
    """Parts give the sample that one file of the same rows would. `like` has their columns."""
    first = (source.held or next(source.first_blocks())).cells
    if options.task is None and target in first and _has_na_among_amounts(first[target], options):
        options = replace(options, task="amounts")  # Or each such row would be kept as a label.
    scan = _Scan(like, target, options, *given_and_cleared(edited), seed)
    if not source.is_split:
        return scan(source.parts[0])

    def drawn(ceiling: int) -> TableSample:
        pieces = workers.map(replace(scan, ceiling=ceiling), source.parts)
        steps = [len(part.paths) for part in source.parts]
        return TableSample.merge(counted(pieces, "Reading the parts", steps, progress))

    # Rows far down the order will not be drawn, so no part needs to hand them over.
    n_known = max(source.parts[-1].start[1], 1)
    ceiling = min(_LAST * int(_SPARE * MAX_DRAWN) // n_known, _LAST)
    sample = drawn(ceiling)
    is_low = sample.places.priority <= ceiling
    is_full = is_low.sum() >= MAX_DRAWN and (~sample.places.pinned).sum() >= MAX_DRAWN // 2
    return sample if is_full or ceiling == _LAST else drawn(_LAST)


def _has_na_among_amounts(cells: pd.Series, options: ColumnOptions) -> bool:
    cells = cells[:MAX_DRAWN]
    is_na = has_label(cells, options) & ~may_hold_amount(cells, options)
    return (
        bool(2 * is_na.sum() > len(cells))
        and not options.categorical
        and like_amounts(cells, options)
    )


@dataclass(frozen=True, eq=False)
class _Scan:
    """Finds a part's pinned rows, and those whose priority is at most `ceiling`."""

    like: Table
    target: str
    options: ColumnOptions
    given: pd.Index
    cleared: pd.Index
    seed: int
    ceiling: int = _LAST

    def __call__(self, part: Part) -> TableSample:
        blocks, nothing = part.blocks(), Stack.of(self.like, [File(0, Path(), self.like.layout)])
        return TableSample.merge(map(self._piece, chain([next(blocks, nothing)], blocks)))

    def _piece(self, block: Stack) -> TableSample:
        data, target = block.data_rows(), self.target
        cells = data.cells if target in data.cells else data.cells.assign(**{target: None})
        if odd := sorted(set(self.like.cells) ^ set(cells)):
            raise InputError(
                f"{block.files[0].path} and the first part differ in the columns {quoted(odd)}."
            )
        labeled_in = may_hold_amount if self.options.task == "amounts" else has_label
        is_labeled, corrected = labeled_in(cells[target], self.options), corrections(cells, target)
        is_corrected = cells.index.isin(() if corrected is None else corrected.index)
        if corrected is not None and len(corrected):  # Where the target has another, that counts.
            is_corrected[is_corrected] = ~differing(cells[target][is_corrected], corrected)
        places = {
            "part": data.file_numbers,
            "priority": priorities(block.ordinals, self.seed),
            "pinned": (is_labeled | is_corrected | cells.index.isin(self.given))
            & ~cells.index.isin(self.cleared),
            "corrected": is_corrected,
        }
        table = Table(cells, data.own_row_numbers, data.layout, data.declared, data.decisions)
        piece = TableSample(table, pd.DataFrame(places, cells.index), len(cells))
        is_kept = places["pinned"] | (places["priority"] <= self.ceiling)
        return piece if is_kept.all() else piece._taken(np.flatnonzero(is_kept))


def find_target(source: Source, wanted: str) -> tuple[Table, str, list[str]]:
    """No rows under the table's columns, the target's name, and a note if it had to be added."""
    notes = []
    for block in source.first_blocks():
        try:
            target = find_column(block.cells, wanted)
            break
        except InputError as error:
            lacking = error
    else:
        if wanted.strip().isdigit() or not wanted.strip():
            raise lacking
        target, notes = wanted, [f"{lacking} It was added, empty."]
    cells = block.cells[:0].copy()
    cells = cells if target in cells else cells.assign(**{target: None})
    like = Table(cells, np.zeros(0, int), block.layout, block.declared, block.decisions)
    return like, target, notes
