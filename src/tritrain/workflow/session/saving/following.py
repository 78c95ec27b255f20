"""Finding each saved label's row again, in a table that may have been sorted, grown or edited.

In doubt a label is left out, since one on the wrong row would teach something false unseen.
"""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from tritrain.columns.kinds import Text
from tritrain.tables import Table
from tritrain.tables.cells import Cells
from tritrain.tables.names import added_columns
from tritrain.workflow.session.saving.labels_file import DIGEST_LENGTH, SavedLabel

LOST = -1

_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?\d+)?")
_MOST_EDITED = 0.2  # Of a row's cells. One is allowed in any row of three or more.
_ENOUGH_FOUND = 0.7  # Of the labels, before a table with changed columns counts as the same.


def identifying_columns(table: Table, target: str) -> tuple[str, ...]:
    left_out = {target, *added_columns(table.cells.columns, target)}
    return tuple(name for name in table.cells if name not in left_out)


def digests(cells: pd.DataFrame) -> np.ndarray:
    """One for each cell. A spreadsheet that saves 1.50 as 1.5 does not change it.

    >>> digests(pd.DataFrame({"price": ["1.50", " 1.5", "paid"]}))[:, 0].tolist()
    [b'9f29a130438b', b'9f29a130438b', b'268ad70eb5bc']
    """
    found = np.empty(cells.shape, f"S{DIGEST_LENGTH}")
    for place, (_, series) in enumerate(cells.items()):
        column = Cells(series)
        found[:, place] = np.array(list(map(_digest, column.spellings)), "S")[column.distinct[0]]
    return found


def _digest(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if _NUMBER.fullmatch(text):
        text = f"{float(text):.15g}"
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


def follow(labels: Sequence[SavedLabel], table: Table) -> np.ndarray:
    """For each label the place of its row among the table's rows of data, or `LOST`."""
    places, is_free = np.full(len(labels), LOST), np.ones(len(table.cells), bool)
    newest_first = sorted(range(len(labels)), key=lambda i: labels[i].columns != labels[-1].columns)
    for _, group in groupby(newest_first, lambda i: labels[i].columns):
        members = list(group)
        places[members] = _Search([labels[i] for i in members], table, is_free).run()
    return places


class _Search:
    """For labels that were saved under the same columns. `is_free` is updated as rows are taken."""

    def __init__(self, labels: list[SavedLabel], table: Table, is_free: np.ndarray) -> None:
        names = pd.Index(labels[0].columns)
        is_kept = names.isin(table.cells.columns)
        saved = np.frombuffer("".join(each.cells for each in labels).encode(), f"S{DIGEST_LENGTH}")
        self.saved = saved.reshape(len(labels), len(names))[:, is_kept]
        self.cells, self.n_columns = table.cells[names[is_kept]], len(names)
        self.former = pd.Index(table.row_numbers).get_indexer([each.row for each in labels])
        self.places, self.is_free = np.full(len(labels), LOST), is_free

    def run(self) -> np.ndarray:
        n_kept = self.cells.shape[1]
        if not n_kept:
            return self.places
        is_in_place = (digests(self.cells.iloc[self.former]) == self.saved).all(axis=1)
        is_in_place &= self.former >= 0
        if is_in_place.all() or n_kept == self.n_columns:
            for label in np.flatnonzero(is_in_place).tolist():
                self._take(label, self.former[label])
        if len(self._missing()):
            now = digests(self.cells)
            if n_kept == self.n_columns:
                self._take_equal_rows(now)
            self._take_rows_equal_in_steady_columns(now)
            self._take_edited_rows(now)
        return self.places

    def _missing(self) -> np.ndarray:
        return np.flatnonzero(self.places == LOST)

    def _take(self, label: int, place: int) -> None:
        if self.is_free[place]:
            self.places[label], self.is_free[place] = place, False

    def _take_equal_rows(self, now: np.ndarray) -> None:
        """Rows that are equal in every column cannot be told apart, so any of them will do."""
        for label, twins in zip(
            self._missing(), _equal(self.saved[self._missing()], now), strict=True
        ):
            if len(free := twins[self.is_free[twins]]):
                self._take(label, free[0])

    def _take_rows_equal_in_steady_columns(self, now: np.ndarray) -> None:
        """Without the columns that were dropped, renumbered or rewritten, as an export date is."""
        steady, rewritten = [], []
        for column, (_, cells) in enumerate(self.cells.items()):
            if np.isin(self.saved[:, column], now[:, column]).mean() < _ENOUGH_FOUND:
                rewritten.append(cells)
            elif not _counts_rows(cells):
                steady.append(column)
        if len(steady) <= len(rewritten) or any(map(_is_prose, rewritten)):
            return
        found = _equal(self.saved[:, steady], now[:, steady])
        if np.mean([len(twins) == 1 for twins in found]) >= _ENOUGH_FOUND:
            for label in self._missing():
                if len(found[label]) == 1:
                    self._take(label, found[label][0])

    def _take_edited_rows(self, now: np.ndarray) -> None:
        """A row that keeps a cell which no other row has, such as an id, and most of the others."""
        if not 0 < len(self._missing()) <= len(self.places) / 2:
            return
        allowed = max(int(_MOST_EDITED * self.n_columns), self.n_columns >= 3)
        allowed -= self.n_columns - now.shape[1]
        # A running number is an id only up to the last row that is known to have kept its own.
        is_unchanged = (self.places != LOST) & (now[self.places] == self.saved).all(axis=1)
        last = self.places[is_unchanged].max(initial=0)
        keys = {
            column: values[:last] if _counts_rows(self.cells.iloc[:, column]) else values
            for column, values in enumerate(map(pd.Index, now.T.astype(object)))
            if values.is_unique
        }
        for label in self._missing():
            saved = self.saved[label]
            named = {key.get_loc(saved[i]) for i, key in keys.items() if saved[i] in key}
            close = [place for place in named if np.sum(now[place] != saved) <= allowed]
            if len(close) == 1:
                self._take(label, close[0])


def _equal(saved: np.ndarray, now: np.ndarray) -> list[np.ndarray]:
    """For each saved row, the places of the rows with the same digests."""
    places: dict[bytes, list[int]] = {row.tobytes(): [] for row in saved}
    for place, row in enumerate(now):
        if (key := row.tobytes()) in places:
            places[key].append(place)
    arrays = {key: np.array(found, int) for key, found in places.items()}
    return [arrays[row.tobytes()] for row in saved]


def _counts_rows(column: pd.Series) -> bool:
    numbers = pd.to_numeric(pd.Series(Cells(column).text), errors="coerce")
    return bool((numbers.diff()[1:] == 1).fillna(False).all())


def _is_prose(column: pd.Series) -> bool:
    return Text.recognize("", Cells(column), None) is not None
