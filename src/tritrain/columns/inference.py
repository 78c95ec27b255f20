"""Deciding how each column of a table is read, and telling the user what was decided."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from tritrain.columns import conventions
from tritrain.columns.column import Column
from tritrain.columns.drift import make_profile
from tritrain.columns.ignored import reason_to_ignore, suspicion
from tritrain.columns.kinds import Finding, examine, examine_words
from tritrain.columns.options import ColumnOptions, Kind
from tritrain.columns.schema import Schema, typed_frame
from tritrain.errors import InputError
from tritrain.tables.cells import Cells
from tritrain.tables.names import added_columns, find_column, quoted

RowNumbers = Sequence[int] | np.ndarray | None

_KIND_OF_OPTION: dict[str, Kind | None] = {
    "use": None,
    "ignore": "ignored",
    "categorical": "category",
    "text": "text",
    "number": "number",
    "date": "date",
}
_MOST_NOTES = 30
_THREADED_ROWS = 50_000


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

    `declared` has the kinds that the file itself states, as an ARFF header does, or "index".
    `n_rows` is the size of the whole table, if these rows are a sample of it.
    """
    names = list(cells.columns)
    rows = np.arange(1, len(cells) + 1) if row_numbers is None else np.asarray(row_numbers)
    chosen, added = _chosen_options(names, options), set(added_columns(names, target))

    def decide(name: str, series: pd.Series) -> Finding | Column:
        """A finding for a column that is used, and for any other the reason why not."""
        option, stated = chosen.get(name), (declared or {}).get(name)
        if name in added:
            return Column(name, "ignored", "added by an earlier run")
        if option == "ignore":
            return Column(name, "ignored", "as --ignore says")
        found = _examine(name, Cells(series, options.missing), option, stated, options.label_case)
        why_not = None if option else reason_to_ignore(found, labeled, rows, stated == "index")
        return Column(name, "ignored", why_not) if why_not else found

    features = {name: series for name, series in cells.items() if name != target}
    if len(cells) < _THREADED_ROWS:
        decided = list(map(decide, features, features.values()))
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow and NumPy release the GIL.
            decided = list(pool.map(decide, features, features.values()))
    used = [found for found in decided if isinstance(found, Finding)]
    columns = {
        name: found.column if isinstance(found, Finding) else found
        for name, found in zip(features, decided, strict=True)
    }
    if not used:
        raise InputError(_nothing_to_learn_from(list(columns.values())))
    decimal = settle_conventions(used, options, conventions.COMMAND_ADVICE)
    labels = None
    if target in names and labeled is not None:
        labels = Cells(cells[target][labeled]).distinct[0]
    notes = []
    for found in used:
        name = found.column.name
        columns[name] = replace(found.column, profile=make_profile(found.column, found.reading))
        notes += [*found.notes, *_stray_notes(found, rows)]
        if name not in chosen and (why := suspicion(found, labeled, labels)):
            notes.append(f"{name!r} is used, but it {why}. --ignore {name!r} leaves it out.")
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more notes on columns are left out."]
    schema = Schema(tuple(columns.values()), decimal, options.missing)
    parsed = typed_frame([(f.column, f.cells, f.reading) for f in used], cells.index)
    return schema, parsed, _ignored_notes(schema, chosen.keys() | added) + notes


def settle_conventions(
    findings: Sequence[Finding],
    options: ColumnOptions,
    advice: conventions.Advice,
    usual_decimal: str | None = None,
) -> str:
    """Give each number and date column its convention. Returns the table's decimal mark."""
    decimal = None
    for kind, told in (("number", options.decimal), ("date", options.date_order)):
        alike = [found for found in findings if found.column.kind == kind]
        shared = conventions.shared_convention([found.reading for found in alike])
        if kind == "number":
            shared = shared or usual_decimal
            decimal = told or shared
        for found in alike:
            if told and found.reading.contradicts(told):  # The quick way counts no cells.
                found.reading = replace(found.column, convention=told).read(found.cells)
            convention = found.column.convention or conventions.settle(found.reading, told, shared)
            if convention is None and found.reading.doubtful:
                if not conventions.is_safe_default(kind, found.reading):
                    cause = "nothing in the table tells which"
                    raise conventions.ask(found.column, found.reading, cause, advice)
                convention = "."
                found.notes.append(
                    f"In {found.column.name!r}, {found.reading.doubtful!r} was read on the "
                    "assumption that the decimal mark is a point. --decimal , changes that."
                )
            found.column = replace(found.column, convention=convention)
            if found.reading.doubtful:
                found.reading = found.column.read(found.cells)
    return decimal or "."


def _chosen_options(names: list[str], options: ColumnOptions) -> dict[str, str]:
    """For each column that the user named, the option that named it."""
    chosen: dict[str, str] = {}
    for option in _KIND_OF_OPTION:
        for wanted in getattr(options, option):
            name = find_column(names, wanted)
            earlier = chosen.get(name, option)
            if earlier != option and (earlier != "use" or option == "ignore"):
                raise InputError(f"{name!r} is given to both --{earlier} and --{option}. Drop one.")
            chosen[name] = option
    return chosen


def _examine(
    name: str, cells: Cells, option: str | None, stated: str | None, case: str | None
) -> Finding:
    kind = _KIND_OF_OPTION[option or "use"]
    if kind is not None:
        found = examine(name, cells, kind, case)
        reading = found.reading
        if kind != "category" and reading.odd.any() and (reading.odd | reading.blank).all():
            example = quoted([cells.text[int(reading.odd.argmax())].as_py()])
            raise InputError(f"No cell of {name!r} is a {kind}: it has {example}. Drop --{option}.")
        found.column = replace(found.column, reason=f"as --{option} says")
        return found
    if stated == "text":  # A string attribute may as well hold ids or categories.
        return examine_words(name, cells, case)
    if stated == "category":
        return examine(name, cells, "category", "keep")
    if stated == "number":
        found = examine(name, cells, "number")
        found.column = replace(found.column, convention=".")
        return found
    return examine(name, cells, "date" if stated == "date" else None, case)


def _stray_notes(found: Finding, rows: np.ndarray) -> list[str]:
    column, odd = found.column, found.reading.odd
    if column.kind == "category" or not odd.any():
        return []
    strays = np.flatnonzero(odd)
    shown = ", ".join(
        f"{quoted([found.cells.text[place].as_py()])} in row {rows[place]}" for place in strays[:3]
    )
    more = f" and {len(strays) - 3:,} more" if len(strays) > 3 else ""
    return [f"In {column.name!r}, what is no {column.kind} was read as missing: {shown}{more}."]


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
