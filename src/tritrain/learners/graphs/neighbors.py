"""Nearest neighbors, in memory that grows with the rows and not with their square."""

import numpy as np

from tritrain.learners.compiled import kernel, read_only

_CELLS_AT_ONCE = 1 << 18


def nearest(queries: np.ndarray, points: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `k` nearest points (all, if fewer), nearest first, and squared distances.

    The columns should be centered and scaled, since the search runs in single precision.
    """
    queries, points = read_only(queries), read_only(points)
    k = min(k, len(points))
    if k < 1 or points.ndim != 2 or queries.shape[1:] != points.shape[1:]:
        raise ValueError("There is no point to search, or the queries have other columns.")
    index, squared = np.empty((len(queries), k), np.int64), np.empty((len(queries), k))
    # |q - p|² orders the points as |p|² - 2 q·p does, which one matrix product gives.
    right = np.vstack([-2 * points.T, np.einsum("ij,ij->i", points, points)], dtype=np.float32)
    step = max(32, _CELLS_AT_ONCE // len(points))
    left = np.ones((min(step, len(queries)), len(right)), np.float32)
    scores = np.empty((len(left), len(points)), np.float32)
    for start in range(0, len(queries), step):
        part = slice(start, start + step)
        size = len(queries[part])
        left[:size, :-1] = queries[part]
        np.matmul(left[:size], right, out=scores[:size])
        _select(scores, queries[part], points, index[part], squared[part])
    return index, squared


def squared_distances(queries: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The dense matrix of squared distances, for few rows."""
    squared = (-2 * queries) @ points.T
    squared += np.einsum("ij,ij->i", points, points)
    squared += np.einsum("ij,ij->i", queries, queries)[:, None]
    return np.maximum(squared, 0, out=squared)


@kernel
def _select(
    scores: np.ndarray,
    queries: np.ndarray,
    points: np.ndarray,
    index: np.ndarray,
    squared: np.ndarray,
) -> None:
    """Keep each query's lowest scores in order, then measure those few distances exactly."""
    k = index.shape[1]
    lowest = np.empty(k, np.float32)
    for query in range(len(queries)):
        kept = index[query]
        for place in range(k):
            lowest[place], kept[place] = np.inf, place
        if k == 1:  # With no branch to mispredict.
            best, least = 0, np.float32(np.inf)
            for i in range(len(points)):
                best, least = i if scores[query, i] < least else best, min(least, scores[query, i])
            kept[0] = best
        for start in range(0, len(points) if k > 1 else 0, 64):
            run, bar = scores[query, start : start + 64], lowest[k - 1]
            n_closer = np.int32(0)
            for i in range(len(run)):  # Vectorized, and most runs hold nothing closer.
                n_closer += run[i] < bar
            for i in range(len(run) if n_closer else 0):
                place = k - 1
                if run[i] < lowest[place]:
                    while place > 0 and lowest[place - 1] > run[i]:
                        lowest[place], kept[place] = lowest[place - 1], kept[place - 1]
                        place -= 1
                    lowest[place], kept[place] = run[i], start + i
        for place in range(k):
            point, total = points[kept[place]], 0.0
            for column in range(len(point)):
                total += (queries[query, column] - point[column]) ** 2
            squared[query, place] = total
