"""DECORATE's artificial rows, and the contrary labels that they are given."""

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.moments import column_moments


class RowInventor:
    """Draws rows whose columns, each on its own, are distributed like those of `rows`."""

    def __init__(self, rows: Rows) -> None:
        self._mean, self._deviation = column_moments(rows.matrix)
        self._frequencies = {}
        for column in np.flatnonzero(rows.levels):
            codes = rows.matrix[:, column]
            counts = np.bincount(codes[codes >= 0].astype(int), minlength=rows.levels[column])
            self._frequencies[column] = np.cumsum(counts + 1)

    def draw(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Numbers from a normal distribution, categories by their add-one frequencies."""
        matrix = rng.standard_normal((size, len(self._mean))) * self._deviation + self._mean
        for column, cumulative in self._frequencies.items():
            matrix[:, column] = cumulative.searchsorted(rng.random(size) * cumulative[-1], "right")
        return matrix


def contrary_labels(probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw each label in proportion to 1 / p, and so among the classes with p = 0 if any has."""
    cumulative = np.cumsum(1 / np.maximum(probabilities, 1e-100), axis=1)
    return (cumulative > rng.random((len(cumulative), 1)) * cumulative[:, -1:]).argmax(axis=1)
