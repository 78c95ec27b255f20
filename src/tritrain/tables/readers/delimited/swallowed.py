"""Two stray quotes, lines apart, make valid CSV in which one cell holds all the rows between."""

import re

import numpy as np
import pyarrow as pa

from tritrain.errors import InputError
from tritrain.tables.escaping import text_buffers
from tritrain.tables.readers.delimited.records import QUOTE_ADVICE
from tritrain.tables.table import Dialect

_JUDGED_CELLS, _SAMPLE_CELLS = 100, 500
_DIGITS = re.compile(r"\d+")


def check(columns: list[pa.Array], dialect: Dialect, first_line: int) -> None:
    """Refuse a cell whose lines are rows like the others in these columns."""
    width, line_end = len(columns), dialect.line_end[-1]
    breaks = [_count(column, line_end) for column in columns]
    shapes: list[set[str]] = []
    for position, column in enumerate(columns if width > 1 else ()):
        # Many cells with line breaks come from a program, which leaves no stray quotes.
        places = np.flatnonzero(breaks[position])
        longest = places[np.argsort(-breaks[position][places], kind="stable")[:_JUDGED_CELLS]]
        for place in sorted(longest.tolist()):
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


def _count(column: pa.Array, character: str) -> np.ndarray:
    bounds, data = text_buffers(column)
    return np.diff(np.searchsorted(np.flatnonzero(data == ord(character)), bounds))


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
