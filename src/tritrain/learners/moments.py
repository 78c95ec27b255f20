"""Column means and deviations that skip blanks."""

import numpy as np

from tritrain.learners.compiled import kernel, read_only


def column_moments(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean (NaN if it is empty) and deviation (exactly 0 if it is constant)."""
    return _moments(read_only(matrix))


@kernel
def _moments(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n_rows, n_columns = matrix.shape
    mean, deviation, count = np.empty(n_columns), np.empty(n_columns), np.empty(n_columns)
    for column in range(n_columns):
        mean[column] = deviation[column] = count[column] = 0.0
    for row in range(n_rows):  # Welford's update, which large offsets cannot upset.
        for column in range(n_columns):
            cell = matrix[row, column]
            present = cell == cell
            step = cell - mean[column] if present else 0.0
            count[column] += present
            shift = step / max(count[column], 1.0)
            mean[column] += shift
            deviation[column] += step * (step - shift)
    for column in range(n_columns):
        deviation[column] = np.sqrt(deviation[column] / max(count[column], 1.0))
        if count[column] == 0:
            mean[column] = np.nan
    return mean, deviation
