"""The fast way through JSON Lines: Arrow's parser, where each key holds one plain type."""

import json
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import json as arrow_json

from tritrain.tables.readers.blocks import TEXT, text_array
from tritrain.tables.readers.delimited.regular import count_byte, count_lines

_TYPES = {
    frozenset(): pa.null(),
    frozenset({str}): TEXT,
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
}


def parse_flat(data: bytes, kinds: Mapping[str, set[type]]) -> pa.Table | None:
    """Whole lines as a table. None unless each is one object with these keys and types."""
    types = {key: _TYPES.get(frozenset(found - {type(None)})) for key, found in kinds.items()}
    n_lines = count_lines(data)
    # Arrow must meet no nesting, nor more empty cells than there are bytes.
    is_flat = count_byte(data, ord("{")) == n_lines and b"[" not in data
    if not is_flat or None in types.values() or not 0 < n_lines * len(types) < len(data):
        return None
    try:
        table = arrow_json.read_json(
            pa.BufferReader(data),
            arrow_json.ReadOptions(use_threads=False, block_size=len(data) + 1),
            arrow_json.ParseOptions(pa.schema(types), unexpected_field_behavior="error"),
        )
        table.validate(full=True)
    except pa.ArrowException:
        return None
    return table if len(table) == n_lines else None


def exact_columns(table: pa.Table, data: bytes, rows: np.ndarray) -> Iterator[pd.Series]:
    """Arrow tells neither 1 from 1.0 nor a null from an absent key, so `json` reads those again."""
    lines, has_null = data.splitlines(), b"null" in data
    record = cache(lambda place: json.loads(lines[place].decode()))
    for key, chunks in zip(table.column_names, table.columns, strict=True):
        column = chunks.combine_chunks()
        values = text_array(column, rows) if column.type == TEXT else np.asarray(column)
        unsure = values == np.floor(values) if column.type == pa.float64() else False
        if column.null_count or np.any(unsure):
            missing = column.is_null().to_numpy(zero_copy_only=False)
            values = np.array(column.to_pylist(), dtype=object)
            if not has_null:
                values[missing] = pd.NA
            elif missing.any() and data.count(f"{json.dumps(key)}:".encode()) != len(rows):
                unsure |= missing
            for place in np.flatnonzero(unsure).tolist():
                values[place] = record(place).get(key, pd.NA)
        yield pd.Series(values, dtype=values.dtype, copy=False)
