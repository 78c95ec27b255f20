"""Workbooks (xlsx, xls and ods), through calamine. An empty cell is ""."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetVisibleEnum

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.names import name_key, quoted
from tritrain.tables.readers import blocks, header
from tritrain.tables.table import Layout, ReadOptions, Table

Rows = list[list[Any]]


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    with _damage_reported():
        format = _check_archive(path) if zipfile.is_zipfile(path) else "xls"
        # From an open file calamine goes by content, and from a path by the suffix.
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
    with book:
        sheet = _choose_sheet(book, options)
        rows = _rows(book, sheet)
        n_sheets = len(book.sheet_names)
    texts = _as_text(rows[: header.SAMPLE_ROWS])
    start, decisions = header.settle(texts, options)
    left_out = " The output holds only this sheet." if n_sheets > 1 else ""
    decisions.insert(0, f"Read the sheet {sheet!r} (--sheet).{left_out}")

    # A table often starts some columns in. Blank margins are no part of it.
    columns = enumerate(zip(*rows[start.index :], strict=True))
    used = [position for position, column in columns if not _is_blank(column)]
    left, right = used[0], used[-1] + 1
    if start.is_header:
        named = header.name_columns(rows[start.index][left:right], right - left)
        decisions += header.renamings(named)
    else:  # here the margins count, so that column numbers are the sheet's own
        left, right = 0, right + (header.target_number(options) == right + 1)
        named = header.generated_header(right)
    titles = tuple(tuple(row[left * _is_blank(row[:left]) :]) for row in rows[: start.index])
    layout = Layout(
        format,
        ".xlsx",
        header=named,
        has_header=bool(start.is_header),
        title_rows=titles,
        sheet=sheet,
    )
    body = (n for n in range(start.index + layout.has_header, len(rows)) if not _is_blank(rows[n]))
    for batch in blocks.batches(body, len(named)):
        cells = zip(*([*rows[index], ""][left:right] for index in batch), strict=True)
        yield Table(blocks.object_frame(named, cells), np.array(batch) + 1, layout, {}, decisions)


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except PasswordError:
        raise InputError("It has a password. Save a copy without one.") from None
    except (InputError, PermissionError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic inside calamine is no `Exception`
        raise InputError(
            f"It is damaged, cut short or not a workbook ({error}). If it is a zip archive, "
            "unpack it first; if it opens in a spreadsheet, save it again as xlsx."
        ) from error


def _check_archive(path: Path) -> str:
    """Refuse what would exhaust memory inside calamine, and tell xlsx from ods."""
    with zipfile.ZipFile(path) as archive:
        limits.UNPACKED_WORKBOOK.check(sum(part.file_size for part in archive.infolist()), "It")
        for name in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                limits.EXPANDED_CELLS.check(_span(archive, name), "The range that a sheet uses")
        return "ods" if "content.xml" in archive.namelist() else "xlsx"


def _span(archive: zipfile.ZipFile, name: str) -> int:
    """Rows times columns up to the farthest value: calamine makes room for all of them."""
    n_rows = n_columns = 0
    with archive.open(name) as sheet:
        while text := sheet.read(1 << 22):
            places = re.findall(rb'<c r="([A-Z]{1,7})([0-9]{1,10})"[^>/]*>', text)
            n_rows = max([n_rows, *(int(row) for _, row in places)])
            for letters in {letters for letters, _ in places}:
                number = sum(
                    (letter - 64) * 26**power for power, letter in enumerate(letters[::-1])
                )
                n_columns = max(n_columns, number)
    return n_rows * n_columns


def _choose_sheet(book: CalamineWorkbook, options: ReadOptions) -> str:
    names = book.sheet_names
    if options.sheet is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        known = numbered | {name_key(name): name for name in names} | {name: name for name in names}
        if found := known.get(options.sheet) or known.get(name_key(options.sheet)):
            return found
        raise InputError(f"It has no sheet {options.sheet!r}. Give --sheet one of {quoted(names)}.")
    if len(names) == 1:
        return names[0]
    scores = {}
    for sheet in book.sheets_metadata:
        texts = _as_text(_rows(book, sheet.name, header.SAMPLE_ROWS))
        if any(map(header.reach, texts)):
            start = header.locate(texts, options)
            # A list of the columns' names, or a note that mentions one, has no rows under it.
            has_rows = any(map(header.reach, texts[start.index + 1 :]))
            scores[sheet.name] = (
                start.matches * has_rows,
                sheet.visible == SheetVisibleEnum.Visible,
            )
    if not scores:
        raise InputError("Every sheet is empty.")
    best = [name for name, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"The table could be on the sheets {quoted(best)}. Choose with --sheet.")
    return best[0]


def _rows(book: CalamineWorkbook, name: str, most: int | None = None) -> Rows:
    with _damage_reported():
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        last_row, last_column = sheet.end or (0, 0)
        limits.EXPANDED_CELLS.check((last_row + 1) * (last_column + 1), f"The sheet {name!r}")
        rows = sheet.to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
    return [[_value(cell) for cell in row] for row in rows]


def _value(cell: Any) -> Any:
    if type(cell) is float:  # a workbook stores 1 as 1.0
        return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell
    if type(cell) is str and len(cell) > limits.CELL_SIZE.most // 4:
        limits.CELL_SIZE.check(len(cell.encode()), "A cell")
    return cell.value if type(cell) is CellError else cell


def _as_text(rows: Rows) -> list[list[str]]:
    return [[str(cell) for cell in row] for row in rows]


def _is_blank(cells: Any) -> bool:
    return all(type(cell) is str and not cell.strip() for cell in cells)
