"""Small Parquet files with one schema, which become one frame and are cut from one."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from tritrain.tables.parts.stack import File, Stack
from tritrain.tables.readers.parquet import as_cells
from tritrain.tables.table import Layout, Table, block_rows
from tritrain.tables.writers.parquet import as_stored, plain_table


class SmallParquet(NamedTuple):
    table: pa.Table
    stored: parquet.ParquetSchema

    @classmethod
    def of(cls, content: bytes) -> Self | None:
        """None if it is large or damaged, which the reader will deal with."""
        try:
            file = parquet.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
            about = file.metadata
            if about.num_rows > block_rows(about.num_columns) // 2:
                return None
            table = file.read(use_threads=False)
        except (pa.ArrowException, OSError, UnicodeError):
            return None
        return cls(table, file.schema) if table.num_rows == about.num_rows else None


@dataclass(eq=False)
class ParquetPile:
    example: File
    form: SmallParquet  # The example's.
    files: list[File] = field(default_factory=list)
    tables: list[pa.Table] = field(default_factory=list)
    n_rows: int = 0

    @classmethod
    def like(cls, example: File, form: SmallParquet) -> Self | None:
        """INT96 times are left to the reader, which chooses their unit for each file."""
        has_int96 = any(column.physical_type == "INT96" for column in form.stored)
        return None if has_int96 or example.layout.format != "parquet" else cls(example, form)

    @property
    def n_cells(self) -> int:
        return self.n_rows * len(self.example.layout.header)

    def take(self, number: int, path: Path, small: SmallParquet) -> bool:
        table, layout = small.table, self.example.layout
        if not (table.schema.equals(layout.schema) and small.stored.equals(self.form.stored)):
            return False
        if table.num_rows:
            places = {name: place for place, name in enumerate(layout.header)}
            categories = {n: table[places[n]].chunk(0).dictionary for n in layout.categories}
            layout = replace(layout, schema=table.schema, categories=categories)
            self.files.append(File(number, path, layout, self.n_rows))
            self.tables.append(table)
            self.n_rows += table.num_rows
        return True

    def stack(self) -> Stack | None:
        if not self.files:
            return None
        whole, layout = pa.concat_tables(self.tables), self.files[0].layout
        whole.validate(full=True)
        columns = [
            (c.cast(c.type.value_type) if pa.types.is_dictionary(c.type) else c).combine_chunks()
            for c in whole.columns
        ]
        numbers = np.arange(self.n_rows) + 1
        table = Table(as_cells(layout.header, columns, numbers), numbers, layout)
        return Stack.of(table, self.files, is_uniform=True)

    def emptied(self) -> Self:
        return type(self)(self.example, self.form)


def contents(cells: pd.DataFrame, bounds: list[int], layouts: list[Layout]) -> Iterator[bytes]:
    """A file for each run of rows, with the categories and the metadata of its own layout."""
    whole = plain_table(cells, layouts[0])
    for layout, (start, stop) in zip(layouts, pairwise(bounds), strict=True):
        stream = pa.BufferOutputStream()
        parquet.write_table(as_stored(whole.slice(start, stop - start), layout), stream)
        yield stream.getvalue().to_pybytes()
