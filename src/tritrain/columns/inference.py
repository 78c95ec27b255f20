"""Deciding how each column of a table is read, and telling the user what was decided."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from tritrain.columns.conventions import settle_conventions
from tritrain.columns.drift import Drift, RowNumbers
from tritrain.columns.identifiers import identifier_in
from tritrain.columns.ignored import reason_to_ignore, suspicion
from tritrain.columns.kinds import KINDS, Category, Column, Date, Finding, Number, recognize
from tritrain.columns.kinds.measured import Measured
from tritrain.columns.kinds.text import with_meaning
from tritrain.columns.options import ColumnOptions
from tritrain.columns.schema import Schema, typed_frame
from tritrain.errors import InputError
from tritrain.tables.cells import Cells
from tritrain.tables.names import added_columns, find_column, quoted

_KIND_OF_OPTION = {kind.option: kind for kind in KINDS if kind.option}
_MOST_NOTES = 30


def infer_and_parse(
    cells: pd.DataFrame,
    target: str | None,
    labeled: np.ndarray | None,
    options: ColumnOptions,
    *,
    declared: Mapping[str, str] | None = None,
    row_numbers: RowNumbers = None,
    n_rows: int | None = None,
) -> tuple[Schema, pd.DataFrame, list[str]]:
    """The schema of a table, what its `parse` gives for these rows, and notes for the user.

    `declared` has the kinds that the file itself states, as an ARFF header does, or "index"
    or "unused".
    `n_rows` is the size of the whole table, if these rows are a sample of it.
    """
    names = list(cells.columns)
    rows = np.arange(1, len(cells) + 1) if row_numbers is None else np.asarray(row_numbers)
    chosen, added = _chosen_options(names, options), set(added_columns(names, target))
    identifiers: dict[str, str] = {}

    def decide(name: str, series: pd.Series) -> Finding | Column:
        """A finding for a column that is used, and for any other the reason why not."""
        option, stated = chosen.get(name), (declared or {}).get(name)
        if name in added:
            return Column(name, "added by an earlier run")
        column = Cells(series, options.missing)
        if option not in ("number", "date") and (identifier := identifier_in(name, column)):
            identifiers[name], stated = identifier, "identifier"
        if option == "ignore":
            return Column(name, "as --ignore says")
        if stated == "unused" and not option:
            return Column(name, "the file does not offer it as an input")
        if name in identifiers and not option:
            return Column(name, identifiers[name])
        found = _examine(name, column, option, stated, options.label_case)
        size = n_rows or len(cells)
        why_not = not option and reason_to_ignore(found, labeled, rows, size, stated == "index")
        return Column(name, why_not) if why_not else with_meaning(found, options.encoder)

    decided = {name: decide(name, series) for name, series in cells.items() if name != target}
    used = [found for found in decided.values() if isinstance(found, Finding)]
    columns = {name: column for name, column in decided.items() if isinstance(column, Column)}
    if not used:
        raise InputError(_nothing_to_learn_from(list(columns.values())))
    decimal = settle_conventions(used, options)
    labels = None
    if target in names and labeled is not None:
        labels = Cells(cells[target][labeled])
    notes = []
    for found in used:
        name = found.column.name
        columns[name] = found.column.profiled(found.parsed)
        notes += found.notes
        if found.column.has_strays and found.parsed.odd.any():
            notes += Drift.of([found], rows).strays()
        if name not in chosen and (why := suspicion(found, labeled, labels)):
            notes.append(f"{name!r} is used, but it {why}. --ignore {name!r} leaves it out.")
    notes = list(dict.fromkeys(notes))
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more notes on columns are left out."]
    schema = Schema(
        tuple(columns[name] for name in decided), decimal, options.missing, tuple(identifiers)
    )
    parsed = typed_frame(used, cells.index)
    return schema, parsed, _ignored_notes(schema, chosen.keys() | added) + notes


def _chosen_options(names: list[str], options: ColumnOptions) -> dict[str, str]:
    """For each column that the user named, the option that named it."""
    chosen: dict[str, str] = {}
    for option in ("use", "ignore", *_KIND_OF_OPTION):
        for wanted in getattr(options, option, ()):
            name = find_column(names, wanted)
            earlier = chosen.get(name, option)
            if earlier != option and (earlier != "use" or option == "ignore"):
                raise InputError(f"{name!r} is given to both --{earlier} and --{option}. Drop one.")
            chosen[name] = option
    return chosen


def _examine(
    name: str, cells: Cells, option: str | None, stated: str | None, case: str | None
) -> Finding:
    if kind := _KIND_OF_OPTION.get(option or ""):
        found = kind.assume(name, cells, case)
        odd = found.parsed.odd
        if kind.has_strays and odd.any() and (odd | found.parsed.blank).all():
            example = quoted([cells.text[int(odd.argmax())].as_py()])
            raise InputError(
                f"No cell of {name!r} is a {kind.kind}: it has {example}. Drop --{option}."
            )
        found.column = replace(found.column, reason=f"as --{option} says")
        return found
    match stated:
        case "text":  # A string attribute may as well hold ids or categories.
            return recognize(name, cells, case, (k for k in KINDS if not issubclass(k, Measured)))
        case "identifier":
            return Category.assume(name, cells, "merge")
        case "category":
            return Category.assume(name, cells, "keep")
        case "number":
            return Number(name, "numbers", convention=".").examine(cells)
        case "date":
            return Date.assume(name, cells)
    return recognize(name, cells, case)


def _ignored_notes(schema: Schema, expected: set[str]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for column in schema.columns:
        if column.kind == "ignored" and column.name not in expected:
            by_reason.setdefault(column.reason, []).append(column.name)
    return [
        f"Not used ({reason}): {quoted(names)}. --use overrides that."
        for reason, names in by_reason.items()
    ]


def _nothing_to_learn_from(columns: list[Column]) -> str:
    if not columns:
        return "The table has no column to learn from besides the target."
    shown = ", ".join(f"{quoted([column.name])} ({column.reason})" for column in columns[:8])
    return f"Every column is ignored: {shown}. Name one to learn from with --use."
