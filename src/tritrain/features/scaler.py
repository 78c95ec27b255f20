"""The matrix as distance-based and linear learners need it: imputed, scaled and one-hot."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from tritrain.learners.compiled import kernel, read_only
from tritrain.learners.moments import column_moments

MOST_ONE_HOT = 64  # Codes fall with frequency, so the categories past this are the rare ones.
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
        widths = np.minimum(levels[categories], MOST_ONE_HOT)
        return cls(numbers, center[numbers], factor[numbers], categories, widths)

    @property
    def width(self) -> int:
        return len(self.numbers) + int(self.widths.sum())

    def narrowed(self, matrix: np.ndarray, most: int) -> Self:
        """With about `most` columns of 0 and 1: those of the categories in most of these rows."""
        if self.widths.sum() <= most:
            return self
        counts = np.bincount(self.one_hot(matrix).indices, minlength=self.widths.sum())
        owners = np.repeat(np.arange(len(self.widths)), self.widths)
        kept = owners[np.argsort(-counts, kind="stable")[:most]]
        return replace(self, widths=np.bincount(kept, minlength=len(self.widths)).clip(1))

    def cut_off(self, most: int) -> Self:
        """With only the first columns of 0 and 1."""
        return replace(self, widths=np.diff(self.widths.cumsum().clip(0, most), prepend=0))

    def one_hot(self, matrix: np.ndarray) -> sparse.csr_array:
        """The categories' columns of `transform`, without their zeros."""
        codes = matrix.take(self.categories, axis=1)
        is_known = (codes >= 0) & (codes < self.widths)
        codes += np.cumsum(self.widths) - self.widths
        columns, ends = codes[is_known].astype(np.int32), np.cumsum(is_known.sum(axis=1))
        parts = np.ones(len(columns)), columns, np.append(0, ends).astype(np.int32)
        return sparse.csr_array(parts, (len(matrix), int(self.widths.sum())))

    def check(self) -> None:
        places = np.concatenate([self.numbers, self.categories])
        if not (
            self.numbers.shape == self.center.shape == self.factor.shape
            and places.dtype.kind == self.widths.dtype.kind == "i"
            and np.array_equal(np.sort(places), np.arange(len(places)))
        ):
            raise ValueError("the columns and their scales do not fit together")
        if self.widths.shape != self.categories.shape or not np.all(
            (self.widths > 0) & (self.widths <= MOST_ONE_HOT)
        ):
            raise ValueError("a category's number of columns is out of range")

    def transform(self, matrix: np.ndarray, farthest: float = _FARTHEST) -> np.ndarray:
        if matrix.shape[1:] != (len(self.numbers) + len(self.categories),):
            raise ValueError("The scales and the rows have different columns.")
        scaled = np.empty((len(matrix), self.width))
        _scale(
            read_only(matrix), self.numbers, self.center, self.factor, float(farthest),
            self.categories, self.widths, scaled,
        )  # fmt: skip
        return scaled


@kernel
def _scale(
    matrix: np.ndarray,
    numbers: np.ndarray,
    center: np.ndarray,
    factor: np.ndarray,
    farthest: float,
    categories: np.ndarray,
    widths: np.ndarray,
    scaled: np.ndarray,
) -> None:
    for row in range(len(matrix)):
        for i in range(len(numbers)):
            score = (matrix[row, np.uint64(numbers[i])] - center[i]) * factor[i]
            scaled[row, i] = min(max(score, -farthest), farthest) if score == score else 0.0
        start = len(numbers)
        for i in range(start, scaled.shape[1]):
            scaled[row, np.uint64(i)] = 0
        for i in range(len(categories)):
            code = matrix[row, categories[i]]
            if 0 <= code < widths[i]:
                scaled[row, start + int(code)] = 1
            start += widths[i]
