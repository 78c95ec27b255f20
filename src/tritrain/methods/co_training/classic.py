"""Co-training: two views of the same rows label for each other."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from tritrain.errors import InputError
from tritrain.features.encoders import positions
from tritrain.features.rows import Rows
from tritrain.methods.co_training.views import (
    Views,
    deal_evenly,
    information_shares,
    usable_columns,
)
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Average, TreeLearner, choose_learners
from tritrain.methods.core.parameters import SWITCH, Allowed, optional, whole_number
from tritrain.methods.core.pools import Pool
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.task import Member, Result, Task

_FLOOR = 1e-6

_TWO_VIEWS = Allowed(
    '"entropy" or two lists of columns',
    lambda views: (
        views == "entropy"
        if isinstance(views, str)
        else (
            isinstance(views, list | tuple | np.ndarray)
            and len(views) == 2
            and all(np.iterable(view) and not isinstance(view, str) for view in views)
        )
    ),
)


@dataclass(frozen=True, eq=False)
class Product:
    """Two members' probabilities, multiplied and normalized."""

    first: Member
    second: Member

    def probabilities(self, rows: Rows) -> np.ndarray:
        # Without floors, two sure members that disagree would rule out every class. The floors
        # differ a little so that such a tie goes to the first view, and not to the first class.
        product = np.maximum(self.first.probabilities(rows), _FLOOR)
        product *= np.maximum(self.second.probabilities(rows), 1.01 * _FLOOR)
        return product / product.sum(axis=1, keepdims=True)


@dataclass(eq=False, repr=False, kw_only=True)
class CoTrainingClassifier(SemiSupervisedClassifier):
    """Two members, each on its own columns, add their surest rows to a shared labeled set.

    Parameters
    ----------
    estimator : classifier or list of two, default=None
        The members. None is the built-in decision tree, with Laplace's correction of its leaves.
    views : two lists of names or positions, or "entropy", default=None
        Each member's columns of X. None halves the columns at random. "entropy" deals them into
        two views of equal information about the label: a reconstruction from Lu and Gong's
        abstract.
    vertical : bool, default=False
        Keep every round's pair of members and average them all, not only the last.
    pool_size : int or None, default=75
        The unlabeled rows that the members pick from. None is all of them.
    max_iter : int, default=30
        The most rounds.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Blum and Mitchell, "Combining labeled and unlabeled data with co-training", COLT, 1998.

    Katz, Caragea and Shabtai, "Vertical ensemble co-training for text classification",
    ACM Transactions on Intelligent Systems and Technology 9(2), 2017.

    Lu and Gong, "A co-training method based on entropy and multi-criteria",
    Applied Intelligence 51(6), 2021.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "views": optional(_TWO_VIEWS),
        "vertical": SWITCH,
        "pool_size": optional(whole_number(1)),
    }

    estimator: Any = field(default=None, kw_only=False)
    views: Any = None
    vertical: bool = False
    pool_size: int | None = 75
    max_iter: int = 30

    def _learn(self, task: Task) -> Result:
        learners = choose_learners(task, self.estimator, [TreeLearner()] * 2)
        views = Views(task, learners, self._columns(task), smooth_trees=True)
        pool, log = Pool(task, self.pool_size), RoundLog(task, self.max_iter)
        labeled = task.labeled
        pairs = [Product(*views.fit(labeled))]
        for _ in log.until_empty(pool):
            pool.refill()
            members = pairs[-1].first, pairs[-1].second
            for position, member in enumerate(members):
                picked = pool.pick(member, tie_breaker=members[1 - position])
                log.note(position, len(pool.shown), len(picked))
                pool.remove(picked)
                labeled += picked
            pairs.append(Product(*views.fit(labeled)))
        return log.result(Average(tuple(pairs)) if self.vertical else pairs[-1])

    def _columns(self, task: Task) -> list[np.ndarray]:
        usable = usable_columns(task.rows)
        if self.views is None or isinstance(self.views, str):
            if self.views is None:
                halves = np.array_split(task.rng.permutation(usable), 2)
            else:
                halves = deal_evenly(usable, information_shares(task, usable))
            return [np.sort(half) if len(half) else usable for half in halves]
        views = [np.array(positions(view, task.rows.original), int) for view in self.views]
        for number, view in enumerate(views, 1):
            if not np.isin(view, usable).any():
                raise InputError(
                    f"View {number} has no column to learn from. Give it one whose values vary."
                )
        return views
