"""The typical error, which is the mean absolute one, and how well some rows pin it down."""

import numpy as np
from scipy.special import stdtrit

from tritrain.trust.estimates.accuracy import Interval

_LEAST_VARIATION = 0.75  # That of normal errors. A few rows often miss the long tail.
_DOWN, _UP = 1.15, 2.0  # For the same reason, an interval reaches farther up than t says.
_FEW = 50


def error_interval(mean: float, deviation: float, n_rows: float) -> Interval:
    """A 95% interval, from the absolute errors of so many independent rows."""
    if not mean:
        return Interval(0.0, 0.0, 0.0)
    variation = max(deviation / mean, _LEAST_VARIATION)
    reach = min(stdtrit(max(n_rows - 1, 1), 0.975) * variation / n_rows**0.5, 5)
    up = _DOWN + (_UP - _DOWN) * min(_FEW / n_rows, 1) ** 0.5
    return Interval(*map(float, mean * np.exp([0, -_DOWN * reach, up * reach])))


def typical_error(missed: np.ndarray, units: np.ndarray) -> Interval:
    """Rows of one unit, such as a patient, may err together."""
    units = np.unique(units, return_inverse=True)[1]
    totals = np.bincount(units, missed - missed.mean()) * (units.max() + 1) / len(units)
    return error_interval(missed.mean(), totals.std(), len(totals))
