"""Parquet. A column that came from Parquet is stored as it was."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from tritrain.tables.readers.blocks import TEXT
from tritrain.tables.writers.base import BlockWriter
from tritrain.tables.writers.values import arrow_array, as_text, python_values


class Writer(BlockWriter):
    def _start(self, names: list[str]) -> None:
        self._parquet: parquet.ParquetWriter | None = None
        self._held: list[pd.DataFrame] = []
        self._fields = dict(zip(self.layout.header, self.layout.schema or (), strict=False))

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
        if self._parquet is None:
            schema = self._schema(dict(zip(map(str, cells), arrays, strict=True)))
            self._parquet = self.resources.enter_context(
                parquet.ParquetWriter(
                    self.file, schema, use_deprecated_int96_timestamps=self.layout.int96
                )
            )
        table = pa.Table.from_arrays(arrays, self.names)
        self._parquet.write_table(table.cast(self._parquet.schema))

    def _schema(self, arrays: dict[str, pa.Array]) -> pa.Schema:
        fields = []
        for name, array in arrays.items():
            field = self._fields.get(name, pa.field(name, array.type))
            field = field.with_name(name).with_type(array.type)
            fields.append(field.with_nullable(field.nullable or array.null_count > 0))
        original = self.layout.schema
        if original is None or not set(original.names) <= set(arrays):
            return pa.schema(fields)
        return pa.schema(fields, original.metadata)  # pandas' index

    def _array(self, name: str, column: pd.Series) -> pa.Array:
        array = _from_objects(column) if column.dtype == object else arrow_array(column)
        original = self._fields[name].type if name in self._fields else array.type
        # Reading turns dictionaries and all kinds of strings into plain columns.
        is_dictionary = pa.types.is_dictionary(original)
        plain = original.value_type if is_dictionary else original
        if array.type == TEXT and plain in (pa.string(), pa.string_view()):
            array = array.cast(plain)
        if not is_dictionary or array.type != plain:
            return array
        return _encoded(array, self.layout.categories.get(name, array[:0]), original)


def _encoded(array: pa.Array, categories: pa.Array, kind: pa.DictionaryType) -> pa.Array:
    """With the file's categories in their order, unused ones too, and then any new ones."""
    merged = pc.unique(pa.concat_arrays([categories, array.drop_null()]))
    if not kind.ordered and len(merged) > len(categories):  # each row group may have its own
        merged = pc.unique(array.drop_null())
    indices = pc.index_in(array, merged).cast(kind.index_type)
    return pa.DictionaryArray.from_arrays(indices, merged, ordered=kind.ordered)


def _from_objects(column: pd.Series) -> pa.Array:
    """One type if the cells share it, where "" is a blank among numbers; otherwise text."""
    values = python_values(column)
    filled = [None if isinstance(value, str) and not value else value for value in values]
    kinds = {type(value) for value in filled if value is not None}
    if kinds == {int, float} or (len(kinds) == 1 and not issubclass(next(iter(kinds)), str)):
        with suppress(pa.ArrowException, OverflowError):
            return pa.array(filled)
    return pa.array([None if value is None else as_text(value) for value in values], TEXT)
