"""How the cells of one column are read, as settled when a model is trained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tritrain.columns.dates import read_dates
from tritrain.columns.numbers import read_numbers
from tritrain.columns.options import Kind
from tritrain.columns.parsed import Reading
from tritrain.columns.spellings import match_spellings, tidy
from tritrain.tables.cells import MISSING_MARKS, Cells, trim


@dataclass(frozen=True)
class Profile:
    """A few counts from the training rows, against which later rows are compared."""

    edges: tuple[float, ...]  # A low, a middle and a high value, rounded. Numbers and dates only.
    counts: tuple[int, ...]  # Cells that were blank, odd, and in each range that the edges make.


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    reason: str = ""
    convention: str | None = None  # The decimal mark or the date order, if one is known.
    levels: tuple[str, ...] = ()  # The categories: in order, or else the most frequent first.
    ordered: bool = False
    unit: str = ""  # What follows every number, such as "kg".
    profile: Profile | None = None

    def read(self, cells: Cells) -> Reading:
        """Numbers, moments, Arrow strings, or places among the levels with -1 for any other."""
        if self.kind == "number":
            return read_numbers(cells, self.convention, self.unit)
        if self.kind == "date":
            return read_dates(cells, self.convention)
        if self.kind == "category":
            codes, spellings = cells.distinct
            places = match_spellings(cells, self.levels)
            blank = cells.is_mark(spellings, MISSING_MARKS) & (places < 0)
            return Reading(places[codes], blank[codes], ((places < 0) & ~blank)[codes])
        text = trim(cells.text)
        blank = cells.is_mark(pc.utf8_slice_codeunits(text, 0, 64), MISSING_MARKS)
        return Reading(pc.if_else(blank, None, text), blank, np.zeros(len(text), bool))

    def typed(self, cells: Cells, reading: Reading) -> Any:
        """What was read, as an array for a pandas frame."""
        if self.kind == "text":
            return pd.array(reading.values, dtype="str")
        if self.kind != "category":
            return reading.values
        codes, categories = reading.values, list(self.levels)
        if reading.odd.any():
            others, spellings = pd.factorize(cells.distinct[0][reading.odd])
            tidied = pd.Index([tidy(cells.spellings[place]) for place in spellings], dtype="str")
            categories = list(dict.fromkeys([*categories, *tidied]))
            codes = codes.copy()
            codes[reading.odd] = pd.Index(categories).get_indexer(tidied)[others]
        return pd.Categorical.from_codes(codes, pd.Index(categories, dtype="str"), self.ordered)
