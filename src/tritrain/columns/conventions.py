"""Settling the decimal mark and the date order: from a column, from its table, or by asking."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tritrain.columns.kinds.base import Finding
from tritrain.columns.kinds.measured import Measured
from tritrain.columns.options import ColumnOptions
from tritrain.columns.parsed import Parsed
from tritrain.errors import InputError


def shared_convention(columns: Iterable[Parsed]) -> str | None:
    """The convention of a table: the one that its columns prove, if they agree."""
    proven = {parsed.proven for parsed in columns} - {None}
    return proven.pop() if len(proven) == 1 else None


def settle_conventions(findings: Sequence[Finding], options: ColumnOptions | None) -> str:
    """Give each number and date column its convention. Returns the table's decimal mark.

    An estimator's frame has no `options`, and is taken to follow the usual conventions.
    """
    measured = [(found, found.column) for found in findings if isinstance(found.column, Measured)]
    shared = {
        kind.convention_option: shared_convention(f.parsed for f, c in measured if type(c) is kind)
        or (None if options else kind.usual_convention)
        for kind in {type(column) for _, column in measured}
    }
    for found, column in measured:
        told = getattr(options, column.convention_option, None)
        if told and found.parsed.contradicts(told):  # The quick way counts no cells.
            found.parsed = replace(column, convention=told).parse(found.cells)
        parsed = found.parsed
        convention = column.convention or _settle(parsed, told, shared[column.convention_option])
        if convention is None and parsed.doubtful:
            if not column.may_assume_usual(parsed):
                raise _ask(column, parsed, "nothing in the table tells which", not options)
            convention = column.usual_convention
            found.notes.append(
                f"In {column.name!r}, {parsed.doubtful!r} was read on the "
                "assumption that the decimal mark is a point. --decimal , changes that."
            )
        found.column = replace(column, convention=convention)
        if parsed.doubtful:
            found.parsed = found.column.parse(found.cells)
    return (options and options.decimal) or shared.get("decimal") or "."


def require_same_conventions(findings: Sequence[Finding], is_frame: bool = False) -> None:
    """Refuse new rows whose doubtful cells would be misread by the stored conventions."""
    measured = [(f.column, f.parsed) for f in findings if isinstance(f.column, Measured)]
    changed = {
        column.kind
        for column, parsed in measured
        if parsed.proven
        and parsed.contradicts(column.convention or column.usual_convention or parsed.proven)
    }
    for column, parsed in measured:
        if parsed.doubtful is None:
            continue
        if column.convention is None:
            is_proven = parsed.proven and column.usual_convention in (None, parsed.proven)
            if not is_proven and (column.kind in changed or not column.may_assume_usual(parsed)):
                raise _ask(column, parsed, "the training rows did not show which", is_frame)
        elif parsed.contradicts(column.convention) or (
            column.kind in changed and parsed.proven != column.convention
        ):
            cause = "these rows are not written as the training rows were"
            raise _ask(column, parsed, cause, is_frame)


def _settle(parsed: Parsed, told: str | None, shared: str | None) -> str | None:
    """A column's convention. The user's word counts unless the cells plainly say otherwise."""
    if told and not parsed.contradicts(told):
        return told
    return parsed.proven or (shared if shared and not parsed.excess(shared) else None)


def _ask(column: Measured, parsed: Parsed, cause: str, is_frame: bool) -> InputError:
    return InputError(
        f"In the column {column.name!r}, {parsed.doubtful!r} can be read as more than one "
        f"{column.kind}, and {cause}. {column.frame_advice if is_frame else column.command_advice}"
    )
