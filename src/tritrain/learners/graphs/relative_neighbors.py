"""The relative neighborhood graph: two points are joined unless a third is nearer to both."""

import numpy as np

from tritrain.learners.compiled import kernel, read_only
from tritrain.learners.graphs.neighbors import nearest

_REACH = 32
_CLEARLY = 1 - 1e-9  # Equal distances stay equal in any units.


def relative_neighbors(points: np.ndarray, n_last: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of the last points: its nearest points, and its edges' lengths (inf if no edge).

    Only the nearest `_REACH` are tried. Whatever could cut an edge is nearer than its far end,
    so each edge found is a true one, and the whole graph is never built.
    """
    first = len(points) - n_last
    neighbors, squared = nearest(points[first:], points, 1 + _REACH)
    squared[neighbors == np.arange(first, len(points))[:, None]] = np.inf
    return neighbors, np.sqrt(_uncut(read_only(points), neighbors, squared))


@kernel
def _uncut(points: np.ndarray, neighbors: np.ndarray, squared: np.ndarray) -> np.ndarray:
    edges = squared.copy()
    for row in range(len(neighbors)):
        for end in range(neighbors.shape[1]):
            far, bar = points[neighbors[row, end]], _CLEARLY * squared[row, end]
            for third in range(neighbors.shape[1]):
                if squared[row, third] < bar and _is_within(
                    far, points[neighbors[row, third]], bar
                ):
                    edges[row, end] = np.inf
                    break
    return edges


@kernel
def _is_within(first: np.ndarray, second: np.ndarray, squared: float) -> bool:
    total = 0.0
    for column in range(len(first)):
        total += (first[column] - second[column]) ** 2
    return total < squared
