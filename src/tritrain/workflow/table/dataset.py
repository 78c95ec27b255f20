"""What a table's cells mean: its labels, and its typed columns."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema, infer_and_parse
from tritrain.columns.conventions import shared_convention
from tritrain.columns.kinds import Number
from tritrain.features.rows import Rows
from tritrain.tables import Table
from tritrain.tables.cells import Cells
from tritrain.tables.names import find_column, predicted_column
from tritrain.targets.answers import answer_cells
from tritrain.targets.base import Labels
from tritrain.targets.classes import Label, has_label
from tritrain.targets.corrections import corrections
from tritrain.targets.reading import read_labels
from tritrain.trust.sampling.likeness import connected

_FEWEST_PEOPLE = 10  # With fewer, a column names agents or desks, and not whom a row is about.
_FORMATS_WITH_A_CLASS_MINUS_ONE = ("libsvm", "arff", "keel")


@dataclass(frozen=True, eq=False)
class Dataset:
    """The used columns of some rows, as the schema reads them."""

    schema: Schema
    frame: pd.DataFrame
    notes: list[str]

    @cached_property
    def rows(self) -> Rows:
        return Rows.fit(self.frame, None, self.schema)

    def with_notes(self, notes: list[str]) -> "Dataset":
        """Sharing the rows, and all that is cached on them."""
        twin = copy.copy(self)
        vars(twin)["notes"] = notes
        return twin


def labels_in(
    table: Table,
    target: str,
    options: ColumnOptions,
    n_rows: int | None = None,
    named: Sequence[Label] = (),
) -> Labels:
    """`n_rows` is the size of the whole table, of which these are all the labeled rows."""
    earlier = table.cells.get(predicted_column(target))
    minus_one_is_class = table.layout.format in _FORMATS_WITH_A_CLASS_MINUS_ONE or (
        earlier is not None and bool((earlier.astype("str") == "-1").any())
    )
    return read_labels(
        table.cells[target],
        options,
        minus_one_is_class=minus_one_is_class,
        row_numbers=table.row_numbers,
        n_rows=n_rows,
        named=named,
        was_amounts=not options.task and _has_own_ranges(table.cells, target),
        table_decimal=lambda: _decimal_beside(table.cells.drop(columns=target)),
    )


def _has_own_ranges(cells: pd.DataFrame, target: str) -> bool:
    """Whether an earlier run answered with amounts."""
    found = answer_cells(cells, target)
    if found is None or not found.are_amounts:
        return False
    has_ranges = has_label(found.beside[0], ColumnOptions()).any()
    return bool(has_ranges) and corrections(cells, target) is not None


def _decimal_beside(cells: pd.DataFrame) -> str | None:
    found = (Number.recognize(str(name), Cells(column), None) for name, column in cells.items())
    return shared_convention(each.parsed for each in found if each)


def columns_in(
    table: Table,
    labels: Labels,
    options: ColumnOptions,
    group: str | None = None,
    n_rows: int | None = None,
) -> Dataset:
    """A group's name is no feature unless --use says so."""
    cells = table.cells
    if group is not None and (name := find_column(cells, group)) not in [
        find_column(cells, used) for used in options.use
    ]:
        options = replace(options, ignore=(*options.ignore, name))
    # pandas and R save their index as a first column without a name.
    index = {name: "index" for name, cell in list(table.layout.header.items())[:1] if cell == ""}
    return Dataset(
        *infer_and_parse(
            cells,
            labels.target.name,
            labels.is_labeled,
            options,
            declared=index | table.declared,
            row_numbers=table.row_numbers,
            n_rows=n_rows,
        )
    )


def find_groups(
    cells: pd.DataFrame, schema: Schema, group: str | None, labeled: np.ndarray
) -> np.ndarray | None:
    """Rows of one group or one person, by a column of emails, phone numbers or the like."""
    groupings = [] if group is None else [_group_numbers(cells[find_column(cells, group)])]
    for name in schema.identifiers:
        joined = connected([*groupings, _group_numbers(cells[name])])
        if len(np.unique(joined[labeled])) >= _FEWEST_PEOPLE:
            groupings = [joined]
    return groupings[0] if groupings else None


def _group_numbers(column: pd.Series) -> np.ndarray:
    """A number for each row's group. A row that names no group is one of its own."""
    groups = pd.factorize(column.astype("str").str.strip().str.casefold())[0]
    alone = len(column) + np.arange(len(column))
    return np.where(has_label(column, ColumnOptions()), groups, alone)
