"""The fast way through delimited text: Arrow's parser, for chunks that have nothing odd."""

import codecs

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tritrain.tables.readers.blocks import TEXT, is_blank
from tritrain.tables.table import Dialect

_QUOTE, _LF, _CR = b'"\n\r'


def parse_regular(data: bytes, dialect: Dialect, width: int) -> list[pa.Array] | None:
    """The columns of whole lines of UTF-8, or None unless they are sure to agree with `records`."""
    delimiter = dialect.delimiter.encode()
    # A byte order mark here is part of a cell, and Arrow would drop it.
    if len(delimiter) > 1 or data.startswith(codecs.BOM_UTF8):
        return None
    if b'"' in data and (dialect.runs or dialect.padded or not is_well_quoted(data, delimiter)):
        return None
    columns = _parse(data, dialect.delimiter, width)
    if columns is None:  # a trailing separator, perhaps
        columns = _parse(data, dialect.delimiter, width + 1)
        if columns is None or not is_blank(columns.pop()).all():
            return None
    if dialect.runs and (b"\t" in data or any(is_blank(column).any() for column in columns)):
        return None
    if dialect.padded:
        if not all(pc.all(pc.starts_with(column, " ")).as_py() for column in columns[1:]):
            return None
        columns[1:] = [pc.binary_replace_slice(column, 0, 1, "") for column in columns[1:]]
    return columns


def count_lines(data: bytes) -> int:
    count = count_byte(data, _LF) + (not data.endswith(b"\n"))
    if _CR in data:
        codes = np.frombuffer(data, np.uint8)
        count += int(np.count_nonzero((codes[:-1] == _CR) & (codes[1:] != _LF)))
    return count


def count_byte(data: bytes, byte: int) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == byte)) if byte in data else 0


def _parse(data: bytes, delimiter: str, width: int) -> list[pa.Array] | None:
    names = [str(position) for position in range(width)]
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            # In a single block, line breaks inside quotes need no pass of their own.
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=delimiter, quote_char=_QUOTE in data and '"', ignore_empty_lines=False
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT), check_utf8=not data.isascii()
            ),
        )
    except ValueError:  # Arrow's errors are of this kind
        return None
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in table.columns
    ]


def is_well_quoted(data: bytes, delimiter: bytes) -> bool:
    """Whether quotes only enclose whole cells. Arrow drops stray ones and runs past open ones."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    if len(quotes) % 2:
        return False
    # A doubled quote closes and opens again. At either end, clipping finds the quote itself.
    may_touch = np.zeros(256, dtype=bool)
    may_touch[[_QUOTE, _LF, _CR, *delimiter]] = True
    outside = codes.take(quotes.reshape(-1, 2) + np.array([-1, 1]), mode="clip")
    return bool(may_touch[outside].all())
