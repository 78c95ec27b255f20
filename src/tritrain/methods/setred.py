"""SETRED: self-training with editing."""

from dataclasses import dataclass, field
from numbers import Real
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np

from tritrain.learners.graphs.relative_neighbors import relative_neighbors
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import TreeLearner, choose_learners
from tritrain.methods.core.parameters import Allowed, optional, whole_number
from tritrain.methods.core.pools import Pool
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.task import Result, Task

_LEVEL = Allowed("a number between 0 and 1", lambda v: isinstance(v, Real) and 0 < float(v) < 1)


def has_few_cut_edges(
    points: np.ndarray,
    labels: np.ndarray,
    n_candidates: int,
    priors: np.ndarray,
    significance: float,
) -> np.ndarray:
    """For the last points: do their edges to other labels weigh clearly less than by chance?"""
    neighbors, distances = relative_neighbors(points, n_candidates)
    weights = 1 / (1 + distances)  # 0 where there is no edge.
    own = labels[-n_candidates:]
    cut = np.sum(weights * (labels[neighbors] != own[:, None]), axis=1)
    mean = (1 - priors[own]) * weights.sum(axis=1)
    variance = priors[own] * (1 - priors[own]) * np.sum(weights**2, axis=1)
    return (cut == 0) | (cut <= mean + NormalDist().inv_cdf(significance) * np.sqrt(variance))


@dataclass(eq=False, repr=False, kw_only=True)
class SetredClassifier(SemiSupervisedClassifier):
    """Self-training that keeps a pseudo-label only if the row's neighbors bear it out.

    A row that they do not bear out is never proposed again.

    Parameters
    ----------
    estimator : classifier, default=None
        The member. None is the built-in decision tree.
    significance : float, default=0.1
        A row's edges to other labels must weigh so little that chance does it at most this often.
    pool_size : int or None, default=200
        The unlabeled rows drawn in each round. None is all of them.
    max_iter : int, default=40
        The most rounds.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Li and Zhou, "SETRED: self-training with editing", PAKDD, 2005.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "significance": _LEVEL,
        "pool_size": optional(whole_number(1)),
    }

    estimator: Any = field(default=None, kw_only=False)
    significance: float = 0.1
    pool_size: int | None = 200
    max_iter: int = 40

    def _learn(self, task: Task) -> Result:
        learners = choose_learners(task, self.estimator, [TreeLearner()])
        pool, log = Pool(task, self.pool_size), RoundLog(task, self.max_iter)
        labeled, points = task.labeled, task.labeled_rows.scaled
        priors = np.bincount(labeled.labels, minlength=task.n_classes) / len(labeled)
        (member,) = task.fit_each(learners, [labeled])
        for _ in log.until_empty(pool):
            pool.redraw()
            candidates = pool.pick(member)
            pool.remove(candidates)
            new_points = task.rows.take(candidates.index).scaled
            passed = has_few_cut_edges(
                np.vstack([points, new_points]), (labeled + candidates).labels,
                len(candidates), priors, self.significance,
            )  # fmt: skip
            kept = candidates[passed]
            log.note(0, len(candidates), len(kept), "every candidate lay among other labels")
            if len(kept):
                labeled, points = labeled + kept, np.vstack([points, new_points[passed]])
                (member,) = task.fit_each(learners, [labeled])
        return log.result(member)
