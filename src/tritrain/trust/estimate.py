"""Accuracy: overall, by class, and among the surest rows."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from tritrain.trust.shift import Sampling

_Z = 1.96
_OVERLAP = 1.25  # Folds share training rows, so their answers vary more than independent ones.
_HALF_TRUST = 100  # With this many held-out answers, half of their surprise is believed.
_HALF_COUNT = 3_000  # With this many, their plain count weighs as much as the forecast.
_CORRECTION_WORTH = 300  # A corrected estimate is never as sure as this many random labels.
_FEWEST_FOR_A_RATE = 5
_CURVE_POINTS = 20


@dataclass(frozen=True)
class Accuracy:
    """The share of unlabeled rows that are labeled right, and its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassScore:
    """One class's figures. A rate is None where the labels cannot support it."""

    labels: int
    precision: float | None
    recall: float | None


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
    sampling: Sampling

    def accuracy(self) -> Accuracy:
        """Agresti and Coull's interval around the expected accuracy."""
        estimate = self._expected_accuracy(0)
        inverse_size = _OVERLAP / effective_size(self.right, self.units)
        if len(self.unlabeled):  # They are a sample too, and may be lucky or unlucky.
            inverse_size += 1 / len(self.unlabeled)
        if self.sampling != "random":
            inverse_size += 1 / _CORRECTION_WORTH
        spread = _Z**2 * inverse_size
        center = (estimate + spread / 2) / (1 + spread)
        reach = np.sqrt(center * (1 - center) * spread / (1 + spread))
        ends = [center - reach, center + reach]
        if self.sampling == "random":  # With thousands of labels, these two can lie farther apart.
            ends += [self._forecast(0), self.right.mean()]
        return Accuracy(estimate, max(float(min(ends)), 0.0), min(float(max(ends)), 1.0))

    def coverage(self) -> tuple[CoveragePoint, ...]:
        """From keeping every row to keeping only the surest."""
        levels = np.arange(_CURVE_POINTS) / _CURVE_POINTS
        thresholds = np.unique(np.quantile(self._judged, levels, method="lower"))[1:]
        return tuple(
            CoveragePoint(
                least, float(np.mean(self._judged >= least)), self._expected_accuracy(least)
            )
            for least in [0.0, *thresholds.tolist()]
        )

    @property
    def _judged(self) -> np.ndarray:
        return self.unlabeled if len(self.unlabeled) else self.held_out

    def _expected_accuracy(self, threshold: float) -> float:
        """The forecast, giving way to the plain count once a random sample is very large."""
        right = self.right[(self.held_out >= threshold) & (self.sampling == "random")]
        total = _HALF_COUNT * self._forecast(threshold) + right.sum()
        return float(total / (_HALF_COUNT + len(right)))

    def _forecast(self, threshold: float) -> float:
        """Mean confidence, moved by how much better than promised a random sample turned out."""
        expected = self._judged[self._judged >= threshold].mean()
        if self.sampling == "random":
            surprises = (self.right - self.held_out)[self.held_out >= threshold]
            expected += surprises.sum() / (len(surprises) + _HALF_TRUST)
        return float(np.clip(expected, 0, 1))


def exact_interval(right: int, total: int) -> Accuracy:
    """A counted share, with Clopper and Pearson's interval."""
    low, high = stats.binomtest(right, total).proportion_ci()
    return Accuracy(right / total, float(low), float(high))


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


def confusion_counts(labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Rows are the given classes, columns the predicted ones."""
    n_classes = held_out.shape[1]
    cells = labels * n_classes + held_out.argmax(axis=1)
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def score_classes(confusion: np.ndarray, sampling: Sampling | None) -> tuple[ClassScore, ...]:
    """Precision needs random labels, and recall labels that are random within each class."""

    def rate(right: int, total: int, is_fair: bool) -> float | None:
        return float(right / total) if is_fair and total >= _FEWEST_FOR_A_RATE else None

    return tuple(
        ClassScore(
            int(given),
            precision=rate(right, predicted, sampling == "random"),
            recall=rate(right, given, sampling in ("random", "per class")),
        )
        for right, given, predicted in zip(
            confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0), strict=True
        )
    )
