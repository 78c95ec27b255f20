"""Kernel ridge regression, and its leave-one-out answers in closed form.

The kernels are rational quadratic: (1 + d² / 10) to the power -2, -4, -8 and so on. They are
close to Gaussian ones, but each is the square of the last and none needs an exponential.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import scipy

from tritrain.learners.graphs.local_means import local_means
from tritrain.learners.linear import cholesky
from tritrain.learners.linear.kernel_sums import KernelSums

_REACH = 10.0
_INTERCEPT = 0.3  # A constant added to every kernel.
_MOST_CENTERS = 1000
_KEPT_SHARE, _FEWEST_KEPT = 0.6, 100
_MOST_IN_DOUBLE = 200
_JITTER = 1e-6


class Shape(NamedTuple):
    """How narrow a kernel is, in squarings, and the variance of the noise on a target."""

    squarings: int
    noise: float


def leave_one_out(points: np.ndarray, targets: np.ndarray, shapes: Sequence[Shape]) -> np.ndarray:
    """Per shape, what a fit on all the other rows predicts for each row."""
    centered, spans = targets - targets.mean(axis=0), _left(points) @ _right(points)
    answers = {}
    for shape, kernel in _kernels(spans, shapes):
        factor = cholesky.factor(kernel + _INTERCEPT, shape.noise)
        root = cholesky.invert_lower(factor)
        coefficients = root.T @ (root @ centered)
        answers[shape] = targets - coefficients / np.einsum("ij,ij->j", root, root)[:, None]
    return np.array([answers[shape] for shape in shapes])


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """A weighted sum of fits that share their centers, with coefficients for each kernel."""

    centers: np.ndarray
    squarings: tuple[int, ...]
    coefficients: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(
        cls, points: np.ndarray, targets: np.ndarray, doubts: np.ndarray, shares: dict[Shape, float]
    ) -> Self:
        """`doubts` add to each row's noise. Of very many rows, only the first become centers."""
        centers = points[:_MOST_CENTERS]
        mean = np.average(targets, axis=0, weights=1 / (doubts + 1e-3))
        squarings = tuple(sorted({shape.squarings for shape in shares}))
        coefficients = np.zeros((len(squarings), len(centers), targets.shape[1]))
        for shape, kernel in _kernels(_left(centers) @ _right(centers), list(shares)):
            if len(centers) == len(points):
                system = cholesky.factor(kernel + _INTERCEPT, shape.noise + doubts)
                sides = targets - mean
            else:
                system, sides = _nystrom(points, targets - mean, doubts, shape, kernel)
            solved = scipy.linalg.lapack.dpotrs(system, sides, lower=True)[0]
            coefficients[squarings.index(shape.squarings)] += shares[shape] * solved
        intercept = mean + _INTERCEPT * coefficients.sum(axis=(0, 1))
        return cls(centers, squarings, coefficients, intercept)

    def summarized(self, points: np.ndarray, rng: np.random.Generator, fewest: int = 0) -> Self:
        """Nearly the same function on fewer centers, each a mean of several of these points.

        The new centers lie by the old ones that matter most, and the function is projected onto
        them (the reduced set method: Burges, 1996).
        """
        count = max(int(_KEPT_SHARE * len(self.centers)), _FEWEST_KEPT, fewest)
        sizes = np.abs(self.coefficients).sum(axis=(0, 2)) * rng.uniform(0.3, 1, len(self.centers))
        kept = self.centers[np.argsort(-sizes.round(9), kind="stable")[:count]]
        centers = local_means(kept, np.vstack([self.centers, points]), rng)
        spans = _left(centers) @ _right(np.vstack([centers, self.centers]))
        kernels = _kernels(spans, [Shape(count, 0) for count in self.squarings])
        coefficients = []
        for (_, kernel), old in zip(kernels, self.coefficients, strict=True):
            among, across = np.hsplit(kernel, [len(centers)])
            factor = cholesky.factor(among.copy(), _JITTER)
            coefficients.append(scipy.linalg.lapack.dpotrs(factor, across @ old, lower=True)[0])
        # Many centers are worth single precision, which moves the function far less than this did.
        dtype = np.float32 if len(centers) > _MOST_IN_DOUBLE else np.float64
        return replace(self, centers=centers, coefficients=np.array(coefficients, dtype))

    def predict(self, points: np.ndarray) -> np.ndarray:
        return self._sums(points) + self.intercept

    @cached_property
    def _sums(self) -> KernelSums:
        spans = _right(self.centers)
        spans[-1] -= 1
        return KernelSums.of(spans, self.squarings, self.coefficients)

    def check(self) -> None:
        if not all(0 < count < 10 for count in self.squarings):
            raise ValueError("a kernel's width is out of range")


def _nystrom(
    points: np.ndarray, targets: np.ndarray, doubts: np.ndarray, shape: Shape, kernel: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The factored normal equations of a fit to every row with only the first ones as centers."""
    right, normal = _right(points[: len(kernel)]), kernel + _INTERCEPT
    sides = np.zeros((len(kernel), targets.shape[1]))
    for start in range(0, len(points), len(kernel)):
        part = slice(start, start + len(kernel))
        scale = (shape.noise + doubts[part, None]) ** -0.5
        block = (next(_kernels(_left(points[part]) @ right, [shape]))[1] + _INTERCEPT) * scale
        normal += block.T @ block
        sides += block.T @ (targets[part] * scale)
    return cholesky.factor(normal, 1e-13 * normal.trace()), sides


def _left(points: np.ndarray) -> np.ndarray:
    """`_left(a) @ _right(b)` holds 1 + d² / 10 for every pair."""
    return np.column_stack([points, np.einsum("ij,ij->i", points, points), np.ones(len(points))])


def _right(points: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->i", points, points)
    return np.vstack([-2 * points.T, np.ones(len(points)), squares + _REACH]) / _REACH


def _kernels(spans: np.ndarray, shapes: Sequence[Shape]) -> Iterator[tuple[Shape, np.ndarray]]:
    """Turn `spans` into each shape's kernel, in place and widest first."""
    kernel, done = np.divide(1, spans, out=spans), 0
    for shape in sorted(shapes):
        for _ in range(done, shape.squarings):
            np.square(kernel, out=kernel)
        done = shape.squarings
        yield shape, kernel
