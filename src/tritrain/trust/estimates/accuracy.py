"""Accuracy: overall, and among the surest rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

Z = 1.96

_OVERLAP = 1.25  # Folds share training rows, so their answers vary more than independent ones.
_HALF_TRUST = 100  # With this many random held-out answers, half of their surprise is believed.
_HALF_TRUST_IF_PICKED = 30  # The same where the confidence rests on labels that are not random.
_HALF_COUNT = 3_000  # With this many, their plain count weighs as much as the forecast.
_PICKED_SHARE = 0.6  # What a label that is not random is worth beside one that is.
_PICKED_WORTH = 150  # All of them are never worth more than this many.
_CURVE_POINTS = 20


@dataclass(frozen=True)
class Interval:
    """An estimate, and the ends of its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class CoveragePoint:
    """Keeping rows with at least this confidence keeps `share` of them, right at `accuracy`."""

    threshold: float
    share: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """Calibrated confidences, and what became of them where the label was known."""

    unlabeled: np.ndarray  # Empty if every row is labeled. The figures are then for new rows.
    held_out: np.ndarray
    right: np.ndarray
    units: np.ndarray
    is_random: np.ndarray  # Which of the held-out rows are a random sample.
    picked_count: bool = True  # Whether the others add to the precision.

    def accuracy(self) -> Interval:
        """Agresti and Coull's interval around the expected accuracy."""
        estimate, random = self._expected_accuracy(0), self.is_random
        worth = effective_size(self.right, self.units) / len(self.right) / _OVERLAP
        picked = _PICKED_SHARE * worth * np.sum(~random) * self.picked_count
        inverse_size = 1 / (worth * random.sum() + picked / (1 + picked / _PICKED_WORTH))
        if len(self.unlabeled):  # They are a sample too, and may be lucky or unlucky.
            inverse_size += 1 / len(self.unlabeled)
        spread = Z**2 * inverse_size
        center = (estimate + spread / 2) / (1 + spread)
        reach = np.sqrt(center * (1 - center) * spread / (1 + spread))
        ends = [center - reach, center + reach]
        if random.all():  # With thousands of labels, these two can lie farther apart.
            ends += [self._forecast(0), self.right.mean()]
        return Interval(estimate, max(float(min(ends)), 0.0), min(float(max(ends)), 1.0))

    def coverage(self) -> tuple[CoveragePoint, ...]:
        """From keeping every row to keeping only the surest."""
        levels = np.arange(_CURVE_POINTS) / _CURVE_POINTS
        thresholds = np.unique(np.quantile(self.judged, levels, method="lower"))[1:]
        return tuple(
            CoveragePoint(
                least, float(np.mean(self.judged >= least)), self._expected_accuracy(least)
            )
            for least in [0.0, *thresholds.tolist()]
        )

    @property
    def judged(self) -> np.ndarray:
        return self.unlabeled if len(self.unlabeled) else self.held_out

    def _expected_accuracy(self, threshold: float) -> float:
        """The forecast, giving way to the plain count once a random sample is very large."""
        right = self.right[(self.held_out >= threshold) & self.is_random]
        total = _HALF_COUNT * self._forecast(threshold) + right.sum()
        return float(total / (_HALF_COUNT + len(right)))

    def _forecast(self, threshold: float) -> float:
        """Mean confidence, moved by how much better than promised a random sample turned out."""
        surprises = (self.right - self.held_out)[(self.held_out >= threshold) & self.is_random]
        half = _HALF_TRUST if self.is_random.all() else _HALF_TRUST_IF_PICKED * self.picked_count
        expected = self.judged[self.judged >= threshold].mean()
        return float(np.clip(expected + surprises.sum() / (len(surprises) + half + 1e-9), 0, 1))


def exact_interval(right: int, total: int) -> Interval:
    """A counted share, with Clopper and Pearson's interval."""
    low = betaincinv(right, total - right + 1, 0.025) if right else 0
    high = betaincinv(right + 1, total - right, 0.975) if right < total else 1
    return Interval(right / total, float(low), float(high))


def effective_size(outcomes: np.ndarray, units: np.ndarray) -> float:
    """How many independent rows the outcomes are worth, if those of a unit resemble each other."""
    sizes = np.bincount(units)
    if len(sizes) == len(outcomes):
        return len(sizes)
    deviations = outcomes - outcomes.mean()
    # One imagined unit of full agreement, so that few or uniform outcomes do not look independent.
    between = (np.bincount(units, deviations) ** 2).sum() * len(sizes) / (len(sizes) - 1)
    between += (sizes**2).mean() / 4
    within = (deviations**2).sum() + sizes.mean() / 4
    return float(len(outcomes) / max(between / within, 1))
