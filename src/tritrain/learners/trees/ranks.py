"""Columns as ranks, so that a tree can count and radix-sort where it would otherwise compare."""

from typing import NamedTuple

import numpy as np

from tritrain.learners.compiled import kernel, read_only

_CELLS_AT_ONCE = 1 << 20


class Ranks(NamedTuple):
    """`values[column, ranks[column, row]]` is a cell. NaN has the rank `n_values[column]`."""

    ranks: np.ndarray
    values: np.ndarray
    n_values: np.ndarray


def rank_columns(matrix: np.ndarray) -> Ranks:
    """Rank every column of a matrix. Equal cells share a rank, and no rank is skipped."""
    n_rows, n_columns = matrix.shape
    values = _transposed(read_only(matrix))
    ranks = np.empty((n_columns, n_rows), np.int32)
    n_values = np.empty(n_columns, np.int32)
    step = max(1, _CELLS_AT_ONCE // n_rows)
    for start in range(0, n_columns, step):
        part = slice(start, start + step)
        _rank(values[part], np.sort(values[part], axis=1), ranks[part], n_values[part])
    return Ranks(ranks, values, n_values)


@kernel
def _transposed(matrix: np.ndarray) -> np.ndarray:
    n_rows, n_columns = matrix.shape
    columns = np.empty((n_columns, n_rows))
    for start in range(0, n_rows, 64):  # Tiles that stay in the cache.
        for column in range(n_columns):
            for row in range(start, min(start + 64, n_rows)):
                columns[column, row] = matrix[row, column]
    return columns


@kernel
def _rank(
    columns: np.ndarray, ordered: np.ndarray, ranks: np.ndarray, n_values: np.ndarray
) -> None:
    """Fill `ranks` and `n_values`, and overwrite each column's start with its distinct values."""
    for column in range(len(columns)):
        cells, distinct = columns[column], ordered[column]
        count = 0
        for value in distinct:
            if not np.isnan(value) and (count == 0 or value != distinct[count - 1]):
                distinct[count] = value
                count += 1
        _look_up(cells, distinct, count, ranks[column])
        for rank in range(count):
            cells[rank] = distinct[rank]
        n_values[column] = count


@kernel
def _look_up(cells: np.ndarray, distinct: np.ndarray, count: int, ranks: np.ndarray) -> None:
    """A binary search without branches, for many cells in step so that their reads overlap."""
    for start in range(0, len(cells), 256):
        wanted, found = cells[start : start + 256], ranks[start : start + 256]
        for i in range(len(wanted)):
            found[i] = 0
        width = count
        while width > 1:
            half = width // 2
            for i in range(len(wanted)):
                found[i] += half * (distinct[np.uint64(found[i] + half)] <= wanted[i])
            width -= half
        for i in range(len(wanted)):
            if np.isnan(wanted[i]):
                found[i] = count
