"""`suggest`: the rows that are most worth labeling next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.features.frame import to_pandas
from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.methods.core.parameters import whole_number
from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.queries.informative import choose_queries
from tritrain.report.sentences import Summary
from tritrain.tables import ReadOptions
from tritrain.tables.names import ROW_COLUMN, added_columns
from tritrain.trust.folds import predict_rows
from tritrain.workflow.answers import Tally, WriteOptions, table_notes, write_answers
from tritrain.workflow.dataset import (
    Dataset,
    FilePath,
    load_table,
    path_of,
    paths_of,
    split_options,
    with_target,
)
from tritrain.workflow.outputs import claim
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.sampling import sample_rows
from tritrain.workflow.training import Recipe


def suggest(
    table: Any,
    target: str | int,
    n: int = 20,
    *,
    method: str = DEFAULT_METHOD,
    seed: int = 0,
    labels: FilePath | Sequence[FilePath] = (),
    **options: Any,
) -> pd.DataFrame:
    """Choose the next `n` rows to label, best first.

    With no labels, or no target column yet, they are typical rows that cover the table. Later
    they are rows that the model is unsure of, and that differ from each other.

    Parameters
    ----------
    table, target, method, seed, labels, **options
        As in `tritrain.label`.
    n : int
        How many rows.

    Returns
    -------
    pandas.DataFrame
        The chosen rows, under the input's index. The rows of a file, or of a frame that has no
        index, are indexed by position; a file's also have their row number in `tritrain_row`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> suggest(load_iris(as_frame=True).data, "species", 5).shape
    (5, 4)
    """
    reading, columns = split_options(options)
    recipe = Recipe(str(target), columns, method, seed=seed, label_files=paths_of(labels))
    dataset, chosen = _choose(table, recipe, reading, n)
    frame = None if path_of(table) else to_pandas(table)
    return _todo(dataset, chosen) if frame is None else frame.take(chosen)


@dataclass(frozen=True)
class SuggestJob:
    """The command. Without `out`, the rows are only listed."""

    source: Path
    out: Path | None
    n: int
    recipe: Recipe
    reading: ReadOptions
    writing: WriteOptions
    force: bool = False

    def run(self, progress: Progress = silent) -> tuple[Summary, pd.DataFrame]:
        claim([self.out] if self.out else [], [self.source, *self.recipe.label_files], self.force)
        progress("Choosing rows", 0, None)
        dataset, chosen = _choose(self.source, self.recipe, self.reading, self.n)
        todo, tally = _todo(dataset, chosen), Tally()
        if self.out:
            self.out.parent.mkdir(parents=True, exist_ok=True)
            layout = replace(dataset.table.layout, title_rows=())
            writing = self.writing.named_by(self.out, layout)
            tally = write_answers(
                [(todo, tally)], self.out, layout, writing, dataset.schema.decimal
            )
        summary = {
            "target": dataset.target,
            "rows": len(dataset.frame),
            "labeled": int(np.count_nonzero(dataset.labels.codes >= 0)),
            "suggested": todo[ROW_COLUMN].tolist(),
            "reading": dataset.table.decisions,
            "notes": [*dataset.notes, *table_notes(tally, dataset.whole.asides)],
            "outputs": {"table": str(self.out)} if self.out else {},
        }
        return summary, todo


def _choose(
    source: Any, recipe: Recipe, reading: ReadOptions, n: int
) -> tuple[Dataset, np.ndarray]:
    whole_number(1).check("n", n)
    table, target, notes = with_target(load_table(source, recipe.target, reading), recipe.target)
    dataset = replace(recipe, target=target).interpret(table)
    dataset.notes[:0] = notes
    n_classes, labeled = len(dataset.labels.classes), dataset.labels.codes >= 0
    if labeled.all():
        raise InputError(
            f"Every row already has a label in {target!r}, so none is left to suggest."
        )
    seen = sample_rows(dataset.table.row_numbers, labeled, recipe.seed)
    codes, probabilities = dataset.labels.codes[seen], None
    with one_blas_thread():  # The same rows on any number of cores.
        rows = Rows.fit(dataset.frame.take(seen), None, dataset.schema)
        if n_classes > 1:
            probabilities = predict_rows(
                recipe.estimator().learn(rows, codes, n_classes).model, rows
            )
        chosen = choose_queries(rows, codes, probabilities, n, np.random.default_rng(recipe.seed))
    return dataset, seen[chosen]


def _todo(dataset: Dataset, chosen: np.ndarray) -> pd.DataFrame:
    """The chosen rows after their row numbers, without guesses that could sway whoever labels."""
    cells = dataset.table.cells
    todo = cells.drop(columns=added_columns(cells.columns, dataset.target)).take(chosen)
    todo.insert(0, ROW_COLUMN, dataset.table.row_numbers[chosen])
    return todo
