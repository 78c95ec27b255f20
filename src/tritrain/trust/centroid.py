"""Where rows lie on average. A new class moves that long before it fills any one cluster."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.features.views import fixed_sample, meaning_columns
from tritrain.learners.linear.axes import principal_axes
from tritrain.trust.sampling.likeness import meaning_points

_MOST_AXES = 20
_FEWEST_ROWS = 200
_MOST_ENCODED = 300  # Of a block of new rows, since a text's meaning is slow to get.
_MOST_SUMMED = 2_000
_USUAL_GAP = 3.0  # Between a new class and the others, in deviations.


@dataclass(frozen=True, eq=False)
class Centroid:
    """A map under which the training rows have mean 0 and deviation 1 in each direction."""

    scaler: Scaler
    mean: np.ndarray
    whitening: np.ndarray
    n_rows: int

    @classmethod
    def fit(cls, rows: Rows) -> Self | None:
        if len(rows) < _FEWEST_ROWS:
            return None
        points = meaning_points(rows.take(fixed_sample(len(rows))), rows.scaler, words=False)
        if not points.size:
            return None
        mean = points.mean(axis=0)
        variances, axes = principal_axes(points - mean, min(_MOST_AXES, len(points) // 40))
        return cls(rows.scaler, mean, axes / np.sqrt(variances + 0.01 * variances[0]), len(points))

    def total(self, rows: Rows) -> np.ndarray:
        """The sum of some of these rows under the map, and then their number."""
        most = _MOST_ENCODED if meaning_columns(rows) else _MOST_SUMMED
        rows = rows.take(slice(None, None, -(-len(rows) // most)))
        points = meaning_points(rows, self.scaler, words=False)
        return np.append((points - self.mean).sum(axis=0) @ self.whitening, len(rows))

    def excess(self, total: np.ndarray, level: float) -> float:
        """The share of new rows that would explain how far their mean is off (Hotelling's test)."""
        n_axes, noise = len(total) - 1, 1 / total[-1] + 1 / self.n_rows
        squared = np.sum((total[:-1] / total[-1]) ** 2)
        if stats.chi2.sf(squared / noise, n_axes) >= level:
            return 0.0
        return float(min(np.sqrt(squared - n_axes * noise) / _USUAL_GAP, 0.3))
