"""What the cells of a table mean: numbers, categories, dates, text and labels."""

from tritrain.tables.columns.names import find_column, name_key

__all__ = ["find_column", "name_key"]
