"""What numbers and dates share: stray words among them, and more than one way to write them."""

import re
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tritrain.columns.kinds.base import Column, Finding
from tritrain.columns.parsed import Parsed
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells, trim

# Every number and date has this, and most words and codes, such as A11, do not.
_NUMERAL = re.compile(
    r"(?m)^([^\w\n]*|\w{1,3}[^\w\n]+|[A-Z]{3}|kr|zł|Kč)\d|\d[^\w\n]+\d|\d{4}|^\w+[-/]\d\d$"
)
_DIGITS = re.compile(r"-?[0-9.]*")
_LONG_DIGITS = re.compile(r"[0-9]{3,}")
_REMARKED = (
    r"^[^\pL\pN]{0,3}\d[\d.,/-]*( ?[\p{Sc}%])?(\s*[(（\[*]|[\s,;:-]+\pL|\p{Han})"
    r"|^([~≈<>≤≥]=?|\pL{2,}\.?:? ) ?\p{Sc}?\d[\d.,]*$"
)
_SAMPLED_ROWS = 2000


@dataclass(frozen=True)
class Measured(Column):
    convention_option: ClassVar[str]  # The field of `ColumnOptions` that states the convention.
    usual_convention: ClassVar[str | None] = None
    command_advice: ClassVar[str]  # What to do about a doubtful cell in a table,
    frame_advice: ClassVar[str]  # and in an estimator's frame.

    convention: str | None = None  # The decimal mark or the date order, if one is known.

    def may_assume_usual(self, parsed: Parsed) -> bool:
        """Whether doubtful cells can be read by the usual convention, though nothing proves it."""
        return False

    def if_mostly_read(self, cells: Cells) -> Finding | None:
        """The finding, if the cells that cannot be read are strays, or stand for "not known"."""
        # A sample rules out a kind at a small part of the cost.
        if len(cells) > 4 * _SAMPLED_ROWS and not all(map(_DIGITS.fullmatch, cells.probe)):
            runs = [cells.column.iloc[i : i + _SAMPLED_ROWS] for i in (0, len(cells) // 2)]
            if self.parse(Cells(pd.concat(runs), cells.missing)).odd.mean() > 0.9:
                return None
        found = self.examine(cells)
        return found if self._are_strays(cells, found.parsed) else None

    def _are_strays(self, cells: Cells, parsed: Parsed) -> bool:
        n_odd = int(np.count_nonzero(parsed.odd))
        n_read = len(cells) - int(np.count_nonzero(parsed.blank)) - n_odd
        if n_read <= n_odd / 2 or n_read == n_odd == 1:
            return False
        if n_odd <= max(1, 0.02 * n_read):
            return True
        codes, spellings = cells.distinct
        n_values = len(pd.unique(codes[~parsed.odd & ~parsed.blank]))
        words = codes[parsed.odd]
        if n_values >= 8 and n_read > n_odd:  # As in 131.77 (refunded), a remark is no other kind.
            is_remarked = pc.match_substring_regex(spellings.take(words), _REMARKED)
            words = words[~is_remarked.to_numpy(zero_copy_only=False)]
        is_few = len(words) <= 0.1 * n_read or len(pd.unique(words)) <= min(5, n_values / 6)
        return not len(words) or (n_values >= 12 and is_few)


def probe_numerals(cells: Cells) -> list[str] | None:
    """A few filled cells, or None if the column plainly holds neither numbers nor dates."""
    if cells.is_categorical or cells.holds_booleans or cells.holds_lists:
        return None
    probe = [c for c in map(str.strip, cells.probe) if c.lower() not in MISSING_NUMBER_MARKS]
    if probe and not _NUMERAL.search("\n".join(probe)):
        sample = cells.distinct[1][:300].to_pylist()
        if sum(bool(_NUMERAL.search(value[:64])) for value in sample) < len(sample) / 4:
            return None
    return None if any(map(_LONG_DIGITS.fullmatch, probe)) and _has_codes(cells) else probe


def _has_codes(cells: Cells) -> bool:
    """Whether digits are names and not amounts: padded, as 007 is, or too long for a float."""
    if all(len(cell) > 16 and cell.isdigit() for cell in cells.probe if cell):
        return True
    top = trim(cells.text[: 5 * _SAMPLED_ROWS])
    from_zero = top.filter(pc.starts_with(top, "0")).unique().to_pylist()
    if not any(map(_LONG_DIGITS.fullmatch, from_zero)):
        return False
    return not pc.any(pc.match_substring_regex(top, "^-[0-9]|[.,][0-9]")).as_py()
