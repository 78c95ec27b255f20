"""Tell a file's format and hand it to that format's reader."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path

from tritrain.errors import InputError
from tritrain.tables.database import Database, is_database
from tritrain.tables.readers import asides
from tritrain.tables.readers.lines import Lines, open_lines
from tritrain.tables.table import NoRowsError, ReadOptions, Table, format_of, plain_suffix

_READERS = {
    "csv": "delimited",
    "tsv": "delimited",
    "xlsx": "workbook",
    "xls": "workbook",
    "ods": "workbook",
    "parquet": "parquet",
    "jsonl": "json.jsonl",
    "json": "json.array",
    "arff": "arff",
    "keel": "arff",
    "libsvm": "libsvm",
    "spss": "statistical",
    "stata": "statistical",
    "sas": "statistical",
}
INPUT_FORMATS = tuple(_READERS)

_SIGNATURES = {
    rb"PK\x03\x04": "xlsx",
    rb"\xd0\xcf\x11\xe0": "xls",
    rb"PAR1\x15": "parquet",
    rb"\$FL[23]": "spss",
    rb"<stata_dta>|[h-s][\x01\x02]\x01": "stata",
    rb"HEADER RECORD\*{7}LIB|\0{12}\xc2\xea\x81\x60": "sas",
}
_BINARY_SUFFIXES = {".parquet": "parquet", ".pq": "parquet", ".por": "spss"}
_LIBSVM_LINE = re.compile(r"[-+.,\w?]*([ \t]+(\d+|qid):[-+.\w]+)*[ \t]*(#.*)?")
_DEFAULTS = ReadOptions()


def read_table(path: str | Path, options: ReadOptions = _DEFAULTS) -> Table:
    """Read a whole file. Whatever is wrong with it raises `InputError`."""
    return concatenated(list(read_blocks(path, options)))


def concatenated(blocks: list[Table]) -> Table:
    import numpy as np
    import pandas as pd

    if len(blocks) == 1:
        return blocks[0]
    return replace(
        blocks[-1],
        cells=pd.concat([block.cells for block in blocks], ignore_index=True),
        row_numbers=np.concatenate([block.row_numbers for block in blocks]),
        asides={row: what for block in blocks for row, what in block.asides.items()},
    )


def read_blocks(path: str | Path, options: ReadOptions = _DEFAULTS) -> Iterator[Table]:
    """Read a file in blocks of rows, none of them empty."""
    if is_database(path):
        yield from Database(path, options.table).blocks()
        return
    path = Path(path)
    try:
        _check_is_file(path)
        format = options.input_format or _binary_format(path)
        if format is None:
            with open_lines(path, options.encoding, options.likely_encoding) as lines:
                format = "csv" if options.delimiter else _text_format(path, lines)
            options = replace(options, encoding=lines.encoding)  # guessing can take a whole pass
        if format not in _READERS:
            raise InputError(f"--input-format must be one of {', '.join(_READERS)}.")
        reader = import_module(f"tritrain.tables.readers.{_READERS[format]}")
        read = reader.read(path, replace(options, input_format=format))
        blocks: Iterator[Table] = (block for block in read if len(block.cells))
        if _READERS[format] in ("delimited", "workbook") and not options.all_rows:
            blocks = asides.marked(blocks)
        n_rows = 0
        for block in blocks:
            n_rows += len(block.cells) - len(block.asides)
            yield block
        if not n_rows:
            raise NoRowsError
    except InputError as error:
        raise type(error)(f"Cannot read {path}. {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"It is damaged or cut short ({error})"
        raise InputError(f"Cannot read {path}. {cause}.") from error


def _check_is_file(path: Path) -> None:
    if not path.exists():
        raise InputError("There is no such file.")
    if path.is_dir():
        raise InputError("It is a folder; name a file in it.")
    if not path.is_file():
        raise InputError("It is a pipe or a device; save the table to a file first.")
    if not path.stat().st_size:
        raise NoRowsError("It is empty.")


def _binary_format(path: Path) -> str | None:
    """Content decides first, because files are often saved under the wrong suffix."""
    with path.open("rb") as file:
        start = file.read(32)
    for signature, format in _SIGNATURES.items():
        if re.match(signature, start):
            return format
    return _BINARY_SUFFIXES.get(path.suffix.lower())


def _text_format(path: Path, lines: Lines) -> str:
    opening = re.sub(r"(?m)^\s*(```|//).*", "", lines.opening).lstrip()
    if re.match(r'\[\s*(\{\s*["}]|\]\s*$)', opening) or (
        opening[:1] == "[" and format_of(path) == "json"
    ):
        return "json"
    filled = (line for line in map(str.strip, lines.sample(5_000)) if line and line[0] not in "%#")
    content = list(islice(filled, 50))
    first = content[0] if content else ""
    suffix = plain_suffix(path)
    if re.match(r"(?i)@(relation|attribute)\s", first) or suffix == ".arff":
        return "arff"
    if re.match(r'\{\s*["}]', first) or format_of(path) in ("json", "jsonl"):
        return "jsonl"
    if re.match(r"(?i)<(!doctype|html|\?xml|table)\b", first):
        raise InputError("It is a web page or XML. Open it in a spreadsheet and save it as xlsx.")
    if suffix in (".libsvm", ".svm", ".svmlight") or (
        format_of(path) is None
        and re.search(r"\s\d+:", " ".join(content))
        and all(_LIBSVM_LINE.fullmatch(" " * (":" in row.split()[0]) + row) for row in content)
    ):
        return "libsvm"
    return "csv"
