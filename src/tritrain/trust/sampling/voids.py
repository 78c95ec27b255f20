"""Parts of the table that have too few labels for chance to explain.

Many regions are tried: the rows that a short walk over the neighbor graph reaches from a row, and
the rows around it on the main axes. Each gives a likelihood ratio for "labels avoid this region".
Their mean is compared with that of labels placed at random.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import logsumexp, softmax

from tritrain.learners.graphs.neighbors import nearest, squared_distances
from tritrain.learners.linear.axes import principal_axes

_SIZES = np.array([0.09, 0.12, 0.16, 0.22, 0.3, 0.42, 0.6])  # Of a region, as shares of the rows.
_LEAKS = (0.02, 0.1)  # A region's rate of labels, if they avoid it, against the usual rate.
_CENTERS = 80
_NEIGHBORS, _STEPS = 10, 12
_SHUFFLES = 299


@dataclass(frozen=True, eq=False)
class Void:
    chance: float  # That random labels would leave one as marked.
    inside: np.ndarray  # For each row, the probability that it lies in the void, if there is one.


def find_void(points: np.ndarray, n_labeled: int, rng: np.random.Generator) -> Void:
    """The labeled rows come first, and the others are in random order."""
    centered = points - points.mean(axis=0)
    variances, axes = principal_axes(centered, 40)
    placed = centered @ axes
    directions = placed[:, :20] / (np.linalg.norm(placed, axis=1, keepdims=True) + 1e-9)
    remoteness = [
        squared_distances(placed[-_CENTERS:, :4], placed[:, :4]),
        _walk(directions),
        _walk(placed / np.sqrt(variances + 0.05 * variances.mean())),
    ]
    labeled = np.arange(len(points)) < n_labeled
    placings = np.vstack([labeled, rng.permuted(np.tile(labeled, (_SHUFFLES, 1)), axis=1)])
    evidence, inside = np.zeros(len(placings)), np.zeros(len(points))
    for each in remoteness:
        edges = np.quantile(each, _SIZES, axis=1)
        regions = (each <= edges[:, :, None]).reshape(-1, len(points)).astype(np.float32)
        counts, sizes = regions @ placings.T.astype(np.float32), regions.mean(axis=1)[:, None]
        ratios = np.logaddexp(
            *(
                counts * np.float32(np.log(leak)) - n_labeled * np.log1p(sizes * (leak - 1))
                for leak in _LEAKS
            )
        )
        evidence += logsumexp(ratios, axis=0)
        inside += softmax(ratios[:, 0]) @ regions / len(remoteness)
    return Void(float(np.mean(evidence >= evidence[0] - 1e-4)), inside)


def _walk(points: np.ndarray) -> np.ndarray:
    """For each center, how seldom walks from each row visit it."""
    neighbors = nearest(points, points, _NEIGHBORS)[0]
    starts = np.arange(0, neighbors.size + 1, neighbors.shape[1])
    links = sparse.csr_array(
        (np.ones(neighbors.size), neighbors.ravel(), starts), (len(points),) * 2
    )
    links = links + links.T
    step = sparse.diags_array(1 / links.sum(axis=1)) @ links
    n_centers = min(_CENTERS, len(points))
    at = np.eye(len(points), n_centers, n_centers - len(points), np.float32)
    visits = np.zeros(at.shape)
    for _ in range(_STEPS):
        at = step @ at
        visits += at
    return 1e-9 * squared_distances(points[-_CENTERS:], points) - visits.T
