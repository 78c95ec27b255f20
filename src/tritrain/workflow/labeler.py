"""One table being labeled. The functions and the commands are thin callers of `Labeler`."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.features.frame import to_pandas
from tritrain.learners.blas import one_blas_thread
from tritrain.methods.core.parameters import whole_number
from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.model.table_model import TableModel, as_cells
from tritrain.queries.informative import choose_queries
from tritrain.tables import Table
from tritrain.tables.names import ROW_COLUMN, added_columns, find_column
from tritrain.tables.sources import frame_source, open_source
from tritrain.targets import UNLABELED
from tritrain.targets.answers import AnswerOptions, earlier_answers
from tritrain.targets.arrays import require_classes
from tritrain.trust.assessment import assess
from tritrain.trust.fit import Fit
from tritrain.workflow.answers import Answerer
from tritrain.workflow.dataset import columns_in, group_numbers, labels_in
from tritrain.workflow.edits import Edits, LabelFile
from tritrain.workflow.frames import with_answers
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.recipe import Recipe, split_options
from tritrain.workflow.result import LabelResult
from tritrain.workflow.sample import TableSample, draw_sample, find_target
from tritrain.workflow.sinks import MemorySink, Sink
from tritrain.workflow.summary import map_points, summarize
from tritrain.workflow.workers import open_workers

FilePath = str | os.PathLike[str]

_NEXT_ROWS = 10


class Labeler:
    """A table being labeled. It is read once, so that each round of labels costs one fit.

    Parameters
    ----------
    table : pandas or polars frame, or path
        A file, or a folder or pattern of parts. A frame keeps its index and dtypes, and is never
        changed. A text file's cells stay text, as they were typed.
    target : str or int
        The column of labels, by name or by number from 1. An empty cell or `?` has no label. A
        column that is not there yet is added.
    method : str
        A name that `--method` takes.
    settings : dict, optional
        Parameters of the method, by name.
    seed : int
        The same seed gives the same result.
    group : str, optional
        A column whose equal values mark rows that belong together, such as one patient's.
    labels : path or list of paths
        Filled-in files from `tritrain suggest`.
    probabilities : bool
        Add a column for each class to the result.
    min_confidence : float
        Leave less certain rows blank in the result.
    scheduler : str, optional
        The address of a Dask cluster that reads and answers the parts.
    progress : callable, optional
        Called with a stage's name, the steps done, and the steps in all or None.
    **options
        The command's options for reading, such as `sheet="2024"`, `ignore=["notes"]` or
        `unlabeled="-1"`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> iris = load_iris(as_frame=True)
    >>> labeler = Labeler(iris.data, "species")
    >>> for _ in range(3):
    ...     labeler.set_labels(iris.target[labeler.suggest(6).index])
    >>> labeler.result().summary["labeled"]
    18
    """

    def __init__(
        self,
        table: Any,
        target: str | int,
        *,
        method: str = DEFAULT_METHOD,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        group: str | None = None,
        labels: FilePath | Sequence[FilePath] = (),
        probabilities: bool = False,
        min_confidence: float = 0.0,
        scheduler: str | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> None:
        reading, columns = split_options(options)
        self._recipe = Recipe(columns, method, settings or {}, seed, group)
        self._answers = AnswerOptions(probabilities, min_confidence)
        self._scheduler, self._progress, self._frame = scheduler, progress, None
        if isinstance(table, str | os.PathLike):
            progress(f"Reading {Path(table).name}", 0, None)
            reading = replace(reading, target=str(target))
            self.source = open_source(table, reading, hold=True, split=scheduler is not None)
        else:
            self._frame = table.copy(deep=False) if isinstance(table, pd.DataFrame) else table
            self.source = frame_source(as_cells(table), getattr(table, "index", None))
        self._like, self.target, self._notes = find_target(self.source, str(target))
        self._is_new_target = bool(self._notes)
        self._start([labels] if isinstance(labels, str | os.PathLike) else labels)

    def set_labels(self, labels: Mapping[Hashable, Any] | pd.Series) -> None:
        """Give rows their labels, by the index of `suggest`'s rows. None clears a label.

        If one of them is refused, none is set.
        """
        keys, values = list(labels.keys()), [label for _, label in labels.items()]
        for label in values:
            if not pd.api.types.is_scalar(label):
                raise InputError(f"A label is a word or a number, not {label!r}.")
        positions = self.source.positions(keys)
        edits, sample = self._edits.updated(pd.Series(values, positions, object)), self._sample
        if not sample.stays_with(positions):
            sample = self._draw(edits.labels.dropna().index)
        if not (is_data := positions.isin(sample.places.index) | pd.isna(values)).all():
            raise InputError(f"The table has no row of data {keys[is_data.argmin()]!r}.")
        self._read_labels(sample, edits)
        if not self._dataset.frame.index.equals(sample.places.index):
            self._read_columns()

    def suggest(self, n: int = 20) -> pd.DataFrame:
        """Choose the next `n` rows to label, best first.

        With no labels they are typical rows that cover the table. Later they are rows that the
        model is unsure of, and that differ from each other.

        Returns
        -------
        pandas.DataFrame
            The chosen rows, under the input's index. The rows of a file, or of a frame that has
            no index, are indexed by position; a file's also have their number in `tritrain_row`.
        """
        whole_number(1).check("n", n)
        if not np.any(self._labels.codes == UNLABELED):
            raise InputError(
                f"Every row already has a label in {self.target!r}, so none is left to suggest."
            )
        chosen = self._choose(n)
        cells = self._table.cells.take(chosen)
        if (frame := to_pandas(self._frame)) is not None:
            return frame.take(cells.index)
        # Without earlier guesses, which could sway whoever labels.
        todo = cells.drop(columns=added_columns(cells.columns, self.target))
        todo.insert(0, ROW_COLUMN, self._table.row_numbers[chosen])
        return todo

    def result(self, **answers: Any) -> LabelResult:
        """Fill in the missing labels, and estimate how many are right. No file is written.

        `probabilities` and `min_confidence` can be given here too.
        """
        sink = MemorySink()
        found = self.write(sink, **answers)
        if self._frame is None:
            return replace(found, table=sink.cells)
        edited = [self.target] * (len(self._edits.labels) > 0)
        return replace(found, table=with_answers(self._frame, sink.cells, self.target, edited))

    def write(self, sink: Sink, **answers: Any) -> LabelResult:
        """The result without its table, which goes to the sink."""
        options, recipe = replace(self._answers, **answers), self._recipe
        try:
            require_classes(len(self._labels.target.classes))
        except InputError as error:
            if self._is_new_target and self._edits.labels.empty:
                find_column(self._like.cells.columns.drop(self.target), self.target)
            raise InputError(f"{error} tritrain suggest picks rows worth labeling.") from None
        earlier_answers(self._like.cells.columns, self.target)  # Refuse a clash before the work.
        if self._columns_are_stale:
            self._read_columns()
        cells, group = self._table.cells, recipe.group
        with open_workers(self._scheduler) as workers:
            found = assess(
                self._fit,
                groups=None if group is None else group_numbers(cells[find_column(cells, group)]),
                seed=recipe.seed,
                fall_back=recipe.method == DEFAULT_METHOD,
                progress=partial(self._progress, "Learning, and checking the result"),
            )
            target, schema = self._labels.target, self._dataset.schema
            model = TableModel(
                target.name,
                target.classes,
                target.unlabeled,
                schema,
                found.estimator,
                found.calibration,
            )
            known = pd.DataFrame(found.probabilities, cells.index)
            answerer = Answerer(model, options, self._edits, known)
            tally = sink.fill(self.source, answerer, workers, self._progress)
            summary = summarize(
                self.describe(),
                found,
                self._fit,
                tally,
                self._choose(_NEXT_ROWS),
                self.locate,
                recipe.seed,
            )
            return LabelResult(None, summary, model, map_points(found, self._fit, recipe.seed))

    def describe(self) -> dict[str, Any]:
        """The part of the summary that needs no fit."""
        labels, schema, n_rows = self._labels, self._dataset.schema, self._sample.n_rows
        given = np.bincount(labels.codes[labels.codes >= 0], minlength=len(labels.target.classes))
        n_labeled, reading = int(given.sum()), list(self._like.decisions)
        if len(labels.codes) < n_rows:
            reading.append(
                f"The model learned from every labeled row and {len(labels.codes) - n_labeled:,} "
                "others, drawn at random."
            )
        return {
            "source": self.source.name,
            "target": self.target,
            "rows": n_rows,
            "labeled": n_labeled,
            "unlabeled": n_rows - n_labeled,
            "classes": dict(zip(labels.target.names, given.tolist(), strict=True)),
            "columns": schema.kinds,
            "column_reasons": {column.name: column.reason for column in schema.columns},
            "reading": reading,
            "method": self._recipe.method,
            "notes": [*self._notes, *labels.notes, *self._dataset.notes],
        }

    def locate(self, place: int) -> dict[str, Any]:
        """Where a row of the sample is in the user's files: its `row`, and any `part`."""
        row = {"row": int(self._sample.table.row_numbers[place])}
        if not self.source.is_split:
            return row
        return {"part": self.source.files[self._sample.places.part.iloc[place]].name, **row}

    @property
    def decimal(self) -> str:
        return self._dataset.schema.decimal

    def _start(self, paths: Sequence[FilePath]) -> None:
        """Read the table, with the labels that were typed into these files."""
        options, edits = self._recipe.columns, Edits(self.target)
        encoding = self._like.layout.encoding
        files = [LabelFile.read(Path(path), self.target, options, encoding) for path in paths]
        numbers = [number for file in files for number in file.labels.index]
        sample = self._draw(self.source.positions_of_numbers(numbers))
        for file in files:
            edits = edits.updated(file.new_labels(self._edited(sample, edits), options))
            self._notes.append(f"Labels read from {file.path.name}: {len(file.labels):,}.")
        self._read_labels(sample, edits)
        self._read_columns()
        for file in files:
            file.require_same_rows(self._table, self._dataset.schema)

    def _draw(self, pinned: pd.Index) -> TableSample:
        recipe = self._recipe
        with open_workers(self._scheduler) as workers:
            self.source = self.source.measured(workers.map)
            return draw_sample(
                self.source,
                self._like,
                self.target,
                recipe.columns,
                pinned,
                recipe.seed,
                workers,
                self._progress,
            )

    def _edited(self, sample: TableSample, edits: Edits) -> Table:
        cells = edits.applied_to(sample.table.cells)
        return replace(sample.table, cells=cells, row_numbers=self.source.numbers_of(cells.index))

    def _read_labels(self, sample: TableSample, edits: Edits) -> None:
        table = self._edited(sample, edits)
        self._labels = labels_in(table, self.target, self._recipe.columns, sample.n_rows)
        self._sample, self._edits, self._table = sample, edits, table
        self._columns_are_stale = True  # Which are ignored or flagged depends on the labels.
        vars(self).pop("_fit", None)

    def _read_columns(self) -> None:
        recipe, earlier = self._recipe, getattr(self, "_dataset", None)
        found = columns_in(
            self._table, self._labels, recipe.columns, recipe.group, self._sample.n_rows
        )
        if (
            earlier
            and earlier.schema == found.schema
            and earlier.frame.index.equals(found.frame.index)
        ):
            earlier.notes[:] = found.notes
        else:
            self._dataset = found
            vars(self).pop("_fit", None)
        self._columns_are_stale = False

    @cached_property
    def _fit(self) -> Fit:
        labels, dataset = self._labels, self._dataset
        with one_blas_thread():
            return Fit(
                self._recipe.estimator(),
                dataset.rows,
                labels.codes,
                labels.target.classes,
                dataset.schema,
            )

    @one_blas_thread()  # The same rows on any number of cores.
    def _choose(self, n: int) -> np.ndarray:
        return choose_queries(self._fit, n, np.random.default_rng(self._recipe.seed))
