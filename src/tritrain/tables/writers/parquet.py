"""Parquet. A column that came from Parquet is stored as it was."""

from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from tritrain.tables.readers.blocks import TEXT
from tritrain.tables.table import Layout
from tritrain.tables.writers.base import BlockWriter
from tritrain.tables.writers.values import arrow_array, as_text, python_values


class Writer(BlockWriter):
    is_columnar = True

    def _start(self, names: list[str]) -> None:
        self._parquet: parquet.ParquetWriter | None = None
        self._held: list[pd.DataFrame] = []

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
        table = as_stored(plain_table(cells, self.layout), self.layout)
        if self._parquet is None:
            self._parquet = self.resources.enter_context(
                parquet.ParquetWriter(
                    self.file, table.schema, use_deprecated_int96_timestamps=self.layout.int96
                )
            )
        schema = self._parquet.schema
        self._parquet.write_table(table if table.schema.equals(schema) else table.cast(schema))


def plain_table(cells: pd.DataFrame, layout: Layout) -> pa.Table:
    """The cells in the types that they were read from, though not yet in dictionaries."""
    originals = dict(zip(layout.header, layout.schema or (), strict=False))
    arrays, fields = [], []
    for label, column in cells.items():
        name = str(label)
        array = _from_objects(column) if column.dtype == object else arrow_array(column)
        field = originals[name] if name in originals else pa.field(name, array.type)
        if field.type != array.type or field.name != name:
            plain = field.type.value_type if pa.types.is_dictionary(field.type) else field.type
            if array.type == TEXT and plain in (pa.string(), pa.string_view()):
                array = array.cast(plain)  # Reading turns all kinds of strings into one.
            field = field.with_name(name).with_type(array.type)
        arrays.append(array)
        fields.append(field.with_nullable(True) if array.null_count else field)
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def as_stored(table: pa.Table, layout: Layout) -> pa.Table:
    """With the dictionaries of the file that was read, and its metadata, such as pandas' index."""
    if (original := layout.schema) is None:
        return table
    for name, categories in layout.categories.items():
        kind = original.field(list(layout.header).index(name)).type
        place = table.schema.get_field_index(name)
        if place >= 0 and (field := table.field(place)).type == kind.value_type:
            array = _encoded(table[place].combine_chunks(), categories, kind)
            table = table.set_column(place, field.with_type(kind), array)
    is_whole = set(original.names) <= set(table.schema.names)
    return table.replace_schema_metadata(original.metadata) if is_whole else table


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
