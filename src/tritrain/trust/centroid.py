"""Where rows lie on average. A new class moves that long before it fills any one cluster."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtrc

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.features.views import SAMPLE_ROWS, fixed_sample, meaning_columns
from tritrain.learners.linear.axes import principal_axes
from tritrain.tables.cells import spread
from tritrain.trust.sampling.likeness import meaning_points

_MOST_AXES = 20
_FEWEST_ROWS = 200
_MOST_ENCODED = 500  # Of a block of new rows, since a text's meaning is slow to get.
_MOST_CELLS, _MOST_VARIANCES = 1_000_000, 1_000
_USUAL_GAP = 3.0  # Between a new class and the others, in deviations.


@dataclass(frozen=True, eq=False)
class Centroid:
    """The training rows' mean, and how they spread about it."""

    scaler: Scaler
    mean: np.ndarray
    axes: np.ndarray  # The main ones. Along all others, distances count as along the last.
    variances: np.ndarray  # Along every axis, largest first.
    n_rows: int

    @classmethod
    def fit(cls, rows: Rows) -> Self | None:
        if len(rows) < _FEWEST_ROWS:
            return None
        scaler = rows.rough_scaler
        points = meaning_points(rows.take(fixed_sample(len(rows))), scaler, words=False)
        if not points.size:
            return None
        mean, points = points.mean(axis=0), points[: _MOST_CELLS // points.shape[1] + 100]
        variances, axes = principal_axes(points - mean, _MOST_VARIANCES)
        kept = min(_MOST_AXES, len(points) // 40, np.sum(variances >= 0.01 * variances[0]))
        return cls(scaler, mean, axes[:, :kept].copy(), variances, min(len(rows), SAMPLE_ROWS))

    def total(self, rows: Rows) -> np.ndarray:
        """The sum of some of these rows' offsets from the mean, and then their number."""
        most = _MOST_ENCODED if meaning_columns(rows) else SAMPLE_ROWS
        rows = rows.take(spread(len(rows), most)) if len(rows) > most else rows
        parts = map(rows.take, rows.small_blocks())
        sums = [meaning_points(part, self.scaler, words=False).sum(axis=0) for part in parts]
        return np.append(np.sum(sums, axis=0) - len(rows) * self.mean, len(rows))

    def excess(self, total: np.ndarray, level: float) -> float:
        """The share of new rows that would explain how far their mean is off, or 0 if chance does.

        It is Hotelling's test, with Satterthwaite's approximation for the lesser axes.
        """
        offset, noise = total[:-1] / total[-1], 1 / total[-1] + 1 / self.n_rows
        along, main = offset @ self.axes, self.variances[: self.axes.shape[1]]
        squared = np.sum(along**2 / main) + (offset @ offset - along @ along) / main[-1]
        weights = np.minimum(self.variances / main[-1], 1)
        scale = weights @ weights / weights.sum()
        if chdtrc(weights.sum() / scale, max(squared, 0) / noise / scale) >= level:
            return 0.0
        return float(min(np.sqrt(squared - weights.sum() * noise) / _USUAL_GAP, 0.3))
