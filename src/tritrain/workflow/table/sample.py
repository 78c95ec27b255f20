"""The rows that a fit sees: every labeled one, and a bounded, seeded sample of the others."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.limits import LABELED_IN_PARTS
from tritrain.tables import Table
from tritrain.tables.names import find_column, quoted
from tritrain.tables.sources import Part, Source
from tritrain.targets.answers import corrections, differing
from tritrain.targets.classes import has_label
from tritrain.workflow.progress import Progress, counted
from tritrain.workflow.workers import Workers

MAX_DRAWN = 20_000


def priorities(ordinals: np.ndarray, seed: int) -> np.ndarray:
    """A random order of the rows, lowest first. It depends on each row's place and on no block."""
    offset = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    return pd.util.hash_array(ordinals.astype(np.uint64) + offset)


@dataclass(frozen=True, eq=False)
class TableSample:
    """Rows of data, indexed by their position in the whole table.

    `places` has, for each, its `part`, its `priority`, whether it is `pinned` (kept whatever its
    priority), and whether an earlier answer for it was `corrected`.
    """

    table: Table
    places: pd.DataFrame
    n_rows: int  # Of data, in all that was read.

    @classmethod
    def merge(cls, pieces: Iterable[Self]) -> Self:
        """Join pieces in order, keeping the sample bounded all the way."""
        pieces = iter(pieces)
        merged = next(pieces)._thinned()
        for piece in pieces:
            merged = merged._joined(piece._thinned())._thinned()
            LABELED_IN_PARTS.check(int(merged.places.pinned.sum()), "The table")
        return merged

    def stays_with(self, positions: pd.Index) -> bool:
        """Whether labeling or clearing these rows would leave the sample as it is."""
        is_whole = len(self.places) == self.n_rows
        return is_whole or positions.isin(self.places.priority.nsmallest(MAX_DRAWN).index).all()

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
        table = self.table
        table = replace(table, cells=table.cells[kept], row_numbers=table.row_numbers[kept])
        return replace(self, table=table, places=self.places[kept])

    def _joined(self, other: Self) -> Self:
        table = replace(
            self.table,
            cells=pd.concat([self.table.cells, other.table.cells]),
            row_numbers=np.concatenate([self.table.row_numbers, other.table.row_numbers]),
        )
        return type(self)(table, pd.concat([self.places, other.places]), self.n_rows + other.n_rows)


def draw_sample(
    source: Source,
    like: Table,
    target: str,
    options: ColumnOptions,
    pinned: pd.Index,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> TableSample:
    """Parts give the sample that one file of the same rows would. `like` has their columns."""
    scan = partial(_scan, like=like, target=target, options=options, pinned=pinned, seed=seed)
    if not source.is_split:
        return scan((0, source.parts[0]))
    pieces = workers.map(scan, enumerate(source.parts))
    return TableSample.merge(counted(pieces, "Reading the parts", len(source.parts), progress))


def _scan(
    job: tuple[int, Part],
    like: Table,
    target: str,
    options: ColumnOptions,
    pinned: pd.Index,
    seed: int,
) -> TableSample:
    number, part = job
    ordinal = part.start[1]

    def piece(block: Table) -> TableSample:
        nonlocal ordinal
        data = block.data_rows()
        cells = data.cells if target in data.cells else data.cells.assign(**{target: None})
        if odd := sorted(set(like.cells) ^ set(cells)):
            raise InputError(f"{part.path} and the first part differ in the columns {quoted(odd)}.")
        ordinals = np.arange(ordinal, ordinal := ordinal + len(cells))
        is_labeled, corrected = has_label(cells[target], options), corrections(cells, target)
        is_corrected = cells.index.isin(() if corrected is None else corrected.index)
        if corrected is not None and len(corrected):  # Where the target has another, that counts.
            is_corrected[is_corrected] = ~differing(cells[target][is_corrected], corrected)
        places = {
            "part": number,
            "priority": priorities(ordinals, seed),
            "pinned": is_labeled | is_corrected | cells.index.isin(pinned),
            "corrected": is_corrected,
        }
        return TableSample(
            replace(data, cells=cells), pd.DataFrame(places, cells.index), len(cells)
        )

    blocks = part.blocks()
    return TableSample.merge(map(piece, chain([next(blocks, like)], blocks)))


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
    return replace(block, cells=cells, row_numbers=np.zeros(0, int), asides={}), target, notes
