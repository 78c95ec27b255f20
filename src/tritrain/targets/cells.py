"""The target column: its classes, and which rows are unlabeled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tritrain.columns.numbers import read_numbers
from tritrain.columns.options import ColumnOptions
from tritrain.columns.spellings import Groups, group_spellings, match_spellings, tidy
from tritrain.errors import InputError
from tritrain.limits import CLASSES
from tritrain.tables.cells import MISSING_MARKS, Cells, is_number, spell
from tritrain.tables.names import name_key, quoted

Label = str | int | float | bool

UNLABELED, UNKNOWN = -1, -2

_MARKS = ("", "?", "unlabeled")
_MANY_CLASSES = 20


@dataclass(frozen=True, eq=False)
class Labels:
    """`classes[codes]` are the labels, and an unlabeled row has the code -1."""

    classes: tuple[Label, ...]
    codes: np.ndarray
    notes: list[str]


def read_labels(
    cells: pd.Series,
    options: ColumnOptions,
    *,
    minus_one_is_class: bool = False,
    row_numbers: Sequence[int] | np.ndarray | None = None,
) -> Labels:
    """Find the classes of a target column. It may have none yet, or only one."""
    column = Cells(cells)
    subject = "The target" if cells.name is None else f"The target {str(cells.name)!r}"
    is_mark = _unlabeled(column, options)
    groups = group_spellings(column, ~is_mark, options.label_case)
    if name_key(cells.name) not in map(name_key, options.categorical):
        _require_classes(groups, subject, str(cells.name))
    CLASSES.check(len(groups.names), subject)
    if options.unlabeled is None and not minus_one_is_class:
        _require_clear_minus_one(column, is_mark, subject)
    if groups.doubtful:
        forms = groups.doubtful[0]
        rows = [_first_row(column, form, row_numbers) for form in forms]
        raise InputError(
            f"{subject} has the labels {quoted(forms)} (rows {', '.join(rows[:12])}), which "
            "differ only in case. Pass --label-case merge if they are one class, or "
            "--label-case keep if they are not."
        )
    order = sorted(range(len(groups.names)), key=lambda i: _sort_key(groups.names[i]))
    code_of = np.full(len(is_mark), UNLABELED)
    for code, i in enumerate(order):
        code_of[groups.members[i]] = code
    codes = code_of[column.distinct[0]]
    classes = _as_stored(column, codes) or tuple(groups.names[i] for i in order)
    return Labels(classes, codes, _notes(groups, options))


def match_labels(cells: pd.Series, classes: Sequence[Label], options: ColumnOptions) -> np.ndarray:
    """Each row's place among known classes: -1 if it is unlabeled, -2 for another label."""
    column = Cells(cells)
    places = match_spellings(column, [spell(label) for label in classes])
    places[places < 0] = UNKNOWN
    places[_unlabeled(column, options)] = UNLABELED
    return places[column.distinct[0]]


def _unlabeled(column: Cells, options: ColumnOptions) -> np.ndarray:
    marker = tidy(options.unlabeled or "")
    is_mark = column.is_mark(column.distinct[1], frozenset(_MARKS))
    if marker:
        # Case tells short labels apart, so --unlabeled u leaves a class U alone.
        fold = str.casefold if len(marker) >= 3 else str
        is_mark |= np.array([fold(tidy(text)) == fold(marker) for text in column.spellings], bool)
    return is_mark


def _require_clear_minus_one(column: Cells, is_mark: np.ndarray, subject: str) -> None:
    is_minus_one = np.array([tidy(text) == "-1" for text in column.spellings], bool)
    n_minus_one = column.counts[is_minus_one].sum()
    if n_minus_one and n_minus_one >= column.counts[is_mark].sum():
        raise InputError(
            f"{subject} is -1 in {n_minus_one:,} of {len(column):,} rows. Pass --unlabeled -1 if "
            'that marks the unlabeled rows, or --unlabeled "" if -1 is a class.'
        )


def _require_classes(groups: Groups, subject: str, name: str) -> None:
    """Stop at a target whose values are too seldom repeated to be classes."""
    n_values, n_labeled = len(groups.names), sum(groups.counts)
    if n_values < 5:
        return
    numbers = read_numbers(Cells(pd.Series(groups.names, dtype="str")), ".").values
    numbers = numbers[~np.isnan(numbers)]
    are_numbers = len(numbers) >= 0.9 * n_values
    once = groups.counts.count(1) / n_values
    if are_numbers and np.any(numbers % 1):
        is_measured = (once > 0.6 and n_labeled >= 8) or n_values > 2 * _MANY_CLASSES
    elif are_numbers:
        is_dense = numbers.max() < numbers.min() + 2 * n_values
        are_codes = is_dense and 0 <= numbers.min() <= 1
        is_measured = not are_codes and (
            (n_values >= 10 and once > 0.75)
            or (n_values > _MANY_CLASSES and once > 0.4)
            or (n_values > 2 * _MANY_CLASSES and is_dense)
        )
    else:
        is_measured = False
    if is_measured or (n_values > _MANY_CLASSES and n_values >= 0.9 * n_labeled):
        looks = "a measurement or an id" if are_numbers else "an id or free text"
        raise InputError(
            f"{subject} looks like {looks}, not like classes: it has {n_values:,} different "
            f"values in {n_labeled:,} labeled rows, such as {quoted(groups.names[:3])}. Choose "
            f"another --target, or pass --categorical {name!r} if these are classes."
        )


def _first_row(column: Cells, form: str, row_numbers: Sequence[int] | np.ndarray | None) -> str:
    has_form = np.array([tidy(text) == form for text in column.spellings])
    place = int(has_form[column.distinct[0]].argmax())
    return str(place + 1 if row_numbers is None else row_numbers[place])


def _sort_key(label: str) -> tuple[float, str, str]:
    is_numeric = re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", label)
    return float(label) if is_numeric else np.inf, label.casefold(), label


def _as_stored(column: Cells, codes: np.ndarray) -> tuple[Label, ...] | None:
    """The classes as numbers or booleans, if that is how the column stores every one."""
    found, first_rows = np.unique(codes, return_index=True)
    stored = [column.column.iloc[row] for row in first_rows[found >= 0]]
    if all(isinstance(label, bool | np.bool_) for label in stored):
        return tuple(map(bool, stored))
    if not all(is_number(label) and abs(float(spell(label))) < 2**63 for label in stored):
        return None
    if all(label == int(label) for label in stored):
        return tuple(map(int, stored))
    return tuple(float(spell(label)) for label in stored)  # As shown, even in single precision.


def _notes(groups: Groups, options: ColumnOptions) -> list[str]:
    notes = []
    if groups.merged:
        notes.append(
            f"Spellings of a label were read as one class, named by the first: "
            f"{groups.describe_merged()}. --label-case keep tells upper from lower case."
        )
    suspects = MISSING_MARKS | {"unlabelled"}
    for name, count in zip(groups.names, groups.counts, strict=True):
        if options.unlabeled is None and name.lower() in suspects:
            notes.append(
                f"The label {name!r} (in {count:,} of the rows) was read as a class. If it marks "
                f"unlabeled rows, pass --unlabeled {name!r}."
            )
    return notes
