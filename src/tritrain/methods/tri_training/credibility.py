"""TDDC's credibility check: do the pseudo-labels lead back to the labels that are known?"""

from functools import cached_property

import numpy as np

from tritrain.learners.graphs.neighbors import nearest, squared_distances
from tritrain.learners.graphs.propagation import neighborhood_width, propagate, settle, similarities
from tritrain.methods.core.task import Sample, Task

_MAX_COMPLETE_GRAPH = 600  # The paper's largest has 220 nodes, and 552 without the cap.
_MAX_SCORED_ROWS = 200
_NEIGHBORS_FOR_WIDTH = 3
_NEIGHBORS = 10  # Of a scored row, on a larger graph.
_SAMPLED_NODES = 100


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
        found = self.beliefs(drawn)
        right = (found.argmax(axis=1) == self._truth) & found.any(axis=1)
        return float(np.count_nonzero(right) / len(right))

    def beliefs(self, drawn: Sample) -> np.ndarray:
        """Where propagation settles for each scored row."""
        points = self._task.rows.take(drawn.index).scaled
        labels = np.concatenate([self._seed_labels, drawn.labels])
        if len(self._points) + len(points) <= _MAX_COMPLETE_GRAPH:
            return settle(self._complete_flows(points), labels, self._task.n_classes)
        return self._sparse_beliefs(np.concatenate([self._points, points]), labels)

    def _weights(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return similarities(squared_distances(first, second), self._width)

    @cached_property
    def _among_labeled(self) -> tuple[np.ndarray, np.ndarray]:
        """What every draw shares: the scored rows' weights, and each labeled row's total."""
        weights = self._weights(self._points, self._points)
        return weights[: len(self._truth)], weights.sum(axis=0)

    def _complete_flows(self, drawn: np.ndarray) -> np.ndarray:
        """The scored rows' part of equation 6. Seeds are clamped, so they need no row of it."""
        to_labeled, totals = self._among_labeled
        across, among_drawn = self._weights(self._points, drawn), self._weights(drawn, drawn)
        return np.hstack(
            [
                to_labeled / (totals + across.sum(axis=1)),
                across[: len(self._truth)] / (across.sum(axis=0) + among_drawn.sum(axis=0)),
            ]
        )

    def _sparse_beliefs(self, points: np.ndarray, seed_labels: np.ndarray) -> np.ndarray:
        """On edges to near nodes only, with equation 6's sums estimated from a sample of all."""
        n_scored = len(self._truth)
        neighbors, squared = nearest(points[:n_scored], points, _NEIGHBORS)
        ends, end_of_edge = np.unique(neighbors, return_inverse=True)
        sampled = np.arange(0, len(points), len(points) // _SAMPLED_NODES)
        to_others = self._weights(points[ends], points[sampled]) * (ends[:, None] != sampled)
        totals = 1 + to_others.mean(axis=1) * len(points)  # A node's own weight is 1.
        flows = similarities(squared, self._width) / totals[end_of_edge]
        return propagate(neighbors, flows, seed_labels, self._task.n_classes)[0][:n_scored]
