"""Ridge regression with Gaussian kernels, and its leave-one-out answers in closed form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from tritrain.learners.neighbors import squared_distances

_INTERCEPT = 0.3  # A constant added to every kernel.
_MOST_CENTERS = 1000
_CELLS_AT_ONCE = 1 << 15  # A block of the kernel that stays in the cache.


class Shape(NamedTuple):
    """The kernel exp(-rate × squared distance), and the variance of the noise on a target."""

    rate: float
    noise: float


def leave_one_out(points: np.ndarray, targets: np.ndarray, shapes: Sequence[Shape]) -> np.ndarray:
    """Per shape, what a fit on all the other rows predicts for each row."""
    squared, mean = squared_distances(points, points), targets.mean(axis=0)
    kernels = {rate: np.exp(-rate * squared) + _INTERCEPT for rate in {s.rate for s in shapes}}
    answers = []
    for rate, noise in shapes:
        root = lapack.dtrtri(_cholesky(kernels[rate], noise), lower=True, overwrite_c=True)[0]
        coefficients = root.T @ (root @ (targets - mean))
        answers.append(targets - coefficients / np.einsum("ij,ij->j", root, root)[:, None])
    return np.array(answers)


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """A weighted sum of fits that share their centers. One block of coefficients per rate."""

    centers: np.ndarray
    rates: np.ndarray
    coefficients: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(
        cls,
        points: np.ndarray,
        targets: np.ndarray,
        doubts: np.ndarray,
        shares: dict[Shape, float],
    ) -> Self:
        """`doubts` add to each row's noise. Of very many rows, only the first become centers."""
        centers = points[:_MOST_CENTERS]
        mean = np.average(targets, axis=0, weights=1 / (doubts + 1e-3))
        rates = sorted({shape.rate for shape in shares})
        coefficients = np.zeros((len(rates), len(centers), targets.shape[1]))
        solve = _solve_exactly if len(centers) == len(points) else _solve_on_centers
        for shape, share in shares.items():
            solved = solve(points, targets - mean, shape.rate, shape.noise + doubts)
            coefficients[rates.index(shape.rate)] += share * solved
        intercept = mean + _INTERCEPT * coefficients.sum(axis=(0, 1))
        return cls(centers, np.array(rates), coefficients, intercept)

    def predict(self, points: np.ndarray) -> np.ndarray:
        # With two more columns on each side, one matrix product gives the squared distances.
        left = np.column_stack([points, _squares(points), np.ones(len(points))])
        right = np.vstack([-2 * self.centers.T, np.ones(len(self.centers)), _squares(self.centers)])
        answers = np.tile(self.intercept, (len(points), 1))
        step = max(32, _CELLS_AT_ONCE // len(self.centers))
        for start in range(0, len(points), step):
            squared = left[start : start + step] @ right
            for rate, coefficients in zip(self.rates, self.coefficients, strict=True):
                kernel = squared * -rate
                answers[start : start + step] += np.exp(kernel, out=kernel) @ coefficients
        return answers


def _solve_exactly(
    points: np.ndarray, targets: np.ndarray, rate: float, noise: np.ndarray
) -> np.ndarray:
    return lapack.dpotrs(_cholesky(_kernel(points, points, rate), noise), targets, lower=True)[0]


def _solve_on_centers(
    points: np.ndarray, targets: np.ndarray, rate: float, noise: np.ndarray
) -> np.ndarray:
    """Nyström's method: every row counts in the loss, in time that grows linearly."""
    centers = points[:_MOST_CENTERS]
    normal = _kernel(centers, centers, rate)
    moments = np.zeros((len(centers), targets.shape[1]))
    for start in range(0, len(points), _MOST_CENTERS):
        part = slice(start, start + _MOST_CENTERS)
        scale = noise[part, None] ** -0.5
        block = _kernel(points[part], centers, rate) * scale
        normal += block.T @ block
        moments += block.T @ (targets[part] * scale)
    return lapack.dpotrs(_cholesky(normal, 1e-13 * normal.trace()), moments, lower=True)[0]


def _kernel(points: np.ndarray, centers: np.ndarray, rate: float) -> np.ndarray:
    return np.exp(-rate * squared_distances(points, centers)) + _INTERCEPT


def _cholesky(symmetric: np.ndarray, ridge: float | np.ndarray) -> np.ndarray:
    ridged = symmetric.copy()
    ridged.flat[:: len(ridged) + 1] += ridge
    return lapack.dpotrf(ridged.T, lower=True, overwrite_a=True)[0]


def _squares(points: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", points, points)
