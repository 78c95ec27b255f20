"""Parquet. A column that came from Parquet gets its type back."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from tritrain.tables.readers.blocks import TEXT
from tritrain.tables.writers.base import BlockWriter
from tritrain.tables.writers.values import arrow_array, as_text, python_values


class Writer(BlockWriter):
    def _start(self, names: list[str]) -> None:
        self._parquet: parquet.ParquetWriter | None = None
        self._held: list[pd.DataFrame] = []
        self._types = dict(
            zip(self.layout.header, getattr(self.layout.schema, "types", ()), strict=False)
        )

    def _write_rows(self, cells: pd.DataFrame) -> None:
        if self._parquet is None and (self._held or not self._has_settled_types(cells)):
            self._held.append(cells)
        else:
            self._put(cells)

    def finish(self) -> None:
        super().finish()
        if self._held:
            self._put(pd.concat(self._held))

    def _has_settled_types(self, cells: pd.DataFrame) -> bool:
        """It takes all the cells of an object column to tell its type, unless one is text."""
        return all(
            column.dtype != object or any(isinstance(value, str) and value for value in column)
            for _, column in cells.items()
        )

    def _put(self, cells: pd.DataFrame) -> None:
        arrays = [self._array(str(name), column) for name, column in cells.items()]
        table = pa.Table.from_arrays(arrays, self.names)
        if self._parquet is None:
            schema = table.schema
            if self.layout.schema is not None and set(self.layout.schema.names) <= set(
                schema.names
            ):
                schema = schema.with_metadata(self.layout.schema.metadata or {})  # pandas' index
            self._parquet = self.resources.enter_context(parquet.ParquetWriter(self.file, schema))
        self._parquet.write_table(table.cast(self._parquet.schema))

    def _array(self, name: str, column: pd.Series) -> pa.Array:
        array = _from_objects(column) if column.dtype == object else arrow_array(column)
        original = self._types.get(name)
        if original is None or array.type == original:
            return array
        # Reading turns dictionaries and all kinds of strings into plain columns.
        is_dictionary = pa.types.is_dictionary(original)
        plain = original.value_type if is_dictionary else original
        if array.type == TEXT and plain in (pa.string(), pa.string_view()):
            array = array.cast(plain)
        return array.dictionary_encode() if is_dictionary and array.type == plain else array


def _from_objects(column: pd.Series) -> pa.Array:
    """One type if the cells share it, where "" is a blank among numbers; otherwise text."""
    values = python_values(column)
    filled = [None if isinstance(value, str) and not value else value for value in values]
    kinds = {type(value) for value in filled if value is not None}
    if kinds == {int, float} or (len(kinds) == 1 and not issubclass(next(iter(kinds)), str)):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(filled)
    return pa.array([None if value is None else as_text(value) for value in values], TEXT)
