"""Small text files with one layout, parsed and written as one text."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tritrain.tables.parts.stack import File, Stack
from tritrain.tables.readers import asides, delimited
from tritrain.tables.readers.delimited.records import records
from tritrain.tables.readers.delimited.regular import is_well_quoted
from tritrain.tables.readers.header import FIGURE, NO_EVIDENCE
from tritrain.tables.readers.lines import Lines
from tritrain.tables.reading import concatenated
from tritrain.tables.table import Layout, ReadOptions
from tritrain.tables.writers.delimited import Writer

_MOST_BYTES = 2_000_000
_QUOTE, _LF = b'"\n'


@dataclass(eq=False)
class TextPile:
    """Files that open as an example does, which was read alone and so has shown their layout."""

    example: File
    opening: bytes  # The example's first row.
    options: ReadOptions
    files: list[File] = field(default_factory=list)
    bodies: list[bytes] = field(default_factory=list)
    ends: list[int] = field(default_factory=lambda: [0])  # The rows up to each file, blank or not.

    @classmethod
    def like(cls, example: File, text: bytes, options: ReadOptions) -> Self | None:
        layout = example.layout
        if layout.format != "csv" or layout.title_rows or layout.dialect.sep_line:
            return None
        if not can_cut(layout) or not _has_plain_rows(text, layout):
            return None
        return cls(example, text[: _row_ends(text + b"\n")[0]], options)

    @property
    def n_cells(self) -> int:
        return self.ends[-1] * len(self.example.layout.header)

    def take(self, number: int, path: Path, text: bytes) -> bool:
        """Add a file, if it will be read here as it would be alone."""
        layout = self.example.layout
        if path.suffix != self.example.path.suffix or not _has_plain_rows(text, layout):
            return False
        if not (text.startswith(self.opening) if layout.has_header else self._is_data(text)):
            return False
        if (body := text.removeprefix(self.opening * layout.has_header)).strip():
            body += layout.dialect.line_end.encode() * (not body.endswith(b"\n"))
            offset = self.ends[-1] + len(self.files) * layout.has_header
            self.files.append(File(number, path, layout, offset))
            self.bodies.append(body)
            self.ends.append(self.ends[-1] + len(_row_ends(body)))
        return True

    def stack(self) -> Stack | None:
        layout, lines = self.example.layout, Lines(BytesIO(b"".join(self.bodies)).read)
        blocks = list(delimited.read_rows(lines, layout, [], self.options, first_row=1))
        if not blocks:
            return None
        table = concatenated(blocks)
        owners = np.searchsorted(self.ends[1:], table.row_numbers)
        table = replace(table, row_numbers=table.row_numbers + (owners + 1) * layout.has_header)
        stack = Stack.of(table, [self.files[i] for i in np.unique(owners)], is_uniform=True)
        if self.options.all_rows:
            return stack
        return replace(stack, asides=asides.in_files(stack, stack.bounds))

    def emptied(self) -> Self:
        return type(self)(self.example, self.opening, self.options)

    def _is_data(self, text: bytes) -> bool:
        """Whether the first row has figures where the example's has, as no header would."""
        layout = self.example.layout
        if layout.encoding != "utf-8" or text.startswith(codecs.BOM_UTF8) or not text.strip():
            return False
        mine, theirs = (
            next(records(Lines(BytesIO(row).read), layout.dialect))[1]
            for row in (text[: _row_ends(text + b"\n")[0]], self.opening)
        )
        if len(mine) != len(theirs) or self.options.header is False:
            return len(mine) == len(theirs)
        pairs = zip(map(str.strip, mine), map(str.strip, theirs), strict=True)
        cells = [cell for cell, other in pairs if FIGURE.fullmatch(other)]
        cells = [cell for cell in cells if cell.lower() not in NO_EVIDENCE]
        return bool(cells) and all(map(FIGURE.fullmatch, cells))


def small_text(content: bytes) -> bytes | None:
    """A file's content, unpacked. None unless it is a short text in UTF-8."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(_MOST_BYTES + 1)
        content.decode()
    except (OSError, EOFError, zlib.error, UnicodeError):
        return None
    return content if len(content) <= _MOST_BYTES else None


def can_cut(layout: Layout) -> bool:
    """Whether the ends of rows can be found among the bytes."""
    return layout.encoding in ("utf-8", "utf-8-sig") and layout.dialect.line_end != "\r"


def contents(
    cells: pd.DataFrame, bounds: list[int], layout: Layout, escape: bool, decimal: str
) -> tuple[Iterator[bytes], int]:
    """A file for each run of rows, and how many cells were escaped in all."""
    writer = Writer(buffer := BytesIO(), layout, escape, decimal)
    writer.write(cells[:0])
    head, in_head = buffer.getvalue(), writer.escaped
    writer.write(cells)
    body = buffer.getvalue()[len(head) :]
    cuts = np.append(0, _row_ends(body))[bounds].tolist()
    files = (head + body[start:stop] for start, stop in pairwise(cuts))
    return files, writer.escaped + in_head * (len(bounds) - 2)


def _has_plain_rows(text: bytes, layout: Layout) -> bool:
    """Whether `_row_ends` finds the rows that the reader does."""
    if b"\r" in text and text.count(b"\r") != text.count(b"\r\n"):
        return False
    text = text.removeprefix(codecs.BOM_UTF8)
    return b'"' not in text or is_well_quoted(text, layout.dialect.delimiter.encode())


def _row_ends(text: bytes) -> np.ndarray:
    """The places just after the line feeds that are outside quotes."""
    codes = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(codes == _LF)
    if _QUOTE in text:
        ends = ends[np.flatnonzero(codes == _QUOTE).searchsorted(ends) % 2 == 0]
    return ends + 1
