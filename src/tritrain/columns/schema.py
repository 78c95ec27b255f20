"""The columns of a table that a model was trained on, and reading more rows in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns.column import Column
from tritrain.columns.conventions import (
    COMMAND_ADVICE,
    require_same_conventions,
    shared_convention,
)
from tritrain.columns.drift import Drift
from tritrain.columns.options import ColumnOptions
from tritrain.columns.parsed import Reading
from tritrain.tables.cells import Cells
from tritrain.tables.names import match_columns

_SPREADSHEET_ROUNDING = 1e-4

ReadColumn = tuple[Column, Cells, Reading]


@dataclass(frozen=True)
class Schema:
    """Every column but the target. `decimal` is the decimal mark of the training file."""

    columns: tuple[Column, ...]
    decimal: str = "."
    missing: tuple[str, ...] = ()

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.kind != "ignored"]

    @property
    def kinds(self) -> dict[str, str]:
        return {column.name: column.kind for column in self.columns}

    def parse(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The used columns, found by name and typed. No row's values depend on another row."""
        return typed_frame(self._read(cells), cells.index)

    def parse_with_drift(self, cells: pd.DataFrame) -> tuple[pd.DataFrame, Drift]:
        """What `parse` gives, and how these rows compare with the training rows."""
        read = self._read(cells)
        tallies = {name: t for one in read for name, t in Drift.of(*one).tallies.items()}
        return typed_frame(read, cells.index), Drift(tallies)

    def decimal_in(self, cells: pd.DataFrame) -> str:
        """The decimal mark that these rows show, or else the training file's."""
        places = match_columns(cells.columns, [column.name for column in self.used])
        readings = [
            column.read(Cells(cells.iloc[:, place]))
            for column, place in zip(self.used, places, strict=True)
            if column.kind == "number"
        ]
        return shared_convention(readings) or self.decimal

    def with_options(self, options: ColumnOptions) -> "Schema":
        """The schema for a file with its own decimal mark, date order or missing marks."""
        told = {"number": options.decimal, "date": options.date_order}
        columns = tuple(
            replace(column, convention=told.get(column.kind) or column.convention)
            for column in self.columns
        )
        missing = (*self.missing, *options.missing)
        return Schema(columns, options.decimal or self.decimal, missing)

    def first_difference(
        self, copy: pd.DataFrame, original: pd.DataFrame
    ) -> tuple[int, str, Any, Any] | None:
        """Where a copy of rows that went through a spreadsheet differs: place, name, both values.

        Dates are left out, since spreadsheets respell them. So are columns that the copy lacks.
        """
        compared = tuple(c for c in self.used if c.kind != "date" and c.name in copy)
        schema = replace(self, columns=compared)
        here, there = schema.parse(copy), schema.parse(original)
        for column in compared:
            mine, theirs = here[column.name], there[column.name]
            if column.kind == "number":
                differ = ~np.isclose(mine, theirs, _SPREADSHEET_ROUNDING, 1e-9, equal_nan=True)
            else:
                differ = _letters(mine) != _letters(theirs)
            if differ.any():
                at = int(differ.argmax())
                return at, column.name, mine.iloc[at], theirs.iloc[at]
        return None

    def _read(self, table: pd.DataFrame) -> list[ReadColumn]:
        used = self.used
        places = match_columns(table.columns, [column.name for column in used])
        every = [series for _, series in table.items()]
        read = []
        for column, place in zip(used, places, strict=True):
            cells = Cells(every[place], self.missing)
            reading = column.read(cells)
            if column.kind == "date" and reading.doubtful and not column.convention:
                column = replace(column, convention=reading.proven)
                reading = column.read(cells)
            read.append((column, cells, reading))
        require_same_conventions([(one[0], one[2]) for one in read], COMMAND_ADVICE)
        return read


def typed_frame(read: Sequence[ReadColumn], index: pd.Index) -> pd.DataFrame:
    arrays = {column.name: column.typed(cells, reading) for column, cells, reading in read}
    return pd.DataFrame(arrays, index=index, copy=False)


def _letters(column: pd.Series) -> np.ndarray:
    """What a spreadsheet leaves alone in a cell: not case, punctuation or leading zeros."""
    texts = column.astype(object).fillna("")
    return np.array(["".join(filter(str.isalnum, text)).casefold().lstrip("0") for text in texts])
