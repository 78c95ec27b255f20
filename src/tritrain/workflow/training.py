"""From a table's labels and columns to a model, and to what is known about that model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.learners.blas import one_blas_thread
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.registry import DEFAULT_METHOD, make_method
from tritrain.model.table_model import TableModel
from tritrain.tables import Table
from tritrain.tables.names import find_column
from tritrain.tables.table import block_rows
from tritrain.targets.vectors import require_classes
from tritrain.trust.assessment import Assessment, fit_and_assess
from tritrain.workflow.answers import Answered, Answerer, AnswerOptions, earlier_answers
from tritrain.workflow.dataset import Dataset, interpret
from tritrain.workflow.progress import Progress, counted
from tritrain.workflow.sampling import sample_rows
from tritrain.workflow.typed_labels import has_label
from tritrain.workflow.workers import Workers

_SET_ELSEWHERE = {"unlabeled": "--unlabeled", "categorical_features": "--categorical"}


@dataclass(frozen=True)
class Recipe:
    """Everything that decides what is learned from a table."""

    target: str
    columns: ColumnOptions = field(default_factory=ColumnOptions)
    method: str = DEFAULT_METHOD
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    group: str | None = None
    label_files: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        for name in self.settings.keys() & _SET_ELSEWHERE.keys():
            raise InputError(
                f"For a table, {name} is not set that way. Use {_SET_ELSEWHERE[name]}."
            )
        self.estimator().check_parameters()

    def estimator(self) -> SemiSupervisedClassifier:
        return make_method(self.method, self.settings, self.seed)

    def interpret(self, table: Table) -> Dataset:
        """Read the labels and columns. A group's name is no feature unless --use says so."""
        columns = self.columns
        if self.group is not None:
            group = find_column(table.cells, self.group)
            if group not in [find_column(table.cells, name) for name in columns.use]:
                columns = replace(columns, ignore=(*columns.ignore, group))
        return interpret(table, self.target, columns, self.label_files)


@dataclass(frozen=True, eq=False)
class Training:
    """`seen` are the dataset's rows that the fit saw. The assessment's rows are those."""

    dataset: Dataset
    seen: np.ndarray
    assessment: Assessment
    model: TableModel

    def answer(
        self, options: AnswerOptions, workers: Workers, progress: Progress
    ) -> Iterator[Answered]:
        """The dataset's cells with the answers added, block by block."""
        whole, frame = self.dataset.whole, self.dataset.frame
        answerer = Answerer(self.model, options, keeps_labels=True)
        step = block_rows(whole.cells.shape[1])

        def answer(start: int) -> Answered:
            rows = slice(*frame.index.searchsorted([start, start + step]))
            cells = whole.cells.iloc[start : start + step]
            return answerer.answer(cells, frame.iloc[rows], self.dataset.labels.codes[rows])

        starts = range(0, len(whole.cells), step)
        return counted(workers.map(answer, starts), "Labeling", len(starts), progress)

    def locate(self, row: int) -> dict[str, Any]:
        return {"row": int(self.dataset.table.row_numbers[row])}


def train(dataset: Dataset, recipe: Recipe, progress: Progress) -> Training:
    classes, codes = dataset.labels.classes, dataset.labels.codes
    try:
        require_classes(len(classes))
    except InputError as error:
        raise InputError(f"{error} tritrain suggest picks rows worth labeling.") from None
    earlier_answers(dataset.table.cells.columns, dataset.target)  # Refuse a clash before the work.
    seen = sample_rows(dataset.table.row_numbers, codes >= 0, recipe.seed)
    report = partial(progress, "Learning, and checking the result")
    report(0, None)
    with one_blas_thread():  # The same files on any number of cores.
        assessment = fit_and_assess(
            recipe.estimator(),
            dataset.frame.take(seen),
            codes[seen],
            classes,
            schema=dataset.schema,
            groups=None if recipe.group is None else _groups(dataset, recipe.group, seen),
            seed=recipe.seed,
            fall_back=recipe.method == DEFAULT_METHOD,
            progress=report,
        )
    model = TableModel(
        dataset.target,
        classes,
        recipe.columns.unlabeled,
        dataset.schema,
        assessment.estimator,
        assessment.calibration,
    )
    return Training(dataset, seen, assessment, model)


def _groups(dataset: Dataset, name: str, seen: np.ndarray) -> np.ndarray:
    """A number for each row's group. A row that names no group is one of its own."""
    cells = dataset.table.cells
    column = cells[find_column(cells, name)].take(seen)
    groups = pd.factorize(column.astype("str").str.strip())[0]
    return np.where(has_label(column, ColumnOptions()), groups, len(seen) + np.arange(len(seen)))
