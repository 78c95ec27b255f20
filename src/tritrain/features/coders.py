"""One column of a frame that needs more than a copy to become columns of the matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.features.dates import date_parts, useful_parts
from tritrain.features.text import TextSpace
from tritrain.tables.columns import Column
from tritrain.tables.columns.cells import Cells
from tritrain.tables.columns.reading import Reading


@dataclass(frozen=True, eq=False)
class Coder:
    """How the frame's column at `place` is read, and what was learned from its values."""

    place: int
    column: Column
    date_parts: tuple[int, ...] = ()
    space: TextSpace | None = None

    @classmethod
    def fit(cls, place: int, column: Column, reading: Reading) -> Self:
        if column.kind == "date":
            return cls(place, column, date_parts=useful_parts(date_parts(reading.values)))
        if column.kind == "text":
            return cls(place, column, space=TextSpace.fit(reading.values))
        return cls(place, column)

    @property
    def width(self) -> int:
        if self.space is not None:
            return self.space.width
        if self.column.kind == "category":
            return min(len(self.column.levels), 1)
        return len(self.date_parts) or 1

    def encode(self, reading: Reading) -> np.ndarray:
        values = reading.values
        if self.space is not None:
            return self.space.embed(values)
        if self.column.kind == "date":
            return date_parts(values)[:, self.date_parts]
        if self.column.kind == "category":
            values = np.where(values < 0, np.nan, values)
        return values[:, None]

    def decode(self, values: np.ndarray, template: pd.Series) -> Any:
        """Cells like the template's for made-up codes. Other kinds keep the template's cells."""
        if self.column.kind == "number":
            return decode_numbers(values, template) if template.dtype.kind in "fiub" else template
        if self.column.kind != "category":
            return template
        known = ~np.isnan(values)
        codes = np.rint(np.where(known, values, 0)).clip(0, len(self.column.levels) - 1).astype(int)
        # The template knows how each category is stored: as text, a number or a boolean.
        stored = template.drop_duplicates() if template.dtype != object else template
        if isinstance(template.dtype, pd.CategoricalDtype):
            stored = pd.Series(template.dtype.categories, dtype=template.dtype)
        example = np.full(len(self.column.levels) + 1, -1)
        example[self.column.read(Cells(stored)).values] = np.arange(len(stored))
        if isinstance(template.dtype, pd.StringDtype):
            names = np.array(self.column.levels, object)[codes]
            return pd.array(np.where(known, names, None), dtype=template.dtype)
        rows = np.where(known, example[codes], -1)
        cells = template.array.copy()
        cells[rows >= 0] = stored.array[rows[rows >= 0]]
        return pd.Series(cells, template.index, template.dtype)


def decode_numbers(values: np.ndarray, template: pd.Series) -> Any:
    """Made-up numbers in the template's dtype, or as floats if that cannot hold them."""
    dtype = template.dtype
    if dtype.kind == "f":
        return (
            pd.array(values).astype(dtype)
            if not isinstance(dtype, np.dtype)
            else values.astype(dtype)
        )
    if dtype.kind not in "iub" or (isinstance(dtype, np.dtype) and np.isnan(values).any()):
        return values
    plain = getattr(dtype, "numpy_dtype", dtype)
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(plain).min, np.iinfo(plain).max)
    whole = np.rint(values).clip(max(low, -(2**53)), min(high, 2**53))
    return pd.Series(whole, template.index).astype(dtype)
