"""Answers are rounded so that a range's width says exactly where in it the answer lies.

So any change to an answer shows, however the table was copied, sorted or saved since. In steps of
its last digit, a width is k² + j, with k as large as can be, and the answer lies j / 2k of the way
up. That moves the ends by about the root of the width: 30 steps in 1,000.
"""

import numpy as np

_FEWEST_STEPS, _ENOUGH_STEPS = 40, 4000  # In a usual range.
_CENTS = 2
_DIGITS = 13  # Of a number, which every format and spreadsheet keeps.
_MOST_DECIMALS = 30


def decimals_of(
    values: np.ndarray, precision: float = 1e-14, sizes: np.ndarray | None = None
) -> np.ndarray:
    """The places that each value needs. `sizes` are those of the numbers that it came from.

    >>> decimals_of(np.array([1200, 0.1 + 0.2, 12.25, 0])).tolist()
    [0, 1, 2, 0]
    """
    errors = precision * np.abs(values if sizes is None else sizes)
    decimals, left = np.zeros(len(values), int), np.arange(len(values))
    for place in range(_MOST_DECIMALS):
        steps = values[left] * 10.0**place
        left = left[np.abs(steps - np.rint(steps)) > errors[left] * 10.0**place]
        decimals[left] += 1
    return decimals


def choose_decimals(own: int, width: float, largest: float) -> int:
    """The column's `own`, but enough to tell answers apart, and no more than mean anything."""
    if width <= 1e-8 * largest:
        return own if not largest else min(own, int(_DIGITS - 1 - np.log10(largest)))
    fewest, enough = (int(np.ceil(np.log10(n / width))) for n in (_FEWEST_STEPS, _ENOUGH_STEPS))
    decimals = max(min(own, max(enough, _CENTS)), fewest)
    return min(decimals, int(_DIGITS - 1 - np.log10(max(largest, width))))


def rounded(scores: np.ndarray, decimals: int, floor: float, ceiling: float) -> np.ndarray:
    """Rows of answer, low and high. No end passes the limits, which are whole steps."""
    factor = 10.0**decimals
    lowest, highest = np.rint([floor * factor, ceiling * factor])
    answer, low, high = np.rint(scores.T * factor).clip(lowest, highest)
    width, below = np.maximum(high - low, 1), answer - low
    largest_root = max(np.floor(np.sqrt(highest - lowest + 1)) - 1, 1)
    root = np.rint(np.sqrt(width) - below / width).clip(1, largest_root)
    # An end at a limit stays there, since many true amounts may lie on it. The answer then moves.
    at_floor, at_ceiling = low == lowest, high == highest
    new_width = root**2 + 2 * root * below / width
    share = np.select(
        [at_floor, at_ceiling], [below / new_width, 1 - (high - answer) / new_width], below / width
    )
    rest = np.rint(2 * root * share.clip(0, 1))
    rest += ((root**2 + rest) % 10 == 0) * np.where(rest > 0, -1, 1)  # So that the step shows.
    width, offset = root**2 + rest, _offset(root, rest)
    start = np.select([at_floor, at_ceiling], [low, high - width], answer - offset)
    start = np.maximum(np.minimum(start, highest - width), lowest)
    steps = np.column_stack([start + offset, start, start + width])
    return (steps / factor if decimals > 0 else steps * 10.0**-decimals) + 0.0


def is_intact(
    answer: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Whether each answer is the one that its range says, and the range's width in steps."""
    sizes, width = np.maximum(np.abs(low), np.abs(high)), np.nan_to_num(high - low)
    width, sizes = np.where(width > 0, width, 0), np.nan_to_num(sizes)
    # Past the digits that are kept, whole numbers end in zeros that are no steps.
    unit = 10.0 ** np.maximum(np.floor(np.log10(np.maximum(sizes, 1))) - _DIGITS, 0)
    step = unit * 10.0 ** -decimals_of(width / unit, 1e-15, sizes / unit)
    steps = np.rint(width / step)
    while np.any(is_round := (steps > 0) & (steps % 10 == 0)):
        steps[is_round] /= 10
        step[is_round] *= 10
    root = np.floor(np.sqrt(steps))
    expected = low + step * _offset(root, steps - root**2)
    return (steps > 0) & (np.abs(answer - expected) < 1e-3 * step + 1e-15 * sizes), steps


def _offset(root: np.ndarray, rest: np.ndarray) -> np.ndarray:
    return np.rint((root**2 + rest) * rest / (2 * np.maximum(root, 1)) + 1e-6)
