"""Delimited text, put together a column at a time by Arrow's kernels."""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables import escaping
from tritrain.tables.readers.blocks import TEXT
from tritrain.tables.writers.base import TextWriter
from tritrain.tables.writers.values import as_text, bytes_of, joined, text_column


class Writer(TextWriter):
    is_columnar = True

    def _start(self, names: list[str]) -> None:
        dialect = self.layout.dialect
        if dialect.sep_line:
            self._put(f"sep={dialect.delimiter}{dialect.line_end}")
        for row in self._head_rows(names):
            cells = self._prepare(pa.array([as_text(cell) for cell in row], TEXT))
            self._put(dialect.separator.join(cells.to_pylist()) + dialect.line_end)

    def _write_rows(self, cells: pd.DataFrame) -> None:
        if cells.empty:
            return
        dialect = self.layout.dialect
        columns = [self._prepare(text_column(column, self.decimal)) for _, column in cells.items()]
        columns[-1] = joined(columns[-1], "", between=dialect.line_end)
        self._put_column(joined(*columns, between=dialect.separator))

    def _prepare(self, column: pa.Array) -> pa.Array:
        """Escape formulas, and quote the cells that would not read back otherwise."""
        if not len(column):
            return column
        if self.escape:
            column, count = escaping.escape(column)
            self.escaped += count
        dialect = self.layout.dialect
        specials = '"\r\n' + dialect.delimiter + "\t" * dialect.runs
        data = bytes_of(column)
        patterns = [re.escape(special) for special in specials if special.encode() in data]
        if dialect.runs:
            patterns.append("^$")
        if not patterns:
            return column
        quoted = joined('"', pc.replace_substring(column, '"', '""'), '"', between="")
        return pc.if_else(pc.match_substring_regex(column, "|".join(patterns)), quoted, column)
