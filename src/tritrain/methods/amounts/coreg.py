"""COREG: two nearest-neighbor regressors that label for each other."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.graphs.minkowski import nearest_by_power
from tritrain.methods.amounts.base import SemiSupervisedRegressor
from tritrain.methods.amounts.method import AmountTask
from tritrain.methods.core.members import Average
from tritrain.methods.core.parameters import Allowed, whole_number
from tritrain.methods.core.rounds import Decision, MemberState, Peers, run_rounds
from tritrain.methods.core.task import Member, Result, Sample

_HIGHEST_POWER = 20
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class NeighborMean:
    """The mean amount of a row's nearest points."""

    stores_rows: ClassVar[bool] = True

    scaler: Scaler
    points: np.ndarray
    amounts: np.ndarray
    n_neighbors: int
    power: int

    def probabilities(self, rows: Rows) -> np.ndarray:
        closest = self._nearest(rows.scaled_by(self.scaler))[0]
        return self.amounts[closest].mean(axis=1, keepdims=True)

    def gains(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """Each row's amount, and by how much adding it lowers its neighbors' squared error."""
        closest, distances = self._nearest(rows.scaled_by(self.scaler))
        answers = self.amounts[closest].mean(axis=1)
        neighbors, places = np.unique(closest, return_inverse=True)
        theirs, reach = (each[places] for each in self._nearest(self.points[neighbors]))
        missed = self.amounts[closest] - self.amounts[theirs].mean(axis=2)
        # The new row pushes out a neighbor's farthest neighbor, if it is closer than that.
        shift = (answers[:, None] - self.amounts[theirs[..., -1]]) / theirs.shape[2]
        shift *= distances * (1 + _ROUNDING) < reach[..., -1]
        return answers, (missed**2 - (missed - shift) ** 2).sum(axis=1)

    def check(self) -> None:
        if not 1 <= self.power <= _HIGHEST_POWER or self.amounts.shape != self.points.shape[:1]:
            raise ValueError("the neighbors' power or amounts are out of range")

    def _nearest(self, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return nearest_by_power(queries, self.points, self.n_neighbors, self.power)


@dataclass(frozen=True)
class NeighborMeanLearner:
    n_neighbors: int
    power: int

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        points = rows.take(sample.index).scaled
        return NeighborMean(rows.scaler, points, sample.labels, self.n_neighbors, self.power)


class CoRegRules:
    """A member keeps its rows, and gains the one of a fresh pool that most helps its peer."""

    def __init__(self, task: AmountTask, pool_size: int) -> None:
        self._task, self._pool_size, self._left = task, pool_size, task.unlabeled
        self._variance = task.labeled.labels.var() or 1

    def pair_error(self, peers: Peers) -> float | None:
        """The peer's mean error on the labeled rows, as a share of their range."""
        return self._task.disagreement(peers[0].on_labeled[:, 0], self._task.labeled.labels)

    def decide(self, state: MemberState, peers: Peers, error: float) -> Decision:
        task, teacher, size = self._task, peers[0].member, min(self._pool_size, len(self._left))
        assert isinstance(teacher, NeighborMean)
        if not size:
            return Decision(outcome="no unlabeled row was left")
        pool = task.rng.choice(self._left, size, replace=False)
        offered = len(state.pseudo_labels) + size
        answers, gains = teacher.gains(task.rows.take(pool))
        gains = (gains / self._variance).round(9)
        if gains.max() <= 0:
            return Decision(outcome="no row of the pool lowers the other's error", offered=offered)
        best = Sample(pool, answers)[gains.argmax(keepdims=True)]
        self._left = self._left[self._left != best.index]
        return Decision(state.pseudo_labels + best, offered=offered)


@dataclass(eq=False, repr=False, kw_only=True)
class CoRegRegressor(SemiSupervisedRegressor):
    """Two nearest-neighbor regressors with different distances, each labeling for the other.

    In a round, each finds the row of a pool whose addition most lowers its squared error on that
    row's neighbors, and gives it to the other. The prediction is their mean.

    Parameters
    ----------
    n_neighbors : int, default=3
        The neighbors whose amounts are averaged.
    powers : pair of int, default=(2, 5)
        The two members' Minkowski powers. Columns are standardized first.
    pool_size : int, default=100
        The unlabeled rows that a member looks at in a round.
    max_iter : int, default=100
        The most rounds. With 0, the members learn from the labeled rows alone.
    categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Zhou and Li, "Semi-supervised regression with co-training", IJCAI 2005.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [1.0], [1.1], [1.2], [1.3]]
    >>> y = [5, 5, 5, None, 20, 20, 20, None]
    >>> CoRegRegressor(random_state=0).fit(X, y).predict([[0.15], [1.4]]).tolist()
    [5.0, 20.0]
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_neighbors": whole_number(1),
        "pool_size": whole_number(1),
        "powers": Allowed(
            f"two whole numbers from 1 to {_HIGHEST_POWER}",
            lambda pair: (
                isinstance(pair, tuple | list)
                and len(pair) == 2
                and all(whole_number(1).test(p) and p <= _HIGHEST_POWER for p in pair)
            ),
        ),
    }

    n_neighbors: int = 3
    powers: tuple[int, int] = (2, 5)
    pool_size: int = 100
    max_iter: int = 100

    def _learn(self, task: AmountTask) -> Result:
        learners = [NeighborMeanLearner(int(self.n_neighbors), int(p)) for p in self.powers]
        members = task.fit_each(learners, [task.labeled] * 2)
        states = [MemberState(task, *pair) for pair in zip(learners, members, strict=True)]
        log = run_rounds(task, states, CoRegRules(task, self.pool_size), self.max_iter)
        return log.result(Average(tuple(state.member for state in states)))
