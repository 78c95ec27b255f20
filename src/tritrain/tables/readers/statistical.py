"""The data files of SPSS, Stata and SAS, through pyreadstat. They are read whole."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.tables.readers import blocks, header
from tritrain.tables.table import Layout, ReadOptions, Table

_NAMES = {"spss": "SPSS", "stata": "Stata", "sas": "SAS"}

Loaded = tuple[pd.DataFrame, dict[Any, Any]]


def read(path: Path, options: ReadOptions) -> Iterator[Table]:
    format = str(options.input_format)
    frame, value_labels = _load_apart(path, format, options.encoding)
    named = header.name_columns(list(frame), frame.shape[1])
    decisions = [
        f"Read as {_NAMES[format]} data (--input-format). A value that has a label is shown as "
        "its label, and one that the file calls missing is blank.",
        *header.renamings(named),
    ]
    columns, declared = {}, {}
    for name, (variable, column) in zip(named, frame.items(), strict=True):
        columns[name] = _whole_if_possible(column)
        labels = column.map(value_labels.get(variable, {})).astype(object)
        if labels.notna().any():
            columns[name] = labels.where(labels.notna(), columns[name].astype(object))
            if labels.count() == column.count():
                declared[name] = "category"
    cells, layout = pd.DataFrame(columns), Layout(format, header=named)
    yield from blocks.in_blocks(
        Table(cells, np.arange(len(cells)) + 1, layout, declared, decisions)
    )


def _load_apart(path: Path, format: str, encoding: str | None) -> Loaded:
    """In a process of its own, because a damaged file can crash pyreadstat."""
    if find_spec("pyreadstat") is None:
        raise InputError(f"{_NAMES[format]} files need: pip install 'tritrain[stats]'")
    command = [sys.executable, "-P", "-m", __name__, str(path), format, encoding or ""]
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run(command, capture_output=True, env=os.environ | paths)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "it crashed"
        raise InputError(
            f"It is damaged, cut short or not {_NAMES[format]} data (pyreadstat: {cause}). If its "
            "text is the trouble, name the right --encoding."
        )
    loaded: Loaded = pickle.loads(done.stdout)
    return loaded


def _load(path: Path, format: str, encoding: str | None) -> Loaded:
    """The values as stored, and each variable's labels for them."""
    import pyreadstat

    with path.open("rb") as file:
        start = file.read(6)
    if format == "spss" and not start.startswith(b"$FL"):
        frame, about = pyreadstat.read_por(path)
    else:
        sas = pyreadstat.read_xport if start == b"HEADER" else pyreadstat.read_sas7bdat
        reader: Any = {"spss": pyreadstat.read_sav, "stata": pyreadstat.read_dta}.get(format, sas)
        frame, about = reader(path, encoding=encoding)
    if len(frame) < (about.number_rows or 0):
        raise EOFError(f"{len(frame):,} of its {about.number_rows:,} rows are there")
    # SAS keeps value labels in a catalog beside the data.
    catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
    if format == "sas" and (catalog := next(filter(Path.is_file, catalogs), None)):
        formats = pyreadstat.read_sas7bcat(catalog, encoding=encoding)[1].value_labels
        used = about.variable_to_label.items()
        return frame, {variable: formats.get(name, {}) for variable, name in used}
    return frame, about.variable_value_labels


def _whole_if_possible(column: pd.Series) -> pd.Series:
    """These programs store 1 as 1.0."""
    if column.dtype.kind != "f":
        return column
    known = column.dropna()
    is_whole = ((known == known.round()) & (known.abs() <= 2**53)).all()
    return column.astype("Int64") if is_whole else column


if __name__ == "__main__":
    try:
        pickle.dump(_load(Path(sys.argv[1]), sys.argv[2], sys.argv[3] or None), sys.stdout.buffer)
    except Exception as error:
        sys.exit(str(error))
