"""When rows count as the same, and the space in which they count as near."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tritrain.features.rows import Rows

_FARTHEST = 3.0  # In deviations.


def distinct_rows(matrix: np.ndarray) -> np.ndarray:
    """A number for each row, shared by rows that are equal."""
    canonical = np.ascontiguousarray(np.where(np.isnan(matrix), np.inf, matrix + 0.0))
    whole_rows = canonical.view(f"V{canonical.itemsize * canonical.shape[1]}").ravel()
    return np.unique(whole_rows, return_inverse=True)[1]


def independent_units(matrix: np.ndarray, groups: np.ndarray | None) -> np.ndarray:
    """A number for each row, shared by rows that a chain of duplicates and groups connects."""
    units = distinct_rows(matrix)
    if groups is None:
        return units
    groups = np.unique(groups, return_inverse=True)[1] + len(units)
    links = sparse.coo_array((np.ones(len(units)), (units, groups)), shape=(2 * len(units),) * 2)
    component = connected_components(links, directed=False)[1]
    return np.unique(component[units], return_inverse=True)[1]


def bounded_points(rows: Rows) -> np.ndarray:
    """Scaled rows, clipped so that one outlying cell does not decide a distance."""
    return rows.scaled.clip(-_FARTHEST, _FARTHEST)
