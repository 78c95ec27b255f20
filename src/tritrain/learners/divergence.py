"""How far apart two members' opinions are. Equation numbers are those of Wang and Chen (2022)."""

import numpy as np

from tritrain.learners.compiled import kernel


@kernel
def kullback_leibler(p: np.ndarray, q: np.ndarray) -> float:
    """Equation 3, in bits."""
    total = 0.0
    for i in range(len(p)):
        if p[i] > 0 and p[i] != q[i]:
            total += p[i] * np.log2(p[i] / q[i])
    return total


@kernel
def jensen_shannon(first: np.ndarray, second: np.ndarray) -> float:
    """Equation 4 between matching rows of two matrices of probabilities, averaged: 0 to 1."""
    middle = np.empty(first.shape[1])
    total = 0.0
    for row in range(len(first)):
        differ = False
        for i in range(len(middle)):
            middle[i] = (first[row, i] + second[row, i]) / 2
            differ |= first[row, i] != second[row, i]
        if differ:
            total += kullback_leibler(first[row], middle) + kullback_leibler(second[row], middle)
    return total / (2 * len(first))


def divergence(first: np.ndarray, second: np.ndarray, between: str = "rows") -> float:
    """Between the rows' probabilities, or between the histograms of predicted `"classes"`."""
    if between == "classes":
        first, second = _histogram(first), _histogram(second)
    # Rounded, so that the order of a sum never decides between two equal divergences.
    return round(
        jensen_shannon(first.astype(float, copy=False), second.astype(float, copy=False)), 12
    )


def _histogram(probabilities: np.ndarray) -> np.ndarray:
    n_rows, n_classes = probabilities.shape
    return np.bincount(probabilities.argmax(axis=1), minlength=n_classes)[None] / n_rows
