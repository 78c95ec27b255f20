"""Two stray quotes, lines apart, make valid CSV in which one cell holds all the rows between."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.errors import InputError
from tritrain.tables.readers.delimited.records import QUOTE_ADVICE
from tritrain.tables.table import Dialect

_SAMPLE_CELLS = 500
_DIGITS = re.compile(r"\d+")


def check(columns: list[pa.Array], dialect: Dialect, first_line: int) -> None:
    """Refuse a cell whose lines are rows like the others in these columns."""
    width, line_end = len(columns), dialect.line_end[-1]
    breaks = [pc.count_substring(column, line_end).to_numpy() for column in columns]
    shapes: list[set[str]] = []
    for position, column in enumerate(columns):
        if width == 1 or not len(places := np.flatnonzero(breaks[position])):
            continue
        n_marks = pc.count_substring(column.take(places), dialect.delimiter).to_numpy()
        for place in places[n_marks >= 0.8 * breaks[position][places] * max(width - 2, 1)].tolist():
            shapes = shapes or [set(map(_shape, c[:_SAMPLE_CELLS].to_pylist())) for c in columns]
            lines = column[place].as_py().split(line_end)
            rows = [line.split(None if dialect.runs else dialect.delimiter) for line in lines]
            rows[0] = [""] * position + rows[0]
            rows[-1] += [""] * (width - 1 - position)
            if _are_rows(rows, position, shapes):
                line = first_line + place + sum(int(counts[:place].sum()) for counts in breaks)
                raise InputError(
                    f"The quote that opens on line {line} is not closed until line "
                    f"{line + len(lines) - 1}, so the rows between would be one cell. "
                    + QUOTE_ADVICE
                )


def _are_rows(rows: list[list[str]], position: int, shapes: list[set[str]]) -> bool:
    """Whether they have the table's width, and cells like the table's beside `position`."""
    width = len(shapes)
    fitting = [row for row in rows if len(row) >= width - 1 and not "".join(row[width:]).strip()]
    if len(fitting) < 0.8 * len(rows):
        return False
    cells = [
        (n, _shape(cell)) for row in fitting for n, cell in enumerate(row[:width]) if n != position
    ]
    alike = [shape in shapes[n] for n, shape in cells if shape]
    # Lines of prose end in commas too, so blank cells prove little.
    return sum(alike) + 0.1 * (len(cells) - len(alike)) >= 2 and 3 * sum(alike) >= len(alike)


def _shape(cell: str) -> str:
    return _DIGITS.sub("0", cell.strip())
