"""The matrix as distance-based and linear learners need it: imputed, scaled and one-hot."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.moments import column_moments

_MAX_ONE_HOT = 64  # Codes fall with frequency, so the categories past this are the rare ones.
_FARTHEST = 1e6  # In deviations. Keeps squares finite in single precision.


@dataclass(frozen=True, eq=False)
class Scaler:
    """Standardized numbers, then one 0/1 column per category. A blank becomes 0."""

    numbers: np.ndarray
    center: np.ndarray
    factor: np.ndarray
    categories: np.ndarray
    widths: np.ndarray

    @classmethod
    def fit(
        cls, matrix: np.ndarray, levels: np.ndarray, source: np.ndarray, embedded: np.ndarray
    ) -> Self:
        center, spread = column_moments(matrix)
        # The components of a text or a vector share one scale: their sizes say which matter.
        for text in set(source[embedded].tolist()):
            block = embedded & (source == text)
            spread[block] = np.sqrt(np.mean(spread[block] ** 2))
        factor = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
        center[factor == 0] = 0  # It is of no use, and may be the value of a single row.
        numbers, categories = np.flatnonzero(levels == 0), np.flatnonzero(levels)
        widths = np.minimum(levels[categories], _MAX_ONE_HOT)
        return cls(numbers, center[numbers], factor[numbers], categories, widths)

    def check(self) -> None:
        if self.widths.shape != self.categories.shape or not np.all(
            (self.widths > 0) & (self.widths <= _MAX_ONE_HOT)
        ):
            raise ValueError("a category's number of columns is out of range")

    def transform(self, matrix: np.ndarray) -> np.ndarray:
        numbers = matrix.take(self.numbers, axis=1)
        numbers -= self.center
        numbers *= self.factor
        numbers[np.isnan(numbers)] = 0
        np.clip(numbers, -_FARTHEST, _FARTHEST, out=numbers)
        if not len(self.categories):
            return numbers
        scaled = np.zeros((len(matrix), len(self.numbers) + self.widths.sum()))
        scaled[:, : len(self.numbers)] = numbers
        codes = matrix.take(self.categories, axis=1)
        row, column = np.nonzero((codes >= 0) & (codes < self.widths))
        starts = len(self.numbers) + np.cumsum(self.widths) - self.widths
        scaled[row, starts[column] + codes[row, column].astype(int)] = 1
        return scaled
