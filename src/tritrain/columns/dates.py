"""Dates and times as people write them: 2024-01-05, 5.1.2024 9:30, Jan 5th, 2024, 2024年1月5日."""

import datetime
import functools
import re
import unicodedata
from dataclasses import replace
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.options import DATE_ORDERS
from tritrain.columns.parsed import Parsed, combine
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells, join

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"  # Both juin and juillet.
}
_FILLER = re.compile(
    r"^(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|(?<=\d)(st|nd|rd|th|er)\b"
    r"|\b(of|de|at)\b|(?<=[\d日])[t_:]$|[\u0300-\u036f]"
)
# How a day may look, and the format of its numbers: one, or one for each of `DATE_ORDERS`.
# A named month has moved to the front as M and its number; ~ is any punctuation.
_LAYOUTS = {
    r"\d{4} ?([-/. ]) ?\d\d? ?\1 ?\d\d?\.?|\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日号일]?": [
        "%Y %m %d"
    ],
    r"\d\d? ?([-/. ]) ?\d\d? ?\1 ?\d{4}\.?": ["%d %m %Y", "%m %d %Y", ""],
    # With points and single digits, as in 1.2.10, it is more likely a version.
    r"\d\d? ?([-/]) ?\d\d? ?\1 ?\d\d?\.?|\d\d ?([. ]) ?\d\d ?\2 ?\d\d?\.?": [
        "%d %m %y", "%m %d %y", "%y %m %d"
    ],
    r"(19|20)\d{6}": ["%Y%m%d"],
    r"(19|20)\d\d[-/]\d\d|\d{4} ?[年년] ?\d\d? ?[月월]": ["%Y %m"],
    r"\d\d?[-/](19|20)\d\d|M\d+ ~\d{4}~": ["%m %Y"],
    # If the 19 of Jan-19 or 19-Jan was a day, reading it as a year loses nothing.
    r"M\d+  \.?([-/]| ?['’])\d\d|M\d+ \d\d?[-/] \.?": ["%m %y"],
    r"M\d+ ~\d\d?\b~\d{4}~": ["%m %d %Y"],
    r"M\d+ ~\d\d?\b~\d\d~": ["%m %d %y"],
    r"M\d+ ~\d{4}\b~\d\d?~": ["%m %Y %d"],
}  # fmt: skip
_PATTERNS = [re.compile(layout.replace("~", "[-/., ]*"), re.ASCII) for layout in _LAYOUTS]
_CLOCK = (
    r"(?i)^(?P<day>|.*?[^0-9:]|.*[0-9]{4}:)(?P<hour>[01]?[0-9]|2[0-3])"
    r"(?P<rest>:[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?)"
    r"[ \x{a0}\x{202f}]?(?:(?P<half>[ap])\.?m\.?)? ?"
    r"(?P<region>(?:\b[a-z]+(?:/[a-z][-+\w]*){1,2})?)"
    r"(?P<zone>(?:z|utc|msk|[a-z]{1,4}t|(?:[a-z]+ ){2,3}time)?"
    r" ?(?:[-+][01]?[0-9](?::?[0-5][0-9])?)?)"
    r"(?: ?[(\[].*[)\]])?(?P<year>(?: [0-9]{4})?)$"
)
# Hours ahead of UTC. CST and IST have rivals, which would shift a column's times all alike.
_ZONES = {
    -10: "hst", -9: "akst", -8: "pst akdt", -7: "mst pdt", -6: "cst mdt", -5: "est cdt",
    -4: "edt ast", -3: "adt brt", 1: "cet bst west", 2: "cest eet sast", 3: "eest msk", 5.5: "ist",
    8: "hkt sgt awst", 9: "jst kst", 10: "aest", 11: "aedt", 12: "nzst", 13: "nzdt",
}  # fmt: skip
_ISO_LENGTHS = (0, 10, 19, 23, 26)  # A blank, a day, and a moment to the second or finer.
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30")
_NO_DAY = np.datetime64("NaT", "D")


def parse_dates(cells: Cells, order: str | None) -> Parsed:
    """Read each cell on its own. `order` matters only to a cell such as 01/02/2024."""
    moments = cells.moments if cells.moments is not None else _parse_iso(cells)
    if moments is not None and not cells.missing:
        return Parsed(moments, np.isnat(moments), np.zeros(len(moments), bool))
    # Days repeat where moments do not, so Python sees each day once and Arrow reads the times.
    spellings = cells.distinct[1]
    day_text, clock, regions = _split_clock(spellings)
    days = day_text.dictionary_encode()
    found = [_parse_day(text[:65]) for text in days.dictionary.to_pylist()]
    by_order = np.array(found, "M8[D]").reshape(-1, 3)[days.indices.to_numpy()]
    candidates = {
        name: _in_utc(by_order[:, i] + clock, regions) for i, name in enumerate(DATE_ORDERS)
    }
    blank = cells.is_mark(spellings, MISSING_NUMBER_MARKS)
    parsed = combine(cells, candidates, order or "dmy", blank)
    # Many a 15/02/24 could be in 2015. It is so only if that brings the dates closer together.
    rivals = parsed.likeliest - {"ymd"}
    if parsed.doubtful and rivals and order != "ymd":
        spans = {name: _span(candidates[name][~blank]) for name in DATE_ORDERS}
        if spans["ymd"] >= min(spans[name] for name in rivals):
            return replace(parsed, misfits={**parsed.misfits, "ymd": len(cells) + 1})
    return parsed


