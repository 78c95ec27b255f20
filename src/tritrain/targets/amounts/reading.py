"""Whether a column holds amounts, and reading it as people type them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from tritrain.columns.conventions import settle_conventions
from tritrain.columns.ignored import ID_NAME
from tritrain.columns.kinds import Finding, Number
from tritrain.columns.options import ColumnOptions
from tritrain.errors import InputError
from tritrain.tables.cells import MISSING_NUMBER_MARKS, Cells, spell
from tritrain.tables.names import quoted
from tritrain.targets.amounts.durations import clock_of
from tritrain.targets.amounts.notation import AmountNotation
from tritrain.targets.amounts.numbers import parse_amounts, usual_affixes
from tritrain.targets.amounts.rounding import decimals_of
from tritrain.targets.amounts.target import AmountLabels, Amounts, without_marks
from tritrain.targets.arrays import LARGEST_AMOUNT
from tritrain.targets.classes import MANY_CLASSES, ClassLabels, unlabeled_spellings
from tritrain.targets.marks import is_placeholder

_LISTED = 5
_FEWEST_VALUES = 5
_FINE = 1e5  # No class is named by a number of six digits that has decimals.
_MARK_NUMBERS = (-1, -9, -99, -999, -9999, -99999, 999, 9999, 99999, 999999)
_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|plz|(zip|post|postal|pin)?code|account|sku)$|邮编")
_CODE = re.compile(r"0[0-9]+|[0-9]{9,}")


def like_amounts(cells: pd.Series, options: ColumnOptions) -> bool:
    """Whether the labels are numbers that are too seldom repeated to be classes. Stops at ids."""
    column = Cells(cells, options.missing)
    if column.holds_booleans or column.holds_lists or column.moments is not None:
        return False
    if len(column.distinct[1]) < _FEWEST_VALUES:
        return False
    clock = clock_of(column)
    usual = ("", "") if clock else usual_affixes(column)
    parsed = parse_amounts(column, options.decimal, usual)
    amounts = without_marks(parsed.values, column, options.unlabeled)
    values, counts = np.unique(amounts[~np.isnan(amounts)], return_counts=True)
    n_words = len(set(column.distinct[0][_strays(column, parsed.odd, options)]))
    n_values = len(values)
    if n_values < _FEWEST_VALUES or n_words > max(n_values / 9, 2 * (n_values >= 10)):
        return False
    is_measured = _seldom_repeat(values, counts, usual) and not (clock and _are_slots(values))
    is_bare = not (clock or any(usual) or np.any(values % 1))
    is_code = _CODE_NAME.search(str(cells.name).strip()) and not _has_unit(usual)
    if is_measured and (is_code or (is_bare and _like_ids(column, amounts, counts))):
        shown = quoted(list(map(spell, values[:3])))
        raise InputError(
            f"The target {str(cells.name)!r} looks like an id or a code: it has {n_values:,} "
            f"different values in {counts.sum():,} labeled rows, such as {shown}. "
            "Choose another --target, or pass --task amounts or --task classes if it holds those."
        )
    return is_measured


def may_be_amounts(labels: ClassLabels) -> bool:
    """Whether the classes are scattered numbers that hardly repeat, as a few amounts would be."""
    names = labels.target.names
    if len(names) < max(3, 0.7 * labels.is_labeled.sum()):
        return False
    values = parse_amounts(Cells(pd.Series(names, dtype="str")), None).values
    return bool(np.ptp(values) > len(names) or np.any(values % 1 > 0))


def _seldom_repeat(values: np.ndarray, counts: np.ndarray, usual: tuple[str, str]) -> bool:
    """Too seldom for classes. Whole numbers with no unit need more to show it."""
    n_values, once = len(values), np.mean(counts == 1)
    is_scattered = n_values > MANY_CLASSES and once > 0.4
    if np.any(values % 1) or _has_unit(usual):
        is_many = n_values > MANY_CLASSES * (1 if any(usual) else 2)
        is_fine = np.median(np.abs(values) * 10.0 ** decimals_of(values)) >= _FINE
        return bool((once > 0.6 and counts.sum() >= 8) or is_many or is_scattered or is_fine)
    is_dense = values.max() < values.min() + 2 * n_values
    if any(usual) or (is_dense and 0 <= values.min() <= 1):  # Codes, or a count from 0 or 1.
        return False
    is_many = n_values > 2 * MANY_CLASSES and is_dense
    return bool((n_values >= 10 and once > 0.75) or is_many or is_scattered)


def _are_slots(seconds: np.ndarray) -> bool:
    """Whether the times fill a coarse grid, as half hours do."""
    step = np.gcd.reduce(seconds.astype(np.int64))
    return bool(step not in (0, 1, 60) and np.ptp(seconds) < 3 * step * len(seconds))


def _has_unit(usual: tuple[str, str]) -> bool:
    """Or a currency. A mere ending is neither, as in the code 12A or in 4th."""
    return any(usual) and not re.fullmatch("[A-JLN-Z]|th", "".join(usual))


def _like_ids(column: Cells, amounts: np.ndarray, counts: np.ndarray) -> bool:
    """Whole numbers that are named as ids are, or written as codes, or count the rows."""
    rows = np.flatnonzero(~np.isnan(amounts))
    typed = column.distinct[1].take(column.distinct[0][rows[:1000]]).to_pylist()
    are_codes = len(set(map(len, typed))) == 1 and any(map(_CODE.fullmatch, typed))
    counts_rows = np.ptp(amounts[rows] - rows) == 0 or np.ptp(amounts[rows]) == len(rows) - 1
    is_named = ID_NAME.search(str(column.column.name).strip())
    return bool(is_named or are_codes or (counts.max() == 1 and counts_rows))


def may_hold_amount(cells: pd.Series, options: ColumnOptions) -> np.ndarray:
    """As `has_label`, where NA and the like are no labels either."""
    column = Cells(cells, options.missing)
    is_mark = column.is_mark(column.distinct[1], MISSING_NUMBER_MARKS)
    return ~(is_mark | unlabeled_spellings(column, options.unlabeled))[column.distinct[0]]


def read_amounts(
    cells: pd.Series,
    options: ColumnOptions,
    row_numbers: Sequence[int] | np.ndarray | None = None,
    n_rows: int | None = None,
    table_decimal: Callable[[], str | None] = lambda: None,
) -> AmountLabels:
    """See `read_labels`. The other columns' decimal mark settles a doubt about 1,200."""
    name, column = str(cells.name), Cells(cells, options.missing)
    parsed, notes = parse_amounts(column, options.decimal), []
    decimal = parsed.proven or options.decimal
    if parsed.doubtful:
        found = Finding(Number(name), column, parsed)
        told = options.decimal or (None if parsed.proven else table_decimal())
        settle_conventions([found], replace(options, decimal=told))
        assert isinstance(found.column, Number)
        decimal, notes = found.column.convention, found.notes
        parsed = parse_amounts(column, decimal)
    amounts = without_marks(parsed.values, column, options.unlabeled)
    is_huge = np.abs(amounts) > LARGEST_AMOUNT
    amounts[is_huge] = np.nan
    if len(strays := np.flatnonzero(_strays(column, parsed.odd | is_huge, options))):
        numbers = strays + 1 if row_numbers is None else np.asarray(row_numbers)[strays]
        listed = [
            f"row {number} ({quoted([spell(cells.iloc[row])])})"
            for row, number in zip(strays[:_LISTED], numbers, strict=False)
        ]
        where = ", ".join(listed) + f" and {len(strays) - _LISTED:,} more" * (len(strays) > _LISTED)
        if len(strays) > max(np.sum(~np.isnan(amounts)), 2):
            raise InputError(
                f"Most labels in {name!r} cannot be read as amounts: {where}. Pass --unlabeled "
                "with a word that marks unlabeled rows, or --task classes if they are classes."
            )
        notes.append(
            f"In {name!r}, these cannot be read as amounts, and count as unlabeled: {where}."
        )
    if options.unlabeled is None:
        notes += _about_marks(name, amounts, n_rows or len(cells))
    target = Amounts(name, options.unlabeled, AmountNotation.of(column, amounts, decimal))
    return AmountLabels(target, notes, amounts)


