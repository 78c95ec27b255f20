"""Co-Forest: each tree of a random forest takes pseudo-labels from all the others."""

import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tritrain.features.rows import blocks
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Average, TreeLearner, choose_learners
from tritrain.methods.core.parameters import FRACTION, Allowed, whole_number
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.rounds import Decision
from tritrain.methods.core.task import Member, Result, Sample, Task
from tritrain.methods.tri_training.classic import ROUNDING


@dataclass(frozen=True)
class Bound:
    """The peers' error e' and the total weight W' of a member's last pseudo-labels."""

    error: float
    weight: float


def out_of_bag_error(votes: np.ndarray, labels: np.ndarray, threshold: float) -> float | None:
    """The error where the mean vote passes the threshold. `votes` are sums of probabilities."""
    confident = votes.max(axis=1) > (threshold + ROUNDING) * votes.sum(axis=1)
    if not confident.any():
        return None
    return float(np.mean(votes[confident].argmax(axis=1) != labels[confident]))


def decide(
    task: Task, peers: Member, error: float | None, last: Bound, threshold: float
) -> Decision:
    """An offer is taken if it is larger than the last, and yet error × weight falls."""
    if error is None:
        return Decision(outcome="the other members are sure of no out-of-bag labeled row")
    if error >= last.error:
        return Decision(outcome="the other members' error did not fall")
    budget = last.error * last.weight
    size = math.ceil(budget / error - 1 - ROUNDING) if error else len(task.unlabeled)
    drawn = task.unlabeled
    if size < len(drawn):
        drawn = task.rng.choice(drawn, max(size, 1), replace=False)

    def label(part: slice) -> tuple[np.ndarray, np.ndarray]:
        probabilities = peers.probabilities(task.rows.take(drawn[part]))
        return probabilities.argmax(axis=1), probabilities.max(axis=1)

    parts = task.map(label, blocks(len(drawn), task.rows.matrix.shape[1]))
    labels, confidence = map(np.concatenate, zip(*parts, strict=True))
    offer = Sample(drawn, labels, confidence)[confidence > threshold + ROUNDING]
    if len(offer) > last.weight and error * offer.weights_or_ones().sum() < budget - ROUNDING:
        return Decision(offer, offered=len(offer))
    return Decision(outcome="too few rows were offered to outweigh their noise", offered=len(offer))


@dataclass(eq=False, repr=False, kw_only=True)
class CoForestClassifier(SemiSupervisedClassifier):
    """Random trees on bootstraps, each given the rows of which the others are sure.

    Parameters
    ----------
    estimator : classifier or list of `n_estimators`, default=None
        The members. None is the built-in tree, trying floor(log2(d + 1)) + 1 of d columns a split.
    n_estimators : int, default=6
        The size of the forest.
    threshold : float, default=0.75
        The mean probability above which the other members are sure of a row.
    max_iter : int, default=50
        The most rounds.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Li and Zhou, "Improve computer-aided diagnosis with machine learning techniques using
    undiagnosed samples", IEEE Transactions on Systems, Man, and Cybernetics A 37(6), 2007.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_estimators": whole_number(2),
        "threshold": FRACTION,
    }

    estimator: Any = field(default=None, kw_only=False)
    n_estimators: int = 6
    threshold: float = 0.75
    max_iter: int = 50

    def _learn(self, task: Task) -> Result:
        tree = TreeLearner(max_columns=int(math.log2(task.rows.matrix.shape[1] + 1)) + 1)
        learners = choose_learners(task, self.estimator, [tree] * self.n_estimators)
        bags = [task.labeled.bootstrap(task.rng) for _ in learners]
        out_of_bag = [~np.isin(task.labeled.index, bag.index)[:, None] for bag in bags]
        members = task.fit_each(learners, bags)
        bounds = [Bound(0.5, min(len(task.unlabeled) / 10, 100))] * len(members)
        log = RoundLog(task, self.max_iter)
        for _ in log.until_no_change():
            votes = [
                member.probabilities(task.labeled_rows) * unseen
                for member, unseen in zip(members, out_of_bag, strict=True)
            ]
            total, samples = np.sum(votes, axis=0), {}
            for position, last in enumerate(bounds):
                error = out_of_bag_error(
                    total - votes[position], task.labeled.labels, self.threshold
                )
                peers = Average((*members[:position], *members[position + 1 :]))
                decision = decide(task, peers, error, last, self.threshold)
                log.note(
                    position, decision.offered, len(decision.pseudo_labels), decision.outcome, error
                )
                if error is not None and len(decision.pseudo_labels):
                    samples[position] = task.labeled + decision.pseudo_labels
                    bounds[position] = Bound(error, decision.pseudo_labels.weights_or_ones().sum())
            refitted = task.fit_each([learners[position] for position in samples], samples.values())
            for position, member in zip(samples, refitted, strict=True):
                members[position] = member
        return log.result(Average(tuple(members)))
