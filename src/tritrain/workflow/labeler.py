"""One table being labeled. The functions and the commands are thin callers of `Labeler`."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from tritrain.errors import InputError
from tritrain.features.frame import to_pandas
from tritrain.methods.core.parameters import Allowed, optional, whole_number
from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.tables.names import ROW_COLUMN, added_columns
from tritrain.targets.answers import answer_stem
from tritrain.targets.base import AnswerOptions
from tritrain.workflow.cluster.checks import require_encoders
from tritrain.workflow.delivery.answers import Answerer
from tritrain.workflow.delivery.frames import source_of, with_answers
from tritrain.workflow.delivery.sinks import MemorySink, Sink
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.result import LabelResult
from tritrain.workflow.session.saving.labels_file import Contents, read_head
from tritrain.workflow.session.saving.matched import with_saved_labels
from tritrain.workflow.summary import map_points, summarize
from tritrain.workflow.table.corrected import corrected_answers
from tritrain.workflow.table.edits import Edits, label_cells
from tritrain.workflow.table.label_file import LabelFile
from tritrain.workflow.table.origin import Origin
from tritrain.workflow.table.recipe import Recipe, split_options
from tritrain.workflow.table.state import TableState
from tritrain.workflow.why import Explanation, explain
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
    task : {"classes", "tags", "amounts"}, optional
        What the target holds. By default classes, or amounts if it looks like a measurement.
    method : str
        A name that `--method` takes.
    settings : dict, optional
        Parameters of the method, by name.
    seed : int
        The same seed gives the same result.
    group : str, optional
        A column whose equal values mark rows that belong together, such as one patient's.
    labels : path or list of paths
        Filled-in files from `tritrain suggest`, or the labels file of `tritrain open`.
    classes : list, optional
        The classes or tags, named before any row has them.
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
        target: str | int = "",
        *,
        method: str = DEFAULT_METHOD,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        group: str | None = None,
        labels: FilePath | Sequence[FilePath] | None = None,
        classes: Sequence[Any] | str | None = None,
        probabilities: bool = False,
        min_confidence: float = 0.0,
        max_error: float | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
        **options: Any,
    ) -> None:
        table = options.pop("table", None) if data is None else data
        reading, columns = split_options(options)
        recipe = Recipe(columns, method, settings or {}, seed, group)
        self._answers, self._max_error = AnswerOptions(probabilities, min_confidence), max_error
        _MAX_ERROR.check("--max-error", max_error)
        classes = () if classes is None else classes
        names = classes.split(",") if isinstance(classes, str) else list(classes)
        named = [name.strip() if isinstance(name, str) else name for name in names]
        self._frame = None
        if not isinstance(table, str | os.PathLike):
            self._frame = table.copy(deep=False) if isinstance(table, pd.DataFrame) else table
        progress("Reading the table", 0, None)
        reading = replace(reading, target=str(target))
        source = source_of(table, reading, hold=True, split=scheduler is not None)
        origin = Origin.of(source, str(target), scheduler, progress)
        self.source, self.target, self.layout = origin.source, origin.target, origin.like.layout
        paths = map(Path, [labels] if isinstance(labels, str | os.PathLike) else labels or ())
        self.state = _first_state(origin, recipe, named, list(paths))

    def set_labels(self, labels: Mapping[Hashable, Any] | pd.Series, vouch: bool = True) -> None:
        """Give rows their labels, by the index of `suggest`'s rows. None clears a label.

        Tags are a list or their text, and an empty list says that a row has none. If one label
        is refused, none is set. With `vouch=False` they teach the model but never test it, which
        suits rows that a search found.
        """
        if not isinstance(labels, Mapping | pd.Series):
            raise InputError(
                "set_labels takes a Series or a dict, from a row's index to its label."
            )
        target, column = self.state.labels.target, self.state.table.cells[self.target]
        keys = list(labels.keys())
        values = label_cells([v for _, v in labels.items()], target, column)
        positions = self.source.positions(keys)
        cells = pd.Series(values, positions, object)
        state = self.state.with_edits(self.state.edits.updated(cells, vouch))
        is_data = positions.isin(state.sample.places.index) | cells.isna().to_numpy()
        if not is_data.all():
            raise InputError(f"The table has no row of data {keys[is_data.argmin()]!r}.")
        self.state = state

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
        if self.state.labels.is_labeled.all():
            raise InputError(
                f"Every row already has a label in {self.target!r}, so none is left to suggest."
            )
        chosen, remaining = self.state.choose(n, find, audit)
        cells = self.state.table.cells.take(chosen)
        if (frame := to_pandas(self._frame)) is not None:
            todo = frame.take(cells.index)
        else:  # Without earlier guesses, which could sway whoever labels.
            todo = cells.drop(columns=added_columns(cells.columns, self.target))
            todo.insert(0, ROW_COLUMN, self.state.table.row_numbers[chosen])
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
        edited = [self.target] * (len(self.state.edits.labels) > 0)
        return replace(found, table=with_answers(self._frame, sink.cells, self.target, edited))

    def why(self, row: Hashable) -> Explanation:
        """The model's answer for a row, the labeled rows most like it, and what decided it.

        `row` is a value of the table's index, as in `set_labels`.
        """
        self.state = state = self.state.refreshed()
        position, cells = self.source.positions([row])[0], state.table.cells
        cells = cells if position in cells.index else state.origin.whole(state.edits).cells
        if position not in cells.index:
            raise InputError(f"The table has no row of data {row!r}.")
        found = explain(state, cells.loc[[position]])
        if self.source.index is None:
            return found
        return replace(
            found, similar=found.similar.set_axis(self.source.index[found.similar.index])
        )

    def write(self, sink: Sink, **answers: Any) -> LabelResult:
        """The result without its table, which goes to the sink."""
        max_error = answers.pop("max_error", self._max_error)
        _MAX_ERROR.check("--max-error", max_error)
        options, origin = replace(self._answers, **answers), self.state.origin
        # Refuse a clash of names before the work.
        answer_stem(origin.like.cells.columns, self.target, self.state.labels.target.task)
        self.state = state = self.state.refreshed()
        with open_workers(origin.scheduler) as workers:
            require_encoders(workers, state.dataset.schema)
            outcome = state.checked(max_error, origin.progress)
            if promise := outcome.promise:
                least = 1.0 if promise.threshold is None else promise.threshold
                options = replace(options, min_confidence=max(options.min_confidence, least))
            known = pd.DataFrame(outcome.scores, state.table.cells.index)
            answerer = Answerer(outcome.model, options, state.edits, known)
            tally = sink.fill(self.source, answerer, workers, origin.progress)
            summary = summarize(state, outcome, tally, state.choose(_NEXT_ROWS)[0])
            points = map_points(outcome, state.labels.is_labeled, state.recipe.seed)
        return LabelResult(None, summary, outcome.model, points)

    def describe(self) -> dict[str, Any]:
        """The part of the summary that needs no fit."""
        return self.state.describe()

    @property
    def classes(self) -> tuple[Any, ...]:
        return self.state.labels.target.choices

    @property
    def decimal(self) -> str:
        return self.state.dataset.schema.decimal


def _first_state(origin: Origin, recipe: Recipe, named: list[Any], paths: list[Path]) -> TableState:
    """With the answers that were corrected in the table, and the labels in these files."""
    from_page = [path for path in paths if read_head(path)]
    if from_page and recipe.columns.task is None:
        task = Contents.read(from_page[0]).options.get("task")
        recipe = replace(recipe, columns=replace(recipe.columns, task=task))
    target, options, encoding = origin.target, recipe.columns, origin.like.layout.encoding
    typed = [LabelFile.read(p, target, options, encoding) for p in paths if p not in from_page]
    numbers = [number for file in typed for number in file.labels.index]
    sample = origin.draw(recipe, pd.Series(True, origin.source.positions_of_numbers(numbers)))
    corrected, notes = corrected_answers(
        sample.table.cells, target, sample.places.corrected.to_numpy()
    )
    edits = Edits(target).updated(corrected, vouch=False)
    for file in typed:
        edits = edits.updated(file.new_labels(origin.edited(sample.table, edits), options))
        notes.append(f"Labels read from {file.path.name}: {len(file.labels):,}.")
    for path in from_page:
        edits, said = with_saved_labels(edits, path, origin.whole(edits), options)
        notes += said
    if from_page and not sample.stays_with(edits.labels, edits.labels[:0]):
        sample = origin.draw(recipe, edits.labels)
    origin = replace(origin, notes=origin.notes + notes)
    state = TableState.read(origin, recipe, named, sample, edits)
    for file in typed:
        file.require_same_rows(state.table, state.dataset.schema)
    return state
