"""Feature maps in which the columns that the labels depend on count for more."""

import numpy as np

from tritrain.learners.linear.axes import principal_axes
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
    points = geometry.place(task.rows, "rank-scaled")[sample.index]
    points -= points.mean(axis=0)
    is_class = np.eye(task.n_classes)[sample.labels]
    between = (points.T @ is_class) ** 2 @ (1 / np.maximum(is_class.sum(axis=0), 1))
    explained = between / (np.einsum("ij,ij->j", points, points) + 1e-9)
    by_chance = (task.n_classes - 1) / len(points)
    return _scaled_map(task, geometry, np.sqrt(explained + by_chance / 2), _STRETCH)


def _scaled_map(task: Task, geometry: Geometry, scales: np.ndarray, stretch: float) -> FeatureMap:
    """`stretch` lengthens the axes along which the scaled columns vary together."""
    points = geometry.place(task.rows, "rank-scaled")[:_MOST_ROWS]
    kept = np.argsort(-scales.round(9), kind="stable")[:_MOST_COLUMNS]
    scaled = points[:, kept] * scales[kept]
    variances, axes = principal_axes(scaled - scaled.mean(axis=0), MOST_AXES)
    matrix = np.zeros((len(scales), len(variances)))
    matrix[kept] = scales[kept, None] * axes * variances**stretch
    return FeatureMap(geometry, "rank-scaled", Projection.fit(points, matrix))
