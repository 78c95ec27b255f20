"""Trio: tri-training with three strong members whose geometry comes from the unlabeled rows."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.evidence import likely_slope
from tritrain.learners.softmax import softmax
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.rounds import MemberState, run_rounds
from tritrain.methods.core.task import Result, Task
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import Blend, as_probabilities, summarized
from tritrain.methods.trio.parts import PARTS
from tritrain.methods.trio.rules import TrioRules
from tritrain.methods.trio.selection import Selection, held_out, tested

RARE_FAVOR = 0.15

_MOST_UNLABELED = 1000
_FEWEST_TO_SUMMARIZE = 12
_MOST_NEIGHBORS = 5000
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class TrioModel:
    """The members' blend, made as sure of itself as their held-out answers deserve."""

    blend: Blend
    slope: float
    class_weights: np.ndarray  # Per class. Above 1 for rare ones, which a blend tends to outvote.

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        # Fresh blocks, so that their coordinates stay in the cache and are then let go.
        starts = range(0, max(len(rows), 1), _ROWS_AT_ONCE)
        parts = (rows.take(slice(start, start + _ROWS_AT_ONCE)) for start in starts)
        opinion = np.concatenate([self.blend.probabilities(part) for part in parts])
        return softmax(self.slope * as_probabilities(opinion * self.class_weights))


@dataclass(eq=False, repr=False, kw_only=True)
class TrioClassifier(SemiSupervisedClassifier):
    """A forest, a kernel machine and a linear model that label for each other. The default method.

    All rows, labeled or not, shape the spaces that the members work in. Each member is weighted
    by how well it predicts labels that it has not seen. There is nothing to tune.

    Parameters
    ----------
    max_iter : int, default=1
        The most rounds of pseudo-labeling. With 0, no pseudo-label is taken.
    unlabeled, categorical_features, n_jobs, random_state
        As in `TriTrainingClassifier`.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [1.0], [1.1], [1.2], [1.3]]
    >>> y = ["low", None, None, None, "high", None, None, None]
    >>> TrioClassifier(random_state=0).fit(X, y).predict([[0.15], [1.4]]).tolist()
    ['low', 'high']
    """

    max_iter: int = 1

    @one_blas_thread()
    def _learn(self, task: Task) -> Result:
        geometry = Geometry.of(task.rows)
        diffusion = geometry.diffusion(task.rows)
        task = _bounded(task)
        ensemble = Selection(task, geometry, diffusion).ensemble(PARTS)
        states = [MemberState(task, each.learner, each.member) for each in ensemble]
        log = run_rounds(task, states, TrioRules(task, ensemble), self.max_iter)
        blend = Blend(tuple(s.member for s in states), tuple(c.weight for c in ensemble))
        if len(task.rows) >= _FEWEST_TO_SUMMARIZE:
            blend = summarized(blend, task.rows.take(slice(_MOST_NEIGHBORS)), task.rng)
        counts = np.bincount(task.labeled.labels, minlength=task.n_classes)
        class_weights = (counts.max() / np.maximum(counts, 1)) ** RARE_FAVOR
        # The held-out answers also chose the members, which flatters them when labels are few.
        shrinkage = 0.85 * len(task.labeled) / (len(task.labeled) + 8)
        slope = shrinkage * likely_slope(held_out(ensemble), tested(task).labels)
        return log.result(TrioModel(blend, slope, class_weights))


def _bounded(task: Task) -> Task:
    """Every labeled row and a sample of the others, shuffled."""
    unlabeled = task.rng.permutation(task.unlabeled)[:_MOST_UNLABELED]
    index = np.concatenate([task.rng.permutation(task.labeled.index), unlabeled])
    return replace(task, rows=task.rows.take(index), codes=task.codes[index])
