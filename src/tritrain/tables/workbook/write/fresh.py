"""A new xlsx file, through XlsxWriter. Text goes into string cells, so none of it is ever run."""

import datetime
import io
from collections.abc import Iterable, Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.exceptions import DuplicateWorksheetName, FileCreateError, InvalidWorksheetName

from tritrain.tables.table import Layout
from tritrain.tables.workbook.areas import MOST_COLUMNS, MOST_ROWS
from tritrain.tables.workbook.package import CONTENT_TYPES, Package
from tritrain.tables.workbook.write.values import (
    MOST_CHARACTERS,
    check_room,
    column_width,
    is_exact_number,
)
from tritrain.tables.writers.base import BlockWriter
from tritrain.tables.writers.values import as_text, python_values, text_column

_SAMPLE_ROWS = 200  # to size the columns by
_NARROWEST = 12  # later rows may hold longer numbers, and those would show as ####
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
    cell_look: Mapping[str, Any] = {}

    @classmethod
    def check(cls, cells: pd.DataFrame, layout: Layout) -> None:
        check_room(len(layout.title_rows) + 1 + len(cells), MOST_ROWS, "rows")
        check_room(cells.shape[1], MOST_COLUMNS, "columns")
        for name, column in cells.items():
            if len(column) and not pd.api.types.is_numeric_dtype(column):
                longest = text_column(column).to_pandas().str.len().max()
                check_room(longest, MOST_CHARACTERS, f"characters in a cell, as in {name!r}")

    def _start(self, names: list[str]) -> None:
        check_room(len(names), MOST_COLUMNS, "columns")
        folder = self.resources.enter_context(TemporaryDirectory())
        # XlsxWriter makes only plain xlsx, which another suffix would contradict.
        self._draft = io.BytesIO() if self.suffix in CONTENT_TYPES.keys() - {".xlsx"} else None
        self._book = xlsxwriter.Workbook(
            self._draft or self.file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        )
        # A fixed date, so that a rerun gives the same bytes.
        self._book.set_properties({"created": datetime.datetime(2000, 1, 1)})
        self._sheet = self._add_sheet(self.layout.sheet)
        self._formats = {
            kind: self._book.add_format({**self.cell_look, "num_format": text})
            for kind, text in _TIME_FORMATS.items()
        }
        self._looks: dict[int, Any] = {}  # by column
        head = self._head_rows(names)
        self._first_row = self._next_row = len(head)
        bold = dict.fromkeys(range(len(names)), self._book.add_format({"bold": True, "bottom": 1}))
        self._put_rows(self._sheet, range(len(head) - 1), head, {})
        self._put_rows(self._sheet, [len(head) - 1], head[-1:], bold)

    def _write_rows(self, cells: pd.DataFrame) -> None:
        if self._next_row == self._first_row:
            self._size_columns(cells.head(_SAMPLE_ROWS))
        rows: Sequence[int] = range(self._next_row, self._next_row + len(cells))
        origin = self.layout.origin
        if self.changed is not None and origin and origin.table:
            # Blank rows stay, so that the row numbers in the summary hold for the output too.
            own = origin.table.rows[self._next_row - self._first_row :][: len(cells)]
            rows = (own - 1 + max(self._first_row + 1 - origin.table.rows[0], 0)).tolist()
        check_room(max(rows, default=0) + 1, MOST_ROWS, "rows")
        values = zip(*(python_values(column) for _, column in cells.items()), strict=True)
        self._put_rows(self._sheet, rows, values, self._looks)
        self._next_row += len(cells)

    def finish(self) -> None:
        super().finish()
        self._close()

    def _close(self) -> None:
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, as every other format gives it
        if self._draft:
            package = Package(self._draft.getvalue())
            package.suit(self.suffix)
            package.save(self.file, {})

    def _add_sheet(self, name: str | None) -> Any:
        try:
            sheet = self._book.add_worksheet(name)
        except (InvalidWorksheetName, DuplicateWorksheetName):  # ods allows more than xlsx
            sheet = self._book.add_worksheet()
        self.resources.callback(sheet.row_data_fh.close)
        return sheet

    def _size_columns(self, sample: pd.DataFrame) -> None:
        for position, (name, column) in enumerate(sample.items()):
            values = [name, *python_values(column), *(self.choices or {}).get(name, ())]
            width = max(column_width(map(as_text, values)), _NARROWEST)
            self._sheet.set_column(position, position, width)

    def _put_rows(
        self, sheet: Any, numbers: Iterable[int], rows: Iterable[Any], looks: dict[int, Any]
    ) -> None:
        for number, row in zip(numbers, rows, strict=False):
            for position, value in enumerate(row):
                look = looks.get(position)
                if value is not None and value != "":
                    self._put(sheet, number, position, value, look)
                elif look:
                    sheet.write_blank(number, position, None, look)

    def _put(self, sheet: Any, row: int, column: int, value: Any, look: Any) -> None:
        if isinstance(value, str):
            _put_text(sheet, row, column, value, look)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value, look)
        elif is_exact_number(value):
            sheet.write_number(
                row, column, value if isinstance(value, int) else _Exact(value), look
            )
        elif kind := _time_kind(value):
            sheet.write_datetime(row, column, value, self._formats[kind])
        else:
            _put_text(sheet, row, column, as_text(value), look)


def _put_text(sheet: Any, row: int, column: int, text: str, look: Any) -> None:
    check_room(len(text), MOST_CHARACTERS, "characters in a cell")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, look)


def _time_kind(value: Any) -> type | None:
    """The kind of date or time cell for a value. They have no zones, and start in 1900."""
    if getattr(value, "tzinfo", None) or getattr(value, "year", 1901) <= 1900:
        return None
    return next((kind for kind in _TIME_FORMATS if isinstance(value, kind)), None)
