"""What a column holds, judged from its cells: numbers, dates, categories, free text or ids."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tritrain.tables.columns.cells import MISSING_MARKS, MISSING_NUMBER_MARKS, Cells, spread
from tritrain.tables.columns.column import Column
from tritrain.tables.columns.dates import read_dates
from tritrain.tables.columns.names import quoted
from tritrain.tables.columns.numbers import read_numbers
from tritrain.tables.columns.options import Kind
from tritrain.tables.columns.reading import Reading
from tritrain.tables.columns.spellings import group_spellings

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
NEARLY_UNIQUE = 0.9
FEWEST_IDS = 10  # In fewer rows, any column may be unique.

_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s,;|{UNSPACED}]+")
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


def examine(name: str, cells: Cells, kind: Kind | None, case: str | None = None) -> Finding:
    """Read a column as `kind`, or as what it seems to hold."""
    if kind is None:
        if cells.is_categorical or cells.dtype.kind == "b":
            kind = "category"
        elif cells.moments is not None:
            kind = "date"
        elif found := _as_measured(name, cells):
            return found
        else:
            return examine_words(name, cells, case)
    if kind == "category":
        return _as_category(name, cells, case)
    column = Column(name, kind, "free text" if kind == "text" else f"{kind}s")
    return Finding(column, cells, column.read(cells))


def examine_words(name: str, cells: Cells, case: str | None) -> Finding:
    """Read a column that holds neither numbers nor dates."""
    values = cells.distinct[1]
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
    if not cells.holds_numbers:
        probe = cells.text.take(spread(len(cells), 64)).to_pylist()
        probe = [cell for cell in map(str.strip, probe) if cell.lower() not in MISSING_NUMBER_MARKS]
        n_numeric = sum(len(cell) < 64 and bool(re.search(r"\d", cell)) for cell in probe)
        if len(probe) >= 8 and n_numeric < len(probe) / 4:
            return None
        if _are_padded_codes(probe):
            return None
    # A sample rules out most columns of words at a small part of the cost.
    sample = cells
    if len(cells) > 4 * _SAMPLED_ROWS:
        sample = Cells(cells.column.iloc[spread(len(cells), _SAMPLED_ROWS)], cells.missing)
    for kind, read in (("number", read_numbers), ("date", read_dates)):
        reading = read(sample, None)
        if sample is not cells and (reading.blank.all() or np.mean(reading.odd) < 0.6):
            reading = read(cells, None)
        if len(reading.odd) != len(cells) or not _is_mostly_read(cells, reading):
            continue
        if kind == "number" and _may_be_days(reading.values):
            days = read_dates(cells, None)
            if np.array_equal(days.odd, reading.odd):
                return Finding(Column(name, "date", "dates such as 20240131"), cells, days)
        return Finding(Column(name, kind, f"{kind}s"), cells, reading)  # type: ignore[arg-type]
    return None


def _are_padded_codes(cells: list[str]) -> bool:
    """Whether these are codes such as 007 or 02134, which are names and not amounts."""
    return any(re.fullmatch("0[0-9]{2,}", cell) for cell in cells) and all(map(str.isalnum, cells))


def _may_be_days(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values) > 1900_00_00 and np.fmax.reduce(values) < 2100_00_00)


def _is_mostly_read(cells: Cells, reading: Reading) -> bool:
    """Whether the cells that could not be read are strays, or stand for "not known"."""
    n_odd = np.count_nonzero(reading.odd)
    n_read = len(cells) - np.count_nonzero(reading.blank) - n_odd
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
