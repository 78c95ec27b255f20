"""Parquet. Columns keep their Arrow types, so an integer with blanks stays an integer."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.table import Layout, ReadOptions, Table, block_rows


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    try:
        with (
            path.open("rb") as raw,
            parquet.ParquetFile(raw, pre_buffer=False, buffer_size=1 << 16) as file,
        ):
            schema = file.schema_arrow
            named = header.name_columns(schema.names, len(schema))
            layout = Layout("parquet", ".parquet", header=named, schema=schema)
            decisions = ["Read as Parquet (--input-format).", *header.renamings(named)]
            done = 0
            for batch in file.iter_batches(block_rows(len(named)), use_threads=False):
                batch.validate(full=True)
                numbers = np.arange(done, done + len(batch)) + 1
                done += len(batch)
                arrays = [_to_pandas(column, numbers) for column in batch.columns]
                cells = pd.DataFrame(dict(zip(named, arrays, strict=True)), copy=False)
                yield Table(cells, numbers, layout, {}, decisions)
            if done != file.metadata.num_rows:
                raise OSError(f"{done:,} of its {file.metadata.num_rows:,} rows are there")
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"It is damaged, cut short or not Parquet ({error}).") from error


def _to_pandas(column: pa.Array, row_numbers: np.ndarray) -> pd.api.extensions.ExtensionArray:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.type not in (pa.string(), pa.large_string(), pa.string_view()):
        return pd.arrays.ArrowExtensionArray(column)
    return blocks.text_array(column.cast(blocks.TEXT), row_numbers)
