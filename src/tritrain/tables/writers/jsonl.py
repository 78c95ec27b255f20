"""JSON Lines."""

import json
import re
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables.readers.blocks import TEXT, NestedJson, json_text
from tritrain.tables.writers.base import TextWriter
from tritrain.tables.writers.values import arrow_array, as_text, bytes_of, joined, python_values

_ESCAPED = re.compile(rb'["\\\x00-\x1f]')
_encode = partial(json_text, default=as_text)
_SPELLINGS: dict[type, Any] = {
    str: json.encoder.encode_basestring,
    int: repr,
    float: lambda value: repr(value) if value - value == 0 else _encode(value),
    bool: lambda value: "true" if value else "false",
    type(None): lambda _: "null",
    NestedJson: str,
}


class Writer(TextWriter):
    def _write_rows(self, cells: pd.DataFrame) -> None:
        if not cells.empty:
            self._put_column(self._records(cells, "", self.layout.dialect.line_end))

    def _records(self, cells: pd.DataFrame, before: str, after: str) -> pa.Array:
        """A column that was taken out of a nested one is in there already."""
        own = [name for name in cells if self.layout.derived.get(name) not in cells]
        members = [self._members(str(name), cells[name]) for name in own]
        rows = pc.ascii_rtrim(joined(*members, between=""), ", ")
        return joined(before + "{", rows, "}" + after, between="")

    def _members(self, name: str, column: pd.Series) -> pa.Array:
        """Each row's `"key": value, `, or "" where the input's row had no such key."""
        is_own = self.layout.format in ("jsonl", "json") and name in self.layout.header
        key = _encode(self.layout.header[name] if is_own else name) + ": "
        spelled = None if column.dtype == object else _spell_plain(arrow_array(column))
        if spelled is None:
            values = column.tolist() if is_own else python_values(column)
            spelled = pa.array(
                [None if v is pd.NA else _SPELLINGS.get(type(v), _encode)(v) for v in values], TEXT
            )
        return joined(key, spelled, ", ", between="").fill_null("")


def _spell_plain(column: pa.Array) -> pa.Array | None:
    """Numbers, and text with nothing to escape, as JSON. None for any other column."""
    if column.type == TEXT and not _ESCAPED.search(bytes_of(column)):
        spelled = joined('"', column, '"', between="")
    elif pa.types.is_integer(column.type):
        spelled = column.cast(TEXT)
    elif column.type == pa.float64() and pc.all(pc.is_finite(column), min_count=0).as_py():
        spelled = column.cast(TEXT)
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(spelled, "-"))
        spelled = pc.if_else(is_whole, joined(spelled, ".0", between=""), spelled)
    else:
        return None
    return spelled.fill_null("null")
