"""Cutting one cell into its tags."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns.spellings import tidy
from tritrain.tables.cells import MISSING_MARKS, spell
from tritrain.tables.readers.blocks import NestedJson

NO_TAG = "none"

# A strong separator is never part of a tag. A weak one may be, as in "Food, drink" and "I/O".
STRONG = re.compile(r"\s*[;；|｜、\n\r\t]\s*")
COMMA, SLASH = re.compile(r"\s*[,，]\s*"), re.compile(r"\s*[/／]\s*")
WEAK = (COMMA, SLASH)
HASH = re.compile(r"[\s,;|，；]*[#＃](?=[^\s#,;|])")

_NO_TAG_WORDS = {NO_TAG, "(none)", "no tag", "no tags"}
_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"{_QUOTED}|-?\d+(?:\.\d*)?|null|None|nan")
_LIST = re.compile(rf"[\[({{]\s*(?:(?>{_ITEM.pattern})(?:\s*,\s*|\s+|(?=[\])}}])))*+[\])}}]")
_NUMBER = re.compile(r"[-+]?[\d.,/ ]+")


def is_collection(cell: Any) -> bool:
    return isinstance(cell, _COLLECTIONS)


def holds_lists(cells: pd.Series) -> bool:
    """Whether the column stores lists, as frames, Parquet and JSON can."""
    if isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dtype.type is list
    return cells.dtype == object and any(
        is_collection(cell) or (isinstance(cell, NestedJson) and cell[0] == "[") for cell in cells
    )


def as_text(cell: Any) -> str:
    """A cell as text. A collection becomes a list's text, from which `listed` gets it back."""
    if not is_collection(cell):
        return spell(cell)
    items = [item.item() if isinstance(item, np.generic) else item for item in cell]
    items = [item if type(item) is int else spell(item) for item in items]
    return json.dumps(sorted(items, key=str), ensure_ascii=False)


def listed(text: str) -> list[str | int] | None:
    """The items of a list's text, as Python, NumPy or JSON write it. None for other text.

    >>> listed("['a, b' 'c']"), listed("[3, 1]"), listed("set()"), listed("(0, 5]")
    (['a, b', 'c'], [3, 1], [], None)
    """
    if text == "set()":
        return []
    if text[:1] + text[-1:] not in ("[]", "()", "{}") or not _LIST.fullmatch(text):
        return None
    return [item for found in _ITEM.findall(text) if (item := _item(found)) != ""]


def _item(text: str) -> str | int:
    if text.isalpha():  # null, None or nan
        return ""
    if text[0] not in "'\"":
        return int(text) if re.fullmatch(r"0|-?[1-9]\d{0,17}", text) else text
    try:
        if text[0] == '"':
            return spell(json.loads(text, strict=False)).strip()
        with warnings.catch_warnings(action="ignore"):
            return spell(ast.literal_eval(text)).strip() if "\\" in text else text[1:-1].strip()
    except (ValueError, SyntaxError):  # A backslash that escapes nothing.
        return text[1:-1].strip()


def key(tag: Any) -> str:
    """What all spellings of a tag share."""
    return tidy(spell(tag)).casefold()


def means_no_tag(text: Any) -> bool:
    return key(text) in _NO_TAG_WORDS


def is_number_like(text: str) -> bool:
    """Such as 1,200 or 3/4."""
    return bool(_NUMBER.fullmatch(text))


def has_hashtags(text: str) -> bool:
    return bool(HASH.match(text)) and text.lower() not in MISSING_MARKS


def cut(text: str, separator: re.Pattern[str]) -> list[str]:
    if text.lower() in MISSING_MARKS:  # N/A
        return [text]
    return [part for each in separator.split(text) if (part := each.strip())]


def pieces(text: str) -> list[str]:
    """A text cut wherever there is no doubt. A list whose items lack quotes loses its brackets."""
    if text[:1] + text[-1:] in ("[]", "{}") and not set("[]{}") & set(text[1:-1]):
        return [part for piece in cut(text[1:-1], STRONG) for part in cut(piece, COMMA)]
    found = cut(text, STRONG)
    return [tag for p in found for tag in (cut(p, HASH) if has_hashtags(p) else [p])]


def split(text: str, cut_further: Callable[[str], Iterable[str]]) -> list[str | int]:
    """A cell's tags. `cut_further` decides about the weak separators in a piece."""
    items = listed(text)
    if items is None:
        items = [tag for piece in pieces(text) for tag in cut_further(piece)]
    return [item for item in items if item != "" and not means_no_tag(item)]


def loose_key(text: str) -> frozenset[str]:
    """What any two ways to type the same tags share, whatever their order and separator."""
    if is_number_like(text):
        return frozenset([key(text)])
    tags = split(text, lambda piece: [piece])
    return frozenset(key(c) for tag in tags for b in cut(str(tag), COMMA) for c in cut(b, SLASH))
