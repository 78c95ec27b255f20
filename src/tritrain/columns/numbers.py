"""Numbers as people write them: 1,5 and 1 200 and $1,200 and (12) and 12%."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.options import DECIMAL_MARKS
from tritrain.columns.parsed import Parsed, combine
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells, join, trim

_MONEY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|HKD|SGD|INR|SEK|NOK|DKK|PLN|BRL"
    r"|MXN|ZAR|AED|(?:kr|Rs|Rp)\.?|zł|Kč|元|円)"
)
_PARTS = (
    rf"^'?(?P<open>\(?) *(?P<sign>[-+]?) *(?:{_MONEY} *)?(?P<inner>[-+(]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.])?)(?P<power>(?:[eE][-+]?[0-9]+)?)"
    rf"(?: ?(?P<percent>%)| *{_MONEY})?(?P<close>[-)]?)$"
)
_SIGNS = pa.array(["", "+", "-", "()"], pa.large_string())
_COMMON_MARKS = pa.array(["?", "NA"], pa.large_string())
_PLAIN = re.compile(r"[-+.0-9eE\n]*")
_NEARLY_PLAIN = re.compile(r"[-+.0-9eE\n ?NA]*")
_PLAINLY_POINT = re.compile(r"(?m)^ *[-+]?(?![1-9][0-9]{0,2}\.[0-9]{3} *$)[0-9]*\.[0-9]")


def parse_numbers(cells: Cells, decimal: str | None, unit: str = "") -> Parsed:
    """Read each cell on its own. `decimal` matters only to a cell such as 1,200."""
    stored = cells.numbers
    if stored is None:
        parsed = _parse_plain(cells, decimal) or _parse_formatted(cells, decimal or ".", unit)
    elif cells.holds_numbers or cells.holds_booleans:
        parsed = _finite(stored, np.isnan(stored))
    else:
        # A stored 1.234 is no spelling, so it says nothing about the decimal mark.
        is_typed = np.isnan(stored)
        rest = Cells(cells.column.astype(object).where(is_typed, ""), cells.missing)
        typed = _parse_formatted(rest, decimal or ".", unit)
        both = _finite(np.where(is_typed, typed.values, stored), typed.blank & is_typed)
        parsed = replace(typed, values=both.values, blank=both.blank, odd=both.odd)
    if not cells.missing:
        return parsed
    marks = parse_numbers(Cells(pd.Series(cells.missing, dtype="str")), decimal).values
    is_marked = np.isin(parsed.values, marks)  # --missing -999 also means -999.0.
    values = np.where(is_marked, np.nan, parsed.values)
    return replace(parsed, values=values, blank=parsed.blank | is_marked)


def _finite(values: np.ndarray, blank: np.ndarray) -> Parsed:
    odd = ~(np.isfinite(values) | blank)
    return Parsed(np.where(odd, np.nan, values) if np.count_nonzero(odd) else values, blank, odd)


def _parse_plain(cells: Cells, decimal: str | None) -> Parsed | None:
    """The quick way, for a column that a program wrote. None if any cell needs more care."""
    probe = "\n".join(cells.probe)
    if not len(cells) or not _NEARLY_PLAIN.fullmatch(probe):
        return None
    text = cells.text
    if not _PLAIN.fullmatch(probe):
        text = trim(text)
        text = pc.if_else(pc.is_in(text, _COMMON_MARKS), "", text)
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    characters = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    blank = ends[1:] == ends[:-1]
    is_digits = "." not in probe and (characters - ord("0")).max(initial=0) <= 9  # Bytes wrap.
    has_point = "." in probe or (not is_digits and ord(".") in characters)
    if has_point and (decimal == "," or not _proves_point(probe, text, ends, characters)):
        return None
    if blank.any():
        filled = pa.py_buffer(np.packbits(~blank, bitorder="little"))
        text = pa.LargeStringArray.from_buffers(len(text), pa.py_buffer(ends), data, filled)
    if is_digits and len(characters) == len(text) and not text.null_count:
        return Parsed(characters - float(ord("0")), blank, blank)
    try:
        cast = text.cast(pa.int64() if is_digits and len(characters) < 12 * len(text) else "f8")
    except pa.ArrowInvalid:
        return None
    values = cast.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)
    parsed = _finite(values, blank)
    if parsed.odd.any():  # Arrow has its own spellings of NaN.
        return None
    return replace(parsed, misfits={".": 0, ",": len(text) if has_point else 0})


def _proves_point(probe: str, text: pa.Array, ends: np.ndarray, characters: np.ndarray) -> bool:
    """Whether a probed cell, or the first cell with a point, has one that groups nothing."""
    if _PLAINLY_POINT.search(probe):
        return True
    first = np.searchsorted(ends, ends[0] + np.argmax(characters == ord(".")), "right") - 1
    return bool(_PLAINLY_POINT.search(text[first].as_py()))


def _parse_formatted(cells: Cells, decimal: str, unit: str) -> Parsed:
    spellings = text = cells.distinct[1]
    if unit:
        text = pc.replace_substring_regex(text, rf"[ \x{{a0}}]?\Q{unit}\E$", "")
    parts = pc.extract_regex(_plain_characters(text), _PARTS).flatten()
    opening, sign, inner, digits, power, percent, closing = parts
    sign = pc.index_in(join(opening, sign, inner, closing), _SIGNS)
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
    separators = ". '" if decimal == "," else ", '"
    groups = "|".join(f"([{separator}][0-9]{{3}})+" for separator in separators)
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}({groups})"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"  # As in India: 12,34,567.
    fits = pc.match_substring_regex(digits, rf"^(({whole})([{decimal}][0-9]*)?|[{decimal}][0-9]+)$")
    digits = pc.if_else(fits, digits, None)
    for separator in separators:
        digits = pc.replace_substring(digits, separator, "")
    plain = join(pc.replace_substring(digits, ",", "."), power)
    values = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isinf(values), np.nan, values)
