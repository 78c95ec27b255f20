"""Feature maps in which the columns that the labels depend on count for more."""

import numpy as np

from tritrain.learners.linear.relevance import explained_shares
from tritrain.learners.linear.split_points import axes_of
from tritrain.learners.trees.forest import column_use
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Sample, Task
from tritrain.methods.trio.geometry import MOST_AXES, Geometry, Projection
from tritrain.methods.trio.members import FeatureMap

_MOST_COLUMNS = 96
_MOST_ROWS = 1000
_LEAST_USE = 0.05
_STRETCH = 0.3
_SOFTENING = 0.6


def split_map(task: Task, geometry: Geometry, forest: Trees) -> FeatureMap:
    """Each column is scaled by how much the forest splits on it, which suits rule-like data."""
    sources = geometry.sources
    use = column_use(forest)[sources] / np.sqrt(np.bincount(sources)[sources])
    return _scaled_map(
        task, geometry, (use / (use.mean() + 1e-9) + _LEAST_USE) ** _SOFTENING, stretch=0
    )


def separating_map(task: Task, geometry: Geometry, sample: Sample) -> FeatureMap:
    """Each column is scaled by how far apart the classes' means lie in it."""
    points = task.rows.cached(
        (geometry, "labeled", task.labeled.index.tobytes()),
        lambda: FeatureMap(geometry, "rank-scaled").points(task.rows, task.labeled.index),
    )
    is_class = np.zeros((len(points), task.n_classes))  # Rows outside the sample have no class.
    is_class[task.labeled.index.searchsorted(sample.index), sample.labels] = 1
    explained = explained_shares(points, is_class)
    by_chance = (task.n_classes - 1) / len(sample)
    return _scaled_map(task, geometry, np.sqrt(explained + by_chance / 2), _STRETCH)


def _scaled_map(task: Task, geometry: Geometry, scales: np.ndarray, stretch: float) -> FeatureMap:
    """`stretch` lengthens the axes along which the scaled columns vary together."""
    kept = np.sort(np.argsort(-scales.round(9), kind="stable")[:_MOST_COLUMNS])
    points = geometry.columns(task.rows, kept, slice(_MOST_ROWS))
    variances, axes = axes_of(points * scales[kept], MOST_AXES)
    found = Projection.fit(points, scales[kept, None] * axes * variances**stretch)
    matrix = np.zeros((len(scales), len(variances)))
    matrix[kept] = found.matrix
    return FeatureMap(geometry, "rank-scaled", Projection(matrix, found.offset))
