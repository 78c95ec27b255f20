"""How much each column, taken alone, says about the classes."""

import numpy as np


def explained_shares(points: np.ndarray, is_class: np.ndarray) -> np.ndarray:
    """The share of each column's variance that lies between the classes' means.

    A row without a class is left out. The points are not copied, since they may be very wide.
    """
    sums, counts = is_class.T @ points, is_class.sum(axis=0)
    mean = sums.sum(axis=0) / counts.sum()
    between = (1 / np.maximum(counts, 1)) @ (sums - np.outer(counts, mean)) ** 2
    squares = np.einsum("i,ij,ij->j", is_class.sum(axis=1), points, points)
    return between / (np.maximum(squares - counts.sum() * mean**2, 0) + 1e-9)
