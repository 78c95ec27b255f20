"""Dates and times as people write them: 2024-01-05, 5.1.2024 9:30, Jan 5th, 2024, 2024年1月5日."""

import datetime
import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.options import DATE_ORDERS
from tritrain.columns.parsed import Reading, combine
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells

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
    r"^(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b|(?<=[0-9])(st|nd|rd|th|er)\b"
    r"|\b(of|de|at)\b"
)
_NUMERIC = re.compile(r"([0-9]{1,4}) ?([-/. ]) ?([0-9]{1,2}) ?\2 ?([0-9]{1,4})\.?")
_YEAR_FIRST = re.compile(
    r"([0-9]{4}) ?[年년] ?([0-9]{1,2}) ?[月월](?: ?([0-9]{1,2}) ?[日号일]?)?"
    r"|((?:19|20)[0-9]{2})(?:[-/]([0-9]{2})|([0-9]{2})([0-9]{2}))"
)
_CLOCK = (
    r"(?i)^(?P<day>|.*?[^0-9:])(?P<hour>[0-9]{1,2}):(?P<minute>[0-5][0-9])"
    r"(?::(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,6})[0-9]*)?)?"
    r"[ \x{a0}\x{202f}]?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>[01][0-9]):?(?P<zone_minute>[0-5][0-9])?)?$"
)
_ISO_LENGTHS = (0, 10, 19, 23, 26)  # A blank, a day, and a moment to the second or finer.
_LONGEST = 64
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_NO_DAY = (None, None, None)

Day = datetime.date | None


def read_dates(cells: Cells, order: str | None) -> Reading:
    """Read each cell on its own. `order` matters only to a cell such as 01/02/2024."""
    moments = cells.moments if cells.moments is not None else _read_iso(cells)
    if moments is not None and not cells.missing:
        return Reading(moments, np.isnat(moments), np.zeros(len(moments), bool))
    spellings = cells.distinct[1]
    day_text, clock = _split_clock(spellings)
    days = day_text.dictionary_encode()
    found = [_read_day(text) for text in days.dictionary.to_pylist()]
    by_order = np.array(found, "M8[D]").reshape(-1, 3)[days.indices.to_numpy()]
    candidates = {name: by_order[:, i] + clock for i, name in enumerate(DATE_ORDERS)}
    blank = cells.is_mark(spellings, MISSING_NUMBER_MARKS)
    reading = combine(cells, candidates, order or "dmy", blank)
    # Many a 15/02/24 could be in 2015. It is so only if that brings the dates closer together.
    rivals = reading.likeliest - {"ymd"}
    if reading.doubtful and rivals and order != "ymd":
        spans = {name: _span(candidates[name][~blank]) for name in DATE_ORDERS}
        if spans["ymd"] >= min(spans[name] for name in rivals):
            return reading.without("ymd")
    return reading


def _span(moments: np.ndarray) -> int:
    known = moments[~np.isnat(moments)]
    return int(np.ptp(known.view(np.int64))) if len(known) else 0


def _read_iso(cells: Cells) -> np.ndarray | None:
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


def _split_clock(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """Each cell's day as text, and its time of day in UTC."""
    day, *fields = pc.extract_regex(text, _CLOCK).flatten()
    hour, minute, second, fraction, half, sign, zone_hour, zone_minute = (
        field.fill_null("") for field in fields
    )
    hours, half = _integers(hour), pc.utf8_lower(half)
    is_morning, is_afternoon = _equal(half, "a"), _equal(half, "p")
    is_valid = hours <= np.where(is_morning, 12, 23)
    hours = np.where(is_morning | is_afternoon, hours % 12 + 12 * is_afternoon, hours)
    zone = (60 * _integers(zone_hour) + _integers(zone_minute)) * np.where(_equal(sign, "-"), -1, 1)
    seconds = 60 * (60 * hours + _integers(minute) - zone) + _integers(second)
    clock = (10**6 * seconds + _integers(pc.utf8_rpad(fraction, 6, "0"))).astype("m8[us]")
    clock[~is_valid] = None
    day = pc.if_else(pc.equal(day, ""), "1970-01-01", day)  # A time of day, alone.
    return pc.coalesce(day, text), clock


def _integers(digits: pa.Array) -> np.ndarray:
    return pc.utf8_lpad(digits, 1, "0").cast(pa.int64()).to_numpy()


def _equal(text: pa.Array, value: str) -> np.ndarray:
    return pc.equal(text, value).to_numpy(zero_copy_only=False)


def _read_day(text: str) -> tuple[Day, Day, Day]:
    """The day that the text means in each of `DATE_ORDERS`."""
    if len(text) > _LONGEST:
        return _NO_DAY
    text = unicodedata.normalize("NFKC", text).lower()
    text = re.sub(r"(?<=[0-9日])[t_:]$", "", _FILLER.sub("", text)).strip(" ,-")
    if re.fullmatch(r"[2-6][0-9]{4}", text):  # A spreadsheet's date that has lost its format.
        return (_SPREADSHEET_EPOCH + datetime.timedelta(int(text)),) * 3
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, *day = filter(None, match.groups())
        return (_day(year, month, day[0] if day else "1"),) * 3
    if match := _NUMERIC.fullmatch(text):
        first, separator, middle, last = match.groups()
        if len(first) == 4:
            return (_day(first, middle, last),) * 3
        if separator in ". " and len(last) < 4 and len(first + middle) < 4:
            return _NO_DAY  # More likely a version, such as 1.2.10.
        return _day(last, middle, first), _day(last, first, middle), _day(first, middle, last)
    if match := re.fullmatch(r"([0-9]{1,2})[-/]((?:19|20)[0-9]{2})", text):
        return (_day(match[2], match[1], "1"),) * 3
    return _read_named_month(text)


def _read_named_month(text: str) -> tuple[Day, Day, Day]:
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    parts = re.findall(r"[0-9]+|[^-0-9/., ]+", text)
    digits = [part for part in parts if part[0] in "0123456789"]
    words = [part for part in parts if part not in digits]
    if len(words) != 1 or words[0] not in _MONTHS:
        return _NO_DAY
    month = str(_MONTHS[words[0]])
    if len(digits) == 1 and len(digits[0]) == 4:
        digits.append("1")
    if len(digits) != 2:
        return _NO_DAY
    year, day = digits if len(digits[0]) == 4 else digits[::-1]
    return (_day(year, month, day),) * 3


def _day(year: str, month: str, day: str) -> Day:
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year  # As POSIX has it.
    if len(year) != 4 or year < "1000" or len(day) > 2:
        return None
    try:
        return datetime.date(int(year), int(month), int(day))
    except ValueError:
        return None
