"""Linear discriminant analysis with a shrunk covariance and heavy tails."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.learners.softmax import softmax

_FREEDOM = 8  # Of Student's t, under which a row far from every class is sure of none.
_TEMPERATURE = 2  # Real classes are not so simple, so the model's own odds are too high.


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A map under which each class is round, and the classes' centers and weights there."""

    whitener: np.ndarray
    centers: np.ndarray
    masses: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, memberships: np.ndarray, shrinkage: float) -> Self:
        """Each row of `memberships` holds that point's weight in its class's column."""
        masses = memberships.sum(axis=0)
        means = memberships.T @ points / np.maximum(masses, 1e-12)[:, None]
        residuals = points - means[memberships.argmax(axis=1)]
        covariance = (residuals.T * memberships.sum(axis=1)) @ residuals / masses.sum()
        sphere = np.eye(len(covariance)) * (covariance.trace() + 1e-2) / len(covariance)
        shrunk = (1 - shrinkage) * covariance + shrinkage * sphere
        whitener = np.linalg.inv(np.linalg.cholesky(shrunk)).T
        return cls(whitener, means @ whitener, masses)

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        # With a row for each class, NumPy's loops are long.
        squared = squared_distances(self.centers, points @ self.whitener)
        return self._posterior(squared.T, self.masses)

    def leave_one_out(self, points: np.ndarray, labels: np.ndarray, shrinkage: float) -> np.ndarray:
        """For fitted points of weight 1: each one's probabilities had it been left out."""
        placed, own = points @ self.whitener, (np.arange(len(labels)), labels)
        residuals = placed - self.centers[labels]
        stretch = self.masses[labels] / np.maximum(self.masses[labels] - 1, 1)
        squared = squared_distances(placed, self.centers)
        along = np.einsum("ij,ij->i", residuals, placed)[:, None] - residuals @ self.centers.T
        # The row's share of the covariance goes by Sherman and Morrison's formula.
        share = (1 - shrinkage) * stretch / self.masses.sum()
        squared += along**2 * (share / (1 - share * squared[own]))[:, None]
        squared[own] *= stretch**2  # Its class's center moves away from it.
        return self._posterior(squared, self.masses - np.eye(len(self.masses))[labels])

    def _posterior(self, squared: np.ndarray, masses: np.ndarray) -> np.ndarray:
        density = -(len(self.whitener) + _FREEDOM) / 2 * np.log1p(squared / _FREEDOM)
        return softmax((density + np.log(masses + 1e-300)) / _TEMPERATURE)
