"""Label propagation as an estimator."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.graphs.neighbors import nearest
from tritrain.learners.graphs.propagation import (
    neighborhood_width,
    propagate,
    similarities,
    transitions,
)
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.parameters import POSITIVE, Allowed, whole_number
from tritrain.methods.core.task import TAKEN, Result, Step, Task, Termination


@dataclass(frozen=True, eq=False)
class NeighborVote:
    """The beliefs of a row's nearest points, weighted by their similarity to it."""

    scaler: Scaler
    points: np.ndarray
    beliefs: np.ndarray
    n_neighbors: int
    width: float

    def check(self) -> None:
        if len(self.beliefs) != len(self.points):
            raise ValueError("the points and their beliefs do not fit together")

    stores_rows = True

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.among(*nearest(rows.scaled_by(self.scaler), self.points, self.n_neighbors))

    def among(self, index: np.ndarray, squared: np.ndarray) -> np.ndarray:
        # Measured from the nearest, so that a far row's weights do not all vanish.
        weights = similarities(squared - squared.min(axis=1, keepdims=True), self.width)
        total = np.einsum("rn,rnc->rc", weights, self.beliefs[index])
        return total / total.sum(axis=1, keepdims=True)


@dataclass(eq=False, repr=False, kw_only=True)
class LabelPropagationClassifier(SemiSupervisedClassifier):
    """Labels spread along a sparse graph of nearest neighbors, on standardized columns.

    A row that no label reaches takes the class of the nearest labeled row.

    Parameters
    ----------
    n_neighbors : int, default=7
        Each row's edges.
    max_unlabeled : int, default=10_000
        The most unlabeled rows in the graph. The others are predicted from their neighbors in it.
    max_iter : int, default=1000
        The most sweeps over the graph.
    tol : float, default=1e-3
        Stop when no probability moves by this much in a sweep.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Zhu and Ghahramani, "Learning from labeled and unlabeled data with label propagation",
    Carnegie Mellon University, 2002.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_neighbors": whole_number(1),
        "max_unlabeled": whole_number(1),
        "tol": POSITIVE,
    }

    n_neighbors: int = 7
    max_unlabeled: int = 10_000
    max_iter: int = 1000
    tol: float = 0.001

    def _learn(self, task: Task) -> Result:
        free, labels = task.unlabeled, task.labeled.labels
        if len(free) > self.max_unlabeled:
            free = task.rng.choice(free, self.max_unlabeled, replace=False)
        nodes = np.concatenate([free, task.labeled.index])
        points = task.rows.take(nodes).scaled
        neighbors, squared = nearest(points, points, 1 + self.n_neighbors)  # One is the row itself.
        width = neighborhood_width(squared)
        flows = transitions(neighbors, similarities(squared, width))
        beliefs, sweeps = propagate(
            neighbors[: len(free)], flows[: len(free)], labels, task.n_classes,
            max_iter=self.max_iter, tol=self.tol,
        )  # fmt: skip

        unreached = np.flatnonzero(~beliefs.any(axis=1))
        closest, _ = nearest(points[unreached], points[len(free) :], 1)
        beliefs[unreached, labels[closest[:, 0]]] = 1

        model = NeighborVote(task.rows.scaler, points, beliefs, int(self.n_neighbors), width)
        votes = None
        if len(nodes) == len(task.rows):  # Every row's neighbors have been found already.
            votes = np.empty(len(nodes), int)
            votes[nodes] = model.among(
                neighbors[:, : self.n_neighbors], squared[:, : self.n_neighbors]
            ).argmax(axis=1)

        n_reached = len(free) - len(unreached)
        outcome = TAKEN if n_reached else "no label reached an unlabeled row"
        history = [Step(1, 0, outcome, offered=len(free), taken=n_reached)] if len(free) else []
        termination: Termination = "max_iter" if sweeps == self.max_iter else "no_change"
        return Result(model, sweeps, termination, history, votes)
