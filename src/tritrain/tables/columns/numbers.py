"""Numbers as people write them: 1,5 and 1 200 and $1,200 and (12) and 12%."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables.columns.cells import MISSING_NUMBER_MARKS, Cells, spread, trim
from tritrain.tables.columns.options import DECIMAL_MARKS
from tritrain.tables.columns.reading import Reading, combine

_MONEY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|INR|SEK|kr\.?|zł|Kč|元|円)"
_PARTS = (
    rf"^(?P<open>\(?) ?(?P<sign>[-+]?) ?(?:{_MONEY} ?)?(?P<inner>[-+(]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?P<power>(?:[eE][-+]?[0-9]+)?)"
    rf"(?: ?(?P<percent>%)| ?{_MONEY})?(?P<close>[-)]?)$"
)
_SIGNS = pa.array(["", "+", "-", "()"], pa.large_string())
_PLAINLY_POINT = re.compile(r"(?![-+]?[1-9][0-9]{0,2}\.[0-9]{3}$)[-+]?[0-9]*\.[0-9]")
_PROBED_CELLS = 24


def read_numbers(cells: Cells, decimal: str | None) -> Reading:
    """Read each cell on its own. `decimal` matters only to a cell such as 1,200."""
    stored = cells.numbers
    if stored is not None and (cells.holds_numbers or cells.dtype.kind == "b"):
        reading = _finite(stored)
    elif stored is not None:
        # A stored 1.234 is no spelling, so it says nothing about the decimal mark.
        is_stored = ~np.isnan(stored)
        typed = read_numbers(Cells(cells.column.mask(is_stored), cells.missing), decimal)
        reading = _finite(np.where(is_stored, stored, typed.values))
        reading = replace(typed, values=reading.values, odd=reading.odd | typed.odd)
        reading = replace(reading, blank=typed.blank & ~is_stored)
    else:
        reading = _read_plain(cells, decimal) or _read_formatted(cells, decimal or ".")
    marks = [float(mark) for mark in cells.missing if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", mark)]
    if not marks:
        return reading
    is_marked = np.isin(reading.values, marks)  # --missing -999 also means -999.0.
    values = np.where(is_marked, np.nan, reading.values)
    return replace(reading, values=values, blank=reading.blank | is_marked)


def _finite(values: np.ndarray) -> Reading:
    infinite = np.isinf(values)
    finite = np.where(infinite, np.nan, values) if infinite.any() else values
    return Reading(finite, np.isnan(values), infinite)


def _read_plain(cells: Cells, decimal: str | None) -> Reading | None:
    """The quick way, for a column that a program wrote. None if any cell needs more care."""
    text = cells.text
    if not len(text):
        return None
    probe = text.take(spread(len(text), _PROBED_CELLS)).to_pylist()
    if not all(re.fullmatch(r"[-+.0-9eE]*", cell) for cell in probe):
        if not all(re.fullmatch(r" *([-+.0-9eE]*|\?|NA) *", cell) for cell in probe):
            return None
        text = trim(text)
        text = pc.if_else(pc.is_in(text, pa.array(["?", "NA"])), "", text)
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    has_point = (np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]] == ord(".")).any()
    if has_point and (decimal == "," or not any(_PLAINLY_POINT.match(c.strip()) for c in probe)):
        return None
    blank = ends[1:] == ends[:-1]
    if blank.any():
        text = pc.if_else(blank, None, text)
    try:
        reading = _finite(text.cast(pa.float64()).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None
    if (reading.blank != blank).any():  # Arrow has its own spellings of NaN.
        return None
    return replace(reading, misfits={".": 0, ",": len(text) if has_point else 0})


def _read_formatted(cells: Cells, decimal: str) -> Reading:
    spellings = cells.distinct[1]
    parts = pc.extract_regex(_plain_characters(spellings), _PARTS).flatten()
    opening, sign, inner, digits, power, percent, closing = parts
    sign = pc.index_in(_joined(opening, sign, inner, closing), _SIGNS)
    factor = np.array([1, 1, -1, -1, np.nan])[sign.fill_null(4).to_numpy()]
    divisor = np.where(pc.binary_length(percent).fill_null(0).to_numpy(), 100, 1)
    candidates = {mark: _value(digits, power, mark) * factor / divisor for mark in DECIMAL_MARKS}
    return combine(cells, candidates, decimal, cells.is_mark(spellings, MISSING_NUMBER_MARKS))


def _plain_characters(text: pa.Array) -> pa.Array:
    """Full-width digits, thin spaces and typographic signs, as their ASCII forms."""
    if pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        return text
    text = pc.replace_substring_regex(text, r"\p{No}", "?")  # Or 10² would become 102.
    text = pc.replace_substring_regex(pc.utf8_normalize(text, "NFKC"), "[−–]", "-")
    return pc.replace_substring(text, "’", "'")


def _value(digits: pa.Array, power: pa.Array, decimal: str) -> np.ndarray:
    """The numbers if `decimal` is the decimal mark, and NaN where it cannot be."""
    group = "[. ']" if decimal == "," else "[, ']"
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}({group}[0-9]{{3}})+"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"  # As in India: 12,34,567.
    fits = pc.match_substring_regex(digits, rf"^(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)$")
    digits = pc.if_else(fits, digits, None)
    for separator in group[1:-1]:
        digits = pc.replace_substring(digits, separator, "")
    plain = _joined(pc.replace_substring(digits, ",", "."), power)
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values)


def _joined(*parts: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise(*parts, pa.scalar("", pa.large_string()))
