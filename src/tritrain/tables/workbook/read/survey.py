"""One quick pass over a sheet's XML, for what calamine does not tell or must be spared."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from string import digits
from typing import IO

from tritrain import limits
from tritrain.tables.workbook.areas import Area, column_number, letters, numbered_cells
from tritrain.tables.workbook.markup import Document, local_name, new_parser, parse_all

_LAST_ROW = 2**24  # some programs write past Excel's last, and LibreOffice up to here
_AGGREGATE = re.compile(
    r"\+?(?:SUM|AVERAGE|MEDIAN|COUNTA?|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?(\d+)\)"
)


@dataclass
class Survey:
    rows: set[int] = field(default_factory=set)  # those with a value
    columns: set[int] = field(default_factory=set)
    n_values: int = 0
    merged: list[Area] = field(default_factory=list)
    linked_columns: set[int] = field(default_factory=set)
    total_rows: set[int] = field(default_factory=set)  # with a formula that sums up its column
    # These list rows by column.
    formulas: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    text_formulas: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    styled: dict[tuple[int, str], list[int]] = field(default_factory=lambda: defaultdict(list))

    def check_size(self, name: str) -> None:
        if self.rows and not 1 <= min(self.rows) <= max(self.rows) <= _LAST_ROW:
            raise ValueError("it has a cell outside the sheet")
        limits.EXPANDED_CELLS.check(len(self.rows) * len(self.columns), f"The sheet {name!r}")

    @property
    def is_sparse(self) -> bool:
        """Whether the rectangle around the values, which calamine allocates, is nearly empty."""
        return max(self.rows, default=0) * max(self.columns, default=0) > max(
            1_000_000, 10 * self.n_values
        )


def survey_sheet(source: IO[bytes], styles: Container[str]) -> Survey:
    """`styles` are those whose cells should be listed."""
    found, parser = Survey(), new_parser()
    add_row, add_column = found.rows.add, found.columns.add
    current_row = row = column = n_values = 0
    cell: dict[str, str] = {}
    formula: list[str] = []
    row_text, known_columns = "0", {"A": 1}  # most cells lie in the current row

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal current_row, row_text, row, column, cell, n_values
        if name == "c":
            cell = attributes
            if not (place := attributes.get("r")):
                row, column = current_row, column + 1
            elif known := known_columns.get(place.removesuffix(row_text)):
                row, column = current_row, known
            else:
                head = place.rstrip(digits)
                row, column = int(place[len(head) :]), column_number(head)
                known_columns[head] = column
        elif (name == "v" or name == "is") and column:
            add_row(row)
            add_column(column)
            n_values += 1
            if styles and cell.get("s", "0") in styles:
                found.styled[column, cell.get("s", "0")].append(row)
        elif name == "row":
            current_row, column = int(attributes.get("r", current_row + 1)), 0
            row_text = str(current_row)
        elif ":" in name:
            start(local_name(name), attributes)
        elif name == "f" and column:
            found.formulas[column].append(row)
            if cell.get("t") == "str":
                found.text_formulas[column].append(row)
            parser.CharacterDataHandler, parser.EndElementHandler = formula.append, end_formula
        elif name == "mergeCell":
            found.merged.append(Area.parse(attributes["ref"]))
        elif name == "hyperlink":
            found.linked_columns.add(Area.parse(attributes["ref"]).left)
        elif name == "extLst":  # it has formulas that are no cell's
            column = 0

    def end_formula(_: str) -> None:
        parser.CharacterDataHandler = parser.EndElementHandler = None
        text = "".join(formula).upper()
        formula.clear()
        if text.startswith("HYPERLINK("):
            found.linked_columns.add(column)
        elif (match := _AGGREGATE.match(text)) and match[1] == letters(column):
            found.total_rows.add(row)

    parser.StartElementHandler = start
    parse_all(parser, source)
    found.n_values = n_values
    return found


def close_gaps(source: IO[bytes], sink: IO[bytes], found: Survey) -> None:
    """Copy a sheet without the rows and columns that have no value."""
    rows, columns = sorted(found.rows), sorted(found.columns)
    new_rows = {row: number for number, row in enumerate(rows, 1)}
    new_columns = {column: letters(number) for number, column in enumerate(columns, 1)}
    sheet, number = Document("row"), 0
    for row in sheet.rows(source, sink):
        number = int(row.attributes.get("r", number + 1))
        for column, cell in numbered_cells(row):
            if number in new_rows and column in new_columns:
                sheet.set(cell, r=f"{new_columns[column]}{new_rows[number]}")
            else:
                sheet.replace(cell, "")
    sink.write(sheet.edited())
    sink.seek(0)
    closed = survey_sheet(sink, ())
    if max(closed.rows, default=0) > len(rows) or max(closed.columns, default=0) > len(columns):
        raise ValueError("it has a cell outside its row")
