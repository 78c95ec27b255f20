"""A column of dates or times: when each is, and where it falls in the year, week and day."""

import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.columns.dates import parse_dates
from tritrain.columns.kinds.base import NUMBER, Finding
from tritrain.columns.kinds.measured import Measured, probe_numerals
from tritrain.columns.parsed import Parsed
from tritrain.columns.profile import HIGH, LOW, Profile, Shift, usual_range
from tritrain.tables.cells import Cells

_DATE_DIGITS = re.compile(r"\d\D+\d|\d{4}|^\D*$|[^\W\d]{3}\W+\d\d$|^\d\d?[-/][^\W\d]{3}")
_THURSDAY = 3  # The weekday of 1970-01-01, counting from Monday.
_DAY = 86_400e6


@dataclass(frozen=True)
class Date(Measured):
    kind = option = "date"
    stored_as = "date column"
    survives_spreadsheets = False
    convention_option = "date_order"
    command_advice = "Pass --date-order dmy, mdy or ymd to say how the dates are written."
    frame_advice = "Convert the column first, with pandas.to_datetime and its format or dayfirst."

    parts: tuple[int, ...] = ()  # Of days since 1970, month, weekday and hour.

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        if cells.moments is not None:
            return cls.assume(name, cells)
        probe = probe_numerals(cells)
        if probe is None or (probe and not any(map(_DATE_DIGITS.search, probe))):
            return None
        return cls(name, "dates").if_mostly_read(cells)

    def parse(self, cells: Cells) -> Parsed:
        parsed = parse_dates(cells, self.convention)
        if parsed.doubtful and not self.convention and parsed.proven:
            return parse_dates(cells, parsed.proven)  # Dates such as 2024-01-05 showed no order.
        return parsed

    def check(self) -> None:
        if not set(self.parts) <= {0, 1, 2, 3}:
            raise ValueError("a date has parts of no known kind")

    def fit(self, parsed: Parsed) -> Self:
        """Keep the days, and each cycle that the dates vary in and go around more than once."""
        known = _parts(parsed.known)
        span, *varies = np.ptp(known, axis=0) if len(known) else np.zeros(4)
        cycles = zip((1, 2, 3), varies, (365.25, 7, 1), strict=True)
        useful = [part for part, variation, days in cycles if variation and span > days]
        return replace(self, parts=(0, *useful))

    @property
    def outputs(self) -> list[int]:
        return [NUMBER] * len(self.parts)

    def encode(self, parsed: Parsed) -> np.ndarray:
        return _parts(parsed.values)[:, self.parts]

    def profiled(self, parsed: Parsed) -> Self:
        if edges := usual_range(parsed):  # Time moves on, so only dates far away are news.
            reach = edges[2] - edges[0] + 366 * _DAY
            edges = edges[0] - reach, edges[1], edges[2] + reach
        return replace(self, profile=Profile.of(parsed, edges))

    def shifts(self, edges: tuple[float, ...]) -> list[Shift]:
        return [Shift([LOW, HIGH], 0.05, "are years away from the training dates")]


def _parts(moments: np.ndarray) -> np.ndarray:
    days = moments.astype("M8[us]").view(np.int64) / _DAY
    month = moments.astype("M8[M]").view(np.int64) % 12 + 1
    hour = (moments - moments.astype("M8[D]")) / np.timedelta64(1, "h")
    parts = np.column_stack([days, month, (np.floor(days) + _THURSDAY) % 7, hour])
    parts[np.isnat(moments)] = np.nan
    return parts
