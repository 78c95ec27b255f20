"""A user's table and labels as a `Problem`, for each kind of target."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.evaluation.contests import AmountContest, TagContest
from tritrain.evaluation.protocol import Problem
from tritrain.features.encoders import CheckedX, as_table, take_rows
from tritrain.targets import UNLABELED
from tritrain.targets.amounts.target import AmountLabels
from tritrain.targets.arrays import EncodedY, encode_target, is_continuous, require_classes
from tritrain.targets.base import Labels
from tritrain.targets.reading import read_labels, require_task
from tritrain.targets.tags.reading import TagLabels


def make_problem(
    name: str,
    parts: Sequence[Any],
    unlabeled: Any,
    categorical_features: Any = None,
    schema: Schema | None = None,
    task: str | None = None,
) -> Problem:
    """Check `(X, y)` or `(X, y, X_test, y_test)`, and read their labels in the same way."""
    if not isinstance(parts, tuple | list) or len(parts) not in (2, 4):
        raise InputError(f"Give {name} as (X, y) or as (X, y, X_test, y_test).")
    options = ColumnOptions(task=task, unlabeled=None if unlabeled == "auto" else unlabeled or "")
    tables, ys, about = list(map(as_table, parts[::2])), parts[1::2], (categorical_features, schema)
    if task == "classes" or not (task or is_continuous(ys[0])):
        problem = _of_classes(name, tables, ys, unlabeled, *about)
        if task is None:
            require_task(_as_cells(ys[0]), options)
        return problem
    cells = list(map(_as_cells, ys))
    for table, labels in zip(tables, cells, strict=True):
        _require_same_length(name, table, len(labels))
    labels = read_labels(
        cells[0], ColumnOptions(task=task or "amounts", unlabeled=options.unlabeled)
    )
    test = (tables[1], cells[1]) if len(tables) > 1 else None
    return problem_of(name, tables[0], labels, test, *about)


def problem_of(
    name: str,
    table: CheckedX,
    labels: Labels,
    test: tuple[CheckedX, pd.Series] | None = None,
    categorical_features: Any = None,
    schema: Schema | None = None,
) -> Problem:
    """For tags or amounts. They are not stratified, so every labeled row has the code 0."""
    if labels.is_labeled.sum() < 2:
        raise InputError(f"{name} needs at least two labeled rows.")
    cells = pd.Series([], dtype=object) if test is None else test[1]
    contest: TagContest | AmountContest
    if isinstance(labels, TagLabels):
        is_tested, has, n_unknown = labels.target.read(cells)
        known = np.pad(labels.sets[labels.codes], ((0, 0), (0, 1)))
        truth = np.vstack([known, np.column_stack([has, n_unknown > 0])])
        contest = TagContest(labels.target.tags)
    else:
        assert isinstance(labels, AmountLabels)
        values = labels.target.values(cells)
        is_tested, contest = ~np.isnan(values), AmountContest()
        truth = np.append(labels.amounts, values[is_tested])
    if test is not None and not is_tested.any():
        raise InputError(f"No test row of {name} is labeled.")
    codes = np.append(np.where(labels.is_labeled, 0, UNLABELED), np.zeros(is_tested.sum(), int))
    tested = None if test is None else take_rows(test[0], np.flatnonzero(is_tested))
    return Problem(name, table, codes, tested, categorical_features, schema, False, contest, truth)


def _of_classes(
    name: str, tables: list[CheckedX], ys: Sequence[Any], unlabeled: Any, *about: Any
) -> Problem:
    target = _encoded(name, tables[0], ys[0], unlabeled)
    require_classes(len(target.classes))
    if len(tables) == 1:
        return Problem(name, tables[0], target.codes, None, *about)

    test_target = _encoded(f"The test set of {name}", tables[1], ys[1], target.marker)
    known, found = target.classes.tolist(), test_target.classes.tolist()
    if not set(known) & set(found):
        raise InputError(f"No test row of {name} is labeled with a class of its training rows.")
    classes = list(dict.fromkeys(known + found))  # A class that training lacks is always missed.
    recode = np.array([classes.index(label) for label in found])
    labeled = np.flatnonzero(test_target.codes != UNLABELED)
    codes = np.concatenate([target.codes, recode[test_target.codes[labeled]]])
    return Problem(name, tables[0], codes, take_rows(tables[1], labeled), *about)


def _encoded(name: str, table: CheckedX, y: Any, unlabeled: Any) -> EncodedY:
    target = encode_target(y, unlabeled)
    _require_same_length(name, table, len(target.codes))
    return target


def _require_same_length(name: str, table: CheckedX, n_labels: int) -> None:
    if table.shape[0] != n_labels:
        raise InputError(f"{name} has {table.shape[0]:,} rows but {n_labels:,} labels.")


def _as_cells(y: Any) -> pd.Series:
    return pd.Series(y.to_list() if hasattr(y, "to_list") else list(y), name="y")
