"""Where a table being labeled comes from, and reading its rows from there."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from tritrain.tables import Table
from tritrain.tables.names import find_column
from tritrain.tables.sources import Source
from tritrain.workflow.cluster.checks import require_inputs
from tritrain.workflow.progress import Progress
from tritrain.workflow.table.edits import Edits
from tritrain.workflow.table.recipe import Recipe
from tritrain.workflow.table.sample import TableSample, draw_sample, find_target
from tritrain.workflow.workers import open_workers


@dataclass(frozen=True, eq=False)
class Origin:
    source: Source
    like: Table  # No rows, under the table's columns.
    target: str
    is_new_target: bool
    notes: list[str]
    scheduler: str | None
    progress: Progress

    @classmethod
    def of(cls, source: Source, wanted: str, scheduler: str | None, progress: Progress) -> Self:
        like, target, notes = find_target(source, wanted)
        with open_workers(scheduler) as workers:
            if source.is_split:
                require_inputs(workers, source.files)
            source = source.measured(workers.map)
        return cls(source, like, target, bool(notes), notes, scheduler, progress)

    def draw(self, recipe: Recipe, edited: pd.Series) -> TableSample:
        """`edited` has labels by position, with None for one that is cleared."""
        about = self.source, self.like, self.target, recipe.columns
        with open_workers(self.scheduler) as workers:
            return draw_sample(*about, edited, recipe.seed, workers, self.progress)

    def edited(self, table: Table, edits: Edits) -> Table:
        cells = edits.applied_to(table.cells)
        return replace(table, cells=cells, row_numbers=self.source.numbers_of(cells.index))

    def whole(self, edits: Edits) -> Table:
        """Every row of data, in memory."""
        cells = pd.concat([block.data_rows().cells for block in self.source.blocks()]).sort_index()
        if self.target not in cells:
            cells[self.target] = pd.Series(index=cells.index, dtype="str")
        return self.edited(replace(self.like, cells=cells), edits)

    def require_target(self) -> None:
        """Refuse a target that had to be added, with the names that may have been meant."""
        if self.is_new_target:
            find_column(self.like.cells.columns.drop(self.target), self.target)
