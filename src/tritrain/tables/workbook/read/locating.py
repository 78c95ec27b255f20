"""Which sheet holds the table, and which of its rows and columns the table takes up."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.names import name_key, quoted
from tritrain.tables.readers import header
from tritrain.tables.table import NoRowsError, ReadOptions
from tritrain.tables.workbook.areas import Area, spoken
from tritrain.tables.workbook.companions import Companions
from tritrain.tables.workbook.package import damage_reported
from tritrain.tables.workbook.read.extent import first_rows, split_columns
from tritrain.tables.workbook.read.sheets import Book, Grid, Sheet
from tritrain.tables.workbook.read.survey import Survey


@dataclass(eq=False)
class SheetTable:
    """A table, and where it lies. Rows and columns have the sheet's own numbers."""

    sheet: str
    header: dict[str, Any]  # column name -> header cell as typed
    header_row: int | None
    titles: tuple[tuple[Any, ...], ...]
    values: np.ndarray
    rows: np.ndarray
    columns: list[int]
    apart: list[int]  # columns with other content, beside the table
    decisions: list[str]
    totals: set[int] = field(default_factory=set)
    taken: set[int] = field(default_factory=set)  # columns in which nothing new may go
    linked: set[int] = field(default_factory=set)  # columns styled as links

    @property
    def top(self) -> int:
        return self.header_row or int(self.rows[0])


def find_table(book: Book, options: ReadOptions) -> SheetTable:
    sheet = _choose_sheet(book, options)
    grid, survey = sheet.grid(), sheet.survey
    if not len(grid.rows):
        raise NoRowsError
    companions = Companions(book.xlsx, book.names.index(sheet.name)) if book.xlsx else None
    with damage_reported():
        excel_tables = companions.tables() if companions else []
        marked = companions.marked_columns() if companions else {}

    areas = [table.area for table in excel_tables]
    columns, apart = split_columns(grid, options, areas, marked)
    start, decisions = header.settle(first_rows(grid, [*range(1, columns[0]), *columns]), options)
    top = start.index + 1
    own = np.isin(grid.columns, columns)
    is_in_body = grid.rows >= top + bool(start.is_header)
    rows = grid.rows[is_in_body & grid.is_filled[:, own].any(axis=1)]
    _spread_merged(grid, survey.merged, top, bool(start.is_header))

    if start.is_header:
        named = header.name_columns(grid.pick(np.array([top]), columns)[0].tolist(), len(columns))
        decisions += header.renamings(named)
    else:  # here the margin counts, so that column numbers are the sheet's own
        columns = sorted({*range(1, columns[0]), *columns, *marked})
        if header.target_number(options) == len(columns) + 1:
            columns.append(columns[-1] + 1)
        names = header.generated_header(len(columns))
        given = [marked.get(column, name) for column, name in zip(columns, names, strict=True)]
        named = {name: name for name in header.name_columns(given, len(columns))}
    limits.EXPANDED_CELLS.check(len(rows) * len(columns), f"The sheet {sheet.name!r}")

    decisions.insert(0, f"Read the sheet {sheet.name!r} (--sheet).")
    if apart:
        decisions.append(
            f"What stands in {spoken(apart)}, past a blank column, is no part of the table."
        )
    header_row, titles = top if start.is_header else None, _titles(grid, top, columns[0])
    values = grid.pick(rows, columns)
    table = SheetTable(
        sheet.name, named, header_row, titles, values, rows, columns, apart, decisions
    )
    table.decisions += _unsaved_formulas(table, survey)
    table.totals = _total_rows(table, survey) | {
        found.total_row for found in excel_tables if found.total_row and found.area.left in columns
    }
    table.taken = _taken_columns(grid, survey, areas, top) | set(columns)
    table.linked = survey.linked_columns
    return table


