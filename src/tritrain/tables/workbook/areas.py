"""Places on a sheet. Rows and columns count from 1, as a spreadsheet shows them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import digits
from typing import NamedTuple, Self

from xlsxwriter.utility import xl_col_to_name

from tritrain.tables.workbook.markup import Element, local_name

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384

_CORNER = re.compile(r"\$?([A-Za-z]*)\$?([0-9]*)")


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def parse(cls, reference: str) -> Self:
        """
        >>> Area.parse("$B$2:D9"), Area.parse("C:C").bottom
        (Area(top=2, left=2, bottom=9, right=4), 1048576)
        """
        corners = reference.split(":")
        first, last = _CORNER.fullmatch(corners[0]), _CORNER.fullmatch(corners[-1])
        if not first or not last:
            raise ValueError(f"{reference[:40]!r} is no range of cells")
        return cls(
            int(first[2] or 1),
            column_number(first[1] or "A"),
            int(last[2] or MOST_ROWS),
            column_number(last[1] or "XFD"),
        )

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)

    def meets_rows(self, top: int, bottom: int) -> bool:
        return self.top <= bottom and top <= self.bottom


def with_right_edge(reference: str, column: int) -> str:
    """
    >>> with_right_edge("$A$1:$C$9", 28), with_right_edge("A1", 2)
    ('$A$1:$AB$9', 'A1:B1')
    """
    corners = reference.split(":")
    return f"{corners[0]}:{re.sub('[A-Za-z]+', letters(column), corners[-1])}"


@lru_cache(MOST_COLUMNS)
def column_number(name: str) -> int:
    if not re.fullmatch("[A-Za-z]{1,3}", name):
        raise ValueError(f"{name[:40]!r} is no column")
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(name.upper()[::-1]))


@lru_cache(MOST_COLUMNS)
def letters(column: int) -> str:
    return str(xl_col_to_name(column - 1))


def spoken(columns: list[int]) -> str:
    """
    >>> spoken([3]), spoken([3, 4, 5])
    ('column C', 'columns C to E')
    """
    first, last = letters(min(columns)), letters(max(columns))
    return f"column {first}" if first == last else f"columns {first} to {last}"


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """A row's cells with their columns. One that names no place follows the one before."""
    column = 0
    for cell in row.children:
        if place := cell.attributes.get("r"):
            column = column_number(place.rstrip(digits))
        elif local_name(cell.name) == "c":
            column += 1
        else:
            continue
        yield column, cell
