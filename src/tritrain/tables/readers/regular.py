"""The fast way through delimited text: Arrow's parser, for chunks that have nothing odd."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tritrain.tables.readers.blocks import TEXT, is_blank
from tritrain.tables.table import Dialect

_QUOTE, _LF, _CR = b'"\n\r'


def parse_regular(data: bytes, dialect: Dialect, width: int) -> list[pa.Array] | None:
    """The columns of whole lines of UTF-8, or None unless they are sure to agree with `records`."""
    if not dialect.delimiter.isascii():
        return None
    delimiter = dialect.delimiter.encode()
    if b'"' in data and (dialect.runs or dialect.padded or not _is_well_quoted(data, delimiter)):
        return None
    if dialect.padded:
        data = data.replace(delimiter + b" ", delimiter)
    if dialect.runs:
        data = _single_spaced(data)
    if columns := _parse(data, dialect.delimiter, width):
        return columns
    if completed := _with_last_cells(data, delimiter, width):
        return _parse(completed, dialect.delimiter, width)
    columns = _parse(data, dialect.delimiter, width + 1)  # a trailing separator, perhaps
    return columns[:width] if columns and is_blank(columns[-1]).all() else None


def count_line_ends(data: bytes) -> int:
    if _CR not in data:
        return count_byte(data, _LF)
    codes = np.frombuffer(data + b"\0", np.uint8)
    return count_byte(data, _LF) + int(np.count_nonzero((codes[:-1] == _CR) & (codes[1:] != _LF)))


def count_byte(data: bytes, byte: int) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == byte)) if byte in data else 0


def _parse(data: bytes, delimiter: str, width: int) -> list[pa.Array] | None:
    if data.startswith("\ufeff".encode()):  # part of a cell, which Arrow would drop
        return None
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


def _is_well_quoted(data: bytes, delimiter: bytes) -> bool:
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


def _with_last_cells(data: bytes, delimiter: bytes, width: int) -> bytes | None:
    """Complete the rows that omit their empty last cell, as most unlabeled ones may."""
    codes = np.frombuffer(data, np.uint8)
    marks = np.flatnonzero(
        (codes == delimiter[0]) | (codes == _LF) | (codes == _CR) | (codes == _QUOTE)
    )
    if _QUOTE in data:
        is_quote = codes[marks] == _QUOTE
        marks = marks[~is_quote & ~np.logical_xor.accumulate(is_quote)]
    ends = np.flatnonzero(codes[marks] != delimiter[0])
    n_cells, places = np.diff(ends, prepend=-1), marks[ends]
    is_empty = np.diff(places, prepend=-1) == 1  # a blank line, or the inside of a CRLF
    short = places[(n_cells == width - 1) & ~is_empty]
    return np.insert(codes, short, delimiter[0]).tobytes() if len(short) else None


def _single_spaced(data: bytes) -> bytes:
    if b"  " in data or b"\t" in data:
        data = pc.replace_substring_regex(pa.scalar(data, pa.large_binary()), "[ \t]+", " ").as_py()
    return (
        data.replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\n ", b"\n").removeprefix(b" ")
    )