def _choose_sheet(book: Book, options: ReadOptions) -> Sheet:
    names = book.names
    if options.sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        known = numbered | {name_key(name): name for name in names} | {name: name for name in names}
        if found := known.get(options.sheet) or known.get(name_key(options.sheet)):
            return book.sheet(found)
        raise InputError(f"It has no sheet {options.sheet!r}. Give --sheet one of {quoted(names)}.")
    if len(names) == 1:
        return book.sheet(names[0])
    scores: dict[str, tuple[int, bool]] = {}
    for sheet in map(book.sheet, book.worksheets):
        grid = sheet.grid(header.SAMPLE_ROWS)
        if len(grid.rows):
            start = header.locate(first_rows(grid, grid.columns.tolist()), options)
            # A list of the columns' names, or a note that mentions one, has no rows under it.
            has_rows = bool(grid.rows[-1] > start.index + 1)
            scores[sheet.name] = start.matches * has_rows, sheet.name in book.visible
            if scores[sheet.name] == max(scores.values()):
                chosen = sheet
    if not scores:
        raise InputError("Every sheet is empty.")
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"The table could be on the sheets {quoted(best)}. Choose with --sheet.")
    return chosen


def _spread_merged(grid: Grid, merged: list[Area], top: int, has_header: bool) -> None:
    """A value that is merged over several rows stands for each. A header's does not reach down."""
    for area in merged:
        first, stop = np.searchsorted(grid.rows, [area.top, area.bottom + 1])
        column = np.searchsorted(grid.columns, area.left)
        if stop - first < 2 or grid.rows[first] != area.top or area.left not in grid.columns:
            continue
        is_in_header = has_header and area.bottom == top
        if grid.is_filled[first, column] and (is_in_header or area.top >= top + has_header):
            grid.values[first:stop, column] = grid.values[first, column]


def _titles(grid: Grid, top: int, left: int) -> tuple[tuple[Any, ...], ...]:
    """The rows above the table, without the margin where they leave that blank."""
    titles: list[tuple[Any, ...]] = [()] * (top - 1)
    for place in np.flatnonzero(grid.rows < top):
        filled = grid.columns[grid.is_filled[place]]
        columns = range(left if filled[0] >= left else 1, filled[-1] + 1)
        titles[grid.rows[place] - 1] = tuple(grid.pick(grid.rows[[place]], columns)[0])
    return tuple(titles)


def _unsaved_formulas(table: SheetTable, survey: Survey) -> list[str]:
    """The decision on formulas that no spreadsheet has worked out. Text may be truly empty."""
    count, names = 0, []
    for position, (name, column) in enumerate(zip(table.header, table.columns, strict=True)):
        if rows := set(survey.formulas[column]).difference(survey.text_formulas[column]):
            cells = table.values[np.isin(table.rows, list(rows)), position].tolist()
            count += cells.count("")
            names += [name] * ("" in cells)
    if not count:
        return []
    formulas = "One formula" if count == 1 else f"{count:,} formulas"
    return [
        f"{formulas} in {quoted(names)} {'has' if count == 1 else 'have'} no value yet, and so "
        "read as blank. To have them worked out, open the workbook in a spreadsheet and save it."
    ]


def _total_rows(table: SheetTable, survey: Survey) -> set[int]:
    """The rows that sum up a column and hold little else: a data row may borrow an average."""
    places = np.flatnonzero(np.isin(table.rows, list(survey.total_rows)))
    rows = table.rows[places]
    is_typed = table.values[places] != ""
    is_total = np.zeros(len(rows), bool)
    for position, column in enumerate(table.columns if len(rows) else []):
        is_formula = np.isin(rows, survey.formulas[column])
        is_typed[:, position] &= ~is_formula
        is_total |= is_formula
    return set(rows[is_total & (is_typed.sum(axis=1) <= max(1, len(table.columns) // 4))].tolist())


def _taken_columns(grid: Grid, survey: Survey, areas: list[Area], top: int) -> set[int]:
    taken = set(grid.columns[grid.is_filled[grid.rows >= top].any(axis=0)].tolist())
    taken |= {column for column, rows in survey.formulas.items() if rows and rows[-1] >= top}
    spans = {
        area.columns for area in (*areas, *survey.merged) if area.meets_rows(top, grid.rows[-1])
    }
    return taken.union(*spans)
