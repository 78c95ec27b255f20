"""What a column holds, judged from its cells: numbers, dates, categories, free text or ids."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tritrain.columns.column import Column
from tritrain.columns.options import Kind
from tritrain.columns.parsed import Reading
from tritrain.columns.spellings import group_spellings
from tritrain.tables.cells import MISSING_MARKS, MISSING_NUMBER_MARKS, Cells, spread, trim
from tritrain.tables.names import quoted

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
NEARLY_UNIQUE = 0.9
FEWEST_IDS = 10  # In fewer rows, any column may be unique.

_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s,;|{UNSPACED}]+")
# Every number and date has this, and most words and codes, such as A11, do not.
_NUMERAL = re.compile(r"(?m)^([^\w\n]*|\w{1,3}[^\w\n]+|[A-Z]{3}|kr|zł|Kč)\d|\d[^\w\n]+\d|\d{4}")
_DATE_DIGITS = re.compile(r"\d\D+\d|\d{4}")
_DIGITS = re.compile(r"(-?[0-9.]*\n)*-?[0-9.]*")
_LONG_DIGITS = re.compile(r"(?m)^[0-9]{3,}$")
_WITH_UNIT = re.compile(r"[-+]?[0-9][0-9.,]*[ \xa0]?((?:°|[^\W\d_])(?:[^\W\d_]|[/²³]){0,9})")
_SAMPLED_VALUES = 300
_SAMPLED_ROWS = 2000
_FEW_LEVELS = 64


@dataclass(eq=False)
class Finding:
    """A column as it has been understood so far."""

    column: Column
    cells: Cells
    reading: Reading
    notes: list[str] = field(default_factory=list)
    is_id: bool = False

    @cached_property
    def whole_numbers(self) -> np.ndarray | None:
        """The values, if they are whole numbers that differ often enough to number the rows."""
        if self.column.kind != "number":
            return None
        known = self.reading.known
        top = known[:200].tolist()
        if not top or not all(map(float.is_integer, top)) or len(set(top)) < len(top) / 4:
            return None
        return known if np.all(known == np.rint(known)) else None


def examine(name: str, cells: Cells, kind: Kind | None, case: str | None = None) -> Finding:
    """Read a column as `kind`, or as what it seems to hold."""
    if kind is None:
        if cells.holds_booleans or (cells.is_categorical and cells.dtype.ordered):
            kind = "category"
        elif cells.moments is not None:
            kind = "date"
        else:
            measured = None if cells.is_categorical else _as_measured(name, cells)
            return measured or examine_words(name, cells, case)
    if kind == "category":
        return _as_category(name, cells, case)
    column = Column(name, kind, "free text" if kind == "text" else f"{kind}s")
    return Finding(column, cells, column.read(cells))


def examine_words(name: str, cells: Cells, case: str | None) -> Finding:
    """Read a column that holds neither numbers nor dates."""
    values = cells.distinct[1]
    if len(values) <= 5:
        return _as_category(name, cells, case)
    filled = np.flatnonzero(~cells.is_mark(values, MISSING_MARKS) & (cells.counts > 0))
    n_values, n_filled = len(filled), int(cells.counts[filled].sum())
    uniqueness = n_values / max(n_filled, 1)
    if n_values <= 5 or (n_values <= 20 and uniqueness <= 0.5):
        return _as_category(name, cells, case)
    sample = values.take(filled[spread(n_values, _SAMPLED_VALUES)]).to_pylist()
    words = [_WORD.findall(value[:400]) for value in sample]
    lengths = np.array([len(found) for found in words])
    are_phrases = np.mean(lengths > 1) >= 0.5
    recombines = n_values > 50 and len({word for found in words for word in found}) < len(words) / 2
    if lengths.mean() >= 4 or (
        are_phrases and n_values >= FEWEST_IDS and (uniqueness > 0.5 or recombines)
    ):
        return examine(name, cells, "text")
    is_id = n_filled >= FEWEST_IDS and uniqueness >= NEARLY_UNIQUE
    found = _as_category(name, cells, case, repeated_only=is_id)
    found.is_id = is_id
    return found


def _as_measured(name: str, cells: Cells) -> Finding | None:
    """The column as numbers or dates, if it is that."""
    probe = []
    if not cells.holds_numbers:
        probe = [c for c in map(str.strip, cells.probe) if c.lower() not in MISSING_NUMBER_MARKS]
    joined = "\n".join(probe)
    if probe and not _NUMERAL.search(joined) and not _has_many_numerals(cells):
        return None
    if _LONG_DIGITS.search(joined) and _has_codes(cells):
        return None
    unit = _unit(probe)
    number = Column(name, "number", f"numbers in {unit}" if unit else "numbers", unit=unit)
    date = Column(name, "date", "dates")
    # A sample rules out a kind at a small part of the cost.
    is_sampled = len(cells) > 4 * _SAMPLED_ROWS and not _DIGITS.fullmatch(joined)
    may_be_date = not _NUMERAL.search(joined) or any(map(_DATE_DIGITS.search, probe))
    for column in (number, date) if may_be_date else (number,):
        if is_sampled and _is_hopeless(column, cells):
            continue
        reading = column.read(cells)
        if not _is_mostly_read(cells, reading):
            continue
        if column is number and _may_be_days(reading.values):
            days = date.read(cells)
            if np.array_equal(days.odd, reading.odd):
                return Finding(date, cells, days)
        return Finding(column, cells, reading)
    return None


def _has_many_numerals(cells: Cells) -> bool:
    values = cells.distinct[1]
    sample = (
        cells.spellings if len(values) <= _SAMPLED_VALUES else values[:_SAMPLED_VALUES].to_pylist()
    )
    return sum(bool(_NUMERAL.search(value[:64])) for value in sample) >= len(sample) / 4


def _has_codes(cells: Cells) -> bool:
    """Whether digits are names and not amounts: padded, as 007 is, or too long for a float."""
    if all(len(cell) > 16 and cell.isdigit() for cell in cells.probe if cell):
        return True
    top = trim(cells.text[: 5 * _SAMPLED_ROWS])
    from_zero = top.filter(pc.starts_with(top, "0")).unique().to_pylist()
    if not any(map(_LONG_DIGITS.fullmatch, from_zero)):
        return False
    return not pc.any(pc.match_substring_regex(top, "^-[0-9]|[.,][0-9]")).as_py()


def _unit(probe: list[str]) -> str:
    """What follows the number in nearly every cell, as in "12 kg", if anything does."""
    if not any(map(_WITH_UNIT.fullmatch, probe[:3])):
        return ""
    units = Counter(match[1] for match in map(_WITH_UNIT.fullmatch, probe) if match)
    unit, count = units.most_common(1)[0]
    return unit if len(units) == 1 and count >= 0.9 * len(probe) else ""


def _is_hopeless(column: Column, cells: Cells) -> bool:
    start = len(cells) // 2
    sample = pd.concat([cells.column.iloc[i : i + _SAMPLED_ROWS] for i in (0, start)])
    return bool(column.read(Cells(sample, cells.missing)).odd.mean() > 0.9)


def _may_be_days(values: np.ndarray) -> bool:
    """Whether numbers are all in the range of dates such as 20240131."""
    if not len(values) or values[0] < 1900_00_00:
        return False
    return bool(np.fmin.reduce(values) > 1900_00_00 and np.fmax.reduce(values) < 2100_00_00)


def _is_mostly_read(cells: Cells, reading: Reading) -> bool:
    """Whether the cells that could not be read are strays, or stand for "not known"."""
    n_odd = int(np.count_nonzero(reading.odd))
    n_read = len(cells) - int(np.count_nonzero(reading.blank)) - n_odd
    if cells.holds_numbers:
        return True
    if n_read <= n_odd / 2 or n_read == n_odd == 1:
        return False
    if n_odd <= max(1, 0.02 * n_read):
        return True
    codes = cells.distinct[0]
    n_words = len(pd.unique(codes[reading.odd]))
    n_values = len(pd.unique(codes[~reading.odd & ~reading.blank]))
    return n_values >= 12 and (n_odd <= 0.1 * n_read or n_words <= min(5, n_values / 6))


def _as_category(name: str, cells: Cells, case: str | None, repeated_only: bool = False) -> Finding:
    kept = ~cells.is_mark(cells.distinct[1], MISSING_MARKS)
    if "NA" not in cells.missing and len(kept) < 300 and "NA" in cells.spellings:
        others = [cells.spellings[place] for place in np.flatnonzero(kept)]
        if others and all(re.fullmatch("[A-Z]{2,5}", other) for other in others):
            kept[cells.spellings.index("NA")] = True  # Namibia, or North America.
    blank = ~kept
    if repeated_only:
        kept = kept & (cells.counts > 1)
    groups = group_spellings(cells, kept, case)
    ranks = list(range(len(groups.names)))
    ordered = cells.is_categorical and bool(cells.dtype.ordered)
    if ordered:
        ranks.sort(key=groups.members.__getitem__)
    elif len(ranks) > _FEW_LEVELS:  # Among so many, a value seen once is a name and no help.
        ranks = [rank for rank in ranks if groups.counts[rank] > 1]
    places = np.full(len(kept), -1)
    for place, rank in enumerate(ranks):
        for member in groups.members[rank]:
            places[member] = place
    n_values = np.count_nonzero(~blank & (cells.counts > 0)) if repeated_only else len(groups.names)
    levels = tuple(groups.names[rank] for rank in ranks)
    column = Column(name, "category", f"{n_values:,} different values", None, levels, ordered)
    codes = cells.distinct[0]
    reading = Reading(places[codes], blank[codes], ((places < 0) & ~blank)[codes])
    notes = []
    if groups.merged:
        notes.append(f"In {name!r}, spellings were read as one value: {groups.describe_merged()}.")
    if groups.doubtful:
        notes.append(
            f"In {name!r}, {quoted(groups.doubtful[0])} were kept apart. "
            "--label-case merge reads them as one value."
        )
    return Finding(column, cells, reading, notes)
