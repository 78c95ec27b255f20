"""The libsvm format: a label, then `index:value` pairs, where a pair left out is 0.

scikit-learn's reader would turn the label `+1` into 1.0 and refuse `?`, so this one keeps text.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.readers import blocks
from tritrain.tables.readers.lines import Lines, open_lines
from tritrain.tables.table import Layout, ReadOptions, Table

_LABEL, _QUERY = -2, -1  # sorted before every feature's index
_PAIR = re.compile(r"(qid|[0-9]{1,9}):([^:]+)")


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    names = _column_names(path, options)
    place = {index: position for position, index in enumerate(names)}
    named = {name: name for name in names.values()}
    omitted = ["0" if index >= 0 else "" for index in names]
    declared = {name: "number" if index >= 0 else "category" for index, name in names.items()}
    with open_lines(path, options.encoding) as lines:
        layout = Layout(
            "libsvm", lines.output_suffix(".csv"), encoding=lines.encoding, header=named
        )
        decisions = [
            "Read as libsvm: column 1 is 'label', and a feature that a row leaves out is 0 "
            "(--input-format).",
            *lines.decisions(),
        ]
        for batch in blocks.batches(_rows(lines), len(names)):
            numbers = np.array([number for number, _ in batch])
            rows = [{place[index]: cell for index, cell in row.items()} for _, row in batch]
            cells = blocks.text_frame(named, blocks.columns_of_sparse(rows, omitted), numbers)
            yield Table(cells, numbers, layout, declared, decisions)


def _column_names(path: Path, options: ReadOptions) -> dict[int, str]:
    """Go through the file once, because its highest index can come last."""
    # A feature that a model knows may be 0 throughout this file.
    expected = (re.fullmatch(r"feature_([0-9]{1,9})", name) for name in options.expected)
    seen = {int(match[1]) for match in expected if match} | {_LABEL}
    with open_lines(path, options.encoding) as lines:
        for n_rows, (_, row) in enumerate(_rows(lines), 1):
            seen.update(row)
            limits.COLUMNS.check(len(seen), "The table")
            limits.EXPANDED_CELLS.check(n_rows * len(seen), "The table")
    special = {_LABEL: "label", _QUERY: "qid"}
    return {index: special.get(index, f"feature_{index}") for index in sorted(seen)}


def _rows(lines: Lines) -> Iterator[tuple[int, dict[int, str]]]:
    for line in lines:
        words = line.partition("#")[0].split()
        if not words:
            continue
        row = {} if ":" in words[0] else {_LABEL: words.pop(0)}
        for word in words:
            pair = _PAIR.fullmatch(word)
            if not pair or (index := _QUERY if pair[1] == "qid" else int(pair[1])) in row:
                raise InputError(
                    f"Line {lines.number} has {word[:30]!r} where libsvm has index:value, each "
                    "index once. If this is not libsvm, say what it is with --input-format."
                )
            row[index] = pair[2]
        yield lines.number, row
