"""One column of cells, however it is stored, in the few forms that parsing needs."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# In lower case. Among categories and text, only the first set means "not known".
MISSING_MARKS = frozenset(
    {"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "<null>", "(null)", r"\n"}
)
MISSING_NUMBER_MARKS = MISSING_MARKS | {
    *("none", "nil", "missing", "-", "--", "---", "–", "—", ".", "..", "...", "-nan"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"),
}

_PADDING = " \0\t\r\n\v\f\xa0\u2002\u2003\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_PROBED_CELLS = 12
_TRIM = pc.TrimOptions(_PADDING)
_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")
_NUMBER_TYPES = (int, float, Decimal, np.integer, np.floating)


def spell(value: Any) -> str:
    """A stored value as the text that a person would type for it.

    >>> [spell(value) for value in (1.0, 2.5, None, True, datetime.datetime(2024, 1, 5))]
    ['1', '2.5', '', 'True', '2024-01-05']
    """
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # Arrow refuses a lone surrogate.
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 1e18:
        return str(int(value))
    if isinstance(value, datetime.timedelta):
        return spell(value.total_seconds())
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def is_number(value: Any) -> bool:
    return isinstance(value, _NUMBER_TYPES) and not isinstance(value, bool | np.timedelta64)


def trim(text: pa.Array) -> pa.Array:
    return pc.utf8_trim(text, options=_TRIM)


def join(*parts: pa.Array | str) -> pa.Array:
    """Each row's parts, one after another."""
    texts = (pa.scalar(p, pa.large_string()) if isinstance(p, str) else p for p in (*parts, ""))
    return pc.binary_join_element_wise(*texts)


@lru_cache(32)
def spread(n: int, most: int) -> np.ndarray:
    """At most `most` places from all over `range(n)`, the same every time. Do not alter them."""
    if n <= most:
        return np.arange(n)
    # Not an even stride, which could fall in step with a table that repeats itself.
    return np.sort(np.random.default_rng(0).choice(n, most, replace=False))


class Cells:
    """A column as text, numbers or moments. Each form is made when it is first needed."""

    def __init__(self, column: pd.Series, missing: Sequence[str] = ()) -> None:
        self.column = column
        self.missing = missing  # The user's own marks of a missing value.
        self.dtype = column.dtype
        self.is_categorical = isinstance(self.dtype, pd.CategoricalDtype)
        self.is_ordered = self.is_categorical and bool(self.dtype.ordered)

    def __len__(self) -> int:
        return len(self.column)

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether every filled cell is stored as a number, so that no text needs reading."""
        return self.dtype.kind in "fium" or self._objects in _NUMBER_OBJECTS

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The cells that are stored as numbers, and NaN for the others. None if there are none."""
        column = self.column
        if self.dtype.kind == "m":
            return column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan)
        if self.dtype.kind in "fiub":
            return column.to_numpy(np.float64, na_value=np.nan)
        if self.is_categorical:
            found = Cells(pd.Series(self.dtype.categories)).numbers
            return None if found is None else np.append(found, np.nan)[column.array.codes]
        if self._objects == "string" or self.dtype.kind == "M":
            return None
        found = np.array([_as_float(value) for value in column.tolist()], np.float64)
        return None if np.isnan(found).all() and not self.holds_numbers else found

    @cached_property
    def moments(self) -> np.ndarray | None:
        """The cells of a column of datetimes, in UTC if they have a time zone."""
        if self.dtype.kind != "M":
            return None
        index = pd.DatetimeIndex(self.column)
        return (index.tz_convert(None) if index.tz else index).to_numpy().astype("M8[us]")

    @cached_property
    def holds_lists(self) -> bool:
        """Whether some cells are stored as lists or arrays, which are slow to spell."""
        if isinstance(self.dtype, pd.ArrowDtype):
            return self.dtype.type is list
        is_mixed = self._objects.startswith(("mixed", "unknown"))
        return is_mixed and any(isinstance(c, list | tuple | np.ndarray) for c in self.column.array)

    @property
    def holds_booleans(self) -> bool:
        return self.dtype.kind == "b" or self._objects == "boolean"

    @property
    def text(self) -> pa.Array:
        """Every cell as text, which is empty for a blank. Not kept, as it may be a copy."""
        text = self._strings
        if isinstance(text, pa.ChunkedArray):
            return text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
        return text

    @cached_property
    def probe(self) -> list[str]:
        """A few cells from the top, the middle and the end: enough to choose a way to read."""
        text, n = self._strings, _PROBED_CELLS
        if len(text) <= 3 * n:
            return text.to_pylist()
        starts = 0, len(text) // 2, len(text) - n
        return [cell for start in starts for cell in text.slice(start, n).to_pylist()]

    @cached_property
    def distinct(self) -> tuple[np.ndarray, pa.Array]:
        """Codes and values, such that `values[codes]` is the text without its padding."""
        if not self._is_factorable:
            encoded = self.text.dictionary_encode()
            return encoded.indices.to_numpy().astype(np.intp), trim(encoded.dictionary)
        if self.is_categorical:
            codes, values = self.column.array.codes, self.dtype.categories.tolist()
        else:
            codes, found = self.column.array.factorize()
            values = list(found.to_numpy() if self.dtype == np.float32 else found)
        return np.where(codes < 0, len(values), codes), trim(_spell_all([*values, ""]))

    @cached_property
    def spellings(self) -> list[str]:
        """The distinct values as a list."""
        return self.distinct[1].to_pylist()

    @cached_property
    def counts(self) -> np.ndarray:
        """How many cells have each distinct value."""
        codes, values = self.distinct
        return np.bincount(codes, minlength=len(values))

    @cached_property
    def is_filled(self) -> np.ndarray:
        """Which distinct values occur, and are no mark of a missing value."""
        return ~self.is_mark(self.distinct[1], MISSING_MARKS) & (self.counts > 0)

    def is_mark(self, text: pa.Array, marks: frozenset[str]) -> np.ndarray:
        """Which of these trimmed values are among `marks`, or the user's own marks."""
        marks = marks.union(mark.strip().lower() for mark in self.missing)
        if len(text) <= 256:
            return np.array([value.lower() in marks for value in text.to_pylist()], bool)
        found = pc.is_in(pc.utf8_lower(text), pa.array(marks, pa.large_string()))
        return found.to_numpy(zero_copy_only=False)

    @cached_property
    def _strings(self) -> pa.Array | pa.ChunkedArray:
        if self._is_factorable:
            codes, values = self.distinct
            return values.take(codes)
        if self._objects == "string":
            with suppress(UnicodeError, pa.ArrowException):
                text = pa.array(self.column.array, from_pandas=True)
                text = text if text.type == pa.large_string() else text.cast(pa.large_string())
                return text.fill_null("") if text.null_count else text
        return _spell_all(self.column.tolist())

    @property
    def _is_factorable(self) -> bool:
        return self.is_categorical or self.dtype.kind in "fiubmM"

    @cached_property
    def _objects(self) -> str:
        """pandas' word for what the column holds."""
        if self._is_factorable:
            return "typed"
        if isinstance(self.dtype, pd.StringDtype) or self.dtype.kind == "U":
            return "string"
        return pd.api.types.infer_dtype(self.column.to_numpy(object), skipna=True)


def _spell_all(values: list[Any]) -> pa.Array:
    return pa.array([spell(value) for value in values], pa.large_string())


def _as_float(value: Any) -> float:
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    try:
        return float(value) if is_number(value) or isinstance(value, bool | np.bool_) else np.nan
    except (OverflowError, ValueError):
        return np.inf
