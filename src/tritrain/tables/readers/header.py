"""Find where a table starts and whether it has a header. Text files and workbooks share this."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables.cells import MISSING_NUMBER_MARKS
from tritrain.tables.names import name_key
from tritrain.tables.table import NoRowsError, ReadOptions

Row = Sequence[str]

SAMPLE_ROWS = 1_000
_MOST_NOTES = 100
_MOST_WIDE_NOTES = 5
_JUDGED_COLUMNS = 60
_COMMENT = re.compile(r"#+(\s|$)")
_GENERATED = re.compile(r"column_\d+")
# Only the look of a number, date or time matters here; `tables.columns` finds their values.
FIGURE = re.compile(r"[-+−(]?[$€£¥]? ?[-+.,]?\d[-+\d.,:/' \xa0eETZ]*[%$€£)]?")
NO_EVIDENCE = MISSING_NUMBER_MARKS | {"inf", "-inf"}


@dataclass(frozen=True)
class Start:
    index: int  # of the header, or of the first row of data
    is_header: bool | None  # None: the rows do not tell
    matches: int = 0  # how many of the wanted names the row holds


def reach(row: Row) -> int:
    """The number of cells up to the last one that is filled."""
    end = len(row)
    while end and not row[end - 1].strip():
        end -= 1
    return end


def target_number(options: ReadOptions) -> int | None:
    typed = (options.target or "").strip()
    return int(typed) if typed.isdecimal() and len(typed) < 10 else None


def wanted_names(options: ReadOptions) -> set[str]:
    """Names to look for. A number could be any cell, and generated names are in no input."""
    names = [options.target or "", *options.expected]
    return {
        name_key(name)
        for name in names
        if name.strip() and not FIGURE.fullmatch(name.strip()) and not _GENERATED.fullmatch(name)
    }


def locate(rows: Sequence[Row], options: ReadOptions) -> Start:
    """Find the table's first row in a sample that has at least one filled cell."""
    filled = [index for index, row in enumerate(rows) if reach(row)]
    filled = filled[_count_comments([rows[index] for index in filled]) :]
    start = _Sample([rows[index] for index in filled], options).start()
    return Start(filled[start.index], start.is_header, start.matches)


def settle(rows: Sequence[Row], options: ReadOptions) -> tuple[Start, list[str]]:
    """Like `locate`, but ask where the rows do not tell, and say what was decided."""
    if not any(map(reach, rows)):
        raise NoRowsError
    start = locate(rows, options)
    number = start.index + 1
    if start.is_header is None and not any(map(reach, rows[number:])):
        raise InputError("It has only one row. If that is data, say so with --no-header.")
    if start.is_header is None:
        shown = ", ".join(repr(cell[:20]) for cell in rows[start.index][:4])
        raise InputError(
            f"Row {number} ({shown}) could be column names or data. "
            "Say which with --header or --no-header."
        )
    if start.is_header:
        decisions = [f"Row {number} holds the column names (--no-header)."]
    else:
        decisions = [
            f"There is no header: the data starts in row {number}, and the columns are named "
            "column_1, column_2 and so on (--header)."
        ]
    if any(map(reach, rows[: start.index])):
        decisions.append(f"The text above row {number} is a title or notes, not data.")
    return start, decisions


def name_columns(header: Sequence[Any], width: int) -> dict[str, Any]:
    """A unique, non-empty name for each of `width` columns, with its header cell as typed."""
    limits.COLUMNS.check(width, "The table")
    cells = [*header[:width], *[""] * (width - len(header))]
    typed = {str(cell).strip() for cell in cells}
    repeats: Counter[str] = Counter()
    named: dict[str, Any] = {}
    for number, cell in enumerate(cells, 1):
        own = str(cell).strip()
        name = base = own or f"column_{number}"
        while name in named or (name != own and name in typed):
            repeats[base] += 1
            name = f"{base}_{repeats[base] + 1}"
        named[name] = cell
    return named


def generated_header(width: int) -> dict[str, Any]:
    return {name: name for name in name_columns([], width)}


def renamings(named: dict[str, Any]) -> list[str]:
    """The decision on repeated and empty names, if there were any."""
    changed = [
        f"column {number} is {name!r}"
        for number, (name, cell) in enumerate(named.items(), 1)
        if name != str(cell).strip()
    ]
    if not changed:
        return []
    listed = ", ".join(changed[:5]) + (", and so on" if len(changed) > 5 else "")
    return [f"Some column names are empty or repeated, so {listed}. The output keeps the header."]


def _count_comments(rows: list[Row]) -> int:
    """How many `# ` lines open the file. The last is spared if it could be the header."""
    count = next((n for n, row in enumerate(rows) if not _COMMENT.match(row[0])), 0)
    if not count:
        return 0
    last, table = rows[count - 1], rows[count:]
    return count - (reach(table[0]) <= reach(last) <= max(map(len, table)))


@dataclass(frozen=True)
class _Votes:
    """How many of a row's cells look like each thing, judged by the columns below them."""

    name: int = 0  # a word above figures
    data: int = 0  # a figure above figures, or a value that occurs again
    odd: int = 0  # a word that never recurs, above words that all do


