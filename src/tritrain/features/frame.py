"""A frame of numbers, categories, dates and text, to one matrix of numbers and codes."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import Schema
from tritrain.columns.conventions import require_same_conventions, settle_conventions
from tritrain.columns.identifiers import identifier_in
from tritrain.columns.kinds import Category, Column, Finding, Number, recognize
from tritrain.columns.kinds.base import EMBEDDED, NUMBER
from tritrain.columns.kinds.number import numbers_like
from tritrain.columns.kinds.text import with_encoder_at, with_meaning
from tritrain.errors import InputError
from tritrain.tables.cells import Cells, spell
from tritrain.tables.names import match_columns, quoted

_COLUMNS_AT_ONCE = 128


def to_pandas(X: Any) -> pd.DataFrame | None:
    """Any library's frame as a pandas frame, and None for anything else."""
    if isinstance(X, pd.DataFrame):
        return _for_arrow(X)
    if not hasattr(type(X), "columns"):
        return None
    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None


def _for_arrow(frame: pd.DataFrame) -> pd.DataFrame:
    """Arrow cannot hold half of a surrogate pair, or pick rows from a column of string views."""
    names = frame.columns.tolist()
    whole = [spell(name) if isinstance(name, str) else name for name in names]
    if any(a != b for a, b in zip(names, whole, strict=True) if isinstance(a, str)):
        frame = frame.set_axis(whole, axis=1)
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype) and str(dtype.pyarrow_dtype) == "string_view":
            text = frame.iloc[:, place].array.__arrow_array__().cast("large_string")
            frame = frame.copy(deep=False)
            frame.isetitem(place, pd.array(text, dtype="str"))
    return frame


