"""A frame of numbers, categories, dates and text, to one matrix of numbers and codes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import Column, ColumnOptions
from tritrain.columns.conventions import require_same_conventions
from tritrain.columns.inference import settle_conventions
from tritrain.columns.kinds import Finding, examine
from tritrain.columns.parsed import Reading
from tritrain.errors import InputError
from tritrain.features.coders import Coder, decode_numbers
from tritrain.tables.cells import Cells
from tritrain.tables.names import match_columns, quoted

_ADVICE = {
    "number": "Convert the column to numbers first.",
    "date": "Convert the column first, with pandas.to_datetime and its format or dayfirst.",
}
_NO_OPTIONS = ColumnOptions()


def to_pandas(X: Any) -> pd.DataFrame | None:
    """Any library's frame as a pandas frame, and None for anything else."""
    if isinstance(X, pd.DataFrame):
        return _without_views(X)
    if not hasattr(type(X), "columns"):
        return None
    import narwhals as nw

    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else None


def _without_views(frame: pd.DataFrame) -> pd.DataFrame:
    """Arrow cannot pick rows from a column of string views."""
    for place, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, pd.ArrowDtype) and str(dtype.pyarrow_dtype) == "string_view":
            text = frame.iloc[:, place].array.__arrow_array__().cast("large_string")
            frame = frame.copy(deep=False)
            frame.isetitem(place, pd.array(text, dtype="str"))
    return frame


