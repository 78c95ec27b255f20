"""Coordinates from several Gaussian mixtures, each fitted by EM without labels.

Two rows get like coordinates if the mixtures put them in the same clusters. Unlike a
distance, this tells a tight cluster from a loose one around it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.graphs.local_means import widened
from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.learners.softmax import softmax

_SIZES = (2, 2, 3, 3, 4, 5, 6, 8, 10, 14)
_MOST_ROWS = 600
_PASSES = 6
_LEAST_VARIANCE = 0.03  # Of the column's.
_TRUSTED_COLUMNS = 8  # Columns are not independent, so more than this many count as no more.


@dataclass(frozen=True, eq=False)
class Mixtures:
    """The clusters of all the mixtures. `sizes` says how many belong to each."""

    sizes: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    shares: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray) -> Self:
        """The points must be in random order."""
        points, rng = points[:_MOST_ROWS], np.random.default_rng(0)
        sizes = np.minimum(_SIZES, len(points))
        seeds = [points[rng.choice(len(points), size, replace=False)] for size in sizes]
        # With weights of its own, no mixture's cluster is another's plus one row.
        weights = rng.uniform(1, 2, (len(sizes), len(points))).repeat(sizes, axis=0) / 1.5
        closest = (squared_distances(points, each).round(9).argmin(axis=1) for each in seeds)
        members = np.vstack(
            [np.eye(size)[:, each] for size, each in zip(sizes, closest, strict=True)]
        )
        least = _LEAST_VARIANCE * points.var(axis=0) + 1e-9
        for _ in range(_PASSES):
            counts, weighted = members.sum(axis=1), members * weights + 1e-12
            weighted /= weighted.sum(axis=1, keepdims=True)
            means = weighted @ points
            variances = np.maximum(weighted @ points**2 - means**2, 0) + least
            shares = (counts + 1e-6) / len(points)
            members = cls(sizes, means, variances, shares)._memberships(points, 1)
        return cls(sizes, widened(means, counts, points, rng), variances, shares)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Rows that no mixture puts together are a little over 1 apart."""
        trust = min(_TRUSTED_COLUMNS / points.shape[1], 1)
        return self._memberships(points, trust).T / np.sqrt(1.2 * len(self.sizes))

    def _memberships(self, points: np.ndarray, trust: float) -> np.ndarray:
        """A row for each cluster."""
        pulls = self.means / self.variances
        costs = np.sum(self.means * pulls + np.log(self.variances), axis=1) - 2 * np.log(
            self.shares
        )
        scores = pulls @ points.T - (0.5 / self.variances) @ (points**2).T - costs[:, None] / 2
        each = np.split(trust * scores, self.sizes.cumsum()[:-1])
        return np.vstack([softmax(one.T).T for one in each])
