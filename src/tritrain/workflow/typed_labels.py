"""Labels that a person typed into a file from `suggest`, put back on the rows they belong to."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, Table, read_table
from tritrain.tables.cells import spell
from tritrain.tables.names import ROW_COLUMN, find_column, quoted
from tritrain.targets.cells import UNLABELED, match_labels


def has_label(cells: pd.Series, options: ColumnOptions) -> np.ndarray:
    return match_labels(cells, (), options) != UNLABELED


@dataclass(frozen=True, eq=False)
class TypedLabels:
    """The rows of one file that have a label, and the row of the table that each names."""

    path: Path
    target: str
    options: ColumnOptions
    cells: pd.DataFrame
    labels: list[str]
    row_numbers: np.ndarray

    @classmethod
    def read(cls, path: Path, target: str, options: ColumnOptions, encoding: str) -> Self:
        """`encoding` is the table's, which `suggest` wrote too. A few rows are hard to judge."""
        likely = None if encoding.startswith("utf") else encoding
        cells = read_table(path, ReadOptions(ROW_COLUMN, likely_encoding=likely)).cells
        try:
            rows, labels = (cells[find_column(cells, name)] for name in (ROW_COLUMN, target))
        except InputError as error:
            raise InputError(f"--labels takes a file from suggest. In {path}: {error}") from None
        filled = has_label(labels, options)
        numbers = pd.to_numeric(rows[filled], errors="coerce").to_numpy(float, na_value=np.nan)
        if not np.isfinite(numbers).all():
            raise InputError(f"In {path}, a row with a label has no number under {ROW_COLUMN}.")
        spelled = [spell(label) for label in labels[filled]]
        return cls(path, target, options, cells[filled], spelled, numbers)

    def added_to(self, table: Table) -> Table:
        """Fill the target's blank cells. A label that is there already must agree."""
        places, column = self._places(table), table.cells[self.target]
        known = has_label(column, self.options)
        filled = column.to_numpy(object, copy=True)
        for place, label in zip(places, self.labels, strict=True):
            if not known[place]:
                filled[place], known[place] = label, True
            elif match_labels(pd.Series([label]), [filled[place]], self.options)[0] != 0:
                raise InputError(
                    f"Row {table.row_numbers[place]} is labeled {filled[place]!r}, but {self.path} "
                    f"says {label!r}. Correct one of the two."
                )
        cells = table.cells.assign(**{self.target: _like(column, pd.Series(filled, dtype=object))})
        return replace(table, cells=cells)

    def require_same_rows(self, table: Table, schema: Schema) -> None:
        """Refuse labels whose rows have moved. Dates are left out: spreadsheets respell them."""
        places = self._places(table)
        if found := schema.first_difference(self.cells, table.cells.iloc[places]):
            at, name, mine, theirs = found
            raise InputError(
                f"{self.path} does not match row {table.row_numbers[places[at]]} of the table: "
                f"{name!r} is {quoted([mine])}, not {quoted([theirs])}. Use the table that suggest "
                f"read, with its rows in the same order, or drop that column from {self.path.name}."
            )

    def _places(self, table: Table) -> np.ndarray:
        places = pd.Index(table.row_numbers).get_indexer(self.row_numbers)
        if (places < 0).any():
            number = self.row_numbers[places.argmin()]
            raise InputError(f"{self.path} labels row {number:.0f}, which the table does not have.")
        return places


def _like(column: pd.Series, filled: pd.Series) -> pd.Series:
    """A column of numbers stays one if the typed labels are numbers. Any other becomes text."""
    if column.dtype.kind in "fiu":
        numbers = pd.to_numeric(filled, errors="coerce")
        if numbers.count() == filled.count():
            return numbers.convert_dtypes()
    return filled if column.dtype == object else filled.map(spell).astype("str")
