"""Which rows to label next."""

import numpy as np

from tritrain.evaluation.folds import distinct_rows
from tritrain.features.labels import UNLABELED
from tritrain.features.rows import Rows
from tritrain.learners.neighbors import nearest, squared_distances

_POOL = 1_000


def choose_queries(
    rows: Rows,
    codes: np.ndarray,
    probabilities: np.ndarray | None,
    n: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Positions of up to `n` unlabeled rows, best first. `probabilities` covers every row."""
    labeled = np.flatnonzero(codes != UNLABELED)
    free = rng.permutation(np.flatnonzero(codes == UNLABELED))
    identity = distinct_rows(rows.matrix)
    first = np.sort(np.unique(identity[free], return_index=True)[1])
    fresh = free[first][~np.isin(identity[free[first]], identity[labeled])]
    pool, chosen = fresh[:_POOL], []
    if len(pool):
        points = rows.take(pool).scaled
        weights = np.ones(len(pool))
        if probabilities is not None:
            top = np.sort(probabilities[pool], axis=1)
            weights = (np.argsort(np.argsort(top[:, -2] / top[:, -1])) / len(pool)) ** 3
        distances = np.sqrt(squared_distances(points, points))
        reach = distances.max(axis=1)
        if len(labeled):
            reach = np.sqrt(nearest(points, rows.take(labeled).scaled, 1)[1][:, 0])
        for _ in range(min(n, len(pool))):
            gains = np.maximum(reach - distances, 0) @ weights
            gains[chosen] = -1
            chosen.append(gains.argmax())
            reach = np.minimum(reach, distances[chosen[-1]])
    order = np.concatenate([pool[chosen], fresh[_POOL:], free[~np.isin(free, fresh)]])
    return order[:n]
