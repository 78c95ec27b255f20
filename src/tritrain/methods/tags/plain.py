"""What the plain columns say of each tag: a linear model, kernel machines and small forests."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.linear.kernel_ridge import KernelRidge, Shape, leave_one_out
from tritrain.learners.trees.forest import grow_forest
from tritrain.learners.trees.ranks import Ranks, rank_columns
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.stored_rows import FEWEST_TO_SUMMARIZE
from tritrain.methods.tags.ridge import fit_ridge
from tritrain.methods.tags.task import TagTask
from tritrain.methods.trio.geometry import Geometry, Space

KERNELS: dict[Space, Shape] = {"principal": Shape(3, 0.7), "whitened": Shape(1, 0.05)}

_LINEAR_NOISE = 5.0
_WIDE, _WIDE_NOISE = 100, 0.5  # The main axes leave out too much of so many columns.
_GUESS = 3.0  # All members' prior weight together, in log-odds for a deviation of the tag.
_FOLDS, _TREES_PER_FOLD, _FOREST_TAGS = 5, 4, 12  # With more tags, each gets half the trees.
_FEWEST_FOR_FOREST, _MOST_FOR_FOREST = 3, 2000
_MOST_NEIGHBORS = 5000


@dataclass(frozen=True, eq=False)
class PlainScores:
    """What some columns add to each tag's log-odds. With no `columns`, they are all."""

    columns: np.ndarray | None
    geometry: Geometry
    linears: dict[Space, np.ndarray]
    kernels: dict[Space, KernelRidge]
    forests: tuple[Trees | None, ...]  # For each tag.
    forest_weights: np.ndarray
    bias: np.ndarray
    stores_rows: bool

    def scores(self, rows: Rows) -> np.ndarray:
        rows = rows.take(slice(None)) if self.columns is None else rows.view(self.columns)
        scores = np.tile(self.bias, (len(rows), 1))
        for space, weights in self.linears.items():
            scores += self.geometry.place(rows, space) @ weights
        for space, ridge in self.kernels.items():
            scores += ridge.predict(self.geometry.place(rows, space))
        for tag, trees in enumerate(self.forests):
            if trees is not None:
                scores[:, tag] += self.forest_weights[tag] * trees.probabilities(rows.matrix)[:, 1]
        return scores


class PlainOpinions:
    """Each member estimates how far a row's tag is from its share."""

    def __init__(self, task: TagTask, columns: np.ndarray | None) -> None:
        rows = task.rows
        if columns is not None:
            rows = rows.cached("plain columns", lambda: task.rows.view(columns))
        self._task, self._rows, self._columns = task, rows, columns
        self._geometry = geometry = Geometry.of(rows)
        labeled, targets, answers = rows.take(task.labeled), task.targets, []
        self._linears, self._kernels = {}, {}
        noises: dict[Space, float] = {"principal": _LINEAR_NOISE}
        if (width := len(geometry.sources)) > _WIDE:
            noises["rank-scaled"] = _WIDE_NOISE * width
        for space, noise in noises.items():
            points = geometry.place(labeled, space)
            self._linears[space], found = fit_ridge(task, points, np.zeros(points.shape[1]), noise)
            answers.append(found)
        for space, shape in KERNELS.items():
            points, tested = geometry.place(labeled, space), slice(task.n_tested)
            self._kernels[space] = KernelRidge.fit(
                points, targets, np.zeros(len(points)), {shape: 1}
            )
            answers.append(leave_one_out(points[tested], targets[tested], [shape])[0])
        self._forests: list[Trees | None] = [None] * task.n_tags
        answers.append(np.zeros((task.n_tested, task.n_tags)))
        if not rows.embedded.all():  # A cut in one component of a vector tells little.
            matrix = labeled.matrix[:_MOST_FOR_FOREST]
            ranked = rank_columns(matrix)
            for tag, has in enumerate(task.has[: len(matrix)].T):
                if _FEWEST_FOR_FOREST <= has.sum() <= len(has) - _FEWEST_FOR_FOREST:
                    self._forests[tag], answers[-1][:, tag] = _forest(task, matrix, ranked, has)
        self._scale = (task.shares * (1 - task.shares) + 0.01) ** -0.5
        self.held_out = [each * self._scale for each in answers]
        self.guesses = [_GUESS / len(answers)] * len(answers)

    def weighted(self, weights: np.ndarray) -> PlainScores:
        each, geometry = iter(weights * self._scale), self._geometry
        linears = {space: found * next(each) for space, found in self._linears.items()}
        others = self._rows.cached("neighbors", lambda: self._rows.take(slice(_MOST_NEIGHBORS)))
        kernels, stores_rows = {}, len(others) < FEWEST_TO_SUMMARIZE
        for (space, ridge), weight in zip(self._kernels.items(), each, strict=False):
            if not stores_rows:
                ridge = ridge.summarized(geometry.place(others, space), self._task.rng)
            coefficients, intercept = ridge.coefficients * weight, ridge.intercept * weight
            kernels[space] = replace(ridge, coefficients=coefficients, intercept=intercept)
        of_forests = next(each) * [trees is not None for trees in self._forests]
        members = linears, kernels, tuple(self._forests), of_forests
        bias = -of_forests * self._task.shares
        return PlainScores(self._columns, geometry, *members, bias, stores_rows)


def _forest(
    task: TagTask, matrix: np.ndarray, ranked: Ranks, has: np.ndarray
) -> tuple[Trees, np.ndarray]:
    """Each fold is left out of some of the trees, which then answer for it."""
    folds = np.empty(len(has), int)
    folds[np.argsort(has, kind="stable")] = np.arange(len(has)) % _FOLDS
    n_trees = _TREES_PER_FOLD // (1 if task.n_tags <= _FOREST_TAGS else 2)
    parts, held_out = [], np.zeros(task.n_tested)
    for fold in range(_FOLDS):
        is_kept = folds != fold
        parts.append(grow_forest(ranked, has, [is_kept] * n_trees, 2, task.rng, greedy=True))
        left = np.flatnonzero(~is_kept[: task.n_tested])
        held_out[left] = parts[-1].probabilities(matrix[left])[:, 1] - has[is_kept].mean()
    return Trees.join(parts), held_out
