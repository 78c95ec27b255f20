"""Where a table ends, on a sheet that has other content beside it."""

from collections.abc import Sequence

import numpy as np

from tritrain.tables.names import added_columns, name_key
from tritrain.tables.readers import header
from tritrain.tables.table import ReadOptions
from tritrain.tables.workbook.areas import Area
from tritrain.tables.workbook.read.sheets import Grid


def first_rows(grid: Grid, columns: list[int]) -> list[Sequence[str]]:
    """The first rows of some columns as text, each at its own place among the blank ones."""
    is_filled = grid.is_filled[:, np.isin(grid.columns, columns)].any(axis=1)
    rows = grid.rows[is_filled][: header.SAMPLE_ROWS]
    texts: list[Sequence[str]] = [()] * rows[-1]
    for number, row in zip(rows, grid.pick(rows, columns).tolist(), strict=True):
        texts[number - 1] = list(map(str, row))
    return texts


def split_columns(
    grid: Grid, options: ReadOptions, areas: list[Area], marked: dict[int, str]
) -> tuple[list[int], list[int]]:
    """The table's columns, and those of notes or lists that stand to its right.

    Blank columns divide a sheet into groups, but a table may have a blank column in it too.
    """
    start = _rough_start(grid, options)
    first = int(np.searchsorted(grid.rows, start.index + 1))
    is_filled = grid.is_filled[first:]
    used = np.flatnonzero(is_filled.any(axis=0))
    groups = _groups(grid, used)
    wanted, number = header.wanted_names(options), header.target_number(options) or 0

    def needed(group: np.ndarray) -> set[str]:
        """Its names that the run looks for, and those of an earlier run's answers."""
        names = list(map(str, grid.values[first, group]))
        return (wanted & set(map(name_key, names))) | set(added_columns(names, options.target))

    def rank(group: np.ndarray) -> tuple[bool, int]:
        has_name = not wanted.isdisjoint(needed(group))
        return has_name and len(group) > 1, is_filled[:, group].sum()

    main = max(groups, key=rank)
    left, right = grid.columns[main[[0, -1]]].tolist()
    main_rows = np.flatnonzero(is_filled[:, main].any(axis=1))
    # An Excel table says where it ends.
    end = max((a.right for a in areas if a.left <= right and left <= a.right), default=None)

    def belongs(group: np.ndarray) -> bool:
        edge = grid.columns[group[0]]
        if edge <= right or edge - grid.columns[used[0]] < number or needed(group) - needed(main):
            return True
        if end is not None:
            return bool(edge <= end)
        has_value = is_filled[np.ix_(main_rows, group)].any(axis=1)
        is_named = is_filled[0, group].all() and start.is_header is not False
        return bool(has_value.mean() > 0.5 or (is_named and has_value[len(has_value) // 2 :].any()))

    columns: list[int] = []
    apart: list[int] = []
    for group in groups:
        numbers = grid.columns[group].tolist()
        if marked.keys() >= set(numbers) and columns:
            continue  # known by their marks
        if not belongs(group):
            apart += numbers
        elif columns and columns[-1] > max(apart, default=0):
            columns += range(columns[-1] + 1, numbers[-1] + 1)
        else:
            columns += numbers
    return columns, apart


def _groups(grid: Grid, places: np.ndarray) -> list[np.ndarray]:
    """Places among the grid's columns, divided wherever a blank column lies between."""
    return np.split(places, np.flatnonzero(np.diff(grid.columns[places]) > 1) + 1)


def _rough_start(grid: Grid, options: ReadOptions) -> header.Start:
    """A note beside a row makes it look like a header, so the right side counts only by names."""
    groups = _groups(grid, np.arange(len(grid.columns)))
    fullest = max(groups, key=lambda group: grid.is_filled[:, group].sum())
    widths = sorted({fullest[-1] + 1, len(grid.columns)})
    starts = [header.locate(first_rows(grid, grid.columns[:n].tolist()), options) for n in widths]
    return max(starts, key=lambda start: start.matches)
