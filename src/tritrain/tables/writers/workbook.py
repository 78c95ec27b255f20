"""xlsx, through XlsxWriter. Text always goes into a string cell, so none of it is ever run."""

import datetime
import math
from collections.abc import Iterable
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import xlsxwriter

from tritrain.errors import InputError
from tritrain.tables.table import Layout
from tritrain.tables.writers.base import BlockWriter
from tritrain.tables.writers.values import as_text, python_values, text_column

MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS = 1_048_576, 16_384, 32_767
_TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",  # before date, which it is a kind of
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Exact(float):
    """XlsxWriter prints 16 digits, and some floats need 17."""

    def __format__(self, spec: str) -> str:
        return repr(self)


class Writer(BlockWriter):
    @classmethod
    def check(cls, cells: pd.DataFrame, layout: Layout) -> None:
        _check_room(len(layout.title_rows) + 1 + len(cells), MOST_ROWS, "rows")
        _check_room(cells.shape[1], MOST_COLUMNS, "columns")
        for name, column in cells.items():
            if len(column) and not pd.api.types.is_numeric_dtype(column):
                longest = text_column(column).to_pandas().str.len().max()
                _check_room(longest, MOST_CHARACTERS, f"characters in a cell, as in {name!r}")

    def _start(self, names: list[str]) -> None:
        _check_room(len(names), MOST_COLUMNS, "columns")
        folder = self.resources.enter_context(TemporaryDirectory())
        self._book = xlsxwriter.Workbook(
            self.file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        )
        # A fixed date, so that a rerun gives the same bytes.
        self._book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        try:
            self._sheet = self._book.add_worksheet(self.layout.sheet)
        except xlsxwriter.exceptions.InvalidWorksheetName:  # ods allows more
            self._sheet = self._book.add_worksheet()
        self.resources.callback(self._sheet.row_data_fh.close)
        self._formats = {
            kind: self._book.add_format({"num_format": text})
            for kind, text in _TIME_FORMATS.items()
        }
        for position, name in enumerate(names):  # a date in a narrow column shows as ####
            self._sheet.set_column(position, position, min(max(len(name) + 2, 19), 40))
        self._next_row = 0
        self._put_rows(self._head_rows(names))

    def _write_rows(self, cells: pd.DataFrame) -> None:
        _check_room(self._next_row + len(cells), MOST_ROWS, "rows")
        self._put_rows(zip(*(python_values(column) for _, column in cells.items()), strict=True))

    def finish(self) -> None:
        super().finish()
        try:
            self._book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError, as every other format gives it

    def _put_rows(self, rows: Iterable[Iterable[Any]]) -> None:
        for row in rows:
            for position, value in enumerate(row):
                if value is not None and value != "":
                    self._put(self._next_row, position, value)
            self._next_row += 1

    def _put(self, row: int, column: int, value: Any) -> None:
        if isinstance(value, str):
            self._put_text(row, column, value)
        elif isinstance(value, bool):
            self._sheet.write_boolean(row, column, value)
        elif _is_exact_number(value):
            self._sheet.write_number(
                row, column, value if isinstance(value, int) else _Exact(value)
            )
        elif kind := _time_kind(value):
            self._sheet.write_datetime(row, column, value, self._formats[kind])
        else:
            self._put_text(row, column, as_text(value))

    def _put_text(self, row: int, column: int, text: str) -> None:
        _check_room(len(text), MOST_CHARACTERS, "characters in a cell")
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup and write it unescaped.
            self._sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            self._sheet.write_string(row, column, text)


def _check_room(amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise InputError(
            f"An xlsx sheet has no room for more than {most:,} {unit}. "
            "Use --format csv or --format parquet."
        )


def _is_exact_number(value: Any) -> bool:
    """Whether a number cell holds the value without rounding. A long id becomes text."""
    if isinstance(value, int):
        return abs(value) <= 2**53
    if isinstance(value, Decimal):
        return Decimal(repr(float(value))) == value
    return isinstance(value, float) and math.isfinite(value)


def _time_kind(value: Any) -> type | None:
    """The kind of date or time cell for a value. They have no zones, and start in 1900."""
    if getattr(value, "tzinfo", None) or getattr(value, "year", 1901) <= 1900:
        return None
    return next((kind for kind in _TIME_FORMATS if isinstance(value, kind)), None)
