"""Delimited text. Arrow parses each regular chunk; any other goes through `records`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tritrain.errors import InputError
from tritrain.tables import escaping
from tritrain.tables.readers import header
from tritrain.tables.readers.blocks import TEXT, columns_of, text_frame
from tritrain.tables.readers.dialect import describe, find_dialect, sample_rows
from tritrain.tables.readers.records import records
from tritrain.tables.readers.source import Lines, count_line_ends, open_lines
from tritrain.tables.table import Dialect, Layout, ReadOptions, Table, block_rows, plain_suffix

CHUNK_CHARACTERS = 6_000_000
_KEPT_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data")


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    with open_lines(path, options.encoding) as lines:
        layout, decisions = _read_head(lines, options, plain_suffix(path))
        unescape = options.unescape
        if unescape is None:
            unescape = escaping.is_own_output(list(layout.header))
        if unescape:
            layout = _unescaped(layout)
        next_row = len(layout.title_rows) + layout.has_header + 1
        step = block_rows(len(layout.header))
        for columns in _chunks(lines, layout.dialect, len(layout.header)):
            numbers = np.arange(next_row, next_row + len(columns[0]))
            next_row += len(numbers)
            if (blank := _blank_rows(columns)) is not None:
                columns, numbers = [column.filter(~blank) for column in columns], numbers[~blank]
            if unescape:
                columns = [escaping.unescape(column) for column in columns]
            for start in range(0, len(numbers), step):
                rows = numbers[start : start + step]
                parts = [column.slice(start, step) for column in columns]
                yield Table(text_frame(layout.header, parts, rows), rows, layout, {}, decisions)


def _read_head(lines: Lines, options: ReadOptions, suffix: str) -> tuple[Layout, list[str]]:
    """Decide the layout, and leave `lines` at the first row of data."""
    prefer_tab = options.input_format == "tsv" or suffix in (".tsv", ".tab")
    dialect = find_dialect(lines, options, prefer_tab)
    rows, left_over = sample_rows("".join(lines.sample(header.SAMPLE_ROWS)), dialect)
    if left_over and len(rows) < 10:  # a very long cell, or an unclosed quote to report
        text = lines.chunk(CHUNK_CHARACTERS)
        lines.put_back(text)
        rows, left_over = sample_rows(text, dialect)
        if left_over and len(rows) < 10:
            list(islice(records(lines, dialect), 10))
        rows = rows[: header.SAMPLE_ROWS]
    start, decisions = header.settle(rows, options)
    body = [row for row in rows[start.index :] if header.reach(row)]
    if start.is_header:
        named = header.name_columns(body[0], _width_under_header(body))
        decisions += header.renamings(named)
    else:
        is_whole_file = len(lines.sample(len(lines.waiting) + 1)) <= len(rows) < header.SAMPLE_ROWS
        named = header.generated_header(_width_without_header(body, options, is_whole_file))
    list(islice(records(lines, dialect), start.index + bool(start.is_header)))
    if suffix not in _KEPT_SUFFIXES:
        suffix = ".tsv" if dialect.delimiter == "\t" else ".csv"
    layout = Layout(
        suffix=lines.output_suffix(suffix),
        dialect=dialect,
        encoding=lines.encoding,
        header=named,
        has_header=bool(start.is_header),
        title_rows=tuple(map(tuple, rows[: start.index])),
    )
    return layout, [describe(dialect), *lines.decisions(), *decisions]


def _unescaped(layout: Layout) -> Layout:
    def restored(cells: Iterable[str]) -> tuple[str, ...]:
        return tuple(escaping.unescape(pa.array(cells, TEXT)).to_pylist())

    return replace(
        layout,
        header=header.name_columns(restored(layout.header.values()), len(layout.header)),
        title_rows=tuple(map(restored, layout.title_rows)),
    )


def _width_under_header(rows: list[list[str]]) -> int:
    """A trailing separator makes no column, unless there are values under it."""
    return min(len(rows[0]), max(map(header.reach, rows)))


def _width_without_header(rows: list[list[str]], options: ReadOptions, is_whole_file: bool) -> int:
    lengths = Counter(map(len, rows))
    usual = max(lengths, key=lambda length: (lengths[length], length == len(rows[0])))
    asked = min(max(header.target_number(options) or 0, len(options.expected)), max(lengths))
    # Rows may omit empty last cells, but one row alone that is longer than the rest is a mistake.
    width = max(usual, len(rows[0]), *(length for length, n in lengths.items() if n > 1))
    if is_whole_file:
        width = min(width, max(map(header.reach, rows)))
    return max(width, asked)


def _chunks(lines: Lines, dialect: Dialect, width: int) -> Iterator[list[pa.Array]]:
    """Columns for one stretch of the file after another, blank rows included."""
    size = CHUNK_CHARACTERS * min(4, 1 + width // 500)
    while text := lines.chunk(size):
        if '"' in text:  # try not to stop inside a cell that has line breaks
            text = _close_quotes(text, lines)
        if columns := _parse_regular(text, dialect, width):
            lines.number += count_line_ends(text) if '"' in text else len(columns[0])
            yield columns
            continue
        lines.put_back(text)
        rows = []
        for line, cells in records(lines, dialect):
            rows.append(cells if len(cells) == width else _fit_row(cells, width, line))
            if not lines.waiting or len(rows) == block_rows(width):
                yield columns_of(rows, width)
                rows = []
            if not lines.waiting:
                break


def _close_quotes(text: str, lines: Lines) -> str:
    parts, quotes = [text], text.count('"')
    while quotes % 2 and len(parts) < 100 and (line := lines.chunk(0)):
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts)


def _fit_row(cells: list[str], width: int, line: int) -> list[str]:
    if len(cells) > width and header.reach(cells) > width:
        raise InputError(
            f"The row on line {line} has {header.reach(cells)} cells, but the table has {width} "
            "columns. Put double quotes around a cell that holds the delimiter, give the extra "
            "column a name, or choose another --delimiter."
        )
    return cells[:width] + [""] * (width - len(cells))


def _parse_regular(text: str, dialect: Dialect, width: int) -> list[pa.Array] | None:
    """Parse with Arrow, or return None unless it is sure to agree with `records`."""
    has_quotes = '"' in text
    if not dialect.delimiter.isascii() or text.startswith("\ufeff"):
        return None
    if has_quotes and (dialect.runs or dialect.padded or not _is_well_quoted(text, dialect)):
        return None
    if dialect.padded:
        text = text.replace(dialect.separator, dialect.delimiter)
    if dialect.runs and ("  " in text or "\t" in text):
        text = pc.replace_substring_regex(pa.array([text], TEXT), r"[ \t]+", " ")[0].as_py()
    if dialect.runs:
        text = text.replace("\n ", "\n").removeprefix(" ")
        if "\r " in text:
            return None
    data = text.encode()
    first_line = re.match(r"[^\r\n]*", text)
    trailing = bool(first_line and first_line[0].endswith(dialect.delimiter))
    for n_cells in (width, width + 1)[: 1 + trailing]:
        names = [str(position) for position in range(n_cells)]
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                csv.ParseOptions(
                    delimiter=dialect.delimiter,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                ),
                csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
            )
        except ValueError:  # Arrow's errors are of this kind
            continue
        columns = [
            column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
            for column in table.columns
        ]
        if n_cells == width or _is_blank(columns[-1]).all():
            return columns[:width]
    return None


def _is_well_quoted(text: str, dialect: Dialect) -> bool:
    """Arrow drops stray quotes and runs past an unclosed one, so check before trusting it."""
    stop = rf"\x{ord(dialect.delimiter):02x}\r\n"
    bare = (
        rf'[^"{stop}][^{stop}]*' if dialect.delimiter == " " else rf' *(?:[^" {stop}][^{stop}]*)?'
    )
    cell = rf'(?:"(?:[^"]|"")*"|{bare})?'
    pattern = rf"\A{cell}(?:[{stop}]{cell})*\z"
    return bool(pc.match_substring_regex(pa.array([text], pa.large_binary()), pattern)[0].as_py())


def _is_blank(column: pa.Array) -> np.ndarray:
    blank = pc.or_(pc.equal(pc.binary_length(column), 0), pc.utf8_is_space(column))
    return np.asarray(blank.to_numpy(zero_copy_only=False))


def _blank_rows(columns: list[pa.Array]) -> np.ndarray | None:
    """Which rows hold nothing but separators and spaces, if any do."""
    blank = np.ones(len(columns[0]), dtype=bool)
    for column in columns:
        blank &= _is_blank(column)
        if not blank.any():
            return None
    return blank
