"""`tritrain.label`: fill in a table's missing labels, in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from tritrain.methods.registry import DEFAULT_METHOD
from tritrain.model.table_model import TableModel
from tritrain.report.page import Point, render_card, render_report
from tritrain.report.sentences import Summary, accuracy, result
from tritrain.workflow.answers import (
    AnswerOptions,
    Tally,
)
from tritrain.workflow.dataset import FilePath, load_table, path_of, paths_of, split_options
from tritrain.workflow.frames import with_answers
from tritrain.workflow.progress import silent
from tritrain.workflow.summary import map_points, summarize
from tritrain.workflow.training import Recipe, train
from tritrain.workflow.workers import open_workers


@dataclass(frozen=True, eq=False, repr=False)
class LabelResult:
    """What `label` returns. A notebook shows its summary.

    Attributes
    ----------
    table : frame
        Every row and cell of the input, with `<target>_predicted` and `<target>_confidence`.
    summary : dict
        What `tritrain label --json` prints.
    model : TableModel
        Predicts from raw frames. `tritrain.save` stores it.
    """

    table: Any
    summary: Summary
    model: TableModel
    _points: list[Point]

    def report(self) -> str:
        """The text of `report.html`."""
        return render_report(self.summary, self._points)

    def __repr__(self) -> str:
        return f"<{result(self.summary)} {accuracy(self.summary)}>"

    def _repr_html_(self) -> str:
        return render_card(self.summary)


def label(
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
    **options: Any,
) -> LabelResult:
    """Fill in a table's missing labels, and estimate how many are right. No file is written.

    Parameters
    ----------
    table : pandas or polars frame, or path
        A frame keeps its index and dtypes. A text file's cells stay text, as they were typed.
    target : str or int
        The column of labels, by name or by number from 1. An empty cell or `?` has no label.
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
        Add a column for each class.
    min_confidence : float
        Leave less certain rows blank.
    **options
        The command's options for reading, such as `sheet="2024"`, `ignore=["notes"]` or
        `unlabeled="-1"`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> flowers = load_iris(as_frame=True).frame
    >>> flowers["target"] = flowers["target"].where(flowers.index % 5 == 0)
    >>> found = label(flowers, "target")
    >>> found.summary["labeled"], found.table["target_predicted"].notna().all().item()
    (30, True)
    """
    reading, columns = split_options(options)
    recipe = Recipe(str(target), columns, method, settings or {}, seed, group, paths_of(labels))
    dataset = recipe.interpret(load_table(table, recipe.target, reading))
    training = train(dataset, recipe, silent)
    with open_workers() as workers:
        answers = AnswerOptions(probabilities, min_confidence)
        blocks, tallies = zip(*training.answer(answers, workers, silent), strict=True)
    cells, path = pd.concat(blocks), path_of(table)
    source = path.name if path else "a frame"
    summary = summarize(training, recipe, sum(tallies, Tally()), source, training.locate)
    points = map_points(training, seed)
    labeled = cells if path else with_answers(table, cells, dataset.target, bool(labels))
    return LabelResult(labeled, summary, training.model, points)
