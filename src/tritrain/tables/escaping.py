"""Keep a spreadsheet from running text as a formula, in a way that can be undone.

A formula gains a leading apostrophe. So does a formula behind apostrophes of its own, or
`'=A1` could not be told from an escaped `=A1`.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables.names import ROW_COLUMN, confidence_column, predicted_column, range_columns

_LEAD = r"^'*[ \t\r\n]*"
_FORMULA = _LEAD + r"[=+\-@]"
_UNIT = r"[ \x{a0}]?[%$€£¥]?[ \x{a0}]?"
_NUMBER = rf"{_UNIT}[.,]?\d[\d.,' \x{{a0}}\x{{202f}}]*(?:[eE][+-]?\d+)?{_UNIT}"
_HARMLESS = _LEAD + rf"(?:[=+\-@]|[+-](?:{_NUMBER}|(?i:inf|infinity)))\s*$"


def escape(column: pa.Array) -> tuple[pa.Array, int]:
    """The column with its formulas escaped, and how many there were."""
    formulas = _formulas(column, b"=+-@' \t\r\n")
    if not formulas.any():
        return column, 0
    escaped = pc.binary_replace_slice(column, 0, 0, "'")
    return pc.if_else(formulas, escaped, column), int(formulas.sum())


def unescape(column: pa.Array) -> pa.Array:
    formulas = _formulas(column, b"'")
    if not formulas.any():
        return column
    return pc.if_else(formulas, pc.utf8_slice_codeunits(column, 1), column)


def is_own_output(names: Sequence[str]) -> bool:
    """Whether these are the columns of a table that tritrain wrote."""
    suffix = predicted_column("")
    targets = [name.removesuffix(suffix) for name in names if name.endswith(suffix)]
    return ROW_COLUMN in names or any(
        confidence_column(target) in names or set(range_columns(target)) <= set(names)
        for target in targets
    )


def text_buffers(column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each cell of a large-string column starts, then the end; and the bytes they index."""
    _, offsets, data = column.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset)
    return bounds, np.frombuffer(data or b"", np.uint8)


def _formulas(column: pa.Array, first_bytes: bytes) -> np.ndarray:
    """Which cells are formulas and start with one of these bytes."""
    if not len(column):
        return np.zeros(0, dtype=bool)
    bounds, data = text_buffers(column)
    if not len(data):
        return np.zeros(len(column), dtype=bool)
    # The first byte rules out nearly every cell, far faster than a pattern can.
    is_suspect = np.zeros(256, dtype=bool)
    is_suspect[list(first_bytes)] = True
    found: np.ndarray = is_suspect[data.take(bounds[:-1], mode="clip")]
    if found.any() and _are_plain_numbers(bounds, data, found):
        return np.zeros(len(column), dtype=bool)
    for pattern, wanted in ((_HARMLESS, False), (_FORMULA, True)):
        if found.any():
            matches = pc.match_substring_regex(column.filter(found), pattern)
            found[found] = matches.to_numpy(zero_copy_only=False) == wanted
    return found


def _are_plain_numbers(bounds: np.ndarray, data: np.ndarray, suspects: np.ndarray) -> bool:
    """Whether the cells have only digits and points, after any minus that a digit follows."""
    text = data[bounds[0] : bounds[-1]]
    if (text - ord("-")).max(initial=0) > ord("9") - ord("-") or ord("/") in text:  # Bytes wrap.
        return False
    starts = bounds[:-1][suspects & (np.diff(bounds) > 1)]
    is_each_first = np.count_nonzero(text == ord("-")) == len(starts)
    return bool(is_each_first and (data[starts + 1] >= ord("0")).all())
