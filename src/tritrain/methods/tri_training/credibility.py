"""TDDC's credibility check: do the pseudo-labels lead back to the labels that are known?"""

import numpy as np

from tritrain.learners.graphs.neighbors import nearest, squared_distances
from tritrain.learners.graphs.propagation import (
    neighborhood_width,
    propagate,
    similarities,
    transitions,
)
from tritrain.methods.core.task import Sample, Task

_MAX_COMPLETE_GRAPH = 100
_MAX_SCORED_ROWS = 200
_NEIGHBORS = 10
_NEIGHBORS_FOR_WIDTH = 3


class Credibility:
    """Hides half of the labels, once, and scores how well propagation recovers them."""

    def __init__(self, task: Task) -> None:
        self._task = task
        order = task.rng.permutation(len(task.labeled))
        half = len(order) // 2
        scored, seeds = order[: min(half, _MAX_SCORED_ROWS)], order[half:]
        self._points = task.labeled_rows.scaled[np.concatenate([scored, seeds])]
        self._truth, self._seed_labels = task.labeled.labels[scored], task.labeled.labels[seeds]
        _, squared = nearest(self._points[: len(scored)], self._points, 1 + _NEIGHBORS_FOR_WIDTH)
        self._width = neighborhood_width(squared)

    def score(self, drawn: Sample) -> float:
        """The share of hidden labels recovered. A row that no seed reaches counts as wrong."""
        points = np.concatenate([self._points, self._task.rows.take(drawn.index).scaled])
        n_scored = len(self._truth)
        if len(points) <= _MAX_COMPLETE_GRAPH:
            squared = squared_distances(points, points)
            neighbors = np.tile(np.arange(len(points)), (len(points), 1))
        else:  # Seeds are clamped, so only the scored rows need their edges.
            neighbors, squared = nearest(points[:n_scored], points, _NEIGHBORS)
        flows = transitions(neighbors, similarities(squared, self._width))
        seed_labels = np.concatenate([self._seed_labels, drawn.labels])
        beliefs, _ = propagate(
            neighbors[:n_scored], flows[:n_scored], seed_labels, self._task.n_classes
        )
        found = beliefs[:n_scored]
        right = (found.argmax(axis=1) == self._truth) & found.any(axis=1)
        return float(np.count_nonzero(right) / n_scored)
