"""RASCO and Rel-RASCO: co-training of many members on random subspaces."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tritrain.methods.co_training.views import Views, information_shares, usable_columns
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Average, TreeLearner, choose_learners
from tritrain.methods.core.parameters import SWITCH, Allowed, optional, whole_number
from tritrain.methods.core.pools import Pool
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.task import Result, Task


@dataclass(eq=False, repr=False, kw_only=True)
class RascoClassifier(SemiSupervisedClassifier):
    """Members on random halves of the columns together add rows to a shared labeled set.

    Parameters
    ----------
    estimator : classifier or list of `n_estimators`, default=None
        The members. None is the built-in decision tree.
    n_estimators : int, default=30
        The number of subspaces.
    relevance : bool, default=False
        Rel-RASCO: draw columns in proportion to their mutual information with the label.
    pool_size : int or None, default=2000
        The unlabeled rows drawn in each round. None is all of them, as in the papers.
    max_iter : int, default=10
        The most rounds.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Wang, Luo and Zeng, "A random subspace method for co-training",
    IEEE International Joint Conference on Neural Networks, 2008.

    Yaslan and Cataltepe, "Co-training with relevant random subspaces", Neurocomputing 73, 2010.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_estimators": whole_number(1),
        "relevance": SWITCH,
        "pool_size": optional(whole_number(1)),
    }

    estimator: Any = field(default=None, kw_only=False)
    n_estimators: int = 30
    relevance: bool = False
    pool_size: int | None = 2000
    max_iter: int = 10

    def _learn(self, task: Task) -> Result:
        columns = usable_columns(task.rows)
        chances = information_shares(task, columns) if self.relevance else None
        half = max(len(columns) // 2, 1)
        learners = choose_learners(task, self.estimator, [TreeLearner()] * self.n_estimators)
        halves = [
            np.sort(task.rng.choice(columns, half, replace=False, p=chances)) for _ in learners
        ]
        views = Views(task, learners, halves)
        pool, log = Pool(task, self.pool_size), RoundLog(task, self.max_iter)
        labeled = task.labeled
        committee = Average(tuple(views.fit(labeled)))
        for _ in log.until_empty(pool):
            pool.redraw()
            picked = pool.pick(committee)
            log.note(0, len(pool.shown), len(picked))
            pool.remove(picked)
            labeled += picked
            committee = Average(tuple(views.fit(labeled)))
        return log.result(committee)
