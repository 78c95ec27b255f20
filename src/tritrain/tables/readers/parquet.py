"""Parquet. Columns keep their Arrow types, so an integer with blanks stays an integer."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.table import Layout, ReadOptions, Table, block_rows

_STRINGS = pa.string().id, pa.large_string().id, pa.string_view().id


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    try:
        with path.open("rb") as raw:
            file = _open(raw, "us")
            stored = [file.schema.column(n) for n in range(len(file.schema))]
            int96 = [column.path for column in stored if column.physical_type == "INT96"]
            if int96 and _needs_nanoseconds(raw, int96):
                file = _open(raw, "ns")
            # The writer can only store all times in one way.
            is_int96 = bool(int96) and all(c.logical_type.type != "TIMESTAMP" for c in stored)
            yield from _blocks(file, is_int96)
    except (pa.ArrowException, UnicodeError) as error:
        raise InputError(f"It is damaged, cut short or not Parquet ({error}).") from error


def _open(raw: IO[bytes], int96_unit: str) -> parquet.ParquetFile:
    return parquet.ParquetFile(
        raw, pre_buffer=False, buffer_size=1 << 16, coerce_int96_timestamp_unit=int96_unit
    )


def _needs_nanoseconds(raw: IO[bytes], names: list[str]) -> bool:
    """Whether INT96 times have them, and none is outside 1677 to 2262, where they overflow."""
    found = False
    readings = (
        _open(raw, unit).iter_batches(columns=names, use_threads=False) for unit in ("us", "ns")
    )
    for coarse, fine in zip(*readings, strict=True):
        for micro, nano in zip(coarse.columns, fine.columns, strict=True):
            if not pa.types.is_timestamp(micro.type):  # nested
                return False
            whole, rest = np.divmod(nano.drop_null().cast(pa.int64()).to_numpy(), 1_000)
            if not np.array_equal(whole, micro.drop_null().cast(pa.int64())):
                return False
            found |= bool(rest.any())
    return found


def _blocks(file: parquet.ParquetFile, is_int96: bool) -> Iterator[Table]:
    schema = file.schema_arrow
    named = header.name_columns(schema.names, len(schema))
    layout = Layout("parquet", ".parquet", header=named, schema=schema, int96=is_int96)
    decisions = ["Read as Parquet (--input-format).", *header.renamings(named)]
    done = 0
    step = block_rows(len(named), file.metadata.num_rows)
    for batch in file.iter_batches(step, use_threads=False):
        batch.validate(full=True)
        numbers = np.arange(done, done + len(batch)) + 1
        done += len(batch)
        columns = batch.columns
        for place, name in enumerate(named):
            if pa.types.is_dictionary(columns[place].type):
                layout.categories.setdefault(name, columns[place].dictionary)
                columns[place] = columns[place].dictionary_decode()
        yield Table(as_cells(named, columns, numbers), numbers, layout, {}, decisions)
    if done != file.metadata.num_rows:
        raise OSError(f"{done:,} of its {file.metadata.num_rows:,} rows are there")


def as_cells(names: Iterable[str], columns: list[pa.Array], rows: np.ndarray) -> pd.DataFrame:
    arrays = (_to_pandas(column, rows) for column in columns)
    return pd.DataFrame(dict(zip(names, arrays, strict=True)), copy=False)


def _to_pandas(column: pa.Array, row_numbers: np.ndarray) -> pd.api.extensions.ExtensionArray:
    if column.type.id not in _STRINGS:
        return pd.arrays.ArrowExtensionArray(column)
    return blocks.text_array(column.cast(blocks.TEXT), row_numbers)
