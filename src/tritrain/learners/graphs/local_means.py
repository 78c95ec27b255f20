"""Points that each stand for several rows, so that a model can hold them in place of rows."""

import numpy as np

from tritrain.learners.graphs.neighbors import nearest

_ROWS_IN_A_MEAN = 4
_FEWEST_ROWS = 3
_SAME = 1e-7


def local_means(places: np.ndarray, points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each place, a mean of the distinct points nearest to it.

    The weights are random and are not kept, so means that overlap cannot be solved for a point.
    """
    keys = points @ rng.normal(size=points.shape[1])
    order = np.argsort(keys)
    distinct = points[order[np.diff(keys[order], prepend=-np.inf) > _SAME]]
    closest = nearest(places, distinct, _ROWS_IN_A_MEAN)[0]
    weights = rng.uniform(1, 2, closest.shape)
    return np.einsum("ik,ikd->id", weights / weights.sum(axis=1, keepdims=True), distinct[closest])


def widened(
    means: np.ndarray, sizes: np.ndarray, points: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Means of `sizes` points each. One of too few, or of copies of one, becomes a local mean."""
    is_narrow = (sizes < _FEWEST_ROWS) | (nearest(means, points, 1)[1][:, 0] < _SAME**2)
    if is_narrow.any():
        means = means.copy()
        means[is_narrow] = local_means(means[is_narrow], points, rng)
    return means
