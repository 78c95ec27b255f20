"""Which column of the sheet each column of the output goes into."""

from collections.abc import Sequence
from dataclasses import dataclass

from tritrain.errors import InputError
from tritrain.tables.names import name_key
from tritrain.tables.workbook.areas import MOST_COLUMNS, Area
from tritrain.tables.workbook.read.locating import SheetTable


@dataclass(frozen=True)
class Placement:
    columns: dict[str, int]  # for each column that is to be written
    named: dict[int, str]  # header cells to write; "" clears one
    cleared: list[int]
    added: range  # the columns that were no part of the table


def place(
    table: SheetTable, names: Sequence[str], changed: Sequence[str], excel_tables: list[Area]
) -> Placement:
    """`names` are the output's columns. Those that it lacks are used again, or cleared."""
    own = dict(zip(table.header, table.columns, strict=True))
    columns = {name: own[name] for name in names if name in own and name in changed}
    stale = {own[name]: name_key(name) for name in own if name not in names}
    new = []
    for name in (name for name in names if name not in own):
        if same := [column for column, key in stale.items() if key == name_key(name)]:
            columns[name] = same[0]
            del stale[same[0]]
        else:
            new.append(name)

    # Formulas may refer to a column of an Excel table by its name, so that name stays.
    spare = [
        column
        for column in stale
        if not any(column in area.columns and area.top == table.top for area in excel_tables)
    ]
    added = _free_run(table, max(len(new) - len(spare), 0))
    named = dict.fromkeys(spare, "") | dict(zip([*spare, *added], new, strict=False))
    columns |= {name: column for column, name in named.items() if name}
    return Placement(columns, named, [column for column in stale if not named.get(column)], added)


def _free_run(table: SheetTable, count: int) -> range:
    """The first free columns past the table. Content that stands apart from it stays apart."""
    first = table.columns[-1] + 1
    for column in sorted(table.taken) if count else []:
        if table.columns[-1] < column < first + count + (column in table.apart):
            first = max(first, column + 1 + (column in table.apart))
    if first + count > MOST_COLUMNS + 1:
        raise InputError("Its sheet has no room for more columns. Use --format csv.")
    return range(first, first + count)
