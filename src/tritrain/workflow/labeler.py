"""One table being labeled. The functions and the commands are thin callers of `Labeler`."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.features.frame import to_pandas
from tritrain.learners.blas import one_blas_thread
from tritrain.methods.core.parameters import Allowed, optional, whole_number
from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.model.table_model import TableModel
from tritrain.queries.checks import with_check_rows
from tritrain.queries.finding import find_class
from tritrain.queries.informative import choose_queries
from tritrain.tables import Layout, Table
from tritrain.tables.names import ROW_COLUMN, added_columns, find_column, quoted
from tritrain.targets import UNLABELED
from tritrain.targets.answers import AnswerOptions, answer_stem
from tritrain.targets.arrays import require_classes
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.fit import Fit
from tritrain.workflow.answers import Answerer
from tritrain.workflow.checking import Design, check_fit
from tritrain.workflow.dataset import columns_in, find_groups, labels_in
from tritrain.workflow.edits import Edits, LabelFile, corrected_answers
from tritrain.workflow.frames import source_of, with_answers
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.recipe import Recipe, split_options
from tritrain.workflow.result import LabelResult
from tritrain.workflow.sample import TableSample, draw_sample, find_target
from tritrain.workflow.sinks import MemorySink, Sink
from tritrain.workflow.summary import map_points, summarize
from tritrain.workflow.workers import open_workers

FilePath = str | os.PathLike[str]

_NEXT_ROWS = 10
_MAX_ERROR = optional(
    Allowed("between 0 and 1", lambda v: isinstance(v, Real) and 0 < float(v) < 1)
)


class Labeler:
    """A table being labeled. It is read once, so that each round of labels costs one fit.

    Parameters
    ----------
    data : pandas or polars frame, or path
        A file, a folder or pattern of parts, or a database's URL. A frame keeps its index and
        dtypes, and is never changed. A text file's cells stay text, as they were typed.
        `table=` names a table of the database or, without `data`, is the table itself.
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
    classes : list, optional
        The classes, named before any row has them.
    probabilities : bool
        Add a column for each class to the result.
    min_confidence : float
        Leave less certain rows blank in the result.
    max_error : float, optional
        Fill in only rows of which at most this share is wrong, with 95% confidence. It takes an
        audit: labels for the rows of `suggest(audit=True)`.
    scheduler : str, optional
        The address of a Dask cluster that reads and answers the parts.
    progress : callable, optional
        Called with a stage's name, the steps done, and the steps in all or None.
    **options
        The command's options for reading, such as `sheet="2024"`, `ignore=["notes"]`,
        `unlabeled="-1"` or `encoder="words"`.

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
        data: Any = None,
        /,
        target: str | int = "",
        *,
        method: str = DEFAULT_METHOD,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        group: str | None = None,
        labels: FilePath | Sequence[FilePath] = (),
        classes: Sequence[Any] | str = (),
        probabilities: bool = False,
        min_confidence: float = 0.0,
        max_error: float | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> None:
        table = options.pop("table", None) if data is None else data
        reading, columns = split_options(options)
        self._recipe = Recipe(columns, method, settings or {}, seed, group)
        self._answers, self._max_error = AnswerOptions(probabilities, min_confidence), max_error
        _MAX_ERROR.check("--max-error", max_error)
        names = classes.split(",") if isinstance(classes, str) else list(classes)
        self._named = [name.strip() if isinstance(name, str) else name for name in names]
        self._scheduler, self._progress, self._frame = scheduler, progress, None
        if not isinstance(table, str | os.PathLike):
            self._frame = table.copy(deep=False) if isinstance(table, pd.DataFrame) else table
        progress("Reading the table", 0, None)
        reading = replace(reading, target=str(target))
        self.source = source_of(table, reading, hold=True, split=scheduler is not None)
        self._like, self.target, self._notes = find_target(self.source, str(target))
        self._is_new_target = bool(self._notes)
        self._start([labels] if isinstance(labels, str | os.PathLike) else labels)

    def set_labels(self, labels: Mapping[Hashable, Any] | pd.Series, vouch: bool = True) -> None:
        """Give rows their labels, by the index of `suggest`'s rows. None clears a label.

        If one of them is refused, none is set. With `vouch=False` they teach the model but never
        test it, which suits rows that a search found.
        """
        keys, values = list(labels.keys()), [label for _, label in labels.items()]
        for label in values:
            if not pd.api.types.is_scalar(label):
                raise InputError(f"A label is a word or a number, not {label!r}.")
        positions = self.source.positions(keys)
        edits, sample = (
            self._edits.updated(pd.Series(values, positions, object), vouch),
            self._sample,
        )
        if not sample.stays_with(positions):
            sample = self._draw(edits.labels.dropna().index)
        if not (is_data := positions.isin(sample.places.index) | pd.isna(values)).all():
            raise InputError(f"The table has no row of data {keys[is_data.argmin()]!r}.")
        self._read_labels(sample, edits)
        if not self._dataset.frame.index.equals(sample.places.index):
            self._read_columns()

    def suggest(self, n: int = 20, *, find: Any = None, audit: bool = False) -> pd.DataFrame:
        """Choose the next `n` rows to label, best first.

        With no labels they are typical rows that cover the table. Later they are rows that the
        model is unsure of, and that differ from each other. Every fifth is drawn at random, to
        check the model.

        Parameters
        ----------
        n : int
            How many rows.
        find : label, optional
            Choose the rows likeliest to be of this class. The result's `attrs["remaining"]` then
            says about how many unlabeled rows are, as `estimate`, `low` and `high`.
        audit : bool
            Choose a random sample, whose labels will check the model.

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
        chosen, remaining = self._choose(n, find, audit)
        cells = self._table.cells.take(chosen)
        if (frame := to_pandas(self._frame)) is not None:
            todo = frame.take(cells.index)
        else:  # Without earlier guesses, which could sway whoever labels.
            todo = cells.drop(columns=added_columns(cells.columns, self.target))
            todo.insert(0, ROW_COLUMN, self._table.row_numbers[chosen])
        if find is not None:
            todo.attrs["remaining"] = remaining and vars(remaining)
        return todo

    def result(self, **answers: Any) -> LabelResult:
        """Fill in the missing labels, and estimate how many are right. No file is written.

        `probabilities`, `min_confidence` and `max_error` can be given here too.
        """
        sink = MemorySink()
        found = self.write(sink, **answers)
        if self._frame is None:
            return replace(found, table=sink.cells)
        edited = [self.target] * (len(self._edits.labels) > 0)
        return replace(found, table=with_answers(self._frame, sink.cells, self.target, edited))

    def write(self, sink: Sink, **answers: Any) -> LabelResult:
        """The result without its table, which goes to the sink."""
        max_error = answers.pop("max_error", self._max_error)
        _MAX_ERROR.check("--max-error", max_error)
        options, recipe = replace(self._answers, **answers), self._recipe
        answer_stem(self._like.cells.columns, self.target)  # Refuse a clash before the work.
        if self._columns_are_stale:
            self._read_columns()
        self._require_labels()
        with open_workers(self._scheduler) as workers:
            found, promise = check_fit(self._fit, self._design(), recipe, max_error, self._progress)
            if promise:
                least = 1.0 if promise.threshold is None else promise.threshold
                options = replace(options, min_confidence=max(options.min_confidence, least))
            target, schema = self._labels.target, self._dataset.schema
            model = TableModel(
                target.name,
                target.classes,
                target.unlabeled,
                schema,
                found.estimator,
                found.calibration,
                found.outlook,
            )
            known = pd.DataFrame(found.probabilities, self._table.cells.index)
            answerer = Answerer(model, options, self._edits, known)
            tally = sink.fill(self.source, answerer, workers, self._progress)
            about, next_rows = self.describe(), self._choose(_NEXT_ROWS)[0]
            summary = summarize(about, found, promise, tally, next_rows, self.locate, recipe.seed)
            return LabelResult(
                None, summary, model, map_points(found, target.names, self._fit.codes, recipe.seed)
            )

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
    def classes(self) -> tuple[Any, ...]:
        return self._labels.target.classes

    @property
    def layout(self) -> Layout:
        return self._like.layout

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
        corrected, said = corrected_answers(
            sample.table.cells, self.target, sample.places.corrected.to_numpy()
        )
        edits, self._notes = edits.updated(corrected, vouch=False), self._notes + said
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
        self._labels = labels_in(
            table, self.target, self._recipe.columns, sample.n_rows, self._named
        )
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
            self._dataset = earlier.with_notes(found.notes)
        else:
            self._dataset = found
            vars(self).pop("_fit", None)
        self._columns_are_stale = False

    def _require_labels(self) -> None:
        if self._fit.can_learn:
            return
        if self._is_new_target and self._edits.labels.empty and not self._named:
            find_column(self._like.cells.columns.drop(self.target), self.target)
        try:
            require_classes(len(np.unique(self._labels.codes[self._labels.codes >= 0])))
        except InputError as error:
            names = " Names alone do only where a text is read by its meaning." * bool(self._named)
            raise InputError(
                f"{error}{names} tritrain suggest picks rows worth labeling."
            ) from None

    @cached_property
    def _fit(self) -> Fit:
        labels, dataset = self._labels, self._dataset
        with one_blas_thread():
            rows = dataset.rows.known_on(labels.codes >= 0)
        return Fit(
            self._recipe.estimator(), rows, labels.codes, labels.target.classes, dataset.schema
        )

    @property
    def _order(self) -> np.ndarray:
        return np.argsort(self._sample.places.priority.to_numpy())

    def _design(self) -> Design:
        cells, labeled = self._table.cells, self._labels.codes >= 0
        groups = find_groups(cells, self._dataset.schema, self._recipe.group, labeled)
        untested = np.flatnonzero(cells.index.isin(self._edits.untested))
        return Design(self._order, untested, groups, self._sample.n_rows)

    @one_blas_thread()  # The same rows on any number of cores.
    def _choose(
        self, n: int, find: Any = None, audit: bool = False
    ) -> tuple[np.ndarray, Interval | None]:
        codes, order, rng = (
            self._labels.codes,
            self._order,
            np.random.default_rng(self._recipe.seed),
        )
        if audit and find is not None:
            raise InputError("An audit is a random sample, so it cannot also find a class.")
        if audit:
            return order[codes[order] == UNLABELED][:n], None
        if find is None:
            return with_check_rows(choose_queries(self._fit, n, rng), codes, order), None
        code = self._labels.target.codes(pd.Series([find], dtype=object))[0]
        if code < 0 or not (np.any(codes == code) or self._fit.can_learn):
            known = f" The classes are {quoted(self._labels.target.names)}." * bool(self.classes)
            raise InputError(f"--find needs a row that is labeled {find!r}.{known}")
        n_unlabeled = self._sample.n_rows - int(np.sum(codes >= 0))
        return find_class(self._fit, code, n, n_unlabeled, rng)
