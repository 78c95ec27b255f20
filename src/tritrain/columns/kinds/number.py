"""A column of numbers."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns.dates import parse_dates
from tritrain.columns.kinds.base import Finding
from tritrain.columns.kinds.measured import Measured, probe_numerals
from tritrain.columns.numbers import parse_numbers
from tritrain.columns.parsed import Parsed
from tritrain.columns.profile import HIGH, LOW, LOWER_HALF, UPPER_HALF, Profile, Shift, usual_range
from tritrain.tables.cells import Cells

_WITH_UNIT = re.compile(r"[-+]?[0-9][0-9.,]*[ \xa0]?((?:°|[^\W\d_])(?:[^\W\d_]|[/²³]){0,9})")


@dataclass(frozen=True)
class Number(Measured):
    kind = option = "number"
    stored_as = "number column"
    convention_option, usual_convention = "decimal", "."
    command_advice = "Pass --decimal . or --decimal , to say which is the decimal mark."
    frame_advice = "Convert the column to numbers first."

    unit: str = ""  # What follows every number, such as "kg".

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        found = None
        if cells.holds_numbers:
            found = cls.assume(name, cells)
        elif cells.moments is None and (probe := probe_numerals(cells)) is not None:
            unit = _unit(probe)
            column = cls(name, f"numbers in {unit}" if unit else "numbers", unit=unit)
            found = column.if_mostly_read(cells)
        return None if found is None or _are_days(found) else found

    def parse(self, cells: Cells) -> Parsed:
        return parse_numbers(cells, self.convention, self.unit)

    def may_assume_usual(self, parsed: Parsed) -> bool:
        if "," in (parsed.doubtful or ""):  # $1,200 is not a dollar and twenty cents.
            return bool(re.search("[$£¥₹₩元円]|USD|GBP", parsed.doubtful or ""))
        # 1.200 beside 950 may well be the larger. Beside 2.750 alone, at worst the unit is off.
        return not parsed.mixed_scale

    def differs(self, copy: pd.Series, original: pd.Series) -> np.ndarray:
        return ~np.isclose(copy, original, 1e-4, 1e-9, equal_nan=True)

    def decode(self, values: np.ndarray, seen: pd.Series) -> Any:
        is_stored = Cells(seen).holds_numbers and seen.dtype.kind != "m"
        return numbers_like(values, seen) if is_stored else None

    def profiled(self, parsed: Parsed) -> Self:
        return replace(self, profile=Profile.of(parsed, usual_range(parsed)))

    def shifts(self, edges: tuple[float, ...]) -> list[Shift]:
        low, middle, high = (f"{edge:,.12g}" for edge in edges)
        return [
            Shift([LOW, HIGH], 0.05, f"lie outside {low} to {high}"),
            Shift([LOW, LOWER_HALF], 0.25, f"are at most {middle}"),
            Shift([UPPER_HALF, HIGH], 0.25, f"are above {middle}"),
        ]


def numbers_like(values: np.ndarray, template: pd.Series) -> pd.Series:
    """Made-up numbers in the template's dtype, or as floats if that cannot hold them."""
    dtype = template.dtype
    if dtype.kind in "iub":
        if isinstance(dtype, np.dtype) and np.isnan(values).any():
            return pd.Series(values)
        low, high = 0, 1
        if dtype.kind != "b":
            bounds = np.iinfo(f"{dtype.kind}{dtype.itemsize}")
            low, high = max(bounds.min, -(2**53)), min(bounds.max, 2**53)
        values = np.rint(values).clip(low, high)
    is_plain = dtype.kind in "fiub" or pd.api.types.is_object_dtype(dtype)
    return pd.Series(values).astype(dtype if is_plain else float)


def _unit(probe: list[str]) -> str:
    """What follows the number in nearly every cell, as in "12 kg", if anything does."""
    if not any(map(_WITH_UNIT.fullmatch, probe[:3])):
        return ""
    units = Counter(match[1] for match in map(_WITH_UNIT.fullmatch, probe) if match)
    unit, count = units.most_common(1)[0]
    return unit if len(units) == 1 and count >= 0.9 * len(probe) else ""


def _are_days(found: Finding) -> bool:
    """Whether the numbers are all dates such as 20240131."""
    values = found.parsed.values
    if not len(values) or values[0] < 1900_00_00:
        return False
    in_range = np.fmin.reduce(values) > 1900_00_00 and np.fmax.reduce(values) < 2100_00_00
    return in_range and np.array_equal(parse_dates(found.cells, None).odd, found.parsed.odd)
