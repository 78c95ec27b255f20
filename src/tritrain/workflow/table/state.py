"""A table with its labels at one moment. A change gives a new state, which shares what it can."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from tritrain.errors import InputError
from tritrain.learners.blas import one_blas_thread
from tritrain.queries.checks import with_check_rows
from tritrain.tables import Table
from tritrain.targets.base import Labels
from tritrain.trust.estimates.accuracy import Interval
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.table.dataset import Dataset, columns_in, find_groups, labels_in
from tritrain.workflow.table.edits import Edits
from tritrain.workflow.table.origin import Origin
from tritrain.workflow.table.recipe import Recipe
from tritrain.workflow.table.sample import TableSample
from tritrain.workflow.trainers import trainer_class
from tritrain.workflow.trainers.base import Outcome, Trainer


@dataclass(frozen=True, eq=False)
class TableState:
    """`table`, `labels` and `dataset` are about the rows of the `sample`."""

    origin: Origin
    recipe: Recipe
    named: Sequence[Any]  # The classes that were named before any row had them.
    sample: TableSample
    edits: Edits
    table: Table
    labels: Labels
    dataset: Dataset
    is_stale: bool = False  # Which columns are ignored or flagged depends on the labels.
    _checked: dict[float | None, Outcome] = field(default_factory=dict, init=False)

    @classmethod
    def read(
        cls,
        origin: Origin,
        recipe: Recipe,
        named: Sequence[Any],
        sample: TableSample,
        edits: Edits,
        earlier: Dataset | None = None,
    ) -> Self:
        """The columns of an `earlier` state are kept if they are of the same rows."""
        table = origin.edited(sample.table, edits)
        labels = labels_in(table, origin.target, recipe.columns, sample.n_rows, named)
        if (stored := edits.as_stored(sample.table.cells.get(origin.target), labels)) is not edits:
            return cls.read(origin, recipe, named, sample, stored, earlier)
        if earlier and earlier.frame.index.equals(table.cells.index):
            return cls(origin, recipe, named, sample, edits, table, labels, earlier, True)
        dataset = columns_in(table, labels, recipe.columns, recipe.group, sample.n_rows)
        return cls(origin, recipe, named, sample, edits, table, labels, dataset)

    def with_edits(self, edits: Edits, named: Sequence[Any] | None = None) -> Self:
        sample = self.sample
        if not sample.stays_with(edits.labels, self.edits.labels):
            sample = self.origin.draw(self.recipe, edits.labels)
        named = self.named if named is None else named
        return self.read(self.origin, self.recipe, named, sample, edits, self.dataset)

    def with_options(self, **columns: Any) -> Self:
        """With other options for the columns. No file is read again."""
        recipe = replace(self.recipe, columns=replace(self.recipe.columns, **columns))
        return self.read(self.origin, recipe, self.named, self.sample, self.edits, self.dataset)

    def refreshed(self) -> Self:
        """With the columns judged anew for these labels."""
        if not self.is_stale:
            return self
        recipe, earlier = self.recipe, self.dataset
        found = columns_in(
            self.table, self.labels, recipe.columns, recipe.group, self.sample.n_rows
        )
        if found.schema != earlier.schema:
            return replace(self, dataset=found, is_stale=False)
        fresh = replace(self, dataset=earlier.with_notes(found.notes), is_stale=False)
        if "trainer" in vars(self):
            vars(fresh)["trainer"] = self.trainer
        return fresh

    @cached_property
    def trainer(self) -> Trainer:
        labels, sample = self.labels, self.sample
        is_untested = self.table.cells.index.isin(self.edits.untested) & labels.is_labeled
        untested = np.flatnonzero(is_untested) if is_untested.any() else None
        order = np.argsort(sample.places.priority.to_numpy())
        kind = trainer_class(labels.target.task)
        return kind(labels, self.dataset, self.recipe, order, sample.n_rows, untested)

    @one_blas_thread()  # The same rows on any number of cores.
    def choose(
        self, n: int, find: Any = None, audit: bool = False
    ) -> tuple[np.ndarray, Interval | None]:
        """Places in the sample, and with `find` how many rows with that label remain."""
        trainer, rng = self.trainer, np.random.default_rng(self.recipe.seed)
        if audit and find is not None:
            raise InputError("An audit is a random sample, so it cannot also search for a label.")
        if find is not None:
            return trainer.find(find, n, rng)
        drawn = trainer.order[~self.labels.is_labeled[trainer.order]]
        return drawn[:n] if audit else with_check_rows(trainer.teach(n, rng), drawn), None

    @one_blas_thread()
    def checked(self, max_error: float | None = None, progress: Progress = silent) -> Outcome:
        if max_error not in self._checked:
            self._require_labels()
            cells, schema = self.table.cells, self.dataset.schema
            groups = find_groups(cells, schema, self.recipe.group, self.labels.is_labeled)
            steps = partial(progress, "Learning, and checking the result")
            self._checked[max_error] = self.trainer.check(groups, max_error, steps)
        return self._checked[max_error]

    def describe(self) -> dict[str, Any]:
        """The part of the summary that needs no fit."""
        labels, schema, n_rows = self.labels, self.dataset.schema, self.sample.n_rows
        n_labeled, reading = int(labels.is_labeled.sum()), list(self.origin.like.decisions)
        if (n_sampled := len(self.table.cells)) < n_rows:
            reading.append(
                f"The model learned from every labeled row and {n_sampled - n_labeled:,} "
                "others, drawn at random."
            )
        return {
            "source": self.origin.source.name,
            "target": self.origin.target,
            "task": labels.target.task,
            "rows": n_rows,
            "labeled": n_labeled,
            "unlabeled": n_rows - n_labeled,
            **self.trainer.describe(),
            "columns": schema.kinds,
            "column_reasons": {column.name: column.reason for column in schema.columns},
            "reading": reading,
            "method": self.recipe.method,
            "notes": [*self.origin.notes, *labels.notes, *self.dataset.notes],
        }

    def locate(self, place: int) -> dict[str, Any]:
        """Where a row of the sample is in the user's files: its `row`, and any `part`."""
        row, source = {"row": int(self.sample.table.row_numbers[place])}, self.origin.source
        if not source.is_split:
            return row
        return {"part": source.files[self.sample.places.part.iloc[place]].name, **row}

    def _require_labels(self) -> None:
        corrected = np.flatnonzero(self.sample.places.corrected)
        if len(corrected) and self.trainer.shortage(corrected):
            raise InputError(
                f"The labels here are {len(corrected):,} corrected answers, and a model that knew "
                "only its own errors would be worse than the one that made them. Add the labeled "
                "rows from which that one learned, or give --classes again if it started from "
                "those. Or label some rows: tritrain suggest picks them."
            )
        if shortage := self.trainer.shortage():
            if self.edits.labels.empty and not self.named:
                self.origin.require_target()
            raise InputError(f"{shortage} tritrain suggest picks rows worth labeling.")
