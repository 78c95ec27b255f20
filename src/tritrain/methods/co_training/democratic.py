"""Democratic co-learning: different kinds of learner, and the majority labels for dissenters."""

from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import TreeLearner, choose_learners
from tritrain.methods.core.parameters import Allowed, optional, whole_number
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.simple_members import BayesLearner, NeighborsLearner
from tritrain.methods.core.task import Learner, Member, Result, Sample, Task

_Z = NormalDist().inv_cdf(0.975)


def accuracy_interval(right: np.ndarray) -> tuple[float, float]:
    """The lower bound and the midpoint of Wilson's 95% interval for the share of True."""
    n, n_right = len(right), np.count_nonzero(right)
    midpoint = (n_right + _Z**2 / 2) / (n + _Z**2)
    return midpoint - _Z * (n_right * (n - n_right) / n + _Z**2 / 4) ** 0.5 / (n + _Z**2), midpoint


def groups(votes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Per learner and row: the number and total weight of the learners that vote as it does."""
    agree = votes[:, None] == votes
    return agree.sum(axis=1), np.einsum("ijr,j->ir", agree, weights)


def weighty_majority(votes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's class that has both the most votes and the most weight, or -1 if none has."""
    sizes, totals = groups(votes, weights)
    majority = votes[sizes.argmax(axis=0), np.arange(votes.shape[1])]
    is_behind = (sizes < sizes.max(axis=0)) & (totals < totals.max(axis=0))
    return np.where(np.all(is_behind | (votes == majority), axis=0), majority, -1)


def quality(n_rows: int, noise: float) -> float:
    """What rows are worth if `noise` of them are wrong."""
    return n_rows * (1 - 2 * noise / n_rows) ** 2


@dataclass(frozen=True, eq=False)
class GroupVote:
    """Members that agree score their mean weight, discounted for being few."""

    members: tuple[Member, ...]
    weights: np.ndarray

    def probabilities(self, rows: Rows) -> np.ndarray:
        each = [member.probabilities(rows) for member in self.members]
        votes = np.array([probabilities.argmax(axis=1) for probabilities in each])
        sizes, totals = groups(votes, self.weights)
        scores = np.zeros_like(each[0])
        scores[np.arange(len(rows)), votes] = (sizes + 0.5) / (sizes + 1) * totals / sizes
        return scores / scores.sum(axis=1, keepdims=True)


@dataclass(eq=False)
class Voter:
    """A learner, its own rows with their estimated count of wrong labels, and its latest fit."""

    learner: Learner
    sample: Sample
    noise: float = 0.0
    member: Member = field(init=False)
    votes: np.ndarray = field(init=False)
    weight: float = field(init=False)  # From its accuracy on the labeled rows.
    lower_bound: float = field(init=False)  # From its accuracy on all of its own rows.

    def consider(self, offer: Sample, others: list["Voter"]) -> bool:
        """Take the offer if it raises the quality of this learner's rows."""
        added_noise = (1 - np.mean([other.lower_bound for other in others])) * len(offer)
        size, noise = len(self.sample), self.noise + float(added_noise)
        if quality(size + len(offer), noise) <= quality(size, self.noise):
            return False
        self.sample, self.noise = self.sample + offer, noise
        return True


@dataclass(eq=False, repr=False, kw_only=True)
class DemocraticClassifier(SemiSupervisedClassifier):
    """Different learners vote, weighted by their accuracy, and label rows for those that disagree.

    Parameters
    ----------
    estimator : list of three or more classifiers, default=None
        The members, which should differ in kind. None is the built-in decision tree, Gaussian
        naive Bayes and 3 nearest neighbors.
    max_unlabeled : int or None, default=10_000
        The most unlabeled rows that are voted on, drawn at random. None is all of them, as in
        the paper, and the neighbor search then grows with the square of the rows.
    max_iter : int, default=50
        The most rounds.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Zhou and Goldman, "Democratic co-learning", IEEE International Conference on Tools with
    Artificial Intelligence, 2004.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {"max_unlabeled": optional(whole_number(1))}

    estimator: Any = field(default=None, kw_only=False)
    max_unlabeled: int | None = 10_000
    max_iter: int = 50

    def _learn(self, task: Task) -> Result:
        if self.max_unlabeled and len(task.unlabeled) > self.max_unlabeled:
            drawn = task.rng.choice(task.unlabeled, self.max_unlabeled, replace=False)
            kept = np.concatenate([task.labeled.index, drawn])
            task = replace(task, rows=task.rows.take(kept), codes=task.codes[kept])
        built_in: list[Learner] = [TreeLearner(), BayesLearner(), NeighborsLearner()]
        if isinstance(self.estimator, list | tuple):
            built_in += [TreeLearner()] * (len(self.estimator) - len(built_in))
        learners = choose_learners(task, self.estimator, built_in)
        voters = [Voter(learner, task.labeled) for learner in learners]
        _refit(task, voters)

        log = RoundLog(task, self.max_iter)
        for _ in log.until_no_change():
            weights = np.array([voter.weight for voter in voters])
            votes = np.array([voter.votes for voter in voters])
            majority = weighty_majority(votes, weights)
            changed = []
            for position, voter in enumerate(voters):
                dissents = (majority >= 0) & (majority != voter.votes)
                dissents[voter.sample.index] = False
                offer = Sample(np.flatnonzero(dissents), majority[dissents])
                if not len(offer):
                    log.note(position, 0, 0, "no majority outvoted it on a new row")
                elif voter.consider(offer, voters[:position] + voters[position + 1 :]):
                    log.note(position, len(offer), len(offer))
                    changed.append(voter)
                else:
                    log.note(position, len(offer), 0, "the offer's noise outweighed its size")
            _refit(task, changed)

        trusted = [voter for voter in voters if voter.weight > 0.5] or voters
        weights = np.array([voter.weight for voter in trusted])
        return log.result(GroupVote(tuple(voter.member for voter in trusted), weights))


def _refit(task: Task, voters: list[Voter]) -> None:
    members = task.fit_each([v.learner for v in voters], [v.sample for v in voters])
    for voter, member in zip(voters, members, strict=True):
        voter.member, voter.votes = member, task.votes(member)
        right = voter.votes[voter.sample.index] == voter.sample.labels
        voter.weight = accuracy_interval(right[: len(task.labeled)])[1]
        voter.lower_bound = accuracy_interval(right)[0]