class _Sample:
    """The first rows of a table, without the blank ones."""

    def __init__(self, rows: list[Row], options: ReadOptions) -> None:
        self.rows = rows
        self.options = options
        self.reaches = [reach(row) for row in rows]
        later = sorted(self.reaches[len(rows) // 2 :])
        self.usual_reach = later[len(later) * 2 // 3]

    def start(self) -> Start:
        forced = self.options.header
        for index, row in enumerate(self.rows[:_MOST_NOTES]):
            if list(row[:2]) == ["column_1", "column_2"]:
                return Start(index, True, len(row))  # our own output for a headerless file
        if forced is not False and (named := self._row_with_wanted_names()):
            return named
        if forced is not False:
            for index in reversed(self._widening_rows()):
                if self.reaches[index] >= self.usual_reach and self._names_figures(index):
                    return Start(index, True)
        first = self._first_full_row()
        return Start(first, self._is_header(first) if forced is None else forced)

    def _widening_rows(self) -> list[int]:
        """The rows that are wider than all above them, until the data has surely begun."""
        found: list[int] = []
        n_wide = 0
        for index, width in enumerate(self.reaches[:_MOST_NOTES]):
            if not found or width > self.reaches[found[-1]]:
                found.append(index)
            n_wide += width >= self.usual_reach
            if n_wide > _MOST_WIDE_NOTES:
                break
        return found

    def _row_with_wanted_names(self) -> Start | None:
        wanted = wanted_names(self.options)
        if not wanted:
            return None
        first = self._first_full_row()
        near = range(min(first + _MOST_WIDE_NOTES + 1, len(self.rows)))
        found = []
        for index in sorted({*near, *self._widening_rows()}):
            matches = len(wanted.intersection(map(name_key, self.rows[index])))
            if matches and (index <= first or self._follows_notes(index)):
                found.append(Start(index, True, matches))
        # A title may mention the target too, but it is narrower than the header.
        found = [start for start in found if start.index >= first or not self._names_figures(first)]
        return max(
            found,
            key=lambda start: (start.matches, min(self.reaches[start.index], self.usual_reach)),
            default=None,
        )

    def _follows_notes(self, index: int) -> bool:
        """Whether a name in this row heads a column, rather than being a value in one."""
        votes = self._votes(index)
        wider_by = self.reaches[index] - max(self.reaches[:index])
        if votes.data:
            return votes.name + votes.odd > votes.data or wider_by > 1
        return votes.name > 0 or votes.odd > 1 or wider_by > 0

    def _first_full_row(self) -> int:
        """The first row that is not a note: one that fills few cells, none of them like data."""
        counts = [sum(bool(cell.strip()) for cell in row) for row in self.rows[-20:]]
        usual = sorted(counts)[len(counts) // 2]
        for index, row in enumerate(self.rows[:_MOST_NOTES]):
            count = sum(bool(cell.strip()) for cell in row)
            if 2 * count > usual or self.reaches[index] >= self.usual_reach:
                return index
            votes = self._votes(index)
            if votes.data and not votes.name:
                return index
        return 0

    def _names_figures(self, index: int) -> bool:
        votes = self._votes(index)
        return votes.name > votes.data

    def _is_header(self, index: int) -> bool | None:
        row, votes = self.rows[index], self._votes(index)
        if len(row) > 2 and list(row[1:]) in (_counting(0, row), _counting(1, row)):
            # pandas numbers unnamed columns, but a row of data can count up too.
            return True if len(row) > 4 and row[0] in ("", "0") else None
        if votes.name > votes.data:
            return True
        if votes.data:
            return None if votes.name or (votes.odd and not self._recurs(index)) else False
        if self.options.expected and all(map(_GENERATED.fullmatch, self.options.expected)):
            return False
        by_number = target_number(self.options) is not None
        return True if wanted_names(self.options) or votes.odd > by_number else None

    def _recurs(self, index: int) -> bool:
        """Whether one of the row's words occurs again in its column."""
        return any(
            column[cell] > 1 and not FIGURE.fullmatch(cell)
            for cell, column in zip(map(str.strip, self.rows[index]), self._columns, strict=False)
        )

    @cached_property
    def _columns(self) -> list[Counter[str]]:
        columns = zip_longest(*(row[:_JUDGED_COLUMNS] for row in self.rows), fillvalue="")
        return [
            Counter(cell for cell in map(str.strip, column) if cell.lower() not in NO_EVIDENCE)
            for column in columns
        ]

    @cached_property
    def _figure_counts(self) -> list[int]:
        return [
            sum(count for cell, count in column.items() if FIGURE.fullmatch(cell))
            for column in self._columns
        ]

    def _votes(self, index: int) -> _Votes:
        name = data = odd = 0
        for position, column in enumerate(self._columns[: len(self.rows[index])]):
            cell = self.rows[index][position].strip()
            if cell not in column:
                continue
            # Notes above the row are no part of its column.
            above = [row[position].strip() for row in self.rows[:index] if position < len(row)]
            others = column.total() - 1 - sum(note in column for note in above)
            is_figure = bool(FIGURE.fullmatch(cell))
            if self._figure_counts[position] - is_figure > 0.6 * others:
                name += not is_figure
                data += is_figure
            elif column[cell] > 1 + above.count(cell):
                data += 1
            elif others > 1:
                odd += all(n > 1 or word == cell or word in above for word, n in column.items())
        return _Votes(name, data, odd)


def _counting(first: int, row: Row) -> list[str]:
    return [str(first + offset) for offset in range(len(row) - 1)]
