"""What the writers share."""

import codecs
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from tritrain.errors import InputError
from tritrain.tables.table import Layout, block_rows
from tritrain.tables.writers.values import bytes_of


class BlockWriter(ABC):
    is_text = False
    is_columnar = False  # whether it writes without making a Python object of each cell
    keeps_workbook = False  # whether the output is the input's own workbook
    # `open_writer` sets these, which only the writers of workbooks look at.
    suffix = ""
    changed: Sequence[str] | None = None
    choices: Mapping[str, Sequence[Any]] | None = None

    def __init__(self, file: IO[bytes], layout: Layout, escape: bool, decimal: str) -> None:
        self.file = file
        self.layout = layout
        self.escape = escape
        self.decimal = decimal
        self.escaped = 0  # cells that gained an apostrophe
        self.notes: list[str] = []  # for the user, once the file is finished
        self.n_rows = 0
        self.names: list[str] | None = None
        self.resources = ExitStack()  # let go whether or not the file gets finished

    def write(self, cells: pd.DataFrame) -> None:
        names = [str(name) for name in cells.columns.tolist()]
        if self.names is None:
            self.names = names
            self._start(names)
        elif names != self.names:
            raise ValueError("Every block must have the same columns.")
        step = block_rows(len(names), len(cells) if self.is_columnar else None)
        for start in range(0, max(len(cells), 1), step):
            self._write_rows(cells.iloc[start : start + step] if len(cells) > step else cells)
        self.n_rows += len(cells)

    @classmethod  # noqa: B027
    def check(cls, cells: pd.DataFrame, layout: Layout) -> None:
        """Raise `InputError` if the format cannot hold these cells."""

    def finish(self) -> None:
        """Complete the file after the last block."""
        if self.names is None:
            self.write(pd.DataFrame(columns=list(self.layout.header)))

    def _start(self, names: list[str]) -> None:  # noqa: B027
        """Write whatever comes before the rows."""

    @abstractmethod
    def _write_rows(self, cells: pd.DataFrame) -> None: ...

    def _head_rows(self, names: list[str]) -> list[list[Any]]:
        """Titles and the header as typed. A headerless table gains one once its columns change."""
        rows = [list(row) for row in self.layout.title_rows]
        if self.layout.has_header or names != list(self.layout.header):
            rows.append([self.layout.header.get(name, name) for name in names])
        return rows


class TextWriter(BlockWriter):
    is_text = True

    @cached_property
    def _encoder(self) -> codecs.IncrementalEncoder:
        return codecs.getincrementalencoder(self.layout.encoding)()

    def _put_column(self, lines: pa.Array) -> None:
        if self.layout.encoding == "utf-8":
            self.file.write(bytes_of(lines))
        else:
            self._put(bytes_of(lines).decode())

    def _put(self, text: str) -> None:
        try:
            self.file.write(self._encoder.encode(text))
        except UnicodeEncodeError as error:
            raise InputError(
                f"The output is {self.layout.encoding} text like the input, and that cannot hold "
                f"{error.object[error.start : error.end]!r}. Save the input as UTF-8, or use "
                "--format xlsx."
            ) from None
