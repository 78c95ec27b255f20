"""Gaussian process regression: a linear part, a smooth part and noise, each of a learned size.

The smooth part has the kernel 1 / (1 + d²). The sizes are a list of variances: one for each
feature, each view and each coordinate of the points, then the smooth part's and the noise's.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.learners.linear import cholesky
from tritrain.learners.linear.kernel_sums import KernelSums
from tritrain.learners.threads import cached_property

_STEPS = 4
_LONGEST_STEP = 1.5
_LEAST_NOISE = 1e-5
_JITTER = 1e-6
_MOST_DUAL = 1000  # With more rows than this, and than features, a fit solves for the features.
_MOST_FEATURES = 2500
_ROWS_AT_ONCE = 2048


class Inputs(NamedTuple):
    """Rows as the process sees them. A view is a wide matrix, dense or sparse, of one variance."""

    features: np.ndarray
    views: tuple[Any, ...]
    points: np.ndarray

    def take(self, index: np.ndarray | slice) -> "Inputs":
        return Inputs(self.features[index], tuple(v[index] for v in self.views), self.points[index])


class Variances(NamedTuple):
    features: np.ndarray
    views: np.ndarray
    points: np.ndarray
    smooth: float
    noise: float

    @classmethod
    def split(cls, flat: np.ndarray, inputs: Inputs) -> Self:
        ends = np.cumsum([inputs.features.shape[1], len(inputs.views)])
        features, views, points = np.split(flat[:-2], ends)
        return cls(features, views, points, flat[-2], flat[-1] + _LEAST_NOISE)

    def stretched(self, inputs: Inputs) -> np.ndarray:
        return inputs.points * np.sqrt(self.points)

    def linear_kernel(self, left: Inputs, right: Inputs) -> np.ndarray:
        kernel = (left.features * self.features) @ right.features.T + 1
        for variance, ours, theirs in zip(self.views, left.views, right.views, strict=True):
            kernel += variance * _dense(ours @ theirs.T)
        return kernel


class Prior(NamedTuple):
    """The variances are `usual * exp(loadings @ factors)`, for standard normal factors."""

    usual: np.ndarray
    loadings: Any


def smooth_kernel(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    kernel = squared_distances(left, right)
    kernel += 1
    return np.reciprocal(kernel, out=kernel)


def likeliest_variances(
    inputs: Inputs, targets: np.ndarray, prior: Prior
) -> tuple[Variances, float]:
    """The posterior's mode for standardized targets, and the logarithm of its density.

    A few Newton steps find it, with the average information in place of the Hessian (Gilmour,
    Thompson and Cullis, 1995).
    """
    factors, grams = np.zeros(prior.loadings.shape[1]), [_dense(v @ v.T) for v in inputs.views]
    for step in range(_STEPS + 1):
        sizes = Variances.split(prior.usual * np.exp(prior.loadings @ factors), inputs)
        features, points = inputs.features * np.sqrt(sizes.features), sizes.stretched(inputs)
        smooth = smooth_kernel(points, points)
        parts = [*(size * gram for size, gram in zip(sizes.views, grams, strict=True))]
        parts.append(sizes.smooth * smooth)
        root = _inverse_root(sum(parts, features @ features.T + 1), sizes.noise)
        if step == _STEPS:
            break
        slopes, effects = _derivatives(root, targets, features, parts, points, smooth, sizes.noise)
        slopes, effects = slopes @ prior.loadings, root @ (effects @ prior.loadings) / 2**0.5
        change = _solve_low_rank(1 + np.abs(slopes) / 2, effects, slopes - factors)
        factors += change.clip(-_LONGEST_STEP, _LONGEST_STEP)
    misfit = np.square(root @ targets).sum() + factors @ factors
    return sizes, float(np.log(root.diagonal()).sum() - misfit / 2)


def _derivatives(
    root: np.ndarray,
    targets: np.ndarray,
    features: np.ndarray,
    parts: list[np.ndarray],
    points: np.ndarray,
    smooth: np.ndarray,
    noise: float,
) -> tuple[np.ndarray, np.ndarray]:
    """By each variance's logarithm: that of the log-likelihood, and that of K times K⁻¹y."""
    inverse = root.T @ root
    dual = inverse @ targets
    falling, squares, pulled = -smooth * parts[-1], points**2, points * dual[:, None]
    by_point = squares * (falling @ dual)[:, None] + falling @ (pulled * points)
    by_point -= 2 * points * (falling @ pulled)
    by_part = [part @ dual for part in parts]
    effects = [features * (dual @ features), *by_part[:-1], by_point, by_part[-1], noise * dual]
    falling *= inverse
    of_points = 2 * (falling.sum(axis=1) @ squares - (points * (falling @ points)).sum(axis=0))
    of_parts = [np.vdot(inverse, part) for part in parts]
    of_features = np.square(root @ features).sum(axis=0)
    traces = np.r_[of_features, of_parts[:-1], of_points, of_parts[-1], noise * inverse.trace()]
    stacked = np.column_stack(effects)
    return (dual @ stacked - traces) / 2, stacked


