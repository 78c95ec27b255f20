"""How a column writes its amounts, so that answers look like them."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.tables.cells import Cells, join, spread
from tritrain.targets.amounts.durations import (
    Clock,
    as_durations,
    clock_of,
    digits,
    spell_durations,
)
from tritrain.targets.amounts.numbers import AFFIXED, MULTIPLES, usual_affixes
from tritrain.targets.amounts.rounding import decimals_of

_JUDGED = 1000
_MOST_DECIMALS, _LARGEST_WHOLE = 15, 1e15


@dataclass(frozen=True)
class AmountNotation:
    """`decimals` are those of the values: 12.5% has three."""

    prefix: str = ""
    suffix: str = ""
    decimal: str | None = None  # The mark, if the cells or the table show it.
    thousands: str = ""
    decimals: int = 0
    is_padded: bool = False  # As 12.50 is.
    brackets: bool = False  # Around a negative amount, as in accounts.
    is_float: bool = False
    clock: Clock | None = None  # For durations.

    @classmethod
    def of(cls, cells: Cells, amounts: np.ndarray, decimal: str | None) -> Self:
        """`amounts` are the cells as read, with NaN for the others."""
        rows = np.flatnonzero(~np.isnan(amounts))
        precision = 1e-7 if is_single(cells) else 1e-14
        decimals = int(decimals_of(amounts[rows], precision).max(initial=0))
        if clock := clock_of(cells):
            return cls(decimal=decimal, decimals=decimals, clock=clock)
        if cells.holds_numbers or not len(rows):
            return cls(decimal=decimal, decimals=decimals, is_float=cells.dtype.kind == "f")
        codes, spellings = cells.distinct
        typed = spellings.take(codes[rows[spread(len(rows), _JUDGED)]]).to_pylist()
        numbers = [found["digits"] for cell in typed if (found := AFFIXED.fullmatch(cell))]
        parts = [each.partition(decimal or ".") for each in numbers]
        separators = Counter(
            mark for whole, *_ in parts for mark in re.findall(r"[^\deE+-]", whole)
        )
        lengths, (prefix, suffix) = {len(fraction) for *_, fraction in parts}, usual_affixes(cells)
        is_padded = len(lengths) == 1 and max(lengths) > 1 and any(d[-1] == "0" for d in numbers)
        if is_padded and not any("e" in each.lower() for each in numbers):
            decimals = max(lengths) + 2 * (suffix.strip() == "%")
        thousands = separators.most_common(1)[0][0] if separators else ""
        brackets = any(cell.endswith(")") for cell in typed)
        return cls(prefix, suffix, decimal, thousands, decimals, is_padded, brackets)

    @property
    def is_percent(self) -> bool:
        return self.suffix.strip() == "%"

    def usual_decimals(self, decimals: int) -> int:
        """Money has cents or none."""
        is_money = "Sc" in map(unicodedata.category, self.prefix + self.suffix)
        return (
            2 if decimals == 1 and is_money and self.suffix.strip() not in MULTIPLES else decimals
        )

    def needs_text(self, among_text: bool) -> bool:
        """Whether plain numbers would not do, in a table whose numbers are text or are not."""
        if self.clock:
            return among_text or self.clock != "stored"
        is_spelled = self.is_padded or self.decimal == ","
        return bool(self.prefix or self.suffix or self.thousands or (among_text and is_spelled))

    def typed(self, amounts: np.ndarray, decimals: int) -> Any:
        """As numbers of the column's kind."""
        if self.clock:
            return as_durations(amounts).array
        if decimals > 0 or self.is_float or np.any(np.abs(amounts) > _LARGEST_WHOLE):
            return amounts
        return pd.arrays.IntegerArray(np.nan_to_num(amounts).astype(np.int64), np.isnan(amounts))

    def spell(self, amounts: np.ndarray, decimals: int) -> pa.Array:
        """As text, with null for NaN.

        >>> AmountNotation("$", thousands=",").spell(np.array([1234567.5, -3]), 2).to_pylist()
        ['$1,234,567.50', '-$3.00']
        """
        shown = np.abs(np.nan_to_num(amounts)) * (100 if self.is_percent else 1)
        places = max(decimals - 2 * self.is_percent, 0)
        steps = np.rint(shown * 10.0**places)
        if places > _MOST_DECIMALS or np.any(steps > 1000 * _LARGEST_WHOLE):
            text = pc.replace_substring(digits(shown), ".", self.decimal or ".")
        else:
            whole, fraction = np.divmod(steps.astype(np.int64), 10**places)
            end = join(self.decimal or ".", digits(fraction, places)) if places else ""
            if self.clock:
                text = spell_durations(whole, end, self.clock)
            else:
                text = join(self._grouped(whole), end)
        text = join(self.prefix, text, self.suffix)
        if np.any(is_negative := (amounts < 0) & (steps > 0)):
            signed = join("(", text, ")") if self.brackets else join("-", text)
            text = pc.if_else(is_negative, signed, text)
        return pc.if_else(np.isnan(amounts), None, text) if np.isnan(amounts).any() else text

    def _grouped(self, whole: np.ndarray) -> pa.Array:
        if not self.thousands or whole.max(initial=0) < 1000:
            return digits(whole)
        higher, last = np.divmod(whole, 1000)
        padded = join(self._grouped(higher), self.thousands, digits(last, 3))
        return pc.if_else(higher > 0, padded, digits(last))


def is_single(cells: Cells) -> bool:
    """Whether the numbers are stored in single precision, whose last digits are noise."""
    return bool(cells.dtype.kind == "f" and cells.dtype.itemsize < 8)
