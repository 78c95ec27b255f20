"""What a saved model knows of its own trust, and what follows from that for new rows."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.trust.centroid import Centroid
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.notes import OF_CLASSES, Terms
from tritrain.trust.support import UNLIKE, Placed, Support, excess_share

_LEVEL = 0.005  # Of each test.
_LEAST_EXCESS = 0.04
_UNNOTICED = 1.5  # Rows of a new class also hide among the old ones.
_FEWEST_ROWS = 30
_USUAL_OUTLIERS = 0.03


def _none() -> np.ndarray:
    return np.zeros(1)


@dataclass(frozen=True, eq=False)
class Census:
    """Where some rows lie, and how they were answered. Those of several blocks add up."""

    zones: np.ndarray = field(default_factory=_none)
    classes: np.ndarray = field(default_factory=_none)
    confidence: float = 0.0  # The sum.
    unlike: int = 0
    total: np.ndarray = field(default_factory=_none)  # As `Centroid.total` gives it.

    @classmethod
    def of(
        cls, probabilities: np.ndarray, placed: Placed, confidence: np.ndarray | None = None
    ) -> Self:
        """A row counts under its likeliest class or tag, whose chance is its usual `confidence`."""
        best = probabilities.argmax(axis=1)
        if confidence is None:
            confidence = probabilities[np.arange(len(best)), best]
        return cls(
            np.bincount(placed.zones, minlength=placed.n_zones),
            np.bincount(best, minlength=probabilities.shape[1]),
            float(confidence.sum()),
            int(np.sum(placed.vouched < UNLIKE)),
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(*(mine + vars(other)[name] for name, mine in vars(self).items()))

    def __len__(self) -> int:
        return int(self.classes.sum())


@dataclass(frozen=True, eq=False)
class Outlook:
    """`census` is of training rows that stand for new ones, and `accuracy` that of `label`."""

    support: Support | None
    centroid: Centroid | None
    census: Census
    accuracy: Interval | None
    confidence: float  # The mean, on the rows that `accuracy` is about.
    doubts: tuple[str, ...]

    def check(self) -> None:
        n_zones = 2 * len(self.support.centers) if self.support else 2
        zones, classes = self.census.zones, self.census.classes
        if zones.shape != (n_zones,) or classes.ndim != 1 or zones.sum() != classes.sum():
            raise ValueError("the clusters and their counts do not fit together")
        if min(zones.min(), classes.min()) < 0 or not 0 <= self.confidence <= 1:
            raise ValueError("a count or a confidence is out of range")

    def with_total(self, census: Census, rows: Rows) -> Census:
        """The census of these rows, with what the centroid needs to know of them."""
        return census + Census(total=self.centroid.total(rows)) if self.centroid else census

    def notes(self, new: Census, about: Terms = OF_CLASSES) -> list[str]:
        """Reasons to doubt the answers for these rows."""
        notes = []
        if (excess := self.excess(new)) >= _LEAST_EXCESS:
            notes.append(
                f"These rows are unlike the training rows: about {excess:.0%} of them lie where "
                f"those did not, or not so thickly. {about.shifted} Label some of them to find "
                "out; tritrain suggest picks them."
            )
        usual = _USUAL_OUTLIERS + 2 * np.sqrt(_USUAL_OUTLIERS / max(len(new), 1))
        if self._more_unlike(new) > usual:
            notes.append(
                f"{new.unlike:,} of {len(new):,} rows are unlike anything labeled, and their "
                f"{about.doubted}."
            )
        return [*notes, *self.doubts]

    def expected_accuracy(self, new: Census) -> Interval | None:
        """It moves with the rows' confidence, and falls for rows in excess somewhere."""
        if self.accuracy is None or not len(new):
            return None
        excess, unlike, n_rows = self.excess(new), self._more_unlike(new), len(new)
        excess *= excess >= _LEAST_EXCESS
        moved = new.confidence / n_rows - self.confidence
        found = self.accuracy
        estimate = float(np.clip(found.estimate + moved, 0, 1))
        luck = 1.96 * np.sqrt(estimate * (1 - estimate) / n_rows)
        below, above = np.hypot([found.estimate - found.low, found.high - found.estimate], luck)
        low = (estimate - below) * (1 - _UNNOTICED * excess) - max(unlike, 0) / 2
        high = estimate + above + max(-moved, 0) * (excess > 0)
        return Interval(estimate * (1 - excess / 2), max(float(low), 0), min(float(high), 1))

    def excess(self, new: Census) -> float:
        """The share of the new rows that lie where the old did not, or not so thickly."""
        if self.support is None or len(new) < _FEWEST_ROWS:
            return 0.0
        now, before = (each.zones.reshape(-1, 2) for each in (new, self.census))
        pairs = [(now.sum(axis=1), before.sum(axis=1)), (new.classes, self.census.classes)]
        # Training rows shaped the axes of their own text, and so reach the fringes more often.
        if now[:, 1].sum() / now.sum() > before[:, 1].sum() / before.sum():
            pairs += [(now.ravel(), before.ravel()), (now.sum(axis=0), before.sum(axis=0))]
        found = [excess_share(*pair, _LEVEL) for pair in pairs]
        return max(*found, self.centroid.excess(new.total, 2 * _LEVEL) if self.centroid else 0)

    def _more_unlike(self, new: Census) -> float:
        return new.unlike / max(len(new), 1) - self.census.unlike / max(len(self.census), 1)
