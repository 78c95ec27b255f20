"""What a cell of an xlsx sheet can hold, and how much room its text takes."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from tritrain.errors import InputError

MOST_CHARACTERS = 32_767

_WIDEST = 50  # of the columns that tritrain sizes, in characters
_NOT_IN_XML = r"\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff"
_LIKE_AN_ESCAPE = r"_(?=x[0-9A-Fa-f]{4})"


def check_room(amount: int, most: int, unit: str) -> None:
    if amount > most:
        raise InputError(
            f"An xlsx sheet has no room for more than {most:,} {unit}. "
            "Use --format csv or --format parquet."
        )


def is_exact_number(value: Any) -> bool:
    """Whether a number cell holds the value without rounding. A long id becomes text."""
    if isinstance(value, int):
        return abs(value) <= 2**53
    if isinstance(value, Decimal):
        return Decimal(repr(float(value))) == value
    return isinstance(value, float) and math.isfinite(value)


def escaped(text: str, in_attribute: bool = False) -> str:
    r"""With the format's own escape for what XML cannot hold.

    >>> escaped("a\x01 _x0041_")
    'a_x0001_ _x005F_x0041_'
    """
    spaces = r"\t\n" * in_attribute
    pattern = f"[{_NOT_IN_XML}{spaces}]|{_LIKE_AN_ESCAPE}"
    return re.sub(pattern, lambda match: f"_x{ord(match[0]):04X}_", text)


def column_width(texts: Iterable[str]) -> float:
    return min(max(map(_width, texts), default=0), _WIDEST)


def count_lines(text: str) -> int:
    """How many it takes when it is wrapped in the widest column."""
    return sum(math.ceil(_width(line) / _WIDEST) for line in text.split("\n"))


def _width(text: str) -> int:
    """With room for bold type, and for the button of a filter or a dropdown."""
    n_wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text[:1_000])
    return round(1.15 * (len(text) + n_wide)) + 4
