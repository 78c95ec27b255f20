"""A column of amounts as numbers, with what stands around their digits."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from tritrain.columns.numbers import parse_numbers
from tritrain.columns.parsed import Parsed
from tritrain.tables.cells import Cells, spread
from tritrain.targets.amounts.durations import clock_of, parse_durations

AFFIXED = re.compile(
    r"(?P<prefix>[^\d.,]*(?:[^\W\d]\. ?)?)(?P<digits>[.,]?\d.*?)"
    r"(?P<suffix>\D*(?:(?<=[mt])[23])?)"  # As in m2 and ft3.
)

_SIGNS = re.compile(r"[-+−–()']")
_UNIT = re.compile(r"(?:°|[^\W\d_])(?:[^\W\d_]|[/²³. ]){0,15}[23]?")
MULTIPLES = ("k", "K", "M", "B", "bn", "mn", "万", "亿")
_JUDGED = 1000


def affixes(cell: str) -> tuple[str, str] | None:
    """What stands before a number and after it, without its sign.

    >>> affixes("-$1,200.50"), affixes("12 kg"), affixes("none")
    (('$', ''), ('', ' kg'), None)
    """
    found = AFFIXED.fullmatch(cell.strip())
    if found is None:
        return None
    return _SIGNS.sub("", found["prefix"]).lstrip(), _SIGNS.sub("", found["suffix"]).rstrip(".")


def usual_affixes(cells: Cells) -> tuple[str, str]:
    """Those that most of the numbers have."""
    if cells.holds_numbers:
        return "", ""
    spellings = cells.distinct[1]
    typed = spellings.take(spread(len(spellings), _JUDGED)).to_pylist()
    counts = Counter(filter(None, map(affixes, typed)))
    return counts.most_common(1)[0][0] if counts else ("", "")


def parse_amounts(
    cells: Cells, decimal: str | None, usual: tuple[str, str] | None = None
) -> Parsed:
    """A number in another unit or currency than the `usual` affixes name is not read."""
    if clock := clock_of(cells):
        return parse_durations(cells, clock)
    prefix, suffix = (each.strip() for each in usual or usual_affixes(cells))
    parsed = parse_numbers(cells, decimal, suffix if _UNIT.fullmatch(suffix) else "")
    if cells.holds_numbers or not (prefix or suffix or _has_percent(cells)):
        return parsed
    codes, spellings = cells.distinct
    marks = pc.replace_substring_regex(spellings, r"[-+−–()'’.,\pZ\d]|[eE][-+]?\d+$", "")
    own = re.sub(r"[.\s\d]", "", prefix + suffix)
    is_usual, is_bare, is_percent = (
        pc.equal(marks, mark).to_numpy(zero_copy_only=False)[codes] for mark in (own, "", "%")
    )
    values = parsed.values
    if own == "%" or not own:  # Among percentages, 15 may be 15%, and so may 0.15.
        is_other = is_bare if own else is_percent
        values = _nearest_scale(values, is_other, 0.01 if own else 100)
        is_usual |= is_other | (not own)
    elif suffix not in MULTIPLES:
        is_usual |= is_bare
    odd = parsed.odd | ~(is_usual | parsed.blank)
    return replace(parsed, values=np.where(odd, np.nan, values), odd=odd)


def _has_percent(cells: Cells) -> bool:
    return bool(pc.any(pc.ends_with(cells.distinct[1], "%")).as_py())


def _nearest_scale(values: np.ndarray, is_other: np.ndarray, factor: float) -> np.ndarray:
    """The other values times the factor, where that brings them nearer to the usual size."""
    sizes = np.abs(values[~is_other])
    usual = np.median(sizes[sizes > 0]) if np.any(sizes > 0) else 0.1 * max(factor, 1)
    middle = usual / factor**0.5
    is_nearer = np.abs(values) > middle if factor < 1 else np.abs(values) < middle
    return np.where(is_other & is_nearer, values * factor, values)
