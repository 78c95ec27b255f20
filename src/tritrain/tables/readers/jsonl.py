"""JSON Lines: one object a line. Its keys are the columns.

A null is None and a key that a row lacks is `pd.NA`, so that each is written back as it was.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.readers.source import Lines, open_lines
from tritrain.tables.table import Dialect, Layout, ReadOptions, Table


class NestedJson(str):
    """A list or an object, held as its JSON text so that a cell is always one plain value."""


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    keys = _keys(path, options)
    named = header.name_columns(keys, len(keys))
    with open_lines(path, options.encoding) as lines:
        line_end = "\r\n" if "".join(lines.sample(1)).endswith("\r\n") else "\n"
        suffix = lines.output_suffix(".jsonl")
        layout = Layout("jsonl", suffix, Dialect(line_end=line_end), lines.encoding, named)
        decisions = [
            "Read as JSON Lines (change with --input-format).",
            *lines.decisions(),
            *header.renamings(named),
        ]
        absent = pd.NA
        filled = ((lines.number, line) for line in lines if not line.isspace())
        for batch in blocks.batches(filled, len(keys)):
            # Every line has been checked, and one call for all of them is far faster.
            try:
                rows = json.loads("[" + ",".join(line for _, line in batch) + "]")
                columns = [_flat([row.get(key, absent) for row in rows]) for key in keys]
            except RecursionError:
                raise InputError("Its values are nested too deeply.") from None
            numbers = np.array([number for number, _ in batch])
            yield Table(blocks.object_frame(named, columns), numbers, layout, {}, decisions)


def _keys(path: Path, options: ReadOptions) -> list[str]:
    """Go through the file once, because a key can first occur in its last line."""
    keys: dict[str, Any] = {}
    with open_lines(path, options.encoding) as lines:
        for n_rows, row in enumerate(_objects(lines), 1):
            keys.update(row)
            if len(keys) > 2 * len(row):
                limits.EXPANDED_CELLS.check(n_rows * len(keys), "The table")
            if len(keys) > limits.COLUMNS.most:
                break
    if not keys:
        raise InputError("It has no rows of data.")
    return list(keys)


def _objects(lines: Lines) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_float=str)
    for line in lines:
        if line.isspace():
            continue
        try:
            row = decoder.decode(line)
            if not isinstance(row, dict):
                raise ValueError("it does not start with {")
            if "\\ud" in line or "\\uD" in line:  # half of a surrogate pair is no text
                json.dumps(row, ensure_ascii=False).encode()
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"Line {lines.number} is not one whole JSON object ({getattr(error, 'msg', error)}"
                '). JSON Lines has one a line, such as {"age": 31, "label": "yes"}, with no [ ] '
                "around them."
            ) from None
        if len(line) > limits.CELL_SIZE.most // 4:
            largest = max((len(str(value).encode()) for value in row.values()), default=0)
            limits.CELL_SIZE.check(largest, f"A value on line {lines.number}")
        yield row


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        raise ValueError("a key occurs twice")
    return row


def _flat(values: list[Any]) -> list[Any]:
    if {list, dict}.isdisjoint(map(type, values)):
        return values
    return [
        NestedJson(json.dumps(value, ensure_ascii=False)) if type(value) in (list, dict) else value
        for value in values
    ]
