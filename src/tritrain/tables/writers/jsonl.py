"""JSON Lines."""

import json
from typing import Any

import pandas as pd

from tritrain.tables.readers.jsonl import NestedJson
from tritrain.tables.writers.base import TextWriter
from tritrain.tables.writers.values import as_text, python_values

_encode = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
_SPELLINGS: dict[type, Any] = {
    str: json.encoder.encode_basestring,
    int: repr,
    float: lambda value: repr(value) if value - value == 0 else _encode(value),
    type(None): lambda _: "null",
    NestedJson: str,
}


class Writer(TextWriter):
    def _write_rows(self, cells: pd.DataFrame) -> None:
        columns = [self._members(str(name), column) for name, column in cells.items()]
        end = "}" + self.layout.dialect.line_end
        rows = ("{" + ", ".join(filter(None, row)) + end for row in zip(*columns, strict=True))
        self._put("".join(rows))

    def _members(self, name: str, column: pd.Series) -> list[str]:
        """Each row's `"key": value`, or "" where the input's row had no such key."""
        is_own = self.layout.format == "jsonl" and name in self.layout.header
        key = _encode(self.layout.header[name] if is_own else name) + ": "
        values = column.tolist() if is_own and column.dtype == object else python_values(column)
        return [
            "" if value is pd.NA else key + _SPELLINGS.get(type(value), _encode)(value)
            for value in values
        ]
