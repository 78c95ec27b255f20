"""A file from `suggest`, with labels typed into it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, Table, read_table
from tritrain.tables.cells import spell
from tritrain.tables.names import ROW_COLUMN, find_column, quoted
from tritrain.targets.amounts.corrections import are_same_amounts
from tritrain.targets.amounts.reading import like_amounts
from tritrain.targets.classes import Classes, has_label
from tritrain.targets.tags import splitting


@dataclass(frozen=True, eq=False)
class LabelFile:
    """The rows of a file that have a label, indexed by the row number that each names."""

    path: Path
    target: str
    cells: pd.DataFrame
    labels: pd.Series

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
        if not np.all(np.abs(numbers) < 2**53) or np.any(numbers % 1):
            raise InputError(f"In {path}, a row with a label has no number under {ROW_COLUMN}.")
        index = numbers.astype(int)
        spelled = pd.Series(list(map(spell, labels[filled])), index, object)
        return cls(path, target, cells[filled].set_axis(index), spelled)

    def places_in(self, row_numbers: np.ndarray) -> np.ndarray:
        places = pd.Index(row_numbers).get_indexer(self.labels.index)
        if (places < 0).any():
            number = self.labels.index[places.argmin()]
            raise InputError(f"{self.path} labels row {number}, which the table does not have.")
        return places

    def new_labels(self, table: Table, options: ColumnOptions) -> pd.Series:
        """Those of rows that have none, by position. A label that is there already must agree."""
        column = table.cells[self.target].iloc[self.places_in(table.row_numbers)]
        known = column[has_label(column, options)].to_dict()
        new = {}

        @cache
        def task() -> str | None:
            return options.task or (
                "amounts" if like_amounts(table.cells[self.target], options) else None
            )

        for position, (number, label) in zip(column.index, self.labels.items(), strict=True):
            if position not in known:
                known[position] = new[position] = label
            elif not _is_same(known[position], label, task()):
                raise InputError(
                    f"Row {number} is labeled {known[position]!r}, but {self.path} says "
                    f"{label!r}. Correct one of the two."
                )
        return pd.Series(list(new.values()), pd.Index(list(new), int), object)

    def require_same_rows(self, table: Table, schema: Schema) -> None:
        """Refuse labels whose rows have moved."""
        original = table.cells.iloc[self.places_in(table.row_numbers)]
        if found := schema.first_difference(self.cells, original):
            at, name, mine, theirs = found
            raise InputError(
                f"{self.path} does not match row {self.cells.index[at]} of the table: {name!r} is "
                f"{quoted([mine])}, not {quoted([theirs])}. Use the table that suggest read, with "
                f"its rows in the same order, or drop that column from {self.path.name}."
            )


def _is_same(known: Any, label: str, task: str | None) -> bool:
    if task == "tags":
        return splitting.loose_key(splitting.as_text(known)) == splitting.loose_key(label)
    if task == "amounts" and are_same_amounts(pd.Series([known]), pd.Series([label]))[0]:
        return True
    return Classes("", (known,)).codes(pd.Series([label]))[0] == 0
