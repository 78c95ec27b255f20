"""The columns of a table that a model was trained on, and reading more rows in the same way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import pandas as pd
from pandas.api.types import is_list_like

from tritrain.columns.conventions import require_same_conventions, shared_convention
from tritrain.columns.drift import Drift, RowNumbers
from tritrain.columns.kinds import Column, Finding, Number
from tritrain.columns.kinds.measured import Measured
from tritrain.columns.kinds.text import with_encoder_at
from tritrain.columns.options import ColumnOptions
from tritrain.tables.cells import Cells
from tritrain.tables.names import match_columns

_MANY_COLUMNS = 200
_MOST_WITNESSES = 100  # Columns that show a decimal mark.


@dataclass(frozen=True)
class Schema:
    """Every column but the target. `decimal` is the decimal mark of the training file."""

    columns: tuple[Column, ...]
    decimal: str = "."
    missing: tuple[str, ...] = ()
    personal: tuple[str, ...] = ()

    @property
    def identifiers(self) -> list[str]:
        """The columns of emails and of phone, card or national id numbers, used or not."""
        return list(self.personal)

    @property
    def used(self) -> list[Column]:
        return [column for column in self.columns if column.kind != "ignored"]

    @property
    def kinds(self) -> dict[str, str]:
        return {column.name: column.kind for column in self.columns}

    def parse(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The used columns, found by name and typed. No row's values depend on another row."""
        return typed_frame(self._read(cells), cells.index)

    def parse_with_drift(
        self, cells: pd.DataFrame, row_numbers: RowNumbers = None
    ) -> tuple[pd.DataFrame, Drift]:
        """What `parse` gives, and how these rows compare with the training rows."""
        findings = self._read(cells)
        return typed_frame(findings, cells.index), Drift.of(findings, row_numbers)

    def decimal_in(self, cells: pd.DataFrame) -> str:
        """The decimal mark that these rows show, or else the training file's."""
        numbers = (f.parsed for f in self._parse(cells) if isinstance(f.column, Number))
        return (
            shared_convention(islice((p for p in numbers if p.proven), _MOST_WITNESSES))
            or self.decimal
        )

    def with_options(self, options: ColumnOptions) -> "Schema":
        """The schema for a file with its own decimal mark, date order, missing marks or encoder."""
        columns = tuple(
            replace(column, convention=told)
            if isinstance(column, Measured) and (told := getattr(options, column.convention_option))
            else column
            for column in with_encoder_at(self.columns, options.encoder)
        )
        missing = (*self.missing, *options.missing)
        return replace(
            self, columns=columns, decimal=options.decimal or self.decimal, missing=missing
        )

    def first_difference(
        self, copy: pd.DataFrame, original: pd.DataFrame
    ) -> tuple[int, str, Any, Any] | None:
        """Where a copy of rows that went through a spreadsheet differs: place, name, both values.

        Dates and nested cells are left out, since files respell them. So is what the copy lacks.
        """
        nested = {name for name, cells in original.items() if any(map(is_list_like, cells))}
        compared = tuple(
            c
            for c in self.used
            if c.survives_spreadsheets and c.name in copy and c.name not in nested
        )
        schema = replace(self, columns=compared)
        here, there = schema.parse(copy), schema.parse(original)
        for column in compared:
            mine, theirs = here[column.name], there[column.name]
            if (differ := column.differs(mine, theirs)).any():
                at = int(differ.argmax())
                return at, column.name, mine.iloc[at], theirs.iloc[at]
        return None

    def _parse(self, table: pd.DataFrame) -> Iterator[Finding]:
        used, every = self.used, [column for _, column in table.items()]
        places = match_columns(table.columns.tolist(), [column.name for column in used])
        for column, place in zip(used, places, strict=True):
            cells = Cells(every[place], self.missing)
            yield Finding(column, cells, column.parse(cells))

    def _read(self, table: pd.DataFrame) -> list[Finding]:
        findings = list(self._parse(table))
        require_same_conventions(findings)
        return findings


def typed_frame(findings: Sequence[Finding], index: pd.Index) -> pd.DataFrame:
    arrays = {found.column.name: found.column.to_array(found.parsed) for found in findings}
    # A copy joins the columns of numbers, so that taking rows is one step however many there are.
    return pd.DataFrame(arrays, index=index, copy=len(arrays) > _MANY_COLUMNS)
