"""Reading a table for the page, which needs every row at hand."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, Table
from tritrain.tables.cells import Cells, spell, spread
from tritrain.tables.names import added_columns
from tritrain.tables.sources import open_source
from tritrain.targets.amounts.target import Amounts
from tritrain.targets.base import Labels
from tritrain.targets.classes import has_label
from tritrain.workflow.labeler import Labeler
from tritrain.workflow.session.grid import Grid
from tritrain.workflow.session.questions import plain
from tritrain.workflow.session.starting.shelf import Entry
from tritrain.workflow.table.dataset import labels_in
from tritrain.workflow.table.sample import priorities
from tritrain.workflow.table.state import TableState

Options = Mapping[str, Any]

KIND_OPTIONS = ("ignore", "use", "number", "categorical", "date", "text")
_EXAMPLES, _EXAMPLE_LENGTH, _LOOKED_AT = 3, 60, 2_000
_MOST_CLASSES_OFFERED = 100
_SPARSE = 0.25  # Tags and amounts seldom repeat, so only their blanks give them away.


@dataclass(frozen=True, eq=False)
class OpenTable:
    """`state` and `own` have the table's own labels only. `table` has the rows of data."""

    entry: Entry
    options: Options
    state: TableState
    table: Table
    own: Labels
    order: np.ndarray  # The places of the rows, in the order in which random ones are drawn.

    @classmethod
    def read(cls, entry: Entry, target: str, options: Options) -> Self:
        """Any question about the table is raised here."""
        state = Labeler(entry.data, target, **{**options, "encoder": "words"}).state
        target, options = state.origin.target, {**options, "task": state.labels.target.task}
        if _takes_decimal_point(state):
            options["decimal"] = "."
        state = state.with_options(**_about_labels(options))
        table = state.origin.whole(state.edits)
        own = labels_in(table, target, state.recipe.columns, named=state.named)
        order = np.argsort(priorities(np.arange(len(table.cells)), state.recipe.seed))
        return cls(entry, options, state, table, own, order)

    @property
    def target(self) -> str:
        return self.state.origin.target

    @property
    def schema(self) -> Schema:
        return self.state.dataset.schema

    @property
    def about_labels(self) -> dict[str, Any]:
        return _about_labels(self.options)

    def with_kind(self, column: str, option: str | None) -> dict[str, Any]:
        """The options with this one, or with none, for a column."""
        if column not in self.table.cells or option not in (*KIND_OPTIONS, None):
            raise InputError(f"{column!r} cannot be read as {option!r}.")
        lists = {
            name: [c for c in self.options.get(name, ()) if c != column]
            + [column] * (name == option)
            for name in KIND_OPTIONS
        }
        return {name: value for name, value in {**self.options, **lists}.items() if value != []}

    def about(self, grid: Grid) -> dict[str, Any]:
        described, read = self.state.describe(), {c.name: c for c in self.schema.columns}
        chosen = {name: option for option in KIND_OPTIONS for name in self.options.get(option, ())}
        columns = [
            {
                "name": name,
                "kind": read[name].kind,
                "reason": "as you chose" if name in chosen else read[name].reason,
                "chosen": chosen.get(name),
                "examples": _examples(self.table.cells[name]),
            }
            for name in grid.columns
        ]
        notes = described["reading"] + described["notes"]
        if is_new := self.state.origin.is_new_target:
            notes.remove(self.state.origin.notes[0])
        return {
            "is_new_target": is_new,
            "name": described["source"],
            "target": self.target,
            "task": described["task"],
            "columns": columns,
            "notes": list(filter(None, map(plain, notes))),
        }


def preview(entry: Entry, options: Options) -> dict[str, Any]:
    """The columns to choose a target from. Those that look like one are `likely`."""
    reading = {name: value for name, value in options.items() if hasattr(ReadOptions, name)}
    source = open_source(entry.data, ReadOptions(**reading))
    cells, columns = next(source.first_blocks()).data_rows().cells, []
    for name in cells.columns.drop(added_columns(cells.columns, None)):
        filled = cells[name][has_label(cells[name], ColumnOptions())]
        n_values, share = len(Cells(filled).spellings), len(filled) / max(len(cells), 1)
        may_be_classes = n_values <= min(_MOST_CLASSES_OFFERED, max(len(filled) / 2, 5))
        is_short = all(len(text) <= _EXAMPLE_LENGTH for text in _examples(filled))
        columns.append(
            {
                "name": name,
                "filled": share,
                "examples": _examples(filled),
                "is_likely": share < (0.5 if may_be_classes else _SPARSE * is_short),
            }
        )
    return {"columns": columns}


def _about_labels(options: Options) -> dict[str, Any]:
    """Once the table's own labels have passed, a class that is named on the page is no question."""
    return {
        "task": options["task"],
        "decimal": options.get("decimal"),
        "unlabeled": options.get("unlabeled") or "",
    }


def _takes_decimal_point(state: TableState) -> bool:
    """Where nothing speaks for a decimal comma, an amount that is typed as 1,200 has thousands."""
    target, columns = state.labels.target, state.dataset.schema.columns
    if not isinstance(target, Amounts) or state.recipe.columns.decimal:
        return False
    return "," not in [target.notation.decimal, *(getattr(c, "convention", ".") for c in columns)]


def _examples(column: pd.Series) -> list[str]:
    some = column.iloc[spread(len(column), _LOOKED_AT)] if len(column) else column
    found: dict[str, None] = {}
    for text in filter(str.strip, map(spell, some)):
        found[text[:_EXAMPLE_LENGTH] + "…" * (len(text) > _EXAMPLE_LENGTH)] = None
        if len(found) == _EXAMPLES:
            break
    return list(found)
