"""From rows to columns, and from columns to the frame of one block."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain import limits
from tritrain.tables.table import Table, block_rows

TEXT = pa.large_string()  # what pandas keeps a `str` column in, so nothing is copied
_STR = pd.StringDtype("pyarrow", na_value=np.nan)
T = TypeVar("T")


class NestedJson(str):
    """A list or an object, held as its JSON text so that the cell is one plain value."""


def unnested(values: Sequence[Any]) -> Sequence[Any]:
    """The cells of a column whose values may be nested. Only a list of numbers stays a list."""
    if {list, dict}.isdisjoint(map(type, values)):
        return values
    return [
        NestedJson(json_text(value))
        if type(value) is dict or (type(value) is list and not _is_vector(value))
        else value
        for value in values
    ]


def json_text(value: Any, default: Callable[[Any], Any] = str) -> str:
    """Valid JSON, which has no infinity or NaN: they become "Infinity" and null."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=default)
    except ValueError:
        finite = json.loads(
            json.dumps(value, default=default),
            parse_constant=lambda name: None if name == "NaN" else name,
        )
        return json.dumps(finite, ensure_ascii=False)


def _is_vector(items: list[Any]) -> bool:
    return bool(items) and {int, float}.issuperset(map(type, items))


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
    arrays = [text_array(column, rows) for column in columns]
    return pd.DataFrame(dict(zip(names, arrays, strict=True)), copy=False)


def object_frame(names: Iterable[str], columns: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """A frame that leaves each cell the Python value that it is."""
    arrays = (pd.Series(list(column), dtype=object) for column in columns)
    return pd.DataFrame(dict(zip(names, arrays, strict=True)), copy=False)


def is_blank(column: pa.Array) -> np.ndarray:
    blank = pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column))
    return np.asarray(blank.to_numpy(zero_copy_only=False))


def batches(items: Iterable[T], n_columns: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, block_rows(n_columns))):
        yield batch


def in_blocks(table: Table) -> Iterator[Table]:
    """A table that was read whole, as blocks."""
    step = block_rows(table.cells.shape[1])
    for start in range(0, len(table.cells), step):
        cells = table.cells.iloc[start : start + step].reset_index(drop=True)
        yield replace(table, cells=cells, row_numbers=table.row_numbers[start : start + step])


def text_array(column: pa.Array, row_numbers: np.ndarray) -> pd.arrays.ArrowStringArray:
    if column.get_total_buffer_size() > limits.CELL_SIZE.most:
        sizes = pc.binary_length(column)
        largest = pc.max(sizes).as_py() or 0
        if largest > limits.CELL_SIZE.most:
            row = row_numbers[pc.index(sizes, largest).as_py()]
            limits.CELL_SIZE.check(largest, f"A cell in row {row}")
    return pd.arrays.ArrowStringArray(column, dtype=_STR)
