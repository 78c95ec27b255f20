"""One class for each kind of column. A new kind is a new class, listed in `KINDS`."""

from collections.abc import Iterable

from tritrain.columns.kinds.base import Column, Finding
from tritrain.columns.kinds.category import Category
from tritrain.columns.kinds.date import Date
from tritrain.columns.kinds.number import Number
from tritrain.columns.kinds.text import Phrase, Text
from tritrain.columns.kinds.vector import Vector
from tritrain.tables.cells import Cells

__all__ = ["KINDS", "Category", "Column", "Date", "Finding", "Number", "recognize"]

# In the order in which they are offered a column. The last takes any.
KINDS: tuple[type[Column], ...] = (Vector, Number, Date, Phrase, Text, Category)


def recognize(
    name: str, cells: Cells, case: str | None = None, kinds: Iterable[type[Column]] = KINDS
) -> Finding:
    """Read a column as the first kind that accepts it."""
    return next(found for kind in kinds if (found := kind.recognize(name, cells, case)))
