"""Weighted sums of rational quadratic kernels, without ever holding the matrix of kernels.

Rows go through the processor's vector lanes side by side, and meet four centers at a time. Every
lane does the same arithmetic, so a row's sums do not depend on the rows around it. The lanes hold
each kernel less 1, which keeps more digits of a wide kernel, whose coefficients are the largest.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.compiled import aligned_empty, fused_kernel, read_only

_LANES = 128
_TILE = 4  # So many vectors of terms and of sums fit in the registers, beside their weights.


@dataclass(frozen=True, eq=False)
class KernelSums:
    """Centers and coefficients, cut into tiles. The sums have the coefficients' precision."""

    spans: np.ndarray  # By tile of centers, and tile of a row's terms.
    squarings: np.ndarray  # From each kernel to the next.
    coefficients: np.ndarray  # By kernel, tile of centers, and tile of sums.
    totals: np.ndarray  # The sums if every kernel were 1.
    width: int

    @classmethod
    def of(cls, spans: np.ndarray, squarings: tuple[int, ...], coefficients: np.ndarray) -> Self:
        """`spans` has a column for each center. Times (x, |x|², 1), it gives s in 1 / (1 + s)."""
        if coefficients.shape[:-1] != (len(squarings), spans.shape[1]):
            raise ValueError("The centers and the coefficients do not fit together.")
        dtype = np.float32 if coefficients.dtype == np.float32 else np.float64
        return cls(
            _tiles(spans.T).astype(dtype, order="C"),
            np.diff(squarings, prepend=0),
            np.array([_tiles(each).swapaxes(2, 3) for each in coefficients], dtype, order="C"),
            coefficients.sum(axis=(0, 1), dtype=np.float64),
            len(spans) - 2,
        )

    def __call__(self, points: np.ndarray) -> np.ndarray:
        if points.shape[1:] != (self.width,):
            raise ValueError("The centers and the rows have different columns.")
        n_terms, n_sums = self.spans.shape[1], self.coefficients.shape[2]
        tiles = aligned_empty(n_terms + 1 + n_sums, _TILE * _LANES, self.spans.dtype)
        terms, kernels, sums = np.split(tiles, [n_terms, n_terms + 1])
        terms[-1] = 0  # A row may have no terms to fill it.
        answers = np.tile(self.totals, (len(points), 1))
        _sum_kernels(
            read_only(points), self.spans, self.squarings, self.coefficients,
            terms, kernels, sums, answers,
        )  # fmt: skip
        return answers


def _tiles(matrix: np.ndarray) -> np.ndarray:
    """A grid of square pieces, filled up with zeros."""
    padded = np.pad(matrix, [(0, -size % _TILE) for size in matrix.shape])
    return padded.reshape(len(padded) // _TILE, _TILE, -1, _TILE).swapaxes(1, 2)


@fused_kernel
def _sum_kernels(
    points: np.ndarray,
    spans: np.ndarray,
    squarings: np.ndarray,
    coefficients: np.ndarray,
    terms: np.ndarray,
    kernels: np.ndarray,
    sums: np.ndarray,
    answers: np.ndarray,
) -> None:
    width, values = points.shape[1], kernels[0]
    all_terms, all_sums = terms.reshape(-1, _LANES), sums.reshape(-1, _LANES)
    for start in range(0, len(points), _LANES):
        n_lanes = min(_LANES, len(points) - start)
        for lane in range(_LANES):
            row, square = start + min(lane, n_lanes - 1), 0.0
            for column in range(width):
                all_terms[column, lane] = points[row, column]
                square += points[row, column] ** 2
            all_terms[width, lane], all_terms[width + 1, lane] = square, 1
        sums.fill(0)
        for centers in range(len(spans)):
            for i in range(_TILE * _LANES):
                values[i] = 0
            for tile in range(len(terms)):
                _add_product(values, spans[centers, tile], terms[tile])
            for i in range(_TILE * _LANES):
                values[i] /= np.float32(-1) - values[i]
            for shape in range(len(squarings)):
                for _ in range(squarings[shape]):
                    for i in range(_TILE * _LANES):
                        values[i] *= values[i] + np.float32(2)
                for tile in range(len(sums)):
                    _add_product(sums[tile], coefficients[shape, centers, tile], values)
        for lane in range(n_lanes):
            for column in range(answers.shape[1]):
                answers[start + lane, column] += all_sums[column, lane]


@fused_kernel
def _add_product(sums: np.ndarray, weights: np.ndarray, terms: np.ndarray) -> None:
    """In each lane, add a 4 by 4 matrix times the lane's four terms to its four sums."""
    rows = _four(weights, 0), _four(weights, 1), _four(weights, 2), _four(weights, 3)
    for lane in range(_LANES):
        a, b = terms[lane], terms[_LANES + lane]
        c, d = terms[2 * _LANES + lane], terms[3 * _LANES + lane]
        for i in range(_TILE):
            row, at = rows[i], i * _LANES + lane
            sums[at] = sums[at] + row[0] * a + row[1] * b + row[2] * c + row[3] * d


@fused_kernel
def _four(matrix: np.ndarray, row: int) -> tuple[float, float, float, float]:
    """As a tuple, which stays in registers."""
    return matrix[row, 0], matrix[row, 1], matrix[row, 2], matrix[row, 3]
