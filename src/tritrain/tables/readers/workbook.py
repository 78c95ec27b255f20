"""Read a workbook (xlsx, xlsm, xls or ods), and remember where its table came from."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tritrain.tables.names import quoted
from tritrain.tables.readers import blocks
from tritrain.tables.table import Layout, ReadOptions, Table, block_rows
from tritrain.tables.workbook.areas import spoken
from tritrain.tables.workbook.origin import Origin
from tritrain.tables.workbook.package import CONTENT_TYPES, damage_reported
from tritrain.tables.workbook.read.locating import SheetTable, find_table
from tritrain.tables.workbook.read.sheets import Book


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    data = path.read_bytes()
    book = Book(data)
    table = find_table(book, options)
    origin = Origin(
        path.absolute(),
        hashlib.sha256(data).digest(),
        replace(options, sheet=table.sheet),
        is_xlsx=book.xlsx is not None,
        n_rows=len(table.rows),
        loss_note=_loss_note(book, table),
        table=table,
    )
    layout = Layout(
        book.format,
        _suffix(path, book),
        header=table.header,
        has_header=table.header_row is not None,
        title_rows=table.titles,
        sheet=table.sheet,
        origin=origin,
    )
    totals, step = set() if options.all_rows else table.totals, block_rows(len(table.header))
    for start in range(0, len(table.rows), step):
        rows = table.rows[start : start + step]
        cells = blocks.object_frame(table.header, table.values[start : start + step].T.tolist())
        asides = dict.fromkeys(sorted(totals.intersection(rows.tolist())), "totals")
        yield Table(cells, rows, layout, {}, table.decisions, asides)


def _suffix(path: Path, book: Book) -> str:
    if book.xlsx is None:
        return ".xlsx"
    with damage_reported():
        stated = book.xlsx.suffix
    return path.suffix.lower() if path.suffix.lower() in CONTENT_TYPES else stated


def _loss_note(book: Book, table: SheetTable) -> str:
    lacking = ["formulas (their saved results stand in)", "formats, comments, links and charts"]
    if table.apart:
        lacking.append(f"what stands in {spoken(table.apart)}")
    if others := [name for name in book.names if name != table.sheet]:
        lacking.append(f"the sheet{'s' * (len(others) > 1)} {quoted(others)}")
    advice = "" if book.xlsx else " To keep them, save the input as xlsx first."
    return (
        f"The output holds only the values of the table on the sheet {table.sheet!r}. "
        f"Not carried over: {'; '.join(lacking)}.{advice}"
    )
