"""Numbers that may be codes for categories, such as 1, 2 and 3 for three regions.

Along a true scale, the other columns tend to drift one way from value to value. Among codes they
jump about, and so do the values' counts. A column that is not seen to be a scale gets a 0/1 column
for each value as well, and the labels then decide which reading counts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

_MOST_VALUES = 20
_FEWEST_ROWS, _ROWS_PER_VALUE = 3, 10  # With a value that is kept, and with the average value.
_MOST_INDICATORS = 128
_MOST_ROWS, _MOST_COLUMNS = 1500, 128  # That are examined.
_SAME = 1e-5  # In deviations, so that single precision changes nothing.


@dataclass(frozen=True, eq=False)
class Codes:
    """For each indicator, the column that it watches and the value that sets it."""

    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def find(cls, points: np.ndarray, is_eligible: np.ndarray) -> Self | None:
        """`points` are standardized and in random order. `is_eligible` is for the first columns."""
        points = points[:_MOST_ROWS]
        steps = np.diff(np.sort(points[:, : len(is_eligible)], axis=0), axis=0)
        n_values = 1 + np.count_nonzero(steps, axis=0)
        is_few = (n_values > 2) & (n_values <= min(_MOST_VALUES, len(points) / _ROWS_PER_VALUE))
        few = np.flatnonzero(is_few & is_eligible)[:_MOST_COLUMNS]
        if not len(few):
            return None
        others = points[:, :_MOST_COLUMNS].clip(-3, 3)
        others = (others - others.mean(axis=0)) / (others.std(axis=0) + 1e-9)
        trends = np.array([_trend(points[:, column], others, column) for column in few])
        # A table that has some codes tends to have more, whose order looks right by chance.
        is_doubted = np.minimum(trends, np.median(trends)) < 1
        columns: list[int] = []
        values: list[float] = []
        for column in few[is_doubted]:
            distinct, counts = np.unique(points[:, column], return_counts=True)
            if not _has_one_peak(counts):
                values += distinct[counts >= _FEWEST_ROWS].tolist()
                columns += [column] * (len(values) - len(columns))
        if not columns:
            return None
        return cls(np.array(columns[:_MOST_INDICATORS], int), np.array(values[:_MOST_INDICATORS]))

    def indicators(self, points: np.ndarray) -> np.ndarray:
        return np.abs(points[:, self.columns] - self.values) < _SAME


def _has_one_peak(counts: np.ndarray) -> bool:
    """As a count of children has. Six codes or more seldom fall in such an order."""
    heights = np.log(counts + 3)
    up_and_down = 2 * heights.max() - heights[0] - heights[-1]
    return len(counts) > 5 and np.abs(np.diff(heights)).sum() < 1.1 * up_and_down


def _trend(cells: np.ndarray, others: np.ndarray, own: int) -> float:
    """How steadily the other columns' means move with the cells. Codes seldom score over 1."""
    _, places, counts = np.unique(cells, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(others[np.argsort(places)], counts.cumsum() - counts)
    sums[:, own : own + 1] = 0
    line = np.arange(len(counts)) - places.mean()
    along = np.sum((line @ sums) ** 2) / (counts @ line**2)
    n_bends = len(counts) - 2
    across = (np.sum(sums**2 / counts[:, None]) - along) / n_bends
    return float(along / (across + 1e-6) / (3 + 8 / n_bends))