def _solve_low_rank(diagonal: np.ndarray, factor: np.ndarray, side: np.ndarray) -> np.ndarray:
    """Solve (diag + FᵀF) x = side, in the smaller of F's two dimensions."""
    if factor.shape[1] <= len(factor):
        return np.linalg.solve(factor.T @ factor + np.diag(diagonal), side)
    scaled = factor / diagonal
    inner = scaled @ factor.T + np.eye(len(factor))
    return side / diagonal - np.linalg.solve(inner, scaled @ side) @ scaled


@dataclass(frozen=True, eq=False)
class Surface:
    """A fitted process, as weights and a few centers. It holds no row."""

    feature_weights: np.ndarray
    view_weights: tuple[np.ndarray, ...]
    stretch: np.ndarray
    centers: np.ndarray
    coefficients: np.ndarray
    intercept: float

    def __call__(self, inputs: Inputs) -> np.ndarray:
        values = inputs.features @ self.feature_weights + self.intercept
        for view, weights in zip(inputs.views, self.view_weights, strict=True):
            values += view @ weights
        return values + self._bumps(inputs.points * self.stretch)[:, 0]

    @cached_property
    def _bumps(self) -> KernelSums:
        lengths = np.square(self.centers).sum(axis=1)
        spans = np.vstack([-2 * self.centers.T, np.ones(len(lengths)), lengths])
        return KernelSums.of(spans, (0,), self.coefficients[None, :, None])


def fit_surface(
    inputs: Inputs, targets: np.ndarray, weights: np.ndarray, sizes: Variances, centers: np.ndarray
) -> tuple[Surface, np.ndarray]:
    """The posterior mean, and what a fit on all the other rows predicts for each row.

    The smooth part is spanned by kernels at the stretched `centers` (Nyström's method).
    """
    spread = _inverse_root(smooth_kernel(centers, centers), _JITTER).T * sizes.smooth**0.5
    bumps = smooth_kernel(sizes.stretched(inputs), centers) @ spread
    # What the centers miss of a row's smooth part counts as noise.
    noises = (sizes.noise + np.maximum(sizes.smooth - np.square(bumps).sum(axis=1), 0)) / weights
    blocks = [inputs.features, *inputs.views, bumps, np.ones((len(targets), 1))]
    variances = [sizes.features, *sizes.views, 1.0, 1.0]
    if len(targets) <= max(_MOST_DUAL, min(sum(b.shape[1] for b in blocks), _MOST_FEATURES)):
        root = _inverse_root(sizes.linear_kernel(inputs, inputs) + bumps @ bumps.T, noises)
        dual = root.T @ (root @ targets)
        fitted = [size * (block.T @ dual) for size, block in zip(variances, blocks, strict=True)]
        held_out = targets - dual / np.square(root).sum(axis=0)
    else:
        fitted, held_out = _fit_features(blocks, variances, targets, noises)
    linear, stretch = (fitted[0], tuple(fitted[1:-2])), np.sqrt(sizes.points)
    return Surface(*linear, stretch, centers, spread @ fitted[-2], float(fitted[-1][0])), held_out


def _fit_features(
    blocks: list[Any], variances: list[Any], targets: np.ndarray, noises: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """Ridge regression for many rows, on the features that can add the most to a prediction."""
    sizes = [np.full(b.shape[1], 1.0) * size for b, size in zip(blocks, variances, strict=True)]
    powers = [size * (b * b).sum(axis=0) for b, size in zip(blocks, sizes, strict=True)]
    ordered = np.sort(np.concatenate(powers))
    least = ordered[-_MOST_FEATURES - 1] if len(ordered) > _MOST_FEATURES else 0
    kept = [np.flatnonzero(power > least) for power in powers]
    scales = np.concatenate([size[k] for size, k in zip(sizes, kept, strict=True)]) ** 0.5
    parts = [slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(targets), _ROWS_AT_ONCE)]

    def design(part: slice) -> np.ndarray:
        columns = [_dense(block[part][:, k]) for block, k in zip(blocks, kept, strict=True)]
        return np.hstack(columns) * scales / noises[part, None] ** 0.5

    normal = np.zeros((len(scales),) * 2)
    side = np.zeros(len(scales))
    scaled = targets / noises**0.5
    for part in parts:
        rows = design(part)
        normal += rows.T @ rows
        side += scaled[part] @ rows
    root = _inverse_root(normal, 1.0)
    held_out, side = np.empty(len(targets)), root @ side
    for part in parts:
        rows = design(part) @ root.T
        missed = (scaled[part] - rows @ side) / np.maximum(1 - np.square(rows).sum(axis=1), 1e-9)
        held_out[part] = targets[part] - missed * noises[part] ** 0.5
    fitted = [np.zeros(len(size)) for size in sizes]
    solved = np.split(side @ root * scales, np.cumsum([len(k) for k in kept])[:-1])
    for weights, k, values in zip(fitted, kept, solved, strict=True):
        weights[k] = values
    return fitted, held_out


def _inverse_root(symmetric: np.ndarray, ridge: float | np.ndarray) -> np.ndarray:
    """The lower triangle R for which RᵀR inverts the matrix plus a diagonal. Overwrites it."""
    return cholesky.invert_lower(cholesky.factor(symmetric, ridge + 1e-12 * symmetric.trace()))


def _dense(matrix: Any) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