def _span(moments: np.ndarray) -> int:
    known = moments[~np.isnat(moments)]
    return int(np.ptp(known.view(np.int64))) if len(known) else 0


def _parse_iso(cells: Cells) -> np.ndarray | None:
    """The quick way, for a column that a program wrote. None if any cell needs more care."""
    text = cells.text
    lengths = pc.binary_length(text).to_numpy()
    if not np.isin(lengths, _ISO_LENGTHS).all():
        return None
    text = pc.if_else(lengths == 0, None, text)
    try:
        text[:32].cast(pa.timestamp("us"))  # A cast that fails still visits every cell.
        moments = text.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return None if (moments < np.datetime64("1000")).any() else moments


def _split_clock(text: pa.Array) -> tuple[pa.Array, np.ndarray, pa.DictionaryArray]:
    """Each cell's day as text, its time of day, and its region. With none, the time is in UTC."""
    day, hour, rest, half, region, zone, year = pc.extract_regex(text, _CLOCK).flatten()
    rest = pc.replace_substring(pc.utf8_slice_codeunits(rest, 0, len(":00:00.000000")), ",", ".")
    iso = join("1970-01-01T", pc.utf8_lpad(hour, 2, "0"), rest)
    clock = iso.cast(pa.timestamp("us")).cast(pa.int64()).fill_null(0).to_numpy().view("m8[us]")
    half, noon = pc.utf8_lower(half).fill_null(""), np.timedelta64(12, "h")
    is_am, is_pm = (pc.equal(half, letter).to_numpy(zero_copy_only=False) for letter in "ap")
    is_invalid = is_am & (clock >= np.timedelta64(13, "h"))
    clock = np.where(is_am | is_pm, clock % noon + is_pm * noon, clock)
    zones = zone.fill_null("").dictionary_encode()
    offsets = np.array([_minutes_ahead(name) for name in zones.dictionary.to_pylist()], "m8[m]")
    clock -= offsets[zones.indices.to_numpy()]
    clock[is_invalid] = None
    day = pc.if_else(pc.equal(day, ""), "1970-01-01", day)  # A time of day, alone.
    return pc.coalesce(join(day, year), text), clock, region.fill_null("").dictionary_encode()


def _in_utc(moments: np.ndarray, regions: pa.DictionaryArray) -> np.ndarray:
    """From the times of regions such as Europe/Paris. Of an hour that comes twice, the first."""
    for code, name in enumerate(regions.dictionary.to_pylist()):
        if name:
            there = regions.indices.to_numpy() == code
            try:
                local = pd.DatetimeIndex(moments[there]).tz_localize(
                    ZoneInfo(name), np.ones(there.sum(), bool), "shift_forward"
                )
                moments[there] = local.tz_convert(None)
            except (KeyError, OSError, ValueError):  # There is no such region.
                moments[there] = None
    return moments


def _minutes_ahead(zone: str) -> int:
    if offset := re.search(r"([-+])(\d\d??):?(\d\d)?$", zone):
        return int(offset[1] + "1") * (60 * int(offset[2]) + int(offset[3] or 0))
    words = zone.lower().split()  # Pacific Standard Time goes by its initials.
    name = words[0] if len(words) == 1 else "".join(word[0] for word in words)
    return next((int(60 * hours) for hours, names in _ZONES.items() if name in names.split()), 0)


@functools.lru_cache(1 << 15)
def _parse_day(text: str) -> list[np.datetime64]:
    """The day that the text means in each of `DATE_ORDERS`."""
    text = _FILLER.sub("", unicodedata.normalize("NFKD", text).lower())
    text = unicodedata.normalize("NFC", text).strip(" ,-")
    if re.fullmatch(r"[2-6][0-9]{4}", text):  # A spreadsheet's date that has lost its format.
        return [_SPREADSHEET_EPOCH + np.timedelta64(int(text), "D")] * 3
    if (word := re.search("[a-z]+", text)) and word[0] in _MONTHS:
        text = f"M{_MONTHS[word[0]]} {text.replace(word[0], ' ', 1)}"
    for pattern, formats in zip(_PATTERNS, _LAYOUTS.values(), strict=True):
        if pattern.fullmatch(text):
            numbers = " ".join(number.zfill(2) for number in re.findall("[0-9]+", text))
            return [_strptime(numbers, form) for form in formats] * (3 // len(formats))
    return [_NO_DAY] * 3


def _strptime(text: str, form: str) -> np.datetime64:
    try:
        day = datetime.datetime.strptime(text, form)
    except ValueError:
        return _NO_DAY
    return np.datetime64(day, "D") if day.year >= 1000 else _NO_DAY
