"""What the cells of a table mean: numbers, categories, dates, text and labels."""

from tritrain.tables.columns.column import Column
from tritrain.tables.columns.drift import Drift
from tritrain.tables.columns.inference import infer_and_parse
from tritrain.tables.columns.labels import Label, Labels, match_labels, read_labels
from tritrain.tables.columns.names import (
    ROW_COLUMN,
    added_columns,
    confidence_column,
    find_column,
    name_key,
    predicted_column,
    probability_column,
)
from tritrain.tables.columns.options import ColumnOptions
from tritrain.tables.columns.schema import Schema

__all__ = [
    "ROW_COLUMN",
    "Column",
    "ColumnOptions",
    "Drift",
    "Label",
    "Labels",
    "Schema",
    "added_columns",
    "confidence_column",
    "find_column",
    "infer_and_parse",
    "match_labels",
    "name_key",
    "predicted_column",
    "probability_column",
    "read_labels",
]
