"""Durations as amounts, in seconds. One of two parts, such as 2:30, counts in its smaller unit."""

import datetime
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.parsed import Parsed
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells, join, spread

Clock = Literal["h:mm:ss", "m:ss", "words", "stored"]

_JUDGED = 1000
_SECONDS = (86_400, 3_600, 60, 1)
_NUMBER = r"\d+(?:[.,]\d+)?"
_COLONS = (
    r"^(?P<sign>-?)(?:(?P<d>\d+) days?,? )?(?:(?P<h>\d+):)?(?P<m>\d+):(?P<s>[0-5]\d(?:[.,]\d+)?)$"
)
_WORDS = (
    rf"(?i)^(?P<sign>-?)(?:(?P<d>{_NUMBER}) ?d(?:ays?)?,? ?)?"
    rf"(?:(?P<h>{_NUMBER}) ?h(?:rs?|ours?)?,? ?)?(?:(?P<m>{_NUMBER}) ?m(?:ins?|inutes?)?,? ?)?"
    rf"(?:(?P<s>{_NUMBER}) ?s(?:ecs?|econds?)?)?$"
)
_TWO_PARTS = r"^-?\d+:[\d.,]+$"
_TWO_UNITS = r"\pL[, ]*\d"
_PAST_A_DAY = r"^((?:2[4-9]|[3-9]\d|\d{3,}):\d\d):00$"  # Excel saves 25:58 as 25:58:00.


def holds_durations(cells: Cells) -> bool:
    """Whether they are stored as such, as a frame and a workbook can."""
    return cells.dtype.kind == "m" or (
        cells.dtype == object and any(isinstance(c, datetime.timedelta) for c in cells.column.array)
    )


def clock_of(cells: Cells) -> Clock | None:
    """How the column writes durations, if that is what most of its numbers are."""
    if holds_durations(cells):
        return "stored"
    if cells.holds_numbers:
        return None
    typed = cells.distinct[1].take(spread(len(cells.distinct[1]), _JUDGED))
    typed = typed.filter(pc.match_substring_regex(typed, r"\d"))
    if _count(typed, _COLONS) > len(typed) / 2:
        n_short = _count(typed, _TWO_PARTS)
        return (
            "m:ss"
            if n_short and n_short + _count(typed, _PAST_A_DAY) > len(typed) / 2
            else "h:mm:ss"
        )
    worded = typed.filter(pc.match_substring_regex(typed, _WORDS))
    return "words" if len(worded) > len(typed) / 2 and _count(worded, _TWO_UNITS) else None


def parse_durations(cells: Cells, clock: Clock) -> Parsed:
    """A bare number is read only where durations are stored, which is how those are spelled."""
    codes, typed = cells.distinct
    blank = cells.is_mark(typed, MISSING_NUMBER_MARKS)
    if clock == "m:ss":
        typed = pc.replace_substring_regex(typed, _PAST_A_DAY, r"\1")
    values = np.fmax(_seconds(typed, _COLONS), _seconds(typed, _WORDS))
    if clock == "stored":
        values = np.fmax(values, pd.to_numeric(typed.to_pandas(), errors="coerce").to_numpy(float))
    values[blank] = np.nan
    return Parsed(values[codes], blank[codes], (np.isnan(values) & ~blank)[codes])


def spell_durations(seconds: np.ndarray, fraction: pa.Array | str, clock: Clock) -> pa.Array:
    """From whole seconds, and the text that follows their digits.

    >>> [spell_durations(np.array([3725]), "", c)[0].as_py() for c in ("h:mm:ss", "m:ss", "words")]
    ['1:02:05', '62:05', '1h 2m 5s']
    """
    all_minutes, rest = np.divmod(seconds, 60)
    hours, minutes = np.divmod(all_minutes, 60)
    if clock == "words":
        start = pc.if_else(hours > 0, join(digits(hours), "h "), "")
        return join(start, digits(minutes), "m ", digits(rest), fraction, "s")
    start = digits(all_minutes) if clock == "m:ss" else join(digits(hours), ":", digits(minutes, 2))
    return join(start, ":", digits(rest, 2), fraction)


def as_durations(seconds: np.ndarray) -> pd.TimedeltaIndex:
    return pd.TimedeltaIndex(np.rint(seconds * 1e6).astype("m8[us]"))


def digits(numbers: np.ndarray, fewest: int = 0) -> pa.Array:
    text = pa.array(numbers).cast(pa.large_string())
    return pc.ascii_lpad(text, fewest, "0") if fewest else text


def _count(text: pa.Array, pattern: str) -> int:
    return int(pc.sum(pc.match_substring_regex(text, pattern), min_count=0).as_py())


def _seconds(text: pa.Array, pattern: str) -> np.ndarray:
    sign, *parts = pc.extract_regex(text, pattern).flatten()
    total = sum(
        unit * join("0", pc.replace_substring(part, ",", ".")).cast("f8").to_numpy(False)
        for part, unit in zip(parts, _SECONDS, strict=True)
    )
    return np.where(pc.binary_length(sign).fill_null(0).to_numpy(), -total, total)
