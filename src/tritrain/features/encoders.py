"""Whatever a user passes as X, to one matrix of numbers, category codes and NaN."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from tritrain.columns import Schema
from tritrain.errors import InputError
from tritrain.features.frame import FrameEncoder, to_pandas
from tritrain.learners.linear.axes import leading_axes

# A checked X: a pandas frame, an array of float64, or a CSR matrix of float64.
CheckedX = Any

_MAX_DENSE_COLUMNS = 512
_MAX_DENSE_CELLS = 1 << 23
_KEPT_COLUMNS = 128
_FOLDED_COLUMNS = 64
_SVD_ROWS = 10_000


def as_table(X: Any) -> CheckedX:
    """Check X, with scikit-learn's messages. An array that holds text becomes a frame."""
    if not (type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size):
        frame = to_pandas(X)
        if frame is not None:
            if frame.empty:
                raise InputError(f"X needs rows and columns, but its shape is {frame.shape}.")
            return frame
        from sklearn.utils import check_array

        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False, input_name="X")
        if X.dtype.kind not in "fiub":
            frame = pd.DataFrame(X, dtype=object if X.dtype.kind in "OU" else None)
            with suppress(UnicodeError):  # Text that Arrow refuses stays as objects.
                frame = frame.infer_objects()
            return frame
        X = X.astype(np.float64, copy=False)
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        raise InputError("X contains infinity. Use NaN for a value that is not known.")
    return X


def feature_names(table: CheckedX) -> np.ndarray | None:
    """The columns' names, if they are all text."""
    names = list(getattr(table, "columns", []))
    return np.array(names, object) if names and all(isinstance(n, str) for n in names) else None


def take_rows(table: CheckedX, index: np.ndarray | slice) -> CheckedX:
    return table.iloc[index] if isinstance(table, pd.DataFrame) else table[index]


def take_columns(table: CheckedX, columns: np.ndarray) -> CheckedX:
    return table.iloc[:, columns] if isinstance(table, pd.DataFrame) else table[:, columns]


@dataclass(frozen=True, eq=False)
class ArrayEncoder:
    """Columns that are all numbers already."""

    levels: np.ndarray
    source: np.ndarray
    embedded: np.ndarray

    def encode(self, table: CheckedX) -> np.ndarray:
        if isinstance(table, pd.DataFrame):
            table = table.to_numpy(dtype=np.float64, na_value=np.nan)
        table = table.toarray() if sparse.issparse(table) else table
        return np.ascontiguousarray(
            table if table.shape[1] == len(self.source) else table[:, self.source]
        )

    def without(self, places: np.ndarray) -> "ArrayEncoder":
        kept = ~np.isin(self.source, places)
        return ArrayEncoder(self.levels[kept], self.source[kept], self.embedded[kept])

    def decode(self, matrix: np.ndarray, seen: CheckedX) -> CheckedX:
        if matrix.shape[1] < seen.shape[1]:
            narrow, matrix = matrix, np.full((len(matrix), seen.shape[1]), np.nan)
            matrix[:, self.source] = narrow
        return type(seen)(matrix) if sparse.issparse(seen) else matrix


@dataclass(frozen=True, eq=False)
class FoldingEncoder:
    """A sparse matrix too large to make dense: its fullest columns, and an SVD of them all."""

    levels: np.ndarray
    source: np.ndarray
    embedded: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, table: CheckedX) -> Self:
        filled = np.bincount(table.indices, minlength=table.shape[1])
        kept = np.sort(np.argsort(-filled, kind="stable")[:_KEPT_COLUMNS])
        sample = _without_blanks(table[:: -(-table.shape[0] // _SVD_ROWS)]).astype(np.float32)
        used = np.flatnonzero(np.bincount(sample.indices, minlength=table.shape[1]))
        used = np.union1d(used, kept)
        found = leading_axes(sample[:, used], _FOLDED_COLUMNS, n_passes=2)[1]
        axes = np.zeros((table.shape[1], len(found)), np.float32)
        axes[used] = found.T
        source = np.concatenate([kept, np.full(len(found), -1)])
        return cls(np.zeros(len(source), int), source, source < 0, axes)

    def encode(self, table: CheckedX) -> np.ndarray:
        table = sparse.csr_array(table)
        folded = _without_blanks(table).astype(np.float32) @ self.axes
        return np.hstack([table[:, self.source[~self.embedded]].toarray(), folded], dtype=float)

    def decode(self, matrix: np.ndarray, seen: CheckedX) -> CheckedX:
        # A dense row of so many columns would be no likelier than a real one.
        return seen[np.arange(len(matrix)) % seen.shape[0]]


Encoder = ArrayEncoder | FoldingEncoder | FrameEncoder


def fit_encoder(
    table: CheckedX,
    categorical_features: Any = None,
    schema: Schema | None = None,
    sentences: str = "words",
) -> tuple[Encoder, np.ndarray]:
    """Choose and fit the encoder for a table, and return it with the table's matrix."""
    n_rows, n_columns = table.shape
    categorical = [] if categorical_features is None else positions(categorical_features, table)
    if categorical or isinstance(table, pd.DataFrame):
        return FrameEncoder.fit(_as_frame(table), categorical, schema, sentences)
    is_large = n_columns > _MAX_DENSE_COLUMNS and n_rows * n_columns > _MAX_DENSE_CELLS
    encoder: Encoder
    if sparse.issparse(table) and is_large:
        encoder = FoldingEncoder.fit(table)
    else:
        encoder = ArrayEncoder(
            np.zeros(n_columns, int), np.arange(n_columns), np.zeros(n_columns, bool)
        )
    return encoder, encoder.encode(table)


def align(table: CheckedX, encoder: Encoder, n_columns: int, owner: str) -> CheckedX:
    """New rows with the columns that were fitted: by name for frames, otherwise by position."""
    if isinstance(encoder, FrameEncoder) and isinstance(table, pd.DataFrame):
        return encoder.align(table)
    if table.shape[1] != n_columns:
        raise InputError(
            f"X has {table.shape[1]} features, but {owner} is expecting {n_columns} "
            "features as input."
        )
    if isinstance(encoder, FrameEncoder):
        return _as_frame(table).set_axis(list(encoder.names), axis=1)
    return table


def positions(columns: Any, table: CheckedX) -> list[int]:
    """The places of columns that a user gave by name, by position or as a boolean mask."""
    columns = [columns] if isinstance(columns, str | int) else list(columns)
    n_columns = table.shape[1]
    if len(columns) == n_columns and all(isinstance(c, bool | np.bool_) for c in columns):
        return np.flatnonzero(columns).tolist()
    names = list(getattr(table, "columns", []))
    found = []
    for column in columns:
        if isinstance(column, str) and column in names:
            found.append(names.index(column))
        elif isinstance(column, int | np.integer) and -n_columns <= column < n_columns:
            found.append(int(column) % n_columns)
        else:
            raise InputError(f"X has no column {column!r}.")
    return found


def _as_frame(table: CheckedX) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    return pd.DataFrame(table.toarray() if sparse.issparse(table) else table)


def _without_blanks(table: CheckedX) -> CheckedX:
    table = table.copy()
    np.nan_to_num(table.data, copy=False)
    return table
