"""Principal axes."""

import numpy as np

_NEGLIGIBLE = 1e-9


def principal_axes(points: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest variances of centered points, and their axes as columns. At least one."""
    n_rows, n_columns = points.shape
    is_wide = n_columns > n_rows  # Then the rows' products are the smaller problem.
    products = points @ points.T if is_wide else points.T @ points
    variances, axes = leading_eigenvectors(products / n_rows, most)
    return variances, points.T @ axes / np.sqrt(n_rows * variances) if is_wide else axes


def leading_eigenvectors(symmetric: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Positive eigenvalues, largest first, and their vectors as columns. At least one."""
    values, vectors = np.linalg.eigh(symmetric)
    count = np.clip(np.count_nonzero(values > _NEGLIGIBLE * values[-1]), 1, most)
    return np.maximum(values[::-1][:count], _NEGLIGIBLE**2), vectors[:, ::-1][:, :count].copy()
