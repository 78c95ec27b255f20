"""Ranges that hold 90% of the true amounts.

The held-out errors, each over the size that its row should have, set how many such sizes a range
spans (normalized cross-conformal prediction).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from tritrain.features.rows import Rows
from tritrain.targets.amounts.notation import AmountNotation
from tritrain.targets.amounts.rounding import choose_decimals, rounded
from tritrain.trust.amounts.sizes import Sizes

COVERAGE = 0.9

_FEWEST_FOR_RANKS = 12
_FLOOR_SHARE = 0.25  # Of the label that is nearest to zero.
_UNLIKE = np.log(1.75)


def span(ratios: np.ndarray) -> float:
    """How many sizes to each side hold the share `COVERAGE` of new errors, from held-out ones."""
    ranked = float(np.quantile(np.abs(ratios), COVERAGE, method="weibull"))
    if len(ratios) >= _FEWEST_FOR_RANKS:
        return ranked
    normal = np.sqrt(np.mean(ratios**2)) * stdtrit(max(len(ratios) - 1, 1), (1 + COVERAGE) / 2)
    return max(ranked, float(normal))


@dataclass(frozen=True, eq=False)
class Ranges:
    """Each range reaches `span` sizes to either side, but no end passes `floor` or `ceiling`."""

    sizes: Sizes
    span: float
    floor: float
    ceiling: float
    decimals: int

    @classmethod
    def of(
        cls,
        sizes: Sizes,
        span: float,
        usual: np.ndarray,
        amounts: np.ndarray,
        notation: AmountNotation,
    ) -> Self:
        """`usual` are the sizes for the table's rows, and `amounts` are its labels."""
        low, high = float(np.nanmin(amounts)), float(np.nanmax(amounts))
        width = 2 * span * float(np.sqrt(np.median(usual) * usual.mean()))
        largest = max(abs(low), abs(high))
        decimals = notation.usual_decimals(choose_decimals(notation.decimals, width, largest))
        step = 10.0**-decimals
        floor = step * np.ceil(low * _FLOOR_SHARE / step) if low >= 0 else -np.inf
        ceiling = step * np.floor(high * _FLOOR_SHARE / step) if low < 0 and high <= 0 else np.inf
        if notation.is_percent and low >= 0 and high <= 1:
            ceiling = 1.0
        return cls(sizes, span, float(floor), float(ceiling), decimals)

    def __call__(self, rows: Rows, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores as they are written, and which rows are unlike anything labeled."""
        return self.around(answers, *self.sizes(rows, answers))

    def around(
        self, answers: np.ndarray, sizes: np.ndarray, beyond: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        scores = answers[:, None] + self.span * sizes[:, None] * [0, -1, 1]
        return rounded(scores, self.decimals, self.floor, self.ceiling), beyond > _UNLIKE
