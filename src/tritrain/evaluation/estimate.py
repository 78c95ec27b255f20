"""Accuracy, overall and by class, from held-out answers."""

from dataclasses import dataclass

import numpy as np

_FEWEST_FOR_A_RATE = 5


@dataclass(frozen=True)
class Accuracy:
    """The share of unlabeled rows that are labeled right, and its 95% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassScore:
    """One class's figures. A rate is None where too few labels bear on it."""

    labels: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class CoveragePoint:
    """Keeping rows with at least this confidence keeps `share` of them, right at `accuracy`."""

    threshold: float
    share: float
    accuracy: float


def estimate_accuracy(estimate: float, size: float) -> Accuracy:
    z2 = 2.25**2 / size
    center = (estimate + z2 / 2) / (1 + z2)
    reach = np.sqrt(z2 * estimate * (1 - estimate) + z2**2 / 4) / (1 + z2)
    return Accuracy(estimate, float(center - reach), float(center + reach))


def confusion_counts(labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Rows are the given classes, columns the predicted ones."""
    n_classes = held_out.shape[1]
    cells = labels * n_classes + held_out.argmax(axis=1)
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def score_classes(confusion: np.ndarray) -> tuple[ClassScore, ...]:
    def rate(right: int, total: int) -> float | None:
        return float(right / total) if total >= _FEWEST_FOR_A_RATE else None

    return tuple(
        ClassScore(int(given), rate(right, predicted), rate(right, given))
        for right, given, predicted in zip(
            confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0), strict=True
        )
    )


def coverage_curve(confidence: np.ndarray) -> tuple[CoveragePoint, ...]:
    """From keeping every row to keeping the surest twentieth."""
    thresholds = np.unique(np.quantile(confidence, np.arange(20) / 20, method="lower"))
    return tuple(
        CoveragePoint(float(threshold), float(kept.mean()), float(confidence[kept].mean()))
        for threshold in thresholds
        for kept in [confidence >= threshold]
    )
