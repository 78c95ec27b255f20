"""How well each class is found."""

from dataclasses import dataclass

import numpy as np

FEWEST_FOR_A_RATE = 5


@dataclass(frozen=True)
class ClassScore:
    """One class's figures. A rate is None where the labels cannot support it."""

    labels: int
    precision: float | None
    recall: float | None


def confusion_counts(labels: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """Rows are the given classes, columns the predicted ones."""
    n_classes = held_out.shape[1]
    cells = labels * n_classes + held_out.argmax(axis=1)
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def counted_rates(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Precision and recall on random labels, and NaN where too few rows bear on one."""
    totals = confusion.sum(axis=0), confusion.sum(axis=1)
    precision, recall = (
        confusion.diagonal() / np.where(total >= FEWEST_FOR_A_RATE, total, np.nan)
        for total in totals
    )
    return precision, recall


def rates_from_shares(
    confusion: np.ndarray, unlabeled: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For labels picked by class. They show recall, and the class's share gives its precision."""
    recall, (answered, right) = counted_rates(confusion)[1], _answered_and_right(unlabeled)
    return np.minimum(shares * recall, right) / np.where(answered, answered, np.nan), recall


def expected_rates(
    confusion: np.ndarray, unlabeled: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For labels picked for being hard, which would understate both: what confidence expects."""
    answered, right = _answered_and_right(unlabeled)
    right = np.where(confusion.sum(axis=1) >= 2, right, np.nan)
    return right / np.where(answered, answered, np.nan), np.minimum(right / (shares + 1e-12), 1)


def score_classes(
    given: np.ndarray, rates: tuple[np.ndarray, np.ndarray] | None
) -> tuple[ClassScore, ...]:
    both = np.full((2, len(given)), np.nan) if rates is None else np.array(rates)
    return tuple(
        ClassScore(int(count), *(None if np.isnan(rate) else float(rate) for rate in pair))
        for count, pair in zip(given, both.T, strict=True)
    )


def _answered_and_right(probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of the rows that get each class, and the share that should get it rightly."""
    (n_rows, n_classes), best = probabilities.shape, probabilities.argmax(axis=1)
    right = np.bincount(best, probabilities.max(axis=1), n_classes)
    return np.bincount(best, minlength=n_classes) / n_rows, right / n_rows
