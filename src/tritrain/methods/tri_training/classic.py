"""Tri-training. Equation numbers are those of Wang and Chen (2022)."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import TreeLearner, Vote, choose_learners
from tritrain.methods.core.rounds import Decision, MemberState, Peers, run_rounds
from tritrain.methods.core.task import Learner, Result, Sample, Task

ROUNDING = 1e-9  # Votes and errors are ratios of counts, and often meet a bound exactly.


def rows_to_take(error: float, last_error: float, last_size: int, offered: int) -> int:
    """The most rows, of those offered, that keep equation 2: error × rows must fall."""
    if error >= last_error:
        return 0
    least = error / (last_error - error) + ROUNDING
    last_size = last_size or math.floor(least + 1)
    if last_size >= offered:
        return 0
    if error * offered < last_error * last_size - ROUNDING:
        return offered
    if last_size > least:
        return math.ceil(last_error * last_size / error - 1 - ROUNDING)
    return 0


def bootstrapped(task: Task, learners: list[Learner]) -> list[MemberState]:
    """The members at the start, each fitted on its own bootstrap of the labeled rows."""
    members = task.fit_each(learners, [task.labeled.bootstrap(task.rng) for _ in learners])
    return [MemberState(task, *pair) for pair in zip(learners, members, strict=True)]


class TriTrainingRules:
    """Zhou and Li's rules. The other forms each replace some of the steps that `decide` takes."""

    def __init__(self, task: Task) -> None:
        self.task = task

    def pair_error(self, peers: Peers) -> float | None:
        """Equation 7: the share of wrong answers among the labeled rows where the two agree."""
        first, second = (peer.on_labeled.argmax(axis=1) for peer in peers)
        agree = first == second
        n_agreed = np.count_nonzero(agree)
        n_wrong = np.count_nonzero(agree & (first != self.task.labeled.labels))
        return float(n_wrong / n_agreed) if n_agreed else None

    def offer(self, state: MemberState, peers: Peers) -> np.ndarray:
        """Which unlabeled rows are offered, as a mask."""
        return peers[0].votes == peers[1].votes

    def labels(self, peers: Peers) -> np.ndarray:
        """The pair's label for each unlabeled row, which counts where the row is offered."""
        return peers[0].votes

    def last_size(self, state: MemberState) -> int:
        """The rows that the member took last time, as equation 2 counts them."""
        return len(state.pseudo_labels)

    def vet(self, offer: Sample, size: int) -> Decision:
        """Choose the `size` rows to take."""
        return Decision(offer.draw(size, self.task.rng), offered=len(offer))

    def decide(self, state: MemberState, peers: Peers, error: float) -> Decision:
        if error >= state.last_error:
            return Decision(outcome="the other two members' error did not fall far enough")
        offered = np.flatnonzero(self.offer(state, peers))
        size = rows_to_take(error, state.last_error, self.last_size(state), len(offered))
        if size == 0:
            outcome = "too few rows were offered to outweigh their noise"
            return Decision(outcome=outcome, offered=len(offered))
        return self.vet(Sample(self.task.unlabeled[offered], self.labels(peers)[offered]), size)


@dataclass(eq=False, repr=False, kw_only=True)
class TriTrainingClassifier(SemiSupervisedClassifier):
    """Three members, fitted on bootstraps, each given the rows on which the other two agree.

    Parameters
    ----------
    estimator : classifier or list of three, default=None
        The members. None is the built-in decision tree.
    max_iter : int, default=50
        The most rounds. With 0, the members learn from the labeled rows alone.
    unlabeled : "auto", None or a label, default="auto"
        What marks an unlabeled row besides None, NaN and `pd.NA`. "auto" takes -1 as
        scikit-learn does, and raises an error where -1 could as well be a class.
    categorical_features : list of names or positions, or a boolean mask, default=None
        Columns of numbers that are really categories.
    encoder : str, default="words"
        How columns of text are read. "auto", a model's name or a folder adds their meaning, from
        a pretrained sentence encoder that is downloaded on its first use.
    n_jobs : int, default=None
        Threads to use on large tables. The result does not depend on it.
    random_state : int, RandomState or Generator, default=None
        Seeds every random choice, the members' own included.

    References
    ----------
    Zhou and Li, "Tri-training: exploiting unlabeled data using three classifiers",
    IEEE Transactions on Knowledge and Data Engineering 17(11), 2005.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [1.0], [1.1], [1.2], [1.3]]
    >>> y = ["low", "low", "low", None, "high", "high", "high", None]
    >>> TriTrainingClassifier(random_state=0).fit(X, y).predict([[0.15], [1.4]]).tolist()
    ['low', 'high']
    """

    _rules = TriTrainingRules

    estimator: Any = field(default=None, kw_only=False)
    max_iter: int = 50

    def _learn(self, task: Task) -> Result:
        states = bootstrapped(task, choose_learners(task, self.estimator, [TreeLearner()] * 3))
        log = run_rounds(task, states, self._rules(task), self.max_iter)
        return log.result(Vote(tuple(state.member for state in states)))
