"""What is learned of a column without its labels, from a fixed sample of the rows."""

from collections.abc import Mapping
from dataclasses import replace
from threading import Lock
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from tritrain.features.rows import Rows
from tritrain.features.views import MEANING, TERMS, column_view, dense_views, fixed_sample
from tritrain.learners.linear.axes import principal_axes
from tritrain.methods.trio.text.member import Scorer, Views, read_views

Mix = Mapping[str, float]  # Each view's share of a kernel.

_MOST_AXES = 1024
_COMMON = 0.04
_STRETCH = 0.25  # Lengthens the main axes of meaning, which few labels can tell the most about.
# With meaning and without: a smoother's noise, and the rows at which a term counts half.
_WITH_MEANING, _TERMS_ALONE = (8.0, 6), (2.0, 2)


class Pool:
    """Up to 2,000 rows in each of the column's views. All fits of a table share it."""

    def __init__(self, rows: Rows, column: int) -> None:
        self.column, self.index = column, fixed_sample(len(rows))
        sample = rows.take(self.index)
        self.centers = {
            name: _mean_of_filled(column_view(sample, column, name))
            for name in dense_views(rows, column)
        }
        views = read_views(sample, column, self.centers)
        self._axes = _stretched_axes(views[MEANING]) if MEANING in views else None
        self.views = self._stretched(views)
        self._smoothers: dict[tuple[str, ...], Smoother] = {}
        self._lock = Lock()

    @classmethod
    def of(cls, rows: Rows, column: int) -> Self:
        return rows.cached(("pool", column), lambda: cls(rows, column))

    def __len__(self) -> int:
        return len(self.index)

    def read(self, rows: Rows) -> Views:
        """Other rows, in the views that the pool's own are in."""
        return self._stretched(read_views(rows, self.column, self.centers))

    def stored(self, scorer: Scorer) -> Scorer:
        """The same scores, from the views as `read_views` gives them."""
        weights = scorer.weights
        if MEANING in weights:
            weights = weights | {MEANING: self._axes @ weights[MEANING]}
        return replace(scorer, weights=weights, names=scorer.names and self.stored(scorer.names))

    def along(self, vectors: np.ndarray) -> np.ndarray:
        """Weights that give each row's product with these vectors of meaning."""
        assert self._axes is not None
        return (vectors @ self._axes / np.square(self._axes).sum(axis=0)).T

    def smoother(self, *names: str) -> "Smoother":
        """Of those among these views that the column has."""
        names = tuple(name for name in names if name in self.views)
        mix = dict.fromkeys(names, 1 / len(names))
        settings = _WITH_MEANING if MEANING in names else _TERMS_ALONE
        with self._lock:  # Folds run side by side.
            if names not in self._smoothers:
                self._smoothers[names] = Smoother(self.views, mix, *settings)
        return self._smoothers[names]

    def _stretched(self, views: Views) -> Views:
        return views if self._axes is None else views | {MEANING: views[MEANING] @ self._axes}


class Smoother:
    """Ridge regression on the pool's rows, solved once for any targets.

    Rare terms count for little. Through them a row would learn its own pseudo-label, and be
    surer of it than a new row could be.
    """

    def __init__(self, views: Views, mix: Mix, noise: float, half_at: int = 0) -> None:
        if TERMS in mix:
            n_rows = np.bincount(views[TERMS].indices, minlength=views[TERMS].shape[1])
            self._damping = n_rows / (n_rows + half_at + 1e-9)
            views = views | {TERMS: views[TERMS] * self._damping}
        self._views, self._mix = views, mix
        kernel: Any = sum(share * products(views[name], np.float32) for name, share in mix.items())
        kernel.flat[:: len(kernel) + 1] += noise
        factor = lapack.spotrf(kernel.T, lower=True, overwrite_a=True)[0]
        lower = lapack.spotri(factor, lower=True, overwrite_c=True)[0]
        self._inverse = lower + lower.T
        np.fill_diagonal(self._inverse, lower.diagonal())

    def leave_one_out(self, targets: np.ndarray) -> np.ndarray:
        """What the other rows' targets say of each row's."""
        return targets - self._solve(targets) / self._inverse.diagonal()[:, None]

    def fit(self, targets: np.ndarray) -> Scorer:
        scorer = primal(self._views, self._mix, self._solve(targets), targets.mean(axis=0))
        if TERMS in self._mix:
            scorer.weights[TERMS] *= self._damping[:, None]
        return scorer

    def _solve(self, targets: np.ndarray) -> np.ndarray:
        return self._inverse @ (targets - targets.mean(axis=0)).astype(np.float32)


def products(view: Any, dtype: type = np.float64) -> np.ndarray:
    """The linear kernel among a view's rows."""
    view = view.astype(dtype, copy=False)
    if not sparse.issparse(view):
        return view @ view.T
    view = view.tocsr()
    # Common terms link most pairs of rows, which a dense product does far faster.
    is_common = np.bincount(view.indices, minlength=view.shape[1]) > _COMMON * view.shape[0]
    common, rare = view[:, is_common].toarray(), view[:, ~is_common]
    return (rare @ rare.T).toarray() + common @ common.T


def primal(views: Views, mix: Mix, coefficients: np.ndarray, bias: np.ndarray) -> Scorer:
    """A kernel's coefficients, one for each row, as weights that need no row."""
    return Scorer(
        {name: share * (views[name].T @ coefficients) for name, share in mix.items()}, bias
    )


def _mean_of_filled(points: np.ndarray) -> np.ndarray:
    return np.nansum(points, axis=0) / np.maximum(np.isfinite(points).sum(axis=0), 1)


def _stretched_axes(points: np.ndarray) -> np.ndarray:
    """Scaled so that the rows still have a length of about 1."""
    variances, axes = principal_axes(points, _MOST_AXES)
    lengths = variances**_STRETCH
    return axes * lengths / np.sqrt(variances @ lengths**2 + 1e-12)
