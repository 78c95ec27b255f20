"""LAPACK's Cholesky factor and its inverse, in place.

SciPy's wrappers of them hold the interpreter's lock, so folds could not run side by side.
"""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numba.extending import get_cython_function_address

from tritrain.learners.compiled import kernel


def factor(symmetric: np.ndarray, ridge: float | np.ndarray = 0.0) -> np.ndarray:
    """The lower factor, once `ridge` is added to the diagonal. Overwrites the matrix."""
    symmetric.flat[:: len(symmetric) + 1] += ridge
    lower = _in_place("dpotrf", [b"L"], symmetric.T)
    _clear_below(lower.T)  # LAPACK leaves the other half as it was.
    return lower


def invert_lower(lower: np.ndarray) -> np.ndarray:
    """The inverse of a lower triangular matrix, which is overwritten."""
    return _in_place("dtrtri", [b"L", b"N"], lower)


@kernel
def _clear_below(square: np.ndarray) -> None:
    for row in range(len(square)):
        for column in range(row):
            square[row, column] = 0.0


def _in_place(name: str, flags: list[bytes], square: np.ndarray) -> np.ndarray:
    square = np.require(square, np.float64, ["F", "W", "A"])
    size, status = ctypes.byref(ctypes.c_int(len(square))), ctypes.byref(ctypes.c_int())
    _routine(name, len(flags) + 4)(*flags, size, square.ctypes.data, size, status)
    return square


@cache
def _routine(name: str, n_arguments: int) -> Callable[..., None]:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)(address)
