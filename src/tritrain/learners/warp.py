"""A smooth stand-in for each column's ranks, which also takes values it has never seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.compiled import kernel, read_only

_N_KNOTS = 17
_FEWEST, _AROUND = 3, 4


@dataclass(frozen=True, eq=False)
class RankWarp:
    """Per column, straight lines through the mid-ranks of a few points in its range."""

    knots: np.ndarray  # One row per knot, rising.
    heights: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray) -> Self:
        n_rows, n_columns = points.shape
        knots, heights = np.empty((2, _N_KNOTS, n_columns))
        places = np.linspace(0, n_rows - 1, _N_KNOTS).astype(int)
        for column, values in enumerate(np.sort(points.T, axis=1)):
            chosen = values[places]
            # Every other knot moves on to the next value, so that a run of ties ends in a step.
            chosen[1::2] = values.take(values.searchsorted(chosen[1::2], "right"), mode="clip")
            # A value that few rows have gives way to the mean of those around it.
            is_rare = values.searchsorted(chosen, "right") - values.searchsorted(chosen) < _FEWEST
            starts = (values.searchsorted(chosen) - _AROUND // 2).clip(0, max(n_rows - _AROUND, 0))
            around = values.take(starts[:, None] + np.arange(_AROUND), mode="clip")
            chosen = np.sort(np.where(is_rare, around.mean(axis=1), chosen))
            knots[:, column] = chosen
            heights[:, column] = values.searchsorted(chosen) + values.searchsorted(chosen, "right")
        return cls(knots, heights / (2 * n_rows))

    def transform(self, points: np.ndarray) -> np.ndarray:
        """The share of the fitted rows that lie below each cell, with ties counting half."""
        if self.knots.shape != self.heights.shape or self.knots.shape[1:] != points.shape[1:]:
            raise ValueError("The knots and the rows have different columns.")
        runs, rises = np.diff(self.knots, axis=0), np.diff(self.heights, axis=0)
        slopes = np.divide(rises, runs, out=np.zeros(runs.shape), where=runs > 0)
        shares = np.zeros(points.shape) + self.heights[0]
        _add_ramps(*map(read_only, (points, self.knots, runs, slopes)), shares)
        return shares


@kernel
def _add_ramps(
    points: np.ndarray, knots: np.ndarray, runs: np.ndarray, slopes: np.ndarray, sums: np.ndarray
) -> None:
    """Adding up clipped ramps needs no search, so it runs on many columns at once."""
    for row in range(len(points)):
        for ramp in range(len(runs)):
            for column in range(points.shape[1]):
                past = max(points[row, column] - knots[ramp, column], 0.0)
                sums[row, column] += slopes[ramp, column] * min(past, runs[ramp, column])
