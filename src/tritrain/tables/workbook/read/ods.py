"""What `survey` does for a sheet of an xlsx file, for all the sheets of an ods file."""

from bisect import bisect_left
from typing import IO

from tritrain.tables.workbook.areas import MOST_COLUMNS, MOST_ROWS, Area
from tritrain.tables.workbook.markup import Document, Element, new_parser, parse_all
from tritrain.tables.workbook.read.survey import Survey

CONTENT = "content.xml"

# Calamine knows these only by their usual prefixes.
_CELLS = ("table:table-cell", "table:covered-table-cell")
_ROWS, _COLUMNS = "table:number-rows-repeated", "table:number-columns-repeated"


def survey_sheets(source: IO[bytes]) -> dict[str, Survey]:
    surveys: dict[str, Survey] = {}
    found, rows, next_column = Survey(), range(1, 1), 1

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal found, rows, next_column
        if name in _CELLS:
            columns = range(next_column, next_column + int(attributes.get(_COLUMNS, 1)))
            next_column = columns.stop
            if "office:value-type" in attributes or "table:formula" in attributes:
                if rows.stop > MOST_ROWS + 1 or columns.stop > MOST_COLUMNS + 1:
                    raise ValueError("it has a cell outside the sheet")
                if rows.start not in found.rows:
                    found.rows.update(rows)
                found.columns.update(columns)
                found.n_values += len(rows) * len(columns)
                if height := int(attributes.get("table:number-rows-spanned", 0)):
                    top, left = rows.start, columns.start
                    found.merged.append(Area(top, left, top + height - 1, left))
        elif name == "table:table-row":
            rows, next_column = range(rows.stop, rows.stop + int(attributes.get(_ROWS, 1))), 1
        elif name == "table:table" and "table:name" in attributes:
            found, rows = surveys.setdefault(attributes["table:name"], Survey()), range(1, 1)

    parser = new_parser()
    parser.StartElementHandler = start
    parse_all(parser, source)
    return surveys


def close_gaps(source: IO[bytes], sink: IO[bytes], surveys: dict[str, Survey]) -> None:
    """Copy the sheets, the sparse ones without the rows and columns that have no value."""
    content = Document("table-row")
    kept = {
        name: (sorted(found.rows), sorted(found.columns))
        for name, found in surveys.items()
        if found.is_sparse
    }
    next_rows = dict.fromkeys(kept, 1)

    def shorten(run: Element, repeat: str, first: int, wanted: list[int]) -> tuple[int, int]:
        """Repeat only as often as it is wanted. Returns that, and the number of the next run."""
        stop = first + int(run.attributes.get(repeat, 1))
        if count := bisect_left(wanted, stop) - bisect_left(wanted, first):
            content.set(run, **{repeat: count})
        else:
            content.replace(run, "")
        return count, stop

    for row in content.rows(source, sink):
        sheets = content.root.all("body", "spreadsheet", "table")
        name = [one for one in sheets if one.start < row.start][-1].attributes["table:name"]
        if name in kept:
            rows, columns = kept[name]
            count, next_rows[name] = shorten(row, _ROWS, next_rows[name], rows)
            column = 1
            for cell in row.children if count else []:
                _, column = shorten(cell, _COLUMNS, column, columns)
    sink.write(content.edited())