def _strays(column: Cells, is_odd: np.ndarray, options: ColumnOptions) -> np.ndarray:
    """The cells that are neither amounts nor any usual way to say that there is none."""
    if not is_odd.any():
        return is_odd
    is_mark = unlabeled_spellings(column, options.unlabeled)
    odd = np.unique(column.distinct[0][is_odd])
    is_mark[odd] |= np.array([is_placeholder(column.spellings[each]) for each in odd], bool)
    return is_odd & ~is_mark[column.distinct[0]]


def _about_marks(name: str, amounts: np.ndarray, n_rows: int) -> list[str]:
    """Stop at a number such as -999 that is repeated far from the others, and may mean none."""
    known = amounts[~np.isnan(amounts)]
    for mark in _MARK_NUMBERS:
        count, others = int(np.sum(known == mark)), known[known != mark]
        if count < 3 or not len(others):
            continue
        is_apart = (mark < 0 <= others.min()) or abs(mark) > 3 * np.abs(others).max()
        if is_apart and (abs(mark) > 1 or count >= n_rows - len(known)):
            raise InputError(
                f"The target {name!r} is {mark} in {count:,} of {n_rows:,} rows. Pass --unlabeled "
                f'{mark} if that marks the unlabeled rows, or --unlabeled "" if it is an amount.'
            )
    if len(known) == n_rows and np.sum(known == 0) > n_rows / 2:
        return [f"Most of {name!r} is 0. If that marks the unlabeled rows, pass --unlabeled 0."]
    return []
