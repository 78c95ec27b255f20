"""From a file or a frame to typed columns and labels: the start of every job."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema, infer_and_parse
from tritrain.errors import InputError
from tritrain.model.table_model import as_cells
from tritrain.tables import Layout, ReadOptions, Table, read_table
from tritrain.tables.names import find_column, predicted_column
from tritrain.targets.cells import Labels, read_labels
from tritrain.workflow.typed_labels import TypedLabels

FilePath = str | os.PathLike[str]

_FORMATS_WITH_A_CLASS_MINUS_ONE = ("libsvm", "arff", "keel")


@dataclass(frozen=True, eq=False)
class Dataset:
    """`table` has the rows of data as they were typed, and `frame` their used columns as read."""

    whole: Table  # With any rows of units or totals.
    table: Table
    target: str
    labels: Labels
    schema: Schema
    frame: pd.DataFrame
    notes: list[str]

    @property
    def kinds(self) -> dict[str, str]:
        return self.schema.kinds


def split_options(options: Mapping[str, Any]) -> tuple[ReadOptions, ColumnOptions]:
    """Sort keyword arguments into those about the file and those about its columns."""
    about_file = {field.name for field in fields(ReadOptions)}
    return (
        ReadOptions(**{name: value for name, value in options.items() if name in about_file}),
        ColumnOptions(**{name: value for name, value in options.items() if name not in about_file}),
    )


def path_of(source: Any) -> Path | None:
    """The path that `source` is, or None for a frame."""
    return Path(source) if isinstance(source, str | os.PathLike) else None


def paths_of(files: FilePath | Sequence[FilePath]) -> tuple[Path, ...]:
    return (Path(files),) if isinstance(files, str | os.PathLike) else tuple(map(Path, files))


def load_table(source: Any, target: str, reading: ReadOptions) -> Table:
    """A file's cells, or a frame's with its rows numbered by position."""
    if path := path_of(source):
        return read_table(path, replace(reading, target=target))
    cells = as_cells(source)
    if cells.empty:
        raise InputError(f"The frame needs rows and columns, but its shape is {cells.shape}.")
    return Table(cells, np.arange(len(cells)), Layout())


def load_dataset(source: Any, target: str, reading: ReadOptions, columns: ColumnOptions) -> Dataset:
    return interpret(load_table(source, target, reading), target, columns)


def interpret(
    table: Table, target: str, columns: ColumnOptions, label_files: Sequence[Path] = ()
) -> Dataset:
    """Find the labels and the columns' kinds, after adding the labels typed into `label_files`."""
    notes: list[str] = []
    if label_files:
        table, target, notes = with_target(table, target)
    target = find_column(table.cells.columns, target)
    typed = [TypedLabels.read(path, target, columns, table.layout.encoding) for path in label_files]
    for labels_file in typed:
        table = labels_file.added_to(table)
        notes.append(f"Labels read from {labels_file.path.name}: {len(labels_file.cells):,}.")
    whole, table = table, table.data_rows()
    labels = read_labels(
        table.cells[target],
        columns,
        minus_one_is_class=_has_class_minus_one(table, target),
        row_numbers=table.row_numbers,
    )
    schema, frame, column_notes = infer_and_parse(
        table.cells,
        target,
        labels.codes >= 0,
        columns,
        declared=_index_columns(table.layout) | table.declared,
        row_numbers=table.row_numbers,
    )
    for labels_file in typed:
        labels_file.require_same_rows(table, schema)
    return Dataset(whole, table, target, labels, schema, frame, notes + labels.notes + column_notes)


def _has_class_minus_one(table: Table, target: str) -> bool:
    """Whether the format says so, or an earlier run that answered -1."""
    earlier = table.cells.get(predicted_column(target))
    return table.layout.format in _FORMATS_WITH_A_CLASS_MINUS_ONE or (
        earlier is not None and bool((earlier.astype("str") == "-1").any())
    )


def _index_columns(layout: Layout) -> dict[str, str]:
    """pandas and R save their index as a first column without a name."""
    return {name: "index" for name, cell in list(layout.header.items())[:1] if cell == ""}


def with_target(table: Table, target: str) -> tuple[Table, str, list[str]]:
    """The table, its target's name and notes. A target that is not there yet is added, empty."""
    try:
        return table, find_column(table.cells.columns, target), []
    except InputError as error:
        if target.strip().isdigit() or not target.strip():
            raise
        cells = table.cells.assign(**{target: pd.Series("", table.cells.index, dtype="str")})
        return replace(table, cells=cells), target, [f"{error} It was added, empty."]
