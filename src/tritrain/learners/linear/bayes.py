"""Gaussian naive Bayes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.moments import column_moments
from tritrain.learners.softmax import softmax

_LEAST_VARIANCE = 1e-9  # For columns that are standardized.


@dataclass(frozen=True, eq=False)
class GaussianBayes:
    """Each class's share, and its mean and variance in each column."""

    priors: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, labels: np.ndarray, n_classes: int) -> Self:
        counts = np.bincount(labels, minlength=n_classes)
        means, deviations = np.zeros((2, n_classes, points.shape[1]))
        for label in np.flatnonzero(counts):
            means[label], deviations[label] = column_moments(points[labels == label])
        return cls(counts / len(labels), means, deviations**2 + _LEAST_VARIANCE)

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        precisions = 1 / self.variances
        scores = points @ (self.means * precisions).T - points**2 @ (precisions.T / 2)
        scores -= np.sum(self.means**2 * precisions + np.log(self.variances), axis=1) / 2
        with np.errstate(divide="ignore"):  # A class without rows is impossible.
            scores += np.log(self.priors)
        return softmax(scores)
