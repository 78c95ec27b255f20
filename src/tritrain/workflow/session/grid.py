"""A table's rows as text: to show, to search and to sort."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns import Schema
from tritrain.columns.kinds.measured import Measured
from tritrain.tables import Table
from tritrain.tables.cells import Cells, join, spell
from tritrain.workflow.session.saving.following import identifying_columns

_TERM = re.compile(r'"([^"]+)"|(\S+)')


class Grid:
    """Without the target, and without an earlier run's guesses, which could sway whoever labels."""

    def __init__(self, table: Table, target: str, schema: Schema) -> None:
        self.columns = identifying_columns(table, target)
        self.row_numbers, self._cells = table.row_numbers, table.cells[list(self.columns)]
        self._schema = schema
        self._last_search: tuple[tuple[str, str | None], np.ndarray] | None = None
        self._ranks: dict[str, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.row_numbers)

    def rows(self, places: Sequence[int], longest: int | None = None) -> list[dict[str, Any]]:
        cells = self._cells.iloc[list(places)].to_numpy(object)
        return [
            {
                "id": place,
                "number": int(self.row_numbers[place]),
                "cells": [_cut(spell(cell), longest) for cell in row],
            }
            for place, row in zip(places, cells, strict=True)
        ]

    def search(self, query: str, column: str | None = None) -> np.ndarray:
        """The rows that have every word or "quoted phrase", in upper or lower case."""
        last = self._last_search  # Paging, sorting and newer answers all repeat it.
        if last is None or last[0] != (query, column):
            self._last_search = last = (query, column), self._find(search_terms(query), column)
        return last[1]

    def _find(self, terms: list[str], column: str | None) -> np.ndarray:
        places = np.arange(len(self))
        if not terms:
            return places
        texts = self.searchable if column is None else pc.utf8_lower(self._text(column))
        has_it = None
        for term in sorted(terms, key=len, reverse=True):  # A long word leaves few rows.
            texts = texts if has_it is None else texts.filter(has_it)
            has_it = pc.match_substring_regex(texts, _literal(term))
            places = places[has_it.to_numpy(zero_copy_only=False)]
        return places

    @cached_property
    def searchable(self) -> pa.Array:
        parts = [part for name in self.columns for part in (self._text(name), "\n")]
        return pc.utf8_lower(join(*parts))

    def sort_key(self, name: str) -> np.ndarray:
        """Numbers and dates by their value and the rest by the alphabet. NaN is a blank."""
        if name not in self._ranks:
            cells = Cells(self._cells[name], self._schema.missing)
            column = next((c for c in self._schema.columns if c.name == name), None)
            if isinstance(column, Measured):
                values = pd.Series(column.to_array(column.parse(cells)))
            else:
                values = pd.Series(pd.array(pc.utf8_lower(cells.text), "str")).replace("", None)
                if values.head(100).dropna().str.fullmatch(r"-?\d+").all():  # An ignored id.
                    numbers = pd.to_numeric(values, errors="coerce")
                    values = numbers if numbers.count() == values.count() else values
            self._ranks[name] = values.rank(method="dense").to_numpy(float, na_value=np.nan)
        return self._ranks[name]

    def _text(self, name: str) -> pa.Array:
        return Cells(self._cells[name]).text


def search_terms(query: str) -> list[str]:
    """
    >>> search_terms('Card "not working"')
    ['card', 'not working']
    """
    lower = pc.utf8_lower(spell(query)).as_py().replace("“", '"').replace("”", '"')
    return [phrase or word for phrase, word in _TERM.findall(lower)]


def _literal(term: str) -> str:
    """As a pattern, which Arrow finds several times faster than the same plain text."""
    return "".join(f"\\x{{{ord(letter):x}}}" for letter in term)


def _cut(text: str, longest: int | None) -> str:
    return text if longest is None or len(text) <= longest else text[:longest] + "…"
