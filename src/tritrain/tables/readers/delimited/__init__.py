"""Delimited text. Arrow parses each regular chunk; any other goes through `records`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from tritrain.errors import InputError
from tritrain.tables import escaping
from tritrain.tables.readers import header
from tritrain.tables.readers.blocks import TEXT, columns_of, is_blank, text_frame
from tritrain.tables.readers.delimited import regular, swallowed
from tritrain.tables.readers.delimited.dialect import describe, find_dialect
from tritrain.tables.readers.delimited.records import records
from tritrain.tables.readers.lines import Lines, open_lines
from tritrain.tables.table import Dialect, Layout, ReadOptions, Table, block_rows, plain_suffix

CHUNK_BYTES = 4_000_000
_KEPT_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data")


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    layout, decisions = _read_head(path, options)
    with open_lines(path, options.encoding) as lines:
        n_head_rows = len(layout.title_rows) + layout.has_header
        list(islice(lines, layout.dialect.sep_line))
        list(islice(records(lines, layout.dialect), n_head_rows))
        if _unescapes(layout, options):
            layout = _unescaped(layout)
        yield from read_rows(lines, layout, decisions, options, n_head_rows + 1)


def read_rows(
    lines: Lines, layout: Layout, decisions: list[str], options: ReadOptions, first_row: int
) -> Iterator[Table]:
    """The rows under the header."""
    unescape, step = _unescapes(layout, options), block_rows(len(layout.header))
    next_row, line = first_row, lines.number + 1
    for columns in _chunks(lines, layout.dialect, len(layout.header), decisions):
        if lines.number + 1 - line > len(columns[0]):  # some cell has a line break
            swallowed.check(columns, layout.dialect, line)
        line = lines.number + 1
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


def _unescapes(layout: Layout, options: ReadOptions) -> bool:
    told = options.unescape
    return escaping.is_own_output(list(layout.header)) if told is None else told


def _read_head(path: Path, options: ReadOptions) -> tuple[Layout, list[str]]:
    suffix, rows = plain_suffix(path), []
    prefer_tab = options.input_format == "tsv" or suffix in (".tsv", ".tab")
    with open_lines(path, options.encoding) as lines:
        dialect = find_dialect(lines, options, prefer_tab)
        list(islice(lines, dialect.sep_line))
        n_lines = len(lines.sample(header.SAMPLE_ROWS))  # fewer if they are long
        for _, cells in records(lines, dialect):
            rows.append(cells)
            if lines.number > n_lines and len(rows) >= 10:
                break
        is_whole_file = not lines.sample(1)
    if has_row_names := _has_row_names(rows, lines.opening, dialect, options):
        rows[0] = ["", *rows[0]]
    start, decisions = header.settle(
        rows, replace(options, header=True) if has_row_names else options
    )
    if has_row_names:
        decisions.append("The header is one name short, so column 1 holds row names, as in R.")
    body = [row for row in rows[start.index :] if header.reach(row)]
    if start.is_header:
        named = header.name_columns(body[0], _width_under_header(body))
        decisions += header.renamings(named)
    else:
        named = header.generated_header(_width_without_header(body, options, is_whole_file))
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


def _has_row_names(
    rows: list[list[str]], text: str, dialect: Dialect, options: ReadOptions
) -> bool:
    """Whether, as R's `write.table` has it, each row starts with a name that the header lacks."""
    first, *body = [rows[0], *filter(header.reach, rows[1:])] if rows else [[]]
    names = [row[0] for row in body]
    return (
        options.header is not False
        and header.reach(first) == len(first) > 0
        and {len(row) for row in body} == {len(first) + 1}
        and len(set(names)) == len(names) > 1
        and any(row[-1].strip() for row in body)
        and not any(map(header.FIGURE.fullmatch, first))
        # Without R's quotes, this could be a title, or decimal commas among commas.
        and (text.startswith('"') or (len(first) > 1 and dialect.delimiter in "\t "))
        and not any(re.fullmatch(r"-?\d*[.,]\d+", name) for name in names)
        and ((start := header.locate(rows, options)).index == 0 or not start.is_header)
    )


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


def _chunks(
    lines: Lines, dialect: Dialect, width: int, decisions: list[str]
) -> Iterator[list[pa.Array]]:
    """Columns for one stretch of the file after another, blank rows included."""
    size = CHUNK_BYTES * min(6, 1 + width // 200)
    has_short_rows = False
    while data := _close_quotes(lines.chunk(size), lines):
        if columns := regular.parse_regular(data, dialect, width):
            lines.number += regular.count_lines(data) if b'"' in data else len(columns[0])
            yield columns
            continue
        lines.put_back(data)
        rows = []
        for line, cells in records(lines, dialect):
            if len(cells) < width - 1 and not has_short_rows and header.reach(cells):
                has_short_rows = True
                decisions.append(
                    f"The row on line {line} has only {len(cells)} of the {width} cells. In such "
                    "rows the last cells are taken to be empty."
                )
            rows.append(cells if len(cells) == width else _fit_row(cells, width, line))
            if not lines.waiting or len(rows) == block_rows(width):
                yield columns_of(rows, width)
                rows = []
            if not lines.waiting:
                break


def _close_quotes(data: bytes, lines: Lines) -> bytes:
    """Try not to stop inside a cell that has line breaks."""
    parts, quotes = [data], regular.count_byte(data, ord('"'))
    while quotes % 2 and len(parts) < 100 and (more := lines.chunk(512)):
        parts.append(more)
        quotes += regular.count_byte(more, ord('"'))
    return b"".join(parts)


def _fit_row(cells: list[str], width: int, line: int) -> list[str]:
    if len(cells) > width and header.reach(cells) > width:
        raise InputError(
            f"The row on line {line} has {header.reach(cells)} cells, but the table has {width} "
            "columns. Put double quotes around a cell that holds the delimiter, give the extra "
            "column a name, or choose another --delimiter."
        )
    return cells[:width] + [""] * (width - len(cells))


def _blank_rows(columns: list[pa.Array]) -> np.ndarray | None:
    """Which rows hold nothing but separators and spaces, if any do."""
    blank = np.ones(len(columns[0]), dtype=bool)
    for column in columns:
        blank &= is_blank(column)
        if not blank.any():
            return None
    return blank
