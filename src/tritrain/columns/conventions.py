"""Settling the decimal mark and the date order: from a column, from its table, or by asking."""

import re
from collections.abc import Mapping, Sequence

from tritrain.columns.column import Column
from tritrain.columns.parsed import Reading
from tritrain.errors import InputError

# What to tell the user to do about a doubtful cell, by the kind of its column.
Advice = Mapping[str, str]

COMMAND_ADVICE: Advice = {
    "number": "Pass --decimal . or --decimal , to say which is the decimal mark.",
    "date": "Pass --date-order dmy, mdy or ymd to say how the dates are written.",
}


def shared_convention(readings: Sequence[Reading]) -> str | None:
    """The convention of a table: the one that its columns prove, if they agree."""
    proven = {reading.proven for reading in readings} - {None}
    return proven.pop() if len(proven) == 1 else None


def settle(reading: Reading, told: str | None, shared: str | None) -> str | None:
    """A column's convention. The user's word counts unless the cells plainly say otherwise."""
    if told and not reading.contradicts(told):
        return told
    if reading.proven:
        return reading.proven
    return shared if shared and not reading.excess(shared) else None


def is_safe_default(kind: str, reading: Reading) -> bool:
    """Whether doubtful cells can be read with a decimal point, though nothing proves it."""
    if kind != "number" or reading.doubtful is None:
        return False
    if "," in reading.doubtful:  # $1,200 is not a dollar and twenty cents.
        return bool(re.search("[$£¥₹₩元円]|USD|GBP", reading.doubtful))
    # 1.200 beside 950 may well be the larger. Beside 2.750 alone, at worst the unit is off.
    return not reading.mixed_scale


def ask(column: Column, reading: Reading, cause: str, advice: Advice) -> InputError:
    return InputError(
        f"In the column {column.name!r}, {reading.doubtful!r} can be read as more than one "
        f"{column.kind}, and {cause}. {advice[column.kind]}"
    )


def require_same_conventions(read: Sequence[tuple[Column, Reading]], advice: Advice) -> None:
    """Refuse new rows whose doubtful cells would be misread by the stored conventions."""
    changed = {
        column.kind
        for column, reading in read
        if reading.proven and reading.contradicts(column.convention or _default(column, reading))
    }
    for column, reading in read:
        if reading.doubtful is None:
            continue
        if column.convention is None:
            is_point = reading.proven == "." or (
                column.kind not in changed and is_safe_default(column.kind, reading)
            )
            if not is_point:
                raise ask(column, reading, "the training rows did not show which", advice)
        elif reading.contradicts(column.convention) or (
            column.kind in changed and reading.proven != column.convention
        ):
            raise ask(
                column, reading, "these rows are not written as the training rows were", advice
            )


def _default(column: Column, reading: Reading) -> str:
    return "." if column.kind == "number" else min(reading.likeliest)
