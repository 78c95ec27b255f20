"""Columns of text as Arrow arrays, and from there a frame, for every text format."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain import limits

TEXT = pa.large_string()  # what pandas keeps a `str` column in, so nothing is copied


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """Transpose rows that all have `width` cells."""
    cells = pa.array(rows, pa.large_list(TEXT)).flatten()
    starts = np.arange(len(rows)) * width
    return [cells.take(starts + position) for position in range(width)]


def columns_of_sparse(rows: Sequence[dict[int, str]], omitted: Sequence[str]) -> list[pa.Array]:
    """Spell out rows of position -> cell. `omitted` has each column's value where none is given."""
    width = len(omitted)
    cells = pa.array([*omitted, *(cell for row in rows for cell in row.values())], TEXT)
    choice = np.repeat(np.arange(width, dtype=np.int32)[:, None], len(rows), axis=1)
    positions = np.array([position for row in rows for position in row], dtype=np.intp)
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    choice[positions, owners] = np.arange(width, len(cells))
    return [cells.take(column) for column in choice]


def text_frame(names: Iterable[str], columns: Sequence[pa.Array], rows: np.ndarray) -> pd.DataFrame:
    for column in columns:
        check_cell_sizes(column, rows)
    dtype = pd.StringDtype("pyarrow", na_value=np.nan)
    arrays = [pd.arrays.ArrowStringArray(column, dtype=dtype) for column in columns]
    return pd.DataFrame(dict(zip(names, arrays, strict=True)), copy=False)


def check_cell_sizes(column: pa.Array, row_numbers: np.ndarray) -> None:
    if column.nbytes > limits.CELL_SIZE.most:
        sizes = pc.binary_length(column)
        largest = pc.max(sizes).as_py() or 0
        if largest > limits.CELL_SIZE.most:
            row = row_numbers[pc.index(sizes, largest).as_py()]
            limits.CELL_SIZE.check(largest, f"A cell in row {row}")
