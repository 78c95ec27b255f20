"""Co-Bagging, or co-training by committee."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Average, TreeLearner, choose_learners
from tritrain.methods.core.parameters import Allowed, optional, whole_number
from tritrain.methods.core.pools import Pool
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.task import Member, Result, Sample, Task


@dataclass(eq=False, repr=False, kw_only=True)
class CoBaggingClassifier(SemiSupervisedClassifier):
    """Members fitted on bootstraps, each given the rows of which the others are surest.

    A row is dropped unless the first committee, which saw only given labels, agrees with its label.

    Parameters
    ----------
    estimator : classifier or list of `n_estimators`, default=None
        The members. None is the built-in decision tree.
    n_estimators : int, default=3
        The size of the committee.
    pool_size : int or None, default=100
        The unlabeled rows drawn for each pick. None is all of them.
    max_iter : int, default=40
        The most rounds.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Hady and Schwenker, "Co-training by committee: a new semi-supervised learning framework",
    IEEE International Conference on Data Mining Workshops, 2008.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_estimators": whole_number(2),
        "pool_size": optional(whole_number(1)),
    }

    estimator: Any = field(default=None, kw_only=False)
    n_estimators: int = 3
    pool_size: int | None = 100
    max_iter: int = 40

    def _learn(self, task: Task) -> Result:
        learners = choose_learners(task, self.estimator, [TreeLearner()] * self.n_estimators)
        samples = [task.labeled.bootstrap(task.rng) for _ in learners]
        members = task.fit_each(learners, samples)
        pool, log = Pool(task, self.pool_size), RoundLog(task, self.max_iter)
        first_committee = Average(tuple(members))
        for _ in log.until_empty(pool):
            picks = []
            for position in range(len(members)):
                pool.redraw()
                picks.append(pool.pick(Average((*members[:position], *members[position + 1 :]))))
                pool.remove(picks[-1])
            for position, kept in enumerate(_confirmed(task, first_committee, picks)):
                if n_picked := len(picks[position]):
                    log.note(position, n_picked, len(kept), "the first committee disagreed")
                else:
                    log.note(position, 0, 0)
                samples[position] += kept
            members = task.fit_each(learners, samples)
        return log.result(Average(tuple(members)))


def _confirmed(task: Task, committee: Member, picks: list[Sample]) -> list[Sample]:
    """Of each pick, the rows to which the committee gives the same label."""
    rows = task.rows.take(np.concatenate([picked.index for picked in picks]))
    votes = committee.probabilities(rows).argmax(axis=1)
    each = np.split(votes, np.cumsum([len(picked) for picked in picks[:-1]]))
    return [picked[picked.labels == own] for picked, own in zip(picks, each, strict=True)]
