"""One column of a frame that needs more than a copy to become columns of the matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import Column
from tritrain.columns.parsed import Reading
from tritrain.features.dates import date_parts, useful_parts
from tritrain.features.text import TextSpace
from tritrain.tables.cells import Cells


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

    def check(self) -> None:
        kind = self.column.kind
        if (kind == "text") != (self.space is not None) or (kind == "date") != bool(
            self.date_parts
        ):
            raise ValueError("a column's kind and its coder do not fit together")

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
        """Cells like the template's for made-up values. Dates and text keep the template's."""
        if self.column.kind == "number" and Cells(template).holds_numbers:
            return template if template.dtype.kind == "m" else decode_numbers(values, template)
        if self.column.kind != "category":
            return template
        known = ~np.isnan(values)
        codes = np.rint(np.where(known, values, 0)).clip(0, len(self.column.levels) - 1).astype(int)
        names = pd.Series(self.column.levels, dtype="str").take(codes).where(known)
        if isinstance(template.dtype, pd.StringDtype):
            return names.array.astype(template.dtype)
        if template.dtype.kind in "fiu":
            return decode_numbers(pd.to_numeric(names, errors="coerce").to_numpy(float), template)
        # Only the template knows whether a category is stored as text, a number or a boolean.
        stored = template
        if isinstance(template.dtype, pd.CategoricalDtype):
            stored = pd.Series(template.dtype.categories, dtype=template.dtype)
        example = np.full(len(self.column.levels) + 1, -1)
        example[self.column.read(Cells(stored)).values] = np.arange(len(stored))
        rows = np.where(known, example[codes], -1)
        own = len(stored) + np.arange(len(template))
        return (
            pd.concat([stored, template]).take(np.where(rows < 0, own, rows)).reset_index(drop=True)
        )


def decode_numbers(values: np.ndarray, template: pd.Series) -> pd.Series:
    """Made-up numbers in the template's dtype, or as floats if that cannot hold them."""
    dtype = template.dtype
    if dtype.kind in "iub":
        if isinstance(dtype, np.dtype) and np.isnan(values).any():
            return pd.Series(values)
        low, high = 0, 1
        if dtype.kind != "b":
            bounds = np.iinfo(f"{dtype.kind}{dtype.itemsize}")
            low, high = max(bounds.min, -(2**53)), min(bounds.max, 2**53)
        values = np.rint(values).clip(low, high)
    is_plain = dtype.kind in "fiub" or pd.api.types.is_object_dtype(dtype)
    return pd.Series(values).astype(dtype if is_plain else float)
