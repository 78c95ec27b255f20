"""Two looks inside a fit: which columns it leans on, and where the rows lie."""

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.linear.axes import leading_axes
from tritrain.methods.core.task import Member
from tritrain.trust.sampling.likeness import bounded_points, point_sources

_SHUFFLED_ROWS = 200
_SHUFFLED_COLUMNS = 30
_MOST_CELLS = 4_000_000


def column_influence(model: Member, rows: Rows, rng: np.random.Generator) -> dict[int, float]:
    """By original column: how much probability moves to other classes when it is shuffled."""
    rows = rows.take(rng.permutation(len(rows))[:_SHUFFLED_ROWS])
    before = model.probabilities(rows)
    columns = _likeliest_to_matter(rows, before)
    some = np.array_split(columns, -(-len(columns) // max(_MOST_CELLS // rows.matrix.size, 1)))
    # The rows are in random order, so rolling a column shuffles it.
    after = np.concatenate([model.probabilities(rows.with_each_rolled(each)) for each in some])
    moved = np.abs(after.reshape(-1, *before.shape) - before).sum(axis=2).mean(axis=1) / 2
    return {int(columns[i]): float(moved[i]) for i in np.argsort(-moved, kind="stable")}


def _likeliest_to_matter(rows: Rows, probabilities: np.ndarray) -> np.ndarray:
    """In a wide table, the columns that go most with the predictions."""
    source = point_sources(rows, rows.scaler)
    centered = probabilities - probabilities.mean(axis=0)
    strength = np.bincount(source, np.square(rows.scaled.T @ centered).sum(axis=1))
    columns = np.unique(source)
    return columns[np.argsort(-strength[columns], kind="stable")[:_SHUFFLED_COLUMNS]]


def map_positions(rows: Rows) -> np.ndarray:
    """The rows on their two principal axes, each scaled to run from 0 to 1. No label is used."""
    points = bounded_points(rows)
    points = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))  # So that there are two axes.
    positions = points @ leading_axes(points, 2, n_passes=3)[1].T
    positions -= positions.min(axis=0)
    spans = positions.max(axis=0)
    return np.divide(positions, spans, out=np.full_like(positions, 0.5), where=spans > 1e-9)
