"""The values on a workbook's sheets, through calamine. An empty cell is ""."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import IO, Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from tritrain import limits
from tritrain.tables.workbook.areas import Area
from tritrain.tables.workbook.package import Package, damage_reported
from tritrain.tables.workbook.read import ods
from tritrain.tables.workbook.read.survey import Survey, close_gaps, survey_sheet
from tritrain.tables.workbook.styles import as_code, code_patterns

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"  # an xlsx file with a password has it too


@dataclass(frozen=True, eq=False)
class Grid:
    """Values without the blank rows and columns between them."""

    values: np.ndarray
    is_filled: np.ndarray
    rows: np.ndarray  # the sheet's own numbers
    columns: np.ndarray

    def pick(self, rows: np.ndarray, columns: Sequence[int]) -> np.ndarray:
        """The values in these of its rows, for any columns."""
        picked = np.full((len(rows), len(columns)), "", object)
        known = np.isin(columns, self.columns)
        places = np.searchsorted(self.rows, rows), np.searchsorted(self.columns, columns)[known]
        picked[:, known] = self.values[np.ix_(*places)]
        return picked


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    survey: Survey
    loaded: Any  # calamine's; without the gaps if the survey found it sparse
    patterns: dict[str, str]

    def grid(self, most_rows: int | None = None) -> Grid:
        _, first_column = self.loaded.start or (0, 0)
        with damage_reported():
            numbered = enumerate(self.loaded.iter_rows(preserve_errors=True))
            numbers, cells = [], []
            for number, row in islice(
                (pair for pair in numbered if not _is_void(pair[1])), most_rows
            ):
                numbers.append(number)
                cells += row
        width = self.loaded.width
        values = np.empty((len(numbers), width), object, order="F")
        rows = np.array(numbers, int) + 1
        columns = np.arange(width) + first_column + 1
        if self.survey.is_sparse:
            rows = np.array(sorted(self.survey.rows), int)[rows - 1]
            columns = np.array(sorted(self.survey.columns), int)[columns - 1]
        is_filled = np.zeros(values.shape, bool)
        for position in range(width):
            values[:, position], is_filled[:, position] = _tidied(cells[position::width])
        for (number, style), styled in self.survey.styled.items():
            for position in np.flatnonzero(columns == number).tolist():
                column = values[:, position]
                for row in np.flatnonzero(np.isin(rows, styled)):
                    if type(column[row]) is int and column[row] >= 0:
                        column[row] = as_code(column[row], self.patterns[style])
        has_row, has_column = is_filled.any(axis=1), is_filled.any(axis=0)
        kept = np.ix_(has_row, has_column)
        return Grid(values[kept], is_filled[kept], rows[has_row], columns[has_column])


class Book:
    """A workbook of any format. Calamine goes by the content, whatever the suffix."""

    def __init__(self, data: bytes) -> None:
        self._ods_surveys: dict[str, Survey] = {}
        with damage_reported():
            package = None if data.startswith(_XLS_SIGNATURE) else Package(data)
            self.xlsx = package if package and package.is_xlsx else None
            self.format = "xlsx" if package else "xls"
            if package and not self.xlsx and ods.CONTENT in package:
                self.format = "ods"
                self._ods_surveys = ods.survey_sheets(package.open(ods.CONTENT))
                for name, survey in self._ods_surveys.items():
                    survey.check_size(name)
                if any(survey.is_sparse for survey in self._ods_surveys.values()):
                    close = partial(ods.close_gaps, surveys=self._ods_surveys)
                    data = _rewritten(package, ods.CONTENT, close)
            self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            self._patterns = code_patterns(self.xlsx.styles) if self.xlsx else {}
        sheets = self._book.sheets_metadata
        self.names = [sheet.name for sheet in sheets]
        self.worksheets = [sheet.name for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]
        self.visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def sheet(self, name: str) -> Sheet:
        with damage_reported():
            book, survey = self._book, self._ods_surveys.get(name, Survey())
            if self.xlsx and name in self.worksheets:
                part = self.xlsx.sheet_part(self.names.index(name))
                survey = survey_sheet(self.xlsx.open(part), self._patterns)
                survey.check_size(name)
                if survey.is_sparse:
                    data = _rewritten(self.xlsx, part, partial(close_gaps, found=survey))
                    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            loaded = book.get_sheet_by_name(name, load_merged_cells=self.format == "xls")
            limits.EXPANDED_CELLS.check(loaded.height * loaded.width, f"The sheet {name!r}")
            for start, end in loaded.merged_cell_ranges if self.format == "xls" else []:
                survey.merged.append(Area(*(index + 1 for index in (*start, *end))))
        return Sheet(name, survey, loaded, self._patterns)


def _rewritten(
    package: Package, part: str, rewrite: Callable[[IO[bytes], IO[bytes]], None]
) -> bytes:
    content, copy = io.BytesIO(), io.BytesIO()
    rewrite(package.open(part), content)
    package.save(copy, {part: content})
    return copy.getvalue()


def _is_void(row: list[Any]) -> bool:
    return not row or (row[0] == "" and row.count("") == len(row))


def _tidied(cells: list[Any]) -> tuple[list[Any], list[bool] | bool]:
    """A column with whole numbers as `int` and errors as text, and which cells are filled."""
    kinds = set(map(type, cells))
    if float in kinds:  # a workbook stores 1 as 1.0
        cells = [
            int(cell) if type(cell) is float and cell.is_integer() and abs(cell) <= 2**53 else cell
            for cell in cells
        ]
    if CellError in kinds:
        cells = [cell.value if type(cell) is CellError else cell for cell in cells]
    if str not in kinds:
        return cells, True
    for cell in cells:
        if type(cell) is str and len(cell) > limits.CELL_SIZE.most // 4:
            limits.CELL_SIZE.check(len(cell.encode()), "A cell")
    return cells, [type(cell) is not str or bool(cell.strip()) for cell in cells]
