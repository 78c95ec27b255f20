"""Emails and phone, card or national id numbers, as whole columns and inside free text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables.cells import Cells, spread

# The patterns suit both Python's engine and Arrow's.
_EMAIL = r"[^\s@<>(),;:，。：；]{1,64}@[^\s@<>(),;:.]+(\.[\w-]+)*\.[A-Za-z]{2,}"
_NATIONAL_ID = "|".join((
    r"\d{3}-\d\d-\d{4}|\d{3} \d\d \d{4}",  # United States
    r"[1-8]\d{5}(19|20)\d\d[01]\d[0-3]\d{4}[\dXx]",  # China
    r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]",  # United Kingdom
    r"\d{3}\.\d{3}\.\d{3}-\d\d|756\.\d{4}\.\d{4}\.\d\d",  # Brazil, Switzerland
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",  # Italy
    r"[2-9]\d{3} \d{4} \d{4}|[A-Z]{3}P[A-Z]\d{4}[A-Z]",  # India
    r"(19|20)?\d\d[01]\d[0-3]\d-\d{4}|\d\d[01]\d[0-3]\d-[1-8]\d{6}",  # Sweden, South Korea
))  # fmt: skip
_PHONE = "|".join((
    r"\+[1-9]([-. ()/]{0,3}\d){9,14}|\+[1-9]\d{0,2}[- (]([-. ()]{0,2}\d){7,8}",
    r"((00)?1[-. ])?(\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}",  # North America
    r"\(?0[1-9]\d{0,3}\)?[- /](\d{6,8}|\d{3,4}[- ]\d{3,4})|0[1-9]([-. ]\d\d){4}",  # With a prefix
    r"07\d{9}|1[3-9]\d[- ]?\d{4}[- ]?\d{4}",  # British and Chinese mobiles
))  # fmt: skip
_CARD = r"[2-6*Xx][\d*Xx]{3}([- ][\d*Xx]{4}){2}[- ]\d{4}|\d{0,6}[*Xx]{6,12}\d{4}"
_IBAN = r"[A-Z]{2}\d\d ?[A-Z\d]{4}( ?\d{4}){2}( ?[A-Z\d]){2,18}"

# What a column may hold: cells that show it, and names under which any long number is it.
_SIGNS = {
    "email addresses": (rf"(mailto:|.*<)?{_EMAIL}>?([,; ]+{_EMAIL})*", None),
    "national id numbers": (
        _NATIONAL_ID,
        "ssn|sin|nino|dni|nie|cpf|bsn|pesel|aadhaa?r|passport|social ?security|(national|tax) ?id"
        "|national ?insurance|id ?(card|number)|身份证|护照",
    ),
    "card or account numbers": (f"{_CARD}|{_IBAN}", "card|cc|pan|iban|卡"),
    "phone numbers": (
        rf"({_PHONE})( ?(x|ext\.?) ?\d+)?",
        r"(tele|cell)?phone|mobile|cell|tel|fax|msisdn|whatsapp|t[eé]l[eé](fon[eo]?|phone)|手机|电话",
    ),
}
_LONG_NUMBER = re.compile(r"(?!.*[.,]\d\d?$)\+?[A-Z]{0,2}([-. ()/]*\d){7,19}[A-Z]?")
_POSSIBLE = re.compile(r"(?m)@|^(?!-?\d*\.\d*$)(?=.{7,60}$).*\d\d.?\d.?\d")
_MOST_CELLS = 0.8
_IN_TEXT = rf"({_IBAN}|{_CARD}|{_NATIONAL_ID}|{_PHONE}|\d{{3}}-\d{{4}})\b|\d{{7,}}"


def identifier_in(name: str, cells: Cells) -> str | None:
    """What the column holds, such as "phone numbers", if its cells each stand for a person."""
    if cells.dtype.kind in "mMb" or cells.holds_lists:
        return None
    if cells.holds_numbers:  # Spelling numbers is slow, and few are long enough.
        numbers = cells.numbers
        if numbers is None or not np.fmax.reduce(numbers, initial=0) >= 1e6:
            return None
    elif any(cells.probe) and not _POSSIBLE.search("\n".join(cells.probe)):
        return None
    some = Cells(cells.column.iloc[spread(len(cells), 1000)], cells.missing)
    values = [some.spellings[place] for place in np.flatnonzero(some.is_filled)[:100]]
    if not values or np.median([len(value) for value in values]) > 100:
        return None
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip()
    are_round = _most(values, r"\d+000")  # Amounts, then.
    for what, (shape, names) in _SIGNS.items():
        named = rf"(?i)(^|[^a-z])({names}) ?(no|nr|num|number|nummer|号码?|\d)?$"
        is_named = names and re.search(named, words) and _most(values, _LONG_NUMBER)
        if not are_round and (is_named or _most(values, shape)):
            return what
    is_card = len(values) >= 5 and _most(values, r"[2-6]\d{3}([- ]?\d){10,15}")
    return "card or account numbers" if is_card and all(map(_passes_luhn, values[:5])) else None


def without_identifiers(texts: pa.Array) -> pa.Array:
    """The texts with one symbol for any email address, and another for any long number."""
    has_at = pc.match_substring(texts, "@")
    texts = _replaced(texts, has_at, r"[\w.+%'-]+@[\w-]+(\.[\w-]+)+", " ✉ ")
    has_digits = pc.match_substring_regex(texts, r"\d(\D{0,2}\d){5}|[*Xx][- ]?\d{4}")
    return _replaced(texts, has_digits, _IN_TEXT, " ☎ ")


def _replaced(texts: pa.Array, suspects: pa.Array, pattern: str, symbol: str) -> pa.Array:
    """A long pattern is slow to compile and to try, so only the suspects meet it."""
    if not pc.any(suspects).as_py():
        return texts
    changed = pc.replace_substring_regex(texts.filter(suspects), pattern, symbol)
    return pc.replace_with_mask(texts, suspects, changed)


def _most(values: list[str], pattern: str | re.Pattern[str]) -> bool:
    matches = re.compile(pattern).fullmatch
    if not any(matches(value[:200]) for value in values[:10]):
        return False
    return sum(bool(matches(value[:200])) for value in values) >= _MOST_CELLS * len(values)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in re.findall(r"\d", number)][::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
