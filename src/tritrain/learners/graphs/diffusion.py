"""Diffusion coordinates from an anchor graph (Liu, He and Chang, 2010).

Two rows get like coordinates if a short walk through crowded places leads from one to the other.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from tritrain.learners.graphs.local_means import widened
from tritrain.learners.graphs.neighbors import nearest
from tritrain.learners.linear.axes import leading_eigenvectors

_MOST_ANCHORS = 320
_CENTERING_PASSES = 2
_LINKS = 5
_STAYING = 0.3  # Discounts an anchor's link to itself, which would stall the walk.
_SHORT_WALK, _LONG_WALK = 8, 1000  # In steps.
_LONG_WALK_WEIGHT = 4
_MOST_COORDINATES = 40


@dataclass(frozen=True, eq=False)
class DiffusionMap:
    """Cluster centers, and the coordinates of each."""

    anchors: np.ndarray
    coordinates: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray) -> Self:
        """The points must be in random order, since the first ones seed the clusters."""
        anchors = points[: min(_MOST_ANCHORS, len(points) // 2 + 1)]
        for _ in range(_CENTERING_PASSES):
            closest = nearest(points, anchors, 1)[0]
            members = _sparse_rows(closest, np.ones(closest.shape), len(anchors)).T
            sizes = members.sum(axis=1)
            anchors = (members @ points)[sizes > 0] / sizes[sizes > 0, None]
        anchors = widened(anchors, sizes[sizes > 0], points, np.random.default_rng(0))
        links = _links(points, anchors)
        shared = (links.T @ links).toarray()
        shared[np.diag_indices_from(shared)] *= _STAYING
        scale = (shared.sum(axis=1) + 1e-9) ** -0.5
        values, vectors = leading_eigenvectors(shared * scale * scale[:, None], _MOST_COORDINATES)
        # Only what sets whole clusters apart outlasts the long walk.
        strengths = values**_SHORT_WALK + _LONG_WALK_WEIGHT * values**_LONG_WALK
        return cls(anchors, vectors * scale[:, None] * strengths)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Coordinates of one length, so that rows of separate clusters are 1 apart."""
        placed = _links(points, self.anchors) @ self.coordinates
        return placed / np.sqrt(2 * np.einsum("ij,ij->i", placed, placed) + 1e-30)[:, None]


def _links(points: np.ndarray, anchors: np.ndarray) -> sparse.csr_array:
    """Each point's weights on its nearest anchors. They fade to 0 at the first anchor left out."""
    closest, squared = nearest(points, anchors, _LINKS + 1)
    weights = squared.max(axis=1, keepdims=True) - squared + 1e-12
    return _sparse_rows(closest, weights / weights.sum(axis=1, keepdims=True), len(anchors))


def _sparse_rows(columns: np.ndarray, values: np.ndarray, width: int) -> sparse.csr_array:
    starts = np.arange(0, columns.size + 1, columns.shape[1])
    return sparse.csr_array((values.ravel(), columns.ravel(), starts), (len(columns), width))
