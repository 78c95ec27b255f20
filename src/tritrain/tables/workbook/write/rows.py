"""One pass through a sheet, which puts new cells into its rows."""

import datetime
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from xml.sax.saxutils import escape

from tritrain.tables.workbook.areas import letters, numbered_cells
from tritrain.tables.workbook.markup import Document, Element
from tritrain.tables.workbook.read.locating import SheetTable
from tritrain.tables.workbook.styles import PlainStyles
from tritrain.tables.workbook.write import growing
from tritrain.tables.workbook.write.placing import Placement
from tritrain.tables.workbook.write.values import (
    MOST_CHARACTERS,
    check_room,
    escaped,
    is_exact_number,
)
from tritrain.tables.writers.values import as_text

Changes = dict[int, Any]  # column -> its new value in one row


class RowEditor:
    def __init__(
        self,
        table: SheetTable,
        placement: Placement,
        styles: PlainStyles,
        bottom: int,
        formats: dict[int, str],
    ) -> None:
        """`formats` has, for a column of amounts, a style whose number format it takes."""
        self.sheet, self._formats = Document("row"), formats
        self.replaced_values = False
        self.kept_formulas = 0
        self._rows = range(table.top, bottom + 1)
        self._styles = styles
        self._blanks: Changes = dict.fromkeys(placement.added)
        self._right = max(placement.columns.values(), default=0)
        # The look of a link would make an answer seem to be one.
        self._neighbors = [column for column in table.columns[::-1] if column not in table.linked]
        self._column_styles: dict[int, str] = {}
        self._own_columns = set(table.columns) & {*placement.columns.values(), *placement.cleared}

    def edit(
        self,
        source: IO[bytes],
        sink: IO[bytes],
        changes: Iterator[tuple[int, Changes]],
        widths: dict[int, float],
    ) -> None:
        number, (due, values) = 0, next(changes)
        for row in self.sheet.rows(source, sink):
            if not number:
                self._edit_head(widths)
            number = int(row.attributes.get("r", number + 1))
            if not (cells := dict(numbered_cells(row))):
                continue
            if number == due:
                self._edit_row(row, number, cells, values)
                due, values = next(changes, (-1, {}))
            elif number in self._rows:  # a blank row may still have borders or a fill
                self._edit_row(row, number, cells, self._blanks)
        if due != -1:
            raise ValueError(f"row {due} is out of order")
        self._styles.finish()

    def _edit_head(self, widths: dict[int, float]) -> None:
        growing.widen_dimension(self.sheet, self._right)
        growing.show_columns(self.sheet, widths)
        self._column_styles = {
            column: setting.attributes["style"]
            for span, setting in growing.column_settings(self.sheet)
            for column in self._own_columns
            if column in span and setting.attributes.get("style", "0") != "0"
        }

    def _edit_row(
        self, row: Element, number: int, cells: dict[int, Element], values: Changes
    ) -> None:
        last, right, prefix, appended = max(cells), 0, row.prefix, ""
        has_answer = any(value is not None for value in values.values())
        # Where the neighbor has no cell, an answer should still have the font of its row.
        neighbors = self._neighbors if has_answer else self._neighbors[:1]
        neighbor = next((cells[at] for at in neighbors if at in cells), None)
        beside = neighbor.attributes.get("s", "0") if neighbor else "0"
        for column in sorted(values):
            plain = self._styles[beside, self._formats.get(column)] if neighbor else "0"
            cell, value, style = cells.get(column), values[column], plain
            if cell and cell.all("f"):
                self.kept_formulas += 1
                continue
            if column in self._own_columns:
                self.replaced_values = True
                own = cell.attributes.get("s", "0") if cell else self._column_styles.get(column)
                style = own or plain
                if isinstance(value, datetime.timedelta):  # Without a format it shows as days.
                    style = self._styles[style, self._formats.get(column)]
            elif value is None and style == "0":
                continue
            markup = _cell(prefix, f"{letters(column)}{number}", style, value)
            right = column
            if cell:
                self.sheet.replace(cell, markup)
            elif column > last:
                appended += markup
            else:
                self.sheet.insert_before(cells[min(at for at in cells if at > column)], markup)
        if appended:
            self.sheet.insert_after(cells[last], appended)
        first, _, end = row.attributes.get("spans", "").rpartition(":")
        if end.isdecimal() and int(end) < right:
            self.sheet.set(row, spans=f"{first}:{right}")


def number_style(source: IO[bytes], table: SheetTable, column: int) -> str | None:
    """The style of the first cell of a column that holds a number."""
    values, number = table.values[:, list(table.columns).index(column)].tolist(), 0
    found = (n for n, v in zip(table.rows, values, strict=True) if is_exact_number(_serial(v)))
    wanted = next(found, None)
    with Path(os.devnull).open("wb") as nowhere:
        for row in Document("row").rows(source, nowhere) if wanted else ():
            if (number := int(row.attributes.get("r", number + 1))) == wanted:
                cell = dict(numbered_cells(row)).get(column)
                return cell.attributes.get("s") if cell else None
    return None


def _serial(value: Any) -> Any:
    """A sheet holds a duration as a number of days."""
    return value.total_seconds() / 86_400 if isinstance(value, datetime.timedelta) else value


def _cell(prefix: str, place: str, style: str, value: Any) -> str:
    start = f'<{prefix}c r="{place}"' + (f' s="{int(style)}"' if style != "0" else "")
    if value is None or value == "":
        return f"{start}/>"
    if isinstance(value, bool):
        content = f' t="b"><{prefix}v>{value:d}</{prefix}v>'
    elif is_exact_number(number := _serial(value)):
        content = f"><{prefix}v>{number}</{prefix}v>"
    else:  # text in the cell itself, which no spreadsheet runs
        text = f'<{prefix}t xml:space="preserve">{_text(as_text(value))}</{prefix}t>'
        content = f' t="inlineStr"><{prefix}is>{text}</{prefix}is>'
    return f"{start}{content}</{prefix}c>"


@lru_cache(4_096)
def _text(text: str) -> str:
    check_room(len(text), MOST_CHARACTERS, "characters in a cell")
    return escape(escaped(text))
