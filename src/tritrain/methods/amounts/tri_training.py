"""Tri-training for amounts."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import grow_tree
from tritrain.methods.amounts.adapter import RegressorAdapter
from tritrain.methods.amounts.base import SemiSupervisedRegressor
from tritrain.methods.amounts.method import AmountTask
from tritrain.methods.core.members import Average, TreeMember, choose_learners
from tritrain.methods.core.parameters import FRACTION, Allowed
from tritrain.methods.core.rounds import MemberState, Peers, run_rounds
from tritrain.methods.core.task import Member, Result, Sample
from tritrain.methods.tri_training.classic import ROUNDING, TriTrainingRules, bootstrapped

_LEAST_DEPTH = 3


@dataclass(frozen=True)
class RandomTreeLearner:
    """An extremely randomized tree. A mean of three such is smoother than one of greedy trees."""

    max_depth: int

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        ranked = rows.cached("ranks", lambda: rank_columns(rows.matrix))
        amounts, weights = np.zeros(len(rows)), np.bincount(sample.index, minlength=len(rows))
        amounts[sample.index] = sample.labels
        tree = grow_tree(
            ranked, amounts, weights, None, rng, random_cuts=True, max_depth=self.max_depth
        )
        return TreeMember(tree)


class ToleranceRules(TriTrainingRules):
    """Two amounts count as the same label if they are within a share of the labels' range."""

    def __init__(self, task: AmountTask, tolerance: float) -> None:
        super().__init__(task)
        self._widest = (tolerance + ROUNDING) * task.span

    def pair_error(self, peers: Peers) -> float | None:
        first, second = (peer.on_labeled[:, 0] for peer in peers)
        agree = np.abs(first - second) <= self._widest
        wrong = agree & (np.abs((first + second) / 2 - self.task.labeled.labels) > self._widest)
        return np.count_nonzero(wrong) / n_agreed if (n_agreed := np.count_nonzero(agree)) else None

    def offer(self, state: MemberState, peers: Peers) -> np.ndarray:
        return np.abs(peers[0].votes - peers[1].votes) <= self._widest

    def labels(self, peers: Peers) -> np.ndarray:
        return (peers[0].votes + peers[1].votes) / 2


@dataclass(eq=False, repr=False, kw_only=True)
class TriTrainingRegressor(SemiSupervisedRegressor):
    """Three members, each given the other two's mean on the rows where those nearly agree.

    The rule for how many rows a member takes is `TriTrainingClassifier`'s.

    Parameters
    ----------
    estimator : regressor or list of three, default=None
        The members. None is the built-in tree, which cuts at random points and is as deep as
        log2 of the number of labels.
    tolerance : float, default=0.1
        Two amounts agree if they are within this share of the labels' range.
    max_iter : int, default=50
        The most rounds. With 0, the members learn from the labeled rows alone.
    categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    Examples
    --------
    >>> X = [[0]] * 10 + [[1]] * 10
    >>> y = [5, None] * 5 + [20, None] * 5
    >>> TriTrainingRegressor(random_state=0).fit(X, y).predict([[0], [1]]).tolist()
    [5.0, 20.0]
    """

    _allowed: ClassVar[dict[str, Allowed]] = {"tolerance": FRACTION}

    estimator: Any = field(default=None, kw_only=False)
    tolerance: float = 0.1
    max_iter: int = 50

    def _learn(self, task: AmountTask) -> Result:
        # With more leaves than labels, a tree would only retrace its pseudo-labels.
        trees = [RandomTreeLearner(max(int(np.log2(len(task.labeled))), _LEAST_DEPTH))] * 3
        states = bootstrapped(task, choose_learners(task, self.estimator, trees, RegressorAdapter))
        log = run_rounds(task, states, ToleranceRules(task, self.tolerance), self.max_iter)
        return log.result(Average(tuple(state.member for state in states)))
