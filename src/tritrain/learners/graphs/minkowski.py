"""Nearest neighbors by a Minkowski distance of any whole power."""

import numpy as np

from tritrain.learners.compiled import kernel, read_only


def nearest_by_power(
    queries: np.ndarray, points: np.ndarray, k: int, power: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each query's `k` nearest points (all, if fewer), nearest first, and distances ** power."""
    k = min(k, len(points))
    if k < 1 or points.ndim != 2 or queries.shape[1:] != points.shape[1:]:
        raise ValueError("There is no point to search, or the queries have other columns.")
    index, sums = np.zeros((len(queries), k), np.int64), np.full((len(queries), k), np.inf)
    _search(read_only(queries), read_only(points.T), int(power), index, sums)
    return index, sums


@kernel
def _search(
    queries: np.ndarray, columns: np.ndarray, power: int, index: np.ndarray, sums: np.ndarray
) -> None:
    n_points, last = columns.shape[1], index.shape[1] - 1
    totals, gaps, terms = np.empty(n_points), np.empty(n_points), np.empty(n_points)
    for query in range(len(queries)):
        for point in range(n_points):
            totals[point] = 0.0
        for column in range(len(columns)):
            cell, cells = queries[query, column], columns[column]
            for point in range(n_points):
                gaps[point] = terms[point] = abs(cell - cells[point])
            for _ in range(power - 1):
                for point in range(n_points):
                    terms[point] *= gaps[point]
            for point in range(n_points):
                totals[point] += terms[point]
        kept, lowest = index[query], sums[query]
        for point in range(n_points):
            place, total = last, totals[point] * (1 + 1e-9)  # The first wins a tie, in any units.
            if total < lowest[last]:
                while place > 0 and lowest[place - 1] > total:
                    lowest[place], kept[place] = lowest[place - 1], kept[place - 1]
                    place -= 1
                lowest[place], kept[place] = totals[point], point
