"""Points of which most columns are nearly all zeros, as those of many categories are."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tritrain.learners.linear.axes import leading_eigenvectors, principal_axes


@dataclass(frozen=True, eq=False)
class SplitPoints:
    """The `dense` columns with the `thin` ones put in before the column `at`."""

    dense: np.ndarray
    thin: sparse.csr_array
    at: int

    def __matmul__(self, matrix: np.ndarray) -> np.ndarray:
        own = slice(self.at, self.at + self.thin.shape[1])
        return self.dense @ np.delete(matrix, own, axis=0) + self.thin @ matrix[own]

    def take(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """These rows with only these columns, which are in rising order."""
        start, stop = columns.searchsorted([self.at, self.at + self.thin.shape[1]])
        before, after = columns[:start], columns[stop:] - self.thin.shape[1]
        thin = self.thin[rows][:, columns[start:stop] - self.at].toarray()
        return np.hstack([self.dense[np.ix_(rows, before)], thin, self.dense[np.ix_(rows, after)]])


Points = np.ndarray | SplitPoints


def take(points: Points, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    if isinstance(points, SplitPoints):
        return points.take(rows, columns)
    return points[np.ix_(rows, columns)]


def blanked(points: Points, columns: np.ndarray) -> Points:
    """With zeros in these columns, which lie before any thin ones."""
    if isinstance(points, SplitPoints):
        return replace(points, dense=np.asarray(blanked(points.dense, columns)))
    points = points.copy()
    points[:, columns] = 0
    return points


def axes_of(points: Points, most: int) -> tuple[np.ndarray, np.ndarray]:
    """What `principal_axes` gives once the points are centered."""
    if not isinstance(points, SplitPoints):
        return principal_axes(points - points.mean(axis=0), most)
    dense, thin, at = points.dense, points.thin, points.at
    products = dense @ dense.T + (thin @ thin.T).toarray()
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    variances, shares = leading_eigenvectors(products / len(products), most)
    shares = (shares - shares.mean(axis=0)) / np.sqrt(len(products) * variances)
    own = dense.T @ shares
    return variances, np.vstack([own[:at], thin.T @ shares, own[at:]])
