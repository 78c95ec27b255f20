"""A column with a list of numbers in each cell, such as the embedding of an image."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.kinds.base import EMBEDDED, Column, Finding
from tritrain.columns.parsed import Parsed
from tritrain.errors import InputError
from tritrain.limits import COLUMNS
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells, trim
from tritrain.tables.escaping import text_buffers

_NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|nan|NaN|inf)"
_LIST = rf"^[\[{{\s]*{_NUMBER}([,\s]+{_NUMBER})*[\]}},\s]*$"
# A bracket, perhaps as NumPy and PyTorch print it. (1,200) is an amount, and [0, 10) a range.
_OPENING = re.compile(r"((array|tensor)\()?[\[{]+\s*(np\.|[-+.\d]|nan|NaN|null)|\([-+.\de]+, ")
_WRAPPING = r"^(array|tensor)|np\.\w+|(dtype|device|shape)=.*|[()]"
_BYTES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Vector(Column):
    kind, option = "vector", ""
    stored_as = "vector column"
    survives_spreadsheets = False

    length: int = 0

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        if not cells.holds_lists and not _looks_bracketed(cells):
            return None
        numbers, lengths, odd = _split(name, cells)
        counts = np.bincount(lengths, minlength=2)
        length, n_lists = int(counts[1:].argmax()) + 1, counts[1:].sum()
        # Lists of whole numbers that vary freely in length are sets of codes, and read as words.
        are_codes = counts[length] < n_lists / 2 and np.all(numbers == np.rint(numbers))
        if n_lists <= odd.sum() or are_codes or len(counts) == 2:
            return None
        column = cls(name, f"lists of {length:,} numbers", length=length)
        column.check()
        return Finding(column, cells, column._stack(numbers, lengths, odd))

    def check(self) -> None:
        COLUMNS.check(self.length, f"The vector in {self.name!r}")

    def parse(self, cells: Cells) -> Parsed:
        return self._stack(*_split(self.name, cells))

    def _stack(self, numbers: np.ndarray, lengths: np.ndarray, odd: np.ndarray) -> Parsed:
        if len(others := lengths[(lengths > 0) & (lengths != self.length)]):
            raise InputError(
                f"The lists in {self.name!r} must all have one length, but {len(others):,} of "
                f"them do not have {self.length:,} numbers: the first has {others[0]:,}. "
                "Make them with one model, or leave the column out (--ignore)."
            )
        if lengths.all() and np.isfinite(numbers).all():
            return Parsed(numbers.reshape(-1, self.length), odd, odd)
        values = np.full((len(lengths), self.length), np.nan)
        values[lengths > 0] = numbers.reshape(-1, self.length)
        odd = odd | np.isinf(values).any(axis=1)
        values[odd] = np.nan
        return Parsed(values, np.isnan(values).all(axis=1) & ~odd, odd)

    def to_array(self, parsed: Parsed) -> Any:
        mask = pa.array(parsed.blank | parsed.odd)
        lists = pa.FixedSizeListArray.from_arrays(parsed.values.ravel(), self.length, mask=mask)
        return pd.arrays.ArrowExtensionArray(lists)

    @property
    def outputs(self) -> list[int]:
        return [EMBEDDED] * self.length

    def encode(self, parsed: Parsed) -> np.ndarray:
        return parsed.values


def _looks_bracketed(cells: Cells) -> bool:
    if cells.dtype.kind in "fiubmM" or cells.is_categorical:
        return False
    probe = cells.probe if any(cells.probe) else cells.distinct[1][:10].to_pylist()
    if not re.search(r"[]})]", "".join(probe)):
        return False
    filled = [cell for cell in map(str.strip, probe) if cell.lower() not in MISSING_NUMBER_MARKS]
    lists = [cell for cell in filled if _OPENING.match(cell) and cell[-1] in "]})"]
    are_ranges = any(cell[0] + cell[-1] in ("[)", "(]") for cell in filled)
    return len(lists) > len(filled) / 4 and not are_ranges


def _split(name: str, cells: Cells) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All the cells' numbers in a row, how many each cell has, and which cells are odd."""
    if not cells.holds_lists:
        return _split_text(name, cells)
    if isinstance(cells.dtype, pd.ArrowDtype):
        lists = pa.array(cells.column.array)
        if pa.types.is_primitive(lists.type.value_type):
            lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
            numbers = pc.list_flatten(lists).to_numpy(zero_copy_only=False)
            return numbers.astype(float, copy=False), lengths, np.zeros(len(lengths), bool)
    stored = [_as_numbers(cell) for cell in cells.column.tolist()]
    is_rest = np.array([each is None for each in stored], bool)
    numbers, lengths, is_odd = _split_text(name, Cells(cells.column[is_rest], cells.missing))
    rest = iter(np.split(numbers, np.cumsum(lengths)))
    rows = [next(rest) if each is None else each for each in stored]
    odd = np.zeros(len(rows), bool)
    odd[is_rest] = is_odd
    return np.concatenate([[], *rows]), np.array(list(map(len, rows)), int), odd


def _as_numbers(cell: Any) -> np.ndarray | None:
    if not isinstance(cell, list | tuple | np.ndarray) or any(isinstance(x, str) for x in cell[:1]):
        return None
    try:
        return np.asarray(cell, float).ravel()
    except (TypeError, ValueError, OverflowError):
        return None


def _split_text(name: str, cells: Cells) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    text = trim(cells.text)
    blank = cells.is_mark(pc.utf8_slice_codeunits(text, 0, 64), MISSING_NUMBER_MARKS | {"[]"})
    text = pc.if_else(blank, None, text) if blank.any() else text
    try:
        numbers, lengths = _cast(text)  # The quick way, for lists that a program wrote.
    except pa.ArrowInvalid:
        if pc.any(pc.match_substring_regex(text, r"\d\.?,? +\.\.\.,?\s+[-+]?\d")).as_py():
            raise InputError(
                f"The lists in {name!r} were cut short with '...' when they were written. Save "
                "them whole, with .tolist() or as Parquet, or leave the column out (--ignore)."
            ) from None
        text = pc.replace_substring_regex(text, _WRAPPING, "")
        text = pc.replace_substring_regex(text, "null|None", "nan")
        is_list = pc.match_substring_regex(text, _LIST)
        numbers, lengths = _cast(pc.if_else(is_list, text, None))
    return numbers, lengths, (lengths == 0) & ~blank


def _cast(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A few lists at a time, so that their pieces stay in the cache."""
    step = max(len(text) * _BYTES_AT_ONCE // (text.nbytes + 1), 1)
    runs = (text.slice(start, step) for start in range(0, max(len(text), 1), step))
    numbers, lengths = zip(*map(_cast_run, runs), strict=True)
    return np.concatenate(numbers), np.concatenate(lengths)


def _cast_run(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    inner = pc.ascii_trim(text, "[]{}, \t\r\n\f")
    bounds, characters = text_buffers(inner)
    spaced = characters - (characters == ord(",")) * np.uint8(ord(",") - ord(" "))
    buffers = pa.py_buffer(bounds), pa.py_buffer(spaced), inner.buffers()[0]
    pieces = pc.ascii_split_whitespace(pa.LargeStringArray.from_buffers(len(inner), *buffers))
    numbers = pieces.flatten().cast(pa.float64()).to_numpy()
    return numbers, pc.list_value_length(pieces).fill_null(0).to_numpy()
