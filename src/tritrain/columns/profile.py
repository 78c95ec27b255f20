"""A few counts from a column's training rows, against which later rows are compared."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tritrain.columns.parsed import Parsed
from tritrain.tables.cells import spread

# The counts of a profile. The last four are the ranges that its three edges make.
BLANK, ODD, LOW, LOWER_HALF, UPPER_HALF, HIGH = range(6)


class Shift(NamedTuple):
    ranges: list[int]
    margin: float  # By how much their share of the cells may rise unremarked.
    description: str


@dataclass(frozen=True)
class Profile:
    edges: tuple[float, ...]  # A low, a middle and a high value, rounded. Numbers and dates only.
    counts: tuple[int, int, int, int, int, int]

    @classmethod
    def of(cls, parsed: Parsed, edges: tuple[float, ...] = ()) -> Self:
        edges = _rounded(*edges) if edges else ()
        return cls(edges, tuple(count_cells(parsed, edges).tolist()))


def count_cells(parsed: Parsed, edges: tuple[float, ...]) -> np.ndarray:
    n_blank, n_odd = np.count_nonzero(parsed.blank), np.count_nonzero(parsed.odd)
    low = middle = high = n_known = len(parsed.blank) - n_blank - n_odd
    if edges:
        known = _as_numbers(parsed.known if n_blank + n_odd else parsed.values)
        sides = known < edges[0], known <= edges[1], known <= edges[2]
        low, middle, high = map(np.count_nonzero, sides)
    return np.array([n_blank, n_odd, low, middle - low, high - middle, n_known - high])


def usual_range(parsed: Parsed) -> tuple[float, ...]:
    """The 2nd, 50th and 98th percentile, or nothing if no cell was read."""
    known = _as_numbers(parsed.known)
    known = np.sort(known[spread(len(known), 2000)]).astype(float)
    tail = len(known) // 50
    return tuple(known[[tail, len(known) // 2, -1 - tail]].tolist()) if len(known) else ()


def _rounded(low: float, middle: float, high: float) -> tuple[float, ...]:
    """Edges to two digits of their range, so that they give no row's value away."""
    scale = high / 2 - low / 2 or abs(high) or 1.0
    digits = 1 - math.floor(math.log10(scale))
    if abs(digits) > 290:
        return ()
    step = 10.0**-digits
    steps = math.floor(low / step), round(middle / step), math.ceil(high / step)
    return tuple(round(n * step, digits) for n in steps)


def _as_numbers(values: np.ndarray) -> np.ndarray:
    return values.view(np.int64) if values.dtype.kind == "M" else values
