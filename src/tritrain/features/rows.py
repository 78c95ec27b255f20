"""Encoded rows, and the forms of them that different learners need."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from threading import RLock
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from tritrain.columns import Schema
from tritrain.features.encoders import (
    ArrayEncoder,
    CheckedX,
    Encoder,
    FoldingEncoder,
    as_table,
    fit_encoder,
    take_columns,
    take_rows,
)
from tritrain.features.frame import FrameEncoder
from tritrain.features.scaler import MOST_ONE_HOT, Scaler
from tritrain.learners.trees.sweep import ROWS_AT_ONCE

T = TypeVar("T")

_BLOCK_CELLS, _CACHED_CELLS = 1 << 19, 1 << 17
_WIDEST_SWEPT = 512
_ROUGH_ONE_HOT, _COUNTED_ROWS = 1_000, 2_000


def blocks(n_rows: int, n_columns: int) -> Iterator[slice]:
    """Runs of rows small enough that working on one needs little memory."""
    return _runs(n_rows, max(_whole_sweeps(_BLOCK_CELLS // n_columns), 1024))


def _whole_sweeps(n_rows: int) -> int:
    """Rounded down to what a forest answers at once."""
    return min(n_rows // ROWS_AT_ONCE, 8) * ROWS_AT_ONCE


def _runs(n_rows: int, step: int) -> Iterator[slice]:
    return (slice(start, start + step) for start in range(0, max(n_rows, 1), step))


@dataclass(eq=False)
class Rows:
    """Rows as a matrix of numbers, category codes and NaN. Other forms are made on demand.

    Nothing here knows a label, so fits that hide different labels can share one `Rows`.
    """

    matrix: np.ndarray
    encoder: Encoder
    _original: Callable[[], CheckedX]
    _parent: "Rows | None" = None
    _index: np.ndarray | slice | None = None  # In the parent, if they were taken from it.
    _memo: dict[Hashable, Any] = field(default_factory=dict)
    _locks: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def fit(
        cls,
        X: Any,
        categorical_features: Any = None,
        schema: Schema | None = None,
        sentences: str = "words",
    ) -> Self:
        """Learn how to encode X, and encode it. `sentences` is an estimator's `encoder`."""
        table = as_table(X)
        encoder, matrix = fit_encoder(table, categorical_features, schema, sentences)
        return cls(matrix, encoder, lambda: table)

    @classmethod
    def encode(cls, table: CheckedX, encoder: Encoder) -> Self:
        """Encode new rows as the fitted ones were."""
        return cls(encoder.encode(table), encoder, lambda: table)

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def levels(self) -> np.ndarray:
        """Per matrix column: its number of categories, or 0 for a number."""
        return self.encoder.levels

    @property
    def source(self) -> np.ndarray:
        """Per matrix column: the position of the original column, or -1 for a mix of all."""
        return self.encoder.source

    @property
    def embedded(self) -> np.ndarray:
        """Per matrix column: whether it is a component of text, a vector or a sparse matrix."""
        return self.encoder.embedded

    @property
    def is_folded(self) -> bool:
        """Whether the matrix only summarizes a wide sparse one."""
        return isinstance(self.encoder, FoldingEncoder)

    @property
    def original(self) -> CheckedX:
        """The rows as the user gave them."""
        return self.cached("original", self._original)

    @property
    def scaler(self) -> Scaler:
        """The scaler of the whole table that these rows came from."""
        if self._parent is not None:
            return self._parent.scaler
        return self.cached(
            "scaler", lambda: Scaler.fit(self.matrix, self.levels, self.source, self.embedded)
        )

    @property
    def rough_scaler(self) -> Scaler:
        """For telling which rows lie near each other. Of very many categories, only the common."""
        if self._parent is not None:
            return self._parent.rough_scaler
        some = self.matrix[:: -(-len(self) // _COUNTED_ROWS)]
        return self.cached("rough scaler", lambda: self.scaler.narrowed(some, _ROUGH_ONE_HOT))

    @property
    def scaled(self) -> np.ndarray:
        """Imputed, standardized and one-hot. For fitting: a member keeps the scaler it saw."""
        return self.scaled_by(self.scaler)

    def scaled_by(self, scaler: Scaler) -> np.ndarray:
        return self.cached(scaler, lambda: scaler.transform(self.matrix))

    def cached(self, key: Hashable, build: Callable[[], T]) -> T:
        """Build something that depends on these rows alone, once."""
        with self._locks.setdefault(key, RLock()):
            if key not in self._memo:
                self._memo[key] = build()
            return self._memo[key]

    def inherited(self, key: Hashable, build: Callable[[], T]) -> tuple[T, np.ndarray]:
        """Like `cached`, or else that of rows which these were taken from; and the places in it."""
        rows, places = self, np.arange(len(self))
        while key not in rows._memo:
            if rows._parent is None or rows._index is None:
                return self.cached(key, build), np.arange(len(self))
            places = np.arange(len(rows._parent))[rows._index][places]
            rows = rows._parent
        return rows._memo[key], places

    def take(self, index: np.ndarray | slice) -> "Rows":
        taken = self._derive(self.matrix[index], lambda: take_rows(self.original, index))
        taken._index = index
        return taken

    def small_blocks(self) -> Iterator[slice]:
        """Runs of these rows whose scaled form stays in the processor's cache."""
        width = int(self.levels.clip(1, MOST_ONE_HOT).sum())
        if width > _WIDEST_SWEPT:
            return _runs(len(self), max(_BLOCK_CELLS // width // 128, 1) * 128)
        return _runs(len(self), max(_whole_sweeps(_CACHED_CELLS // width), ROWS_AT_ONCE))

    def places_of(self, columns: np.ndarray) -> np.ndarray:
        """The matrix columns that come from the original columns at these positions."""
        return np.flatnonzero(np.isin(self.source, columns, kind="table"))

    def view(self, columns: np.ndarray) -> "Rows":
        """These rows with only the original columns at these positions, and their own scaler."""
        if self.is_folded:  # Its components mix all columns, so fold again without the others.
            masked = sparse.csr_array(self.original, copy=True)
            masked.data[~np.isin(masked.indices, columns)] = 0
            matrix, encoder = self.encoder.encode(masked), self.encoder
        else:
            places = self.places_of(columns)
            matrix = self.matrix.take(places, axis=1)
            encoder = ArrayEncoder(self.levels[places], self.source[places], self.embedded[places])
        return Rows(matrix, encoder, lambda: take_columns(self.original, columns))

    def known_on(self, labeled: np.ndarray) -> "Rows":
        """These rows without the columns that are blank in every `labeled` row.

        No label can be learned from such a column, and it would set the labeled rows apart.
        """
        if isinstance(self.encoder, FoldingEncoder):
            return self
        known = self.matrix[labeled]
        is_filled = ~(np.isnan(known) | (self.embedded & (known == 0))).all(axis=0)
        blank = np.setdiff1d(self.source, self.source[is_filled])
        if not len(blank) or not is_filled.any():
            return self
        encoder, kept = self.encoder.without(blank), np.flatnonzero(~np.isin(self.source, blank))
        return self.cached(
            ("without", *blank),
            lambda: Rows(self.matrix.take(kept, axis=1), encoder, lambda: self.original),
        )

    def extend(self, matrix: np.ndarray) -> "Rows":
        """These rows followed by made-up ones."""
        made_up = self.like(matrix)
        return self._derive(
            np.concatenate([self.matrix, matrix]), lambda: _stack(self.original, made_up.original)
        )

    def like(self, matrix: np.ndarray) -> "Rows":
        """Made-up rows. In their original form, they borrow what a number cannot give back."""
        return self._derive(matrix, lambda: self.encoder.decode(matrix, self.original))

    def with_each_rolled(self, columns: np.ndarray) -> "Rows":
        """For each original column a copy of the rows, with that column's cells a row lower."""
        copies = np.tile(self.matrix, (len(columns), 1, 1))
        for matrix, column in zip(copies, columns, strict=True):
            own = self.source == column
            matrix[:, own] = np.roll(matrix[:, own], 1, axis=0)
        if not isinstance(self.encoder, FrameEncoder):
            return self.like(np.concatenate(copies))

        def original() -> pd.DataFrame:
            frames = [self.original.copy(deep=False) for _ in columns]
            for frame, column in zip(frames, columns.tolist(), strict=True):
                frame.isetitem(column, frame.iloc[np.arange(len(self)) - 1, column].array)
            return pd.concat(frames, ignore_index=True)

        return self._derive(np.concatenate(copies), original)

    def _derive(self, matrix: np.ndarray, original: Callable[[], CheckedX]) -> "Rows":
        return Rows(matrix, self.encoder, original, self)


def _stack(first: CheckedX, second: CheckedX) -> CheckedX:
    if isinstance(first, np.ndarray):
        return np.vstack([first, second])
    if sparse.issparse(first):
        return sparse.vstack([first, second], format="csr")
    return pd.concat([first, second], ignore_index=True)
