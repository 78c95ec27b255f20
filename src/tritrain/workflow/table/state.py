"""A table with its labels at one moment. A change gives a new state, which shares what it can."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.learners.blas import one_blas_thread
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.model.table_model import TableModel
from tritrain.queries.checks import with_check_rows
from tritrain.queries.finding import find_class
from tritrain.queries.informative import choose_queries
from tritrain.tables import Table
from tritrain.tables.names import quoted
from tritrain.targets import UNLABELED
from tritrain.targets.arrays import require_classes
from tritrain.targets.classes import Labels
from tritrain.trust.assessment import Assessment
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.estimates.promise import Promise
from tritrain.trust.fit import Fit
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.table.checking import RowChoice, check_fit
from tritrain.workflow.table.dataset import Dataset, columns_in, find_groups, labels_in
from tritrain.workflow.table.edits import Edits
from tritrain.workflow.table.origin import Origin
from tritrain.workflow.table.recipe import Recipe
from tritrain.workflow.table.sample import TableSample

_NAMES_ALONE = (
    " Names alone do only if there are two or more, they are words rather than codes, and a text "
    "is read by its meaning."
)


class Checked(NamedTuple):
    found: Assessment
    promise: Promise | None
    model: TableModel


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
    _checked: dict[float | None, Checked] = field(default_factory=dict, init=False)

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
        if earlier and earlier.frame.index.equals(table.cells.index):
            return cls(origin, recipe, named, sample, edits, table, labels, earlier, True)
        dataset = columns_in(table, labels, recipe.columns, recipe.group, sample.n_rows)
        return cls(origin, recipe, named, sample, edits, table, labels, dataset)

    def with_edits(self, edits: Edits, named: Sequence[Any] | None = None) -> Self:
        sample, labeled = self.sample, edits.labels.dropna().index
        former = self.edits.labels.dropna().index
        if not sample.stays_with(labeled.symmetric_difference(former)):
            sample = self.origin.draw(self.recipe, labeled)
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
        if "fit" in vars(self):
            vars(fresh)["fit"] = self.fit
        return fresh

    @cached_property
    def fit(self) -> Fit:
        labels, dataset = self.labels, self.dataset
        with one_blas_thread():
            rows = dataset.rows.known_on(labels.codes >= 0)
        method, classes = self.recipe.make_method(), labels.target.classes
        is_untested = self.table.cells.index.isin(self.edits.untested) & (labels.codes >= 0)
        untested = np.flatnonzero(is_untested) if is_untested.any() else None
        return Fit(method, rows, labels.codes, classes, dataset.schema, untested)

    @property
    def order(self) -> np.ndarray:
        """The one from which random rows are drawn."""
        return np.argsort(self.sample.places.priority.to_numpy())

    @one_blas_thread()  # The same rows on any number of cores.
    def choose(
        self, n: int, find: Any = None, audit: bool = False
    ) -> tuple[np.ndarray, Interval | None]:
        """Places in the sample, and with `find` how many rows of that class remain."""
        codes, order, target = self.labels.codes, self.order, self.labels.target
        rng = np.random.default_rng(self.recipe.seed)
        if audit and find is not None:
            raise InputError("An audit is a random sample, so it cannot also find a class.")
        if audit:
            return order[codes[order] == UNLABELED][:n], None
        if find is None:
            return with_check_rows(choose_queries(self.fit, n, rng), codes, order), None
        code = target.codes(pd.Series([find], dtype=object))[0]
        if code < 0 or not (np.any(codes == code) or self.fit.can_learn):
            known = f" The classes are {quoted(target.names)}." * bool(target.classes)
            raise InputError(f"--find needs a row that is labeled {find!r}.{known}")
        return find_class(self.fit, code, n, self.sample.n_rows - int(np.sum(codes >= 0)), rng)

    @one_blas_thread()
    def checked(self, max_error: float | None = None, progress: Progress = silent) -> Checked:
        if max_error not in self._checked:
            self._require_labels()
            cells, target, schema = self.table.cells, self.labels.target, self.dataset.schema
            groups = find_groups(cells, schema, self.recipe.group, self.labels.codes >= 0)
            choice = RowChoice(self.order, groups, self.sample.n_rows)
            found, promise = check_fit(self.fit, choice, self.recipe, max_error, progress)
            codes, answers = self.labels.codes, found.probabilities.argmax(axis=1)
            model = TableModel(
                target.name,
                target.classes,
                target.unlabeled,
                schema,
                SavedEstimator.of_fit(found.fit, np.where(codes >= 0, codes, answers)),
                found.calibration,
                found.outlook,
            )
            self._checked[max_error] = Checked(found, promise, model)
        return self._checked[max_error]

    def describe(self) -> dict[str, Any]:
        """The part of the summary that needs no fit."""
        labels, schema, n_rows = self.labels, self.dataset.schema, self.sample.n_rows
        given = np.bincount(labels.codes[labels.codes >= 0], minlength=len(labels.target.classes))
        n_labeled, reading = int(given.sum()), list(self.origin.like.decisions)
        if len(labels.codes) < n_rows:
            reading.append(
                f"The model learned from every labeled row and {len(labels.codes) - n_labeled:,} "
                "others, drawn at random."
            )
        return {
            "source": self.origin.source.name,
            "target": self.origin.target,
            "rows": n_rows,
            "labeled": n_labeled,
            "unlabeled": n_rows - n_labeled,
            "classes": dict(zip(labels.target.names, given.tolist(), strict=True)),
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
        if len(corrected) and not self.fit.hiding(corrected).can_learn:
            raise InputError(
                f"The labels here are {len(corrected):,} corrected answers, and a model that knew "
                "only its own errors would be worse than the one that made them. Add the labeled "
                "rows from which that one learned, or give --classes again if it started from "
                "those. Or label some rows: tritrain suggest picks them."
            )
        if self.fit.can_learn:
            return
        if self.edits.labels.empty and not self.named:
            self.origin.require_target()
        try:
            require_classes(len(np.unique(self.labels.codes[self.labels.codes >= 0])))
        except InputError as error:
            names = _NAMES_ALONE * bool(self.named)
            raise InputError(
                f"{error}{names} tritrain suggest picks rows worth labeling."
            ) from None
