"""Giving labels the type of the column that they join."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tritrain.columns import ColumnOptions
from tritrain.tables.cells import spell
from tritrain.targets.classes import has_label
from tritrain.targets.tags import splitting
from tritrain.targets.tags.separators import split_all


def of_one_type(column: pd.Series, labels: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A column of numbers stays one if the labels are numbers. Any other holds them as they are."""
    if splitting.holds_lists(column) or splitting.holds_lists(labels):
        return _as_lists(column, labels)
    if column.dtype.kind == "m":
        if all(isinstance(label, timedelta) for label in labels.dropna()):
            return column, pd.to_timedelta(labels).dt.round(column.dt.unit).astype(column.dtype)
        return column.astype(object), labels
    if column.dtype.kind == "b":
        labels = _as_stored(labels, [True, False])
    elif column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
        labels = _as_stored(labels, column.dropna().unique())
    filled = labels.dropna()
    is_boolean = [isinstance(label, bool | np.bool_) for label in filled]
    are_booleans = any(is_boolean)
    if column.dtype.kind == "b" and all(is_boolean):
        return column.astype("boolean"), labels.astype("boolean")
    if column.dtype.kind in "fiu" and not are_booleans:
        numbers = pd.to_numeric(labels, errors="coerce")
        if numbers.count() == len(filled):
            is_whole = column.dtype.kind != "f" and not (numbers.dropna() % 1).any()
            dtype = _whole_type(column, numbers) if is_whole else float
            return column.astype(dtype), numbers.astype(dtype)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.add_categories(
            pd.Index(filled.unique()).difference(column.cat.categories)
        )
        return column, labels.astype(column.dtype)
    if column.dtype == object or (are_booleans and not isinstance(column.dtype, pd.StringDtype)):
        return column.astype(object), labels
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spell, na_action="ignore").astype("str")
    return column, labels.map(spell, na_action="ignore").astype(column.dtype)


def _as_lists(column: pd.Series, labels: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Tags that were typed as text join a column of lists as lists."""
    texts = labels[has_label(labels, ColumnOptions())].map(splitting.as_text)
    lists = texts.map(split_all(texts.value_counts().to_dict())).reindex(labels.index)
    lists = lists.astype(object).where(lists.notna(), None)
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.type is list:
        with suppress(pa.ArrowException):
            typed = pa.array(lists.tolist()).cast(column.dtype.pyarrow_dtype)
            return column, pd.Series(pd.arrays.ArrowExtensionArray(typed), labels.index)
    return pd.Series(column.tolist(), column.index, object, column.name), lists


def _as_stored(labels: pd.Series, values: Iterable[Any]) -> pd.Series:
    """A label that was typed as text becomes the number or boolean that it spells in the column."""
    stored = {spell(value): value for value in values}
    found = [stored.get(label, label) if isinstance(label, str) else label for label in labels]
    return pd.Series(found, labels.index, object)


def _whole_type(column: pd.Series, numbers: pd.Series) -> Any:
    """The column's own, with room for blanks, unless a label is too large for it."""
    own = column[:0].convert_dtypes().dtype
    limits = np.iinfo(own.numpy_dtype)
    return own if numbers.dropna().between(limits.min, limits.max).all() else "Int64"
