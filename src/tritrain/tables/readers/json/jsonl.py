"""JSON Lines: one object a line."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.readers.json.decoding import COMMENT_MARKS, check_record, decode
from tritrain.tables.readers.json.flat import exact_columns, parse_flat
from tritrain.tables.readers.lines import Lines, open_lines
from tritrain.tables.table import Dialect, Layout, NoRowsError, ReadOptions, Table

_FIRST_BYTES, _CHUNK_BYTES = 50_000, 8_000_000


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    kinds = _kinds(path, options)
    named = header.name_columns(list(kinds), len(kinds))
    with open_lines(path, options.encoding) as lines:
        line_end = "\r\n" if "".join(lines.sample(1)).endswith("\r\n") else "\n"
        suffix = lines.output_suffix(".jsonl")
        layout = Layout("jsonl", suffix, Dialect(line_end=line_end), lines.encoding, named)
        decisions = [
            "Read as JSON Lines (--input-format).",
            *lines.decisions(),
            *header.renamings(named),
        ]
        while data := lines.chunk(_CHUNK_BYTES):
            if flat := parse_flat(data, kinds):
                numbers = lines.number + 1 + np.arange(len(flat))
                lines.number += len(flat)
                columns = exact_columns(flat, data, numbers)
                cells = pd.DataFrame(dict(zip(named, columns, strict=True)), copy=False)
                yield Table(cells, numbers, layout, {}, decisions)
                continue
            for batch in blocks.batches(_filled_lines(lines, data), len(kinds)):
                try:
                    rows = _records([line for _, line in batch])
                    values = [
                        blocks.unnested([row.get(key, pd.NA) for row in rows]) for key in kinds
                    ]
                except RecursionError:
                    raise InputError("Its values are nested too deeply.") from None
                numbers = np.array([number for number, _ in batch])
                yield Table(blocks.object_frame(named, values), numbers, layout, {}, decisions)


def _kinds(path: Path, options: ReadOptions) -> dict[str, set[type]]:
    """The types under each key. It takes a pass, because a key can first occur in the last line."""
    kinds: dict[str, set[type]] = defaultdict(set)
    with open_lines(path, options.encoding) as lines:
        while data := lines.chunk(_CHUNK_BYTES if kinds else _FIRST_BYTES):
            if flat := parse_flat(data, kinds):
                lines.number += len(flat)
            else:
                for number, line in _filled_lines(lines, data):
                    for key, value in _checked(line, number).items():
                        kinds[key].add(type(value))
            limits.COLUMNS.check(len(kinds), "The table")
            if len(kinds) > 100:  # Most rows may lack most keys.
                limits.EXPANDED_CELLS.check(lines.number * len(kinds), "The table")
    if not kinds:
        raise NoRowsError
    return kinds


def _filled_lines(lines: Lines, data: bytes) -> Iterator[tuple[int, str]]:
    for line in map(bytes.decode, data.splitlines()):
        lines.number += 1
        if (line := line.strip().removesuffix(",")) and not line.startswith(COMMENT_MARKS):
            yield lines.number, line


def _records(lines: list[str]) -> list[dict[str, Any]]:
    """Every line has been checked, and one call for all of them is far faster."""
    try:
        return list(json.loads("[" + ",".join(lines) + "]"))
    except json.JSONDecodeError:
        return list(map(decode, lines))


def _checked(line: str, number: int) -> dict[str, Any]:
    try:
        return check_record(decode(line), len(line), f"line {number}")
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"Line {number} is not one whole JSON object ({getattr(error, 'msg', error)}). Save "
            'one record a line, such as {"age": 31, "label": "yes"}, or one array of records.'
        ) from None
