"""A smooth stand-in for each column's ranks, which also takes values it has never seen."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tritrain.learners.compiled import kernel, read_only

_N_KNOTS = 17
_FEWEST, _AROUND = 3, 4
_LANES = 64
_ROUNDING = 1e-12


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
        columns = np.array(points.T, float, order="C")
        columns.sort(axis=1)
        _place_knots(columns, places, knots, heights)
        return cls(knots, heights / (2 * n_rows))

    def transform(self, points: np.ndarray) -> np.ndarray:
        """The share of the fitted rows that lie below each cell, with ties counting half."""
        if self.knots.shape != self.heights.shape or self.knots.shape[1:] != points.shape[1:]:
            raise ValueError("The knots and the rows have different columns.")
        shares = np.empty(points.shape)
        _add_ramps(read_only(points), self._ramps, read_only(self.heights[0]), shares)
        return shares

    @cached_property
    def _ramps(self) -> np.ndarray:
        """By column and ramp: its start, its run and its slope."""
        runs, rises = np.diff(self.knots, axis=0), np.diff(self.heights, axis=0)
        slopes = np.divide(rises, runs, out=np.zeros(runs.shape), where=runs > 0)
        return read_only(np.array([self.knots[:-1], runs, slopes]).T)


@kernel
def _place_knots(
    columns: np.ndarray, places: np.ndarray, knots: np.ndarray, heights: np.ndarray
) -> None:
    """For sorted columns. A height is twice the number of cells below a knot, plus its ties."""
    n_rows = columns.shape[1]
    for column, values in enumerate(columns):
        for knot, place in enumerate(places):
            # Every other knot moves on to the next value, so that a run of ties ends in a step.
            value = values[min(_span(values, values[place])[1], n_rows - 1) if knot % 2 else place]
            first, end = _span(values, value)
            if end - first < _FEWEST:  # It gives way to the mean of the values around it.
                start, total = max(min(first - _AROUND // 2, n_rows - _AROUND), 0), 0.0
                for near in range(start, start + _AROUND):
                    total += values[min(near, n_rows - 1)]
                value = total / _AROUND
            at = knot
            while at and knots[at - 1, column] > value:
                knots[at, column], at = knots[at - 1, column], at - 1
            knots[at, column] = value
        for knot in range(len(places)):
            # A mean can equal a cell, and its rounding must not decide on which side that lies.
            slack = _ROUNDING * abs(knots[knot, column])
            first = _span(values, knots[knot, column] - slack)[0]
            heights[knot, column] = first + _span(values, knots[knot, column] + slack)[1]


@kernel
def _span(values: np.ndarray, value: float) -> tuple[int, int]:
    """How many of the sorted values are below this one, and how many are not above it."""
    below, not_above, step = 0, 0, 1
    while step < len(values):
        step *= 2
    while step:
        below += step * (below + step <= len(values) and values[below + step - 1] < value)
        not_above += step * (
            not_above + step <= len(values) and values[not_above + step - 1] <= value
        )
        step //= 2
    return below, not_above


@kernel
def _add_ramps(
    points: np.ndarray, ramps: np.ndarray, lowest: np.ndarray, shares: np.ndarray
) -> None:
    """Adding up clipped ramps needs no search, so it runs on many rows at once."""
    cells, sums = np.zeros(_LANES), np.zeros(_LANES)
    for first in range(0, len(points), _LANES):
        n_lanes = min(_LANES, len(points) - first)
        for column in range(points.shape[1]):
            for lane in range(n_lanes):
                cells[lane], sums[lane] = points[first + lane, column], lowest[column]
            for ramp in range(ramps.shape[1]):
                start, run = ramps[column, ramp, 0], ramps[column, ramp, 1]
                slope = ramps[column, ramp, 2]
                for lane in range(_LANES if slope else 0):
                    sums[lane] += slope * min(max(cells[lane] - start, 0.0), run)
            for lane in range(n_lanes):
                shares[first + lane, column] = sums[lane]
