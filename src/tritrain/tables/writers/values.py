"""Cells of any type as plain Python values or as text."""

import datetime
import json
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables.escaping import text_buffers
from tritrain.tables.readers.blocks import TEXT


def python_values(column: pd.Series) -> list[Any]:
    """The cells as Python's own types, with None for whatever is missing."""
    if isinstance(column.dtype, pd.ArrowDtype):
        values = pa.array(column).to_pylist()
    else:
        values = column.tolist()
    return [_plain(value) for value in values]


def as_text(value: Any, decimal: str = ".") -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return value.hex() if isinstance(value, bytes) else str(value)


def text_column(column: pd.Series, decimal: str = ".") -> pa.Array:
    """The cells as an Arrow array of text, with "" for whatever is missing."""
    array = None if column.dtype == object else arrow_array(column)
    if array is not None and pa.types.is_floating(array.type):
        array = pc.if_else(pc.is_nan(array), None, array).cast(TEXT)
        if decimal != ".":
            array = pc.replace_substring(array, ".", decimal)
    elif array is not None and (pa.types.is_integer(array.type) or _is_text(array.type)):
        array = array.cast(TEXT)
    elif pd.api.types.infer_dtype(column) == "string":
        array = pa.array(column.astype(object), TEXT, from_pandas=True)
    else:
        array = pa.array([as_text(value, decimal) for value in python_values(column)], TEXT)
    return array.fill_null("") if array.null_count else array


def arrow_array(column: pd.Series) -> pa.Array:
    cells = column.array
    is_arrow = isinstance(cells, pd.arrays.ArrowExtensionArray)
    array = cells.__arrow_array__() if is_arrow else pa.array(column, from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def joined(*parts: pa.Array | str, between: str) -> pa.Array:
    typed = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*typed)


def bytes_of(column: pa.Array) -> bytes:
    bounds, data = text_buffers(column)
    return data[bounds[0] : bounds[-1]].tobytes()


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    is_nan = isinstance(value, float) and value != value
    return None if is_nan or value is pd.NA or value is pd.NaT else value