@dataclass(frozen=True, eq=False)
class FrameEncoder:
    """Columns of numbers are copied in one step. Each other column encodes itself."""

    names: tuple[str, ...]
    numbers: np.ndarray  # The places of the columns that are copied.
    columns: tuple[Column, ...]  # The others, but for those of no use.

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        categorical: Collection[int] = (),
        schema: Schema | None = None,
        sentences: str = "words",
    ) -> tuple[Self, np.ndarray]:
        """Learn how to encode a frame, and encode it. `schema` is the one that parsed it.

        Without one, `sentences` says how text is read.
        """
        names = tuple(map(str, frame.columns.tolist()))
        if len(set(names)) < len(names):
            repeated = sorted({name for name in names if names.count(name) > 1})
            raise InputError(f"X has more than one column called {quoted(repeated)}. Rename them.")
        is_copied = _is_numeric(frame)
        is_copied[list(categorical)] = False
        known = {column.name: column for column in schema.used} if schema else {}
        findings = [
            _examine(names[i], Cells(frame.iloc[:, i]), i in categorical, known.get(names[i]))
            for i in np.flatnonzero(~is_copied).tolist()
        ]
        settle_conventions(findings, None)
        findings = [found for found in findings if not found.is_id]
        if schema is None and sentences != "words":
            findings = [with_meaning(replace(found, notes=[]), sentences) for found in findings]
            for note in {note for found in findings for note in found.notes}:
                logging.getLogger("tritrain").warning(note)
        findings = [replace(f, column=f.column.fit(f.parsed)) for f in findings]
        findings = [found for found in findings if found.column.outputs]
        self = cls(names, np.flatnonzero(is_copied), tuple(found.column for found in findings))
        if not len(self.source):
            raise InputError(
                f"There is nothing to learn from {quoted(names)}: they hold ids, or no value or "
                "word is in two rows."
            )
        return self, self._assemble(frame, self.numbers, findings)

    @cached_property
    def source(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.names)), [len(each) for each in self._outputs])

    @cached_property
    def levels(self) -> np.ndarray:
        return np.array([max(n, 0) for each in self._outputs for n in each], np.intp)

    @cached_property
    def embedded(self) -> np.ndarray:
        return np.array([n == EMBEDDED for each in self._outputs for n in each], bool)

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The matrix of new rows. NaN is a missing value, or a category not seen before."""
        frame = self.align(frame)
        is_copied = _is_numeric(frame)[self.numbers]
        # What came as numbers when fitting may come as text now.
        typed = [Number(self.names[i], convention=".") for i in self.numbers[~is_copied]]
        findings = []
        for column in (*typed, *self.columns):
            cells = Cells(frame.iloc[:, self._place[column.name]])
            findings.append(Finding(column, cells, column.parse(cells)))
        for found in findings[: len(typed)]:
            if found.parsed.odd.any() and not found.cells.holds_numbers:
                name = found.column.name
                raise InputError(f"The column {name!r} held numbers, and now holds text.")
        require_same_conventions(findings, is_frame=True)
        return self._assemble(frame, self.numbers[is_copied], findings)

    def decode(self, matrix: np.ndarray, seen: pd.DataFrame) -> pd.DataFrame:
        """Made-up rows as a frame like `seen`, whose rows lend them their dates and text."""
        made_up = seen.take(np.arange(len(matrix)) % len(seen)).reset_index(drop=True)
        decoders = {self._place[column.name]: column.decode for column in self.columns}
        for i in np.unique(self.source):
            values = matrix[:, self.source.searchsorted(i)]
            cells = decoders.get(i, numbers_like)(values, seen.iloc[:, i])
            if cells is not None:
                made_up.isetitem(i, cells)
        return made_up

    def with_encoder_at(self, name: str) -> Self:
        return replace(self, columns=with_encoder_at(self.columns, name))

    def without(self, places: np.ndarray) -> Self:
        columns = tuple(c for c in self.columns if self._place[c.name] not in places)
        return replace(self, numbers=np.setdiff1d(self.numbers, places), columns=columns)

    @cached_property
    def _place(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def _outputs(self) -> list[list[int]]:
        """For each column of the frame, what it becomes in the matrix."""
        outputs = {place: [NUMBER] for place in self.numbers.tolist()}
        outputs |= {self._place[column.name]: column.outputs for column in self.columns}
        return [outputs.get(place, []) for place in range(len(self.names))]

    def check(self) -> None:
        if len(np.unique(self.source)) != len(self.numbers) + len(self.columns):
            raise ValueError("a frame's names and columns do not fit together")

    def align(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The fitted columns in their order, found by name. Those of no use may be absent."""
        given = list(map(str, frame.columns.tolist()))
        if tuple(given) == self.names:
            return frame
        used = {self.names[i] for i in self.source}
        names = [name for name in self.names if name in used or name in given]
        found = frame.iloc[:, match_columns(given, names)]
        if set(given) >= set(self.names):
            return found  # A user's Pipeline may know the columns by labels that are not text.
        return found.set_axis(names, axis=1).reindex(columns=self.names)

    def _assemble(self, frame: pd.DataFrame, copied: np.ndarray, rest: list[Finding]) -> np.ndarray:
        matrix = np.empty((len(frame), len(self.source)))
        for start in range(0, len(copied), _COLUMNS_AT_ONCE):
            some = copied[start : start + _COLUMNS_AT_ONCE]
            numbers = frame.iloc[:, _as_slice(some)].to_numpy(np.float64, na_value=np.nan)
            if np.isinf(numbers).any():
                raise _infinity(self.names[some[np.isinf(numbers).any(axis=0).argmax()]])
            matrix[:, _as_slice(self.source.searchsorted(some))] = numbers
        for found in rest:
            column, parsed = found.column, found.parsed
            if isinstance(column, Number) and found.cells.holds_numbers and parsed.odd.any():
                raise _infinity(column.name)
            first = self.source.searchsorted(self._place[column.name])
            matrix[:, first : first + len(column.outputs)] = column.encode(parsed)
        return matrix


def _as_slice(places: np.ndarray) -> np.ndarray | slice:
    """Rising places as a slice, if they have no gap. That is far quicker to copy to and from."""
    return slice(places[0], places[-1] + 1) if np.ptp(places) < len(places) else places


def _is_numeric(frame: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in "fiub" for dtype in frame.dtypes.tolist()], bool)


def _examine(name: str, cells: Cells, is_category: bool, known: Column | None) -> Finding:
    if cells.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in the column {name!r}.")
    if is_category and not isinstance(known, Category):
        return Category.assume(name, cells)
    if known:
        return replace(known, profile=None).examine(cells)
    if cells.holds_numbers:
        return Number.assume(name, cells)
    if identifier_in(name, cells):
        return replace(Category.assume(name, cells), is_id=True)
    return recognize(name, cells)


def _infinity(name: str) -> InputError:
    return InputError(
        f"X contains infinity, in the column {name!r}. Use NaN for a value that is not known."
    )