@dataclass(frozen=True, eq=False)
class FrameEncoder:
    """Columns of numbers are copied. Each other column has a coder, unless it is of no use."""

    names: tuple[str, ...]
    numbers: np.ndarray  # The places of the columns that are copied.
    coders: tuple[Coder, ...]
    levels: np.ndarray
    source: np.ndarray
    embedded: np.ndarray

    @classmethod
    def fit(
        cls,
        frame: pd.DataFrame,
        categorical: Collection[int] = (),
        kinds: Mapping[str, str] | None = None,
    ) -> tuple[Self, np.ndarray]:
        """Learn how to encode a frame, and encode it. `kinds` are those of a parsed table."""
        names = tuple(map(str, frame.columns.tolist()))
        if len(set(names)) < len(names):
            repeated = sorted({name for name in names if names.count(name) > 1})
            raise InputError(f"X has more than one column called {quoted(repeated)}. Rename them.")
        is_copied = _is_numeric(frame)
        is_copied[list(categorical)] = False
        findings = {
            place: _examine(names[place], frame.iloc[:, place], place in categorical, kinds)
            for place in np.flatnonzero(~is_copied).tolist()
        }
        if findings:
            settle_conventions(list(findings.values()), _NO_OPTIONS, _ADVICE, usual_decimal=".")
        coders = [Coder.fit(i, f.column, f.reading) for i, f in findings.items() if not f.is_id]
        coders = [coder for coder in coders if coder.width]
        widths, levels = is_copied.astype(np.intp), np.zeros(len(names), np.intp)
        embedded = np.zeros(len(names), bool)
        for coder in coders:
            widths[coder.place], levels[coder.place] = coder.width, len(coder.column.levels)
            embedded[coder.place] = coder.space is not None
        source = np.repeat(np.arange(len(names)), widths)
        if not len(source):
            raise InputError(
                f"There is nothing to learn from {quoted(names)}: no value or word is in two rows."
            )
        numbers = np.flatnonzero(is_copied)
        self = cls(names, numbers, tuple(coders), levels[source], source, embedded[source])
        readings = [findings[coder.place].reading for coder in coders]
        return self, self._assemble(_floats(frame, numbers), readings)

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The matrix of new rows. NaN is a missing value, or a category not seen before."""
        places = self._find(frame)
        copied = places[self.numbers]
        is_numeric = _is_numeric(frame)[copied]
        columns = [(coder.column, places[coder.place]) for coder in self.coders]
        # What came as numbers when fitting may come as text now.
        columns += [
            (Column(self.names[i], "number", convention="."), places[i])
            for i in self.numbers[~is_numeric]
        ]
        read = [(column, _read(column, frame.iloc[:, place])) for column, place in columns]
        for column, reading in read[len(self.coders) :]:
            if reading.odd.any():
                raise InputError(f"The column {column.name!r} held numbers, and now holds text.")
        require_same_conventions(read, _ADVICE)
        readings = [reading for _, reading in read]
        numbers = _floats(frame, copied[is_numeric])
        if not is_numeric.all():
            stored, numbers = numbers, np.empty((len(frame), len(copied)))
            numbers[:, is_numeric] = stored
            numbers[:, ~is_numeric] = np.transpose([r.values for r in readings[len(self.coders) :]])
        return self._assemble(numbers, readings[: len(self.coders)])

    def decode(self, matrix: np.ndarray, template: pd.DataFrame) -> pd.DataFrame:
        """Made-up rows as a frame like `template`, which supplies their dates and text."""
        template = template.reset_index(drop=True)
        cells = dict(enumerate(column for _, column in template.items()))
        places, starts = self._find(template), self._starts
        for i in self.numbers:
            cells[places[i]] = decode_numbers(matrix[:, starts[i]], cells[places[i]])
        for coder in self.coders:
            i = coder.place
            cells[places[i]] = coder.decode(matrix[:, starts[i]], cells[places[i]])
        return pd.DataFrame(cells).set_axis(template.columns, axis=1)

    @property
    def _starts(self) -> np.ndarray:
        """For each column of the frame, its first column in the matrix."""
        return np.searchsorted(self.source, np.arange(len(self.names)))

    def _find(self, frame: pd.DataFrame) -> np.ndarray:
        """For each fitted column that is used, its place in `frame`."""
        given = frame.columns.tolist()
        places = np.arange(len(self.names))
        if tuple(given) != self.names:
            used = np.unique(self.source)
            places[used] = match_columns(given, [self.names[i] for i in used])
        return places

    def _assemble(self, numbers: np.ndarray, readings: list[Reading]) -> np.ndarray:
        if np.isinf(numbers).any():
            raise _infinity(self.names[self.numbers[np.isinf(numbers).any(axis=0).argmax()]])
        if not self.coders:
            return np.array(numbers, order="C")
        matrix, starts = np.empty((len(numbers), len(self.source))), self._starts
        matrix[:, starts[self.numbers]] = numbers
        for coder, reading in zip(self.coders, readings, strict=True):
            start = starts[coder.place]
            matrix[:, start : start + coder.width] = coder.encode(reading)
        return matrix


def _is_numeric(frame: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in "fiub" for dtype in frame.dtypes.tolist()], bool)


def _floats(frame: pd.DataFrame, places: np.ndarray) -> np.ndarray:
    if not np.array_equal(places, np.arange(frame.shape[1])):
        frame = frame.take(places, axis=1)
    return frame.to_numpy(np.float64, na_value=np.nan)


def _examine(
    name: str, column: pd.Series, is_category: bool, kinds: Mapping[str, str] | None
) -> Finding:
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in the column {name!r}.")
    kind: Any = "category" if is_category else (kinds or {}).get(name)
    cells = Cells(column)
    if kind is None and cells.holds_numbers:
        kind = "number"
    found = examine(name, cells, kind, None if kinds is None else "keep")
    _require_finite(found.column, cells, found.reading)
    return found


def _read(column: Column, series: pd.Series) -> Reading:
    cells = Cells(series)
    reading = column.read(cells)
    _require_finite(column, cells, reading)
    return reading


def _require_finite(column: Column, cells: Cells, reading: Reading) -> None:
    if column.kind == "number" and cells.holds_numbers and reading.odd.any():
        raise _infinity(column.name)


def _infinity(name: str) -> InputError:
    return InputError(
        f"X contains infinity, in the column {name!r}. Use NaN for a value that is not known."
    )
