"""Reading a column as the kind of target that was asked for, or else that it looks like."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns.options import ColumnOptions
from tritrain.errors import InputError
from tritrain.tables.names import name_key, quoted
from tritrain.targets.amounts.reading import like_amounts, may_be_amounts, read_amounts
from tritrain.targets.amounts.target import only_for_classes
from tritrain.targets.base import Labels
from tritrain.targets.classes import read_classes
from tritrain.targets.tags.reading import like_tags, read_tags


def read_labels(
    cells: pd.Series,
    options: ColumnOptions,
    *,
    minus_one_is_class: bool = False,
    row_numbers: Sequence[int] | np.ndarray | None = None,
    n_rows: int | None = None,
    named: Sequence[Any] = (),
    was_amounts: bool = False,
    table_decimal: Callable[[], str | None] = lambda: None,
) -> Labels:
    """The column may have no label yet.

    `n_rows` is the size of the whole table, if these cells are its labels and some of its blanks.
    The `named` classes or tags count, whether or not a row has them. `table_decimal` finds the
    decimal mark of the other columns. `was_amounts` is what an earlier run's answers show.
    """
    if options.task == "tags":
        return read_tags(cells, options, row_numbers=row_numbers, n_rows=n_rows, named=named)
    is_categorical = name_key(cells.name) in map(name_key, options.categorical)
    if options.task == "amounts":
        if named:
            raise only_for_classes("--classes")
        return read_amounts(cells, options, row_numbers, n_rows, table_decimal)
    is_open = not (options.task or is_categorical or named)
    if is_open and (was_amounts or like_amounts(cells, options)):
        labels = read_amounts(cells, options, row_numbers, n_rows, table_decimal)
        note = (
            f"{str(cells.name)!r} looks like a measurement, so it was read as amounts. Pass "
            "--task classes if its values are classes."
        )
        return replace(labels, notes=[note, *labels.notes])
    if not (options.task or is_categorical):
        require_task(cells, options, named)
    classes = read_classes(
        cells,
        options,
        minus_one_is_class=minus_one_is_class,
        row_numbers=row_numbers,
        n_rows=n_rows,
        named=named,
    )
    if not (is_open and may_be_amounts(classes)):
        return classes
    note = (
        f"Each number in {str(cells.name)!r} was read as a class. Pass --task amounts if they are "
        "measurements."
    )
    return replace(classes, notes=[note, *classes.notes])


def require_task(cells: pd.Series, options: ColumnOptions, named: Sequence[Any] = ()) -> None:
    """Ask, if the labels look like tags."""
    if example := like_tags(cells, options, named):
        raise InputError(
            f"The target {str(cells.name)!r} has labels such as {quoted([example])}, which look "
            "like several tags each. Pass --task tags if a row can have several, or --task classes "
            "if each label is one class."
        )
