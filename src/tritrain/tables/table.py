"""What reading takes and gives: the options, the table, and the layout that writing needs."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from tritrain.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    from tritrain.tables.workbook.origin import Origin

OUTPUT_FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl", "json")
SUFFIX_ALIASES = {"tab": "tsv", "pq": "parquet", "ndjson": "jsonl", "xlsm": "xlsx"}


class NoRowsError(InputError):
    """A file has no data, which is no fault in one part among many."""

    def __init__(self, message: str = "It has no rows of data.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class ReadOptions:
    """Hints and overrides for reading. Whatever is left as None is decided from the file."""

    target: str | None = None  # a name or a 1-based number; helps to find the header and the sheet
    expected: tuple[str, ...] = ()  # the columns of a saved model; they help in the same way
    input_format: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    likely_encoding: str | None = None  # the only legacy encoding that a guess may name
    header: bool | None = None
    all_rows: bool = False  # take rows that look like units, totals or footnotes for data too
    sheet: str | None = None
    table: str | None = None  # of a database
    unescape: bool | None = None  # undo formula escaping; None: in tables that tritrain labeled


@dataclass(frozen=True)
class Dialect:
    """How a text file separates its cells and rows."""

    delimiter: str = ","
    padded: bool = False  # a space follows each delimiter
    runs: bool = False  # any run of spaces and tabs is one delimiter
    line_end: str = "\n"
    sep_line: bool = False  # Excel's "sep=;" opens the file

    @property
    def separator(self) -> str:
        return self.delimiter + " " * self.padded


@dataclass(frozen=True)
class Layout:
    """All that it takes to write a table as it was found. The default is plain UTF-8 CSV."""

    format: str = "csv"  # the input's; "csv" stands for all delimited text
    suffix: str = ".csv"  # the output's
    dialect: Dialect = Dialect()
    encoding: str = "utf-8"
    header: dict[str, Any] = field(default_factory=dict)  # column name -> header cell as typed
    has_header: bool = True
    title_rows: tuple[tuple[Any, ...], ...] = ()
    sheet: str | None = None
    origin: Origin | None = field(default=None, compare=False, repr=False)  # of a workbook
    schema: pa.Schema | None = None  # of a Parquet file
    categories: dict[str, pa.Array] = field(default_factory=dict)  # of its dictionary columns
    int96: bool = False  # its times are stored as Spark and Hive store them
    derived: dict[str, str] = field(default_factory=dict)  # column -> the nested one it is from

    @property
    def output_format(self) -> str:
        if self.format in ("xlsx", "xls", "ods"):
            return "xlsx"
        return self.format if self.format in OUTPUT_FORMATS else "csv"

    def converted(self, format: str | None) -> Layout:
        """The layout for writing in `format`; None keeps the input's."""
        if format is None:
            return self
        if format not in OUTPUT_FORMATS:
            raise InputError(
                f"--format must be one of {', '.join(OUTPUT_FORMATS)}, not {format!r}."
            )
        dialect = self.dialect
        if format == "tsv":
            dialect = Dialect("\t", line_end=dialect.line_end)
        elif dialect.delimiter in "\t ":
            dialect = Dialect(line_end=dialect.line_end)
        encoding = "utf-8" if format.startswith("json") else self.encoding  # JSON allows no other
        return replace(self, suffix=f".{format}", dialect=dialect, encoding=encoding)


@dataclass(frozen=True, eq=False)
class Table:
    """A file's cells, or one block of them, and what was learned while reading it."""

    cells: pd.DataFrame
    row_numbers: np.ndarray  # as a spreadsheet shows them
    layout: Layout
    declared: dict[str, str] = field(default_factory=dict)  # a kind, "index" or "unused"
    decisions: list[str] = field(default_factory=list)  # one list, which grows as blocks are read
    asides: dict[int, str] = field(default_factory=dict)  # row number -> what it holds if not data

    def data_rows(self) -> Self:
        """Without the asides. The other rows keep their index."""
        if not self.asides:
            return self
        import numpy as np

        kept = ~np.isin(self.row_numbers, list(self.asides))
        return replace(self, cells=self.cells[kept], row_numbers=self.row_numbers[kept], asides={})


def plain_suffix(path: str | Path) -> str:
    """The suffix in lower case, looking past `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def format_of(path: str | Path) -> str | None:
    """The output format that a file name asks for, if any."""
    name = plain_suffix(path).lstrip(".")
    name = SUFFIX_ALIASES.get(name, name)
    return name if name in OUTPUT_FORMATS else None


def block_rows(n_columns: int, n_rows: int | None = None) -> int:
    """How many rows to handle at a time.

    Each block has a cost for each column, so a short, wide table of `n_rows` stays whole.
    """
    usual = max(256, min(65_536, 4_000_000 // max(n_columns, 1)))
    is_short = n_rows is not None and n_rows <= 10_000 and n_rows * n_columns <= 32_000_000
    return max(usual, n_rows or 0) if is_short else usual
