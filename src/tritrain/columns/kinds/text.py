"""A column of free text."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tritrain.columns.kinds.base import EMBEDDED, FEWEST_IDS, Column, Finding
from tritrain.columns.parsed import Parsed
from tritrain.columns.words import UNSPACED, WordSpace
from tritrain.tables.cells import MISSING_MARKS, Cells, spread, trim

_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s,;|{UNSPACED}]+")


@dataclass(frozen=True)
class Text(Column):
    kind = option = "text"
    stored_as = "text column"

    words: WordSpace | None = None

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        values = cells.distinct[1]
        if len(values) <= 5 or cells.is_ordered:
            return None
        filled = np.flatnonzero(cells.is_filled)
        n_values, uniqueness = len(filled), len(filled) / max(cells.counts[filled].sum(), 1)
        if n_values <= 5 or (n_values <= 20 and uniqueness <= 0.5):
            return None
        sample = values.take(filled[spread(n_values, 300)]).to_pylist()
        words = [_WORD.findall(value[:400]) for value in sample]
        lengths = np.array([len(found) for found in words])
        are_phrases = n_values >= FEWEST_IDS and np.mean(lengths > 1) >= 0.5
        recombines = n_values > 50 and len(set().union(*words)) < len(words) / 2
        is_text = lengths.mean() >= 4 or (are_phrases and (uniqueness > 0.5 or recombines))
        return cls.assume(name, cells) if is_text else None

    @classmethod
    def assume(cls, name: str, cells: Cells, case: str | None = None) -> Finding:
        return cls(name, "free text").examine(cells)

    def parse(self, cells: Cells) -> Parsed:
        text = trim(cells.text)
        blank = cells.is_mark(pc.utf8_slice_codeunits(text, 0, 64), MISSING_MARKS)
        return Parsed(pc.if_else(blank, None, text), blank, np.zeros(len(text), bool))

    def to_array(self, parsed: Parsed) -> Any:
        return pd.array(parsed.values, dtype="str")

    def fit(self, parsed: Parsed) -> Self:
        return replace(self, words=WordSpace.fit(parsed.values))

    @property
    def outputs(self) -> list[int]:
        return [EMBEDDED] * self.words.width if self.words else []

    def encode(self, parsed: Parsed) -> np.ndarray:
        assert self.words is not None
        return self.words.embed(parsed.values)
