"""Principal axes."""

from typing import Any

import numpy as np
import scipy

_NEGLIGIBLE = 1e-9
_MANY = 350  # Of so many eigenvectors, it pays to find only the leading ones.


def principal_axes(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest variances of centered points, and their axes as columns. At least one."""
    n_rows, n_columns = points.shape
    is_wide = n_columns > n_rows  # Then the rows' products are the smaller problem.
    products = points @ points.T if is_wide else points.T @ points
    variances, axes = leading_eigenvectors(products / n_rows, most)
    return variances, points.T @ axes / np.sqrt(n_rows * variances) if is_wide else axes


def leading_eigenvectors(symmetric: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Positive eigenvalues, largest first, and their vectors as columns. At least one."""
    size = len(symmetric)
    if size > max(_MANY, 4 * most):
        values, vectors = scipy.linalg.eigh(symmetric, subset_by_index=(size - most, size - 1))
    else:
        values, vectors = np.linalg.eigh(symmetric)
    count = np.clip(np.count_nonzero(values > _NEGLIGIBLE * values[-1]), 1, most)
    return np.maximum(values[::-1][:count], _NEGLIGIBLE**2), vectors[:, ::-1][:, :count].copy()


@np.errstate(under="ignore")
def leading_axes(matrix: Any, n_axes: int, n_passes: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest singular values of a dense or sparse matrix, and their right vectors as rows.

    By a seeded random projection and `n_passes` of the power method (Halko and others, 2011).
    """
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.T if is_wide else matrix
    basis = np.random.RandomState(0).normal(size=(tall.shape[1], n_axes + 10)).astype(tall.dtype)
    for factor in [tall, tall.T] * n_passes:
        basis = scipy.linalg.lu(factor @ basis, permute_l=True, check_finite=False)[0]
    basis = scipy.linalg.qr(tall @ basis, mode="economic", check_finite=False)[0]
    short, sizes, turn = scipy.linalg.svd(tall.T @ basis, full_matrices=False)
    left, right = short[:, :n_axes].T, turn[:n_axes] @ basis.T
    if not is_wide:
        left, right = right, left
    signs = np.sign(left[np.arange(len(left)), np.abs(left).argmax(axis=1)])
    return sizes[:n_axes], right * signs[:, None]
