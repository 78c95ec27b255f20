"""What the cells of a table mean: numbers, categories, dates and text."""

from tritrain.columns.drift import Drift
from tritrain.columns.inference import infer_and_parse
from tritrain.columns.kinds import Column
from tritrain.columns.options import ColumnOptions
from tritrain.columns.schema import Schema

__all__ = ["Column", "ColumnOptions", "Drift", "Schema", "infer_and_parse"]
