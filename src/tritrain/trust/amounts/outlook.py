"""What a model of amounts knows of its own trust, and what follows from that for new rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.trust.centroid import Centroid
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.support import Support, halves, place

_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9)


@dataclass(frozen=True, eq=False)
class AmountOutlook:
    """In a census of amounts, the classes are bands of answers, and a confidence is a width."""

    shift: Outlook  # It has no accuracy, and tells whether new rows are like the old.
    edges: np.ndarray  # Between the bands.
    error: Interval | None
    width: float  # The mean, on the rows that `error` is about.

    @classmethod
    def fit(
        cls,
        rows: Rows,
        order: np.ndarray,
        scores: np.ndarray,
        is_unlike: np.ndarray,
        asked: np.ndarray,
        error: Interval | None,
        doubts: tuple[str, ...],
    ) -> Self:
        """`error` is about the rows at `asked`."""
        known = Outlook(Support.fit(rows, order), Centroid.fit(rows), Census(), None, 0.0, doubts)
        width, new = float(np.mean(scores[asked, 2] - scores[asked, 1])), halves(order)[1]
        self = cls(known, np.quantile(scores[:, 0], _BANDS), error, width)
        census = self.census(rows.take(new), scores[new], is_unlike[new])
        return replace(self, shift=replace(known, census=census))

    def census(self, rows: Rows, scores: np.ndarray, is_unlike: np.ndarray) -> Census:
        placed = place(rows, self.shift.support)
        return Census(
            np.bincount(placed.zones, minlength=placed.n_zones),
            np.bincount(self.edges.searchsorted(scores[:, 0]), minlength=len(self.edges) + 1),
            float(np.sum(scores[:, 2] - scores[:, 1])),
            int(is_unlike.sum()),
        )

    def expected_error(self, new: Census) -> Interval | None:
        """It moves with the ranges' width, and is less certain for few or unusual rows."""
        if self.error is None or not len(new):
            return None
        moved, found = new.confidence / len(new) / self.width, self.error
        if not found.low:
            return replace(found, high=found.high * moved)
        luck = np.hypot(1.96 / np.sqrt(len(new)), np.log(moved) / 2)
        below, above = np.hypot(
            np.log([found.estimate / found.low, found.high / found.estimate]), luck
        )
        estimate = found.estimate * moved
        return Interval(estimate, float(estimate / np.exp(below)), float(estimate * np.exp(above)))
