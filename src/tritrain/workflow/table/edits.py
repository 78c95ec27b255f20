"""Labels that are not in the table: set from Python, or typed into a file from `suggest`."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, Table, read_table
from tritrain.tables.cells import Cells, spell
from tritrain.tables.names import ROW_COLUMN, earlier_column, find_column, quoted
from tritrain.targets.amounts.corrections import are_same_amounts
from tritrain.targets.amounts.durations import as_durations, holds_durations
from tritrain.targets.amounts.reading import like_amounts
from tritrain.targets.amounts.target import AmountLabels
from tritrain.targets.answers import answer_cells, corrections, differing
from tritrain.targets.base import Labels, Target
from tritrain.targets.classes import Classes, has_label
from tritrain.targets.tags import splitting
from tritrain.targets.tags.notation import split_all
from tritrain.targets.tags.target import Tags


@dataclass(frozen=True, eq=False)
class Edits:
    """Labels by position in the table. None clears the table's own."""

    target: str
    labels: pd.Series = field(
        default_factory=lambda: pd.Series(index=pd.Index([], int), dtype=object)
    )
    untested: frozenset[int] = frozenset()  # Those that teach, but never vouch for the accuracy.

    def updated(self, labels: pd.Series, vouch: bool = True) -> Self:
        rows = set(labels.index.tolist())
        untested = self.untested - rows if vouch else self.untested | rows
        both = pd.concat([self.labels, labels.astype(object)])
        return type(self)(self.target, both[~both.index.duplicated(keep="last")], untested)

    def as_stored(self, column: pd.Series | None, read: Labels) -> Self:
        """Amounts that were typed as text, such as $1,200, join a column of numbers as numbers.

        `column` is the table's own, and `read` are its labels with these edits.
        """
        is_text = np.array([isinstance(label, str) for label in self.labels], bool)
        if column is None or not (isinstance(read, AmountLabels) and is_text.any()):
            return self
        numbers = Cells(column).numbers
        if (
            numbers is None
            or np.sum(~np.isnan(numbers)) <= has_label(column, ColumnOptions()).sum() / 2
        ):
            return self
        amounts = pd.Series(read.amounts, column.index).reindex(self.labels.index[is_text]).dropna()
        if holds_durations(Cells(column)):
            amounts = pd.Series(as_durations(amounts.to_numpy()), amounts.index)
        labels = self.labels.copy()
        labels.loc[amounts.index] = amounts.astype(object)
        return replace(self, labels=labels) if len(amounts) else self

    def applied_to(self, cells: pd.DataFrame) -> pd.DataFrame:
        """The target's type follows from all edits, so it is the same in every block."""
        if self.labels.empty:
            return cells
        column = cells.get(self.target, pd.Series(None, cells.index, object))
        column, labels = _of_one_type(column, self.labels)
        labels = labels[labels.index.isin(cells.index)]
        column = column.copy()
        column.loc[labels.index] = labels.array
        return cells.assign(**{self.target: column})


def label_cells(labels: list[Any], target: Target, column: pd.Series) -> list[Any]:
    """Labels from Python as cells. A list of tags becomes text if that is what the column holds."""
    is_text = isinstance(column.dtype, pd.StringDtype) or (
        not splitting.holds_lists(column) and has_label(column, ColumnOptions()).any()
    )

    def cell(label: Any) -> Any:
        if pd.api.types.is_scalar(label):
            return label
        if not (splitting.is_collection(label) and all(map(pd.api.types.is_scalar, label))):
            raise InputError(f"A label is a word, a number or a list of tags, not {label!r}.")
        if not isinstance(target, Tags):
            raise InputError(
                f"A label is a word or a number, not {label!r}. For several tags a row, pass "
                "task='tags'."
            )
        text = splitting.as_text(label)
        return (
            target.join_whole(splitting.listed(text) or []) if is_text else splitting.listed(text)
        )

    return list(map(cell, labels))


def corrected_answers(
    cells: pd.DataFrame, target: str, rows: np.ndarray
) -> tuple[pd.Series, list[str]]:
    """The labels that were typed over an earlier run's answers in these rows, and notes."""
    if (found := answer_cells(cells, target)) is None:
        return pd.Series(dtype=object), []
    answers, notes = found[0], []
    if rows.any():
        notes.append(
            f"Answers that were corrected in {answers.name!r} are labels now: {rows.sum():,}. "
            "To withdraw a label, clear both that cell and the target's."
        )
    elif corrections(cells, target) is None:
        lack = (
            "ranges beside {!r} were rounded or are not tritrain's"
            if len(found) > 2
            else "confidences beside {!r} lack their last digits"
        )
        notes.append(
            f"The {lack.format(answers.name)}, so "
            f"corrections cannot be told from its own answers. Those that differ from the new ones "
            f"are kept in {earlier_column(target)!r}: copy any that are yours into {target!r}."
            + " The ranges are kept beside them."
            * (len(found) > 2)
        )
    is_given = (
        differing(answers, cells[target])
        & differing(cells[target], answers)
        & found[1].map(spell).eq("")
    )
    if is_given.any():
        notes.append(
            f"Labels in {target!r} that differ from {answers.name!r} beside them: "
            f"{is_given.sum():,}. Those in {target!r} count, so correct a given label there."
        )
    corrected, labels = answers[rows].astype(object), cells[target][rows]
    if len(found) > 2:  # An amount that became a label in an earlier run keeps its spelling.
        corrected = corrected.mask(are_same_amounts(corrected, labels), labels)
    return corrected, notes


def _is_same(known: Any, label: str, task: str | None) -> bool:
    if task == "tags":
        return splitting.loose_key(splitting.as_text(known)) == splitting.loose_key(label)
    if task == "amounts" and are_same_amounts(pd.Series([known]), pd.Series([label]))[0]:
        return True
    return Classes("", (known,)).codes(pd.Series([label]))[0] == 0


def _of_one_type(column: pd.Series, labels: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A column of numbers stays one if the labels are numbers. Any other holds them as they are."""
    if splitting.holds_lists(column) or splitting.holds_lists(labels):
        return _as_lists(column, labels)
    if column.dtype.kind == "m":
        if all(isinstance(label, timedelta) for label in labels.dropna()):
            return column, pd.to_timedelta(labels).dt.round(column.dt.unit).astype(column.dtype)
        return column.astype(object), labels
    if column.dtype.kind == "b":
        labels = _as_stored(labels, [True, False])
    elif column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
        labels = _as_stored(labels, column.dropna().unique())
    filled = labels.dropna()
    is_boolean = [isinstance(label, bool | np.bool_) for label in filled]
    are_booleans = any(is_boolean)
    if column.dtype.kind == "b" and all(is_boolean):
        return column.astype("boolean"), labels.astype("boolean")
    if column.dtype.kind in "fiu" and not are_booleans:
        numbers = pd.to_numeric(labels, errors="coerce")
        if numbers.count() == len(filled):
            is_whole = column.dtype.kind != "f" and not (numbers.dropna() % 1).any()
            dtype = _whole_type(column, numbers) if is_whole else float
            return column.astype(dtype), numbers.astype(dtype)
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.add_categories(
            pd.Index(filled.unique()).difference(column.cat.categories)
        )
        return column, labels.astype(column.dtype)
    if column.dtype == object or (are_booleans and not isinstance(column.dtype, pd.StringDtype)):
        return column.astype(object), labels
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spell, na_action="ignore").astype("str")
    return column, labels.map(spell, na_action="ignore").astype(column.dtype)


def _as_lists(column: pd.Series, labels: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Tags that were typed as text join a column of lists as lists."""
    texts = labels[has_label(labels, ColumnOptions())].map(splitting.as_text)
    lists = texts.map(split_all(texts.value_counts().to_dict())).reindex(labels.index)
    lists = lists.astype(object).where(lists.notna(), None)
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.type is list:
        with suppress(pa.ArrowException):
            typed = pa.array(lists.tolist()).cast(column.dtype.pyarrow_dtype)
            return column, pd.Series(pd.arrays.ArrowExtensionArray(typed), labels.index)
    return pd.Series(column.tolist(), column.index, object, column.name), lists


def _as_stored(labels: pd.Series, values: Iterable[Any]) -> pd.Series:
    """A label that was typed as text becomes the number or boolean that it spells in the column."""
    stored = {spell(value): value for value in values}
    found = [stored.get(label, label) if isinstance(label, str) else label for label in labels]
    return pd.Series(found, labels.index, object)


def _whole_type(column: pd.Series, numbers: pd.Series) -> Any:
    """The column's own, with room for blanks, unless a label is too large for it."""
    own = column[:0].convert_dtypes().dtype
    limits = np.iinfo(own.numpy_dtype)
    return own if numbers.dropna().between(limits.min, limits.max).all() else "Int64"


@dataclass(frozen=True, eq=False)
class LabelFile:
    """The rows of a file that have a label, indexed by the row number that each names."""

    path: Path
    target: str
    cells: pd.DataFrame
    labels: pd.Series

    @classmethod
    def read(cls, path: Path, target: str, options: ColumnOptions, encoding: str) -> Self:
        """`encoding` is the table's, which `suggest` wrote too. A few rows are hard to judge."""
        likely = None if encoding.startswith("utf") else encoding
        cells = read_table(path, ReadOptions(ROW_COLUMN, likely_encoding=likely)).cells
        try:
            rows, labels = (cells[find_column(cells, name)] for name in (ROW_COLUMN, target))
        except InputError as error:
            raise InputError(f"--labels takes a file from suggest. In {path}: {error}") from None
        filled = has_label(labels, options)
        numbers = pd.to_numeric(rows[filled], errors="coerce").to_numpy(float, na_value=np.nan)
        if not np.all(np.abs(numbers) < 2**53) or np.any(numbers % 1):
            raise InputError(f"In {path}, a row with a label has no number under {ROW_COLUMN}.")
        index = numbers.astype(int)
        spelled = pd.Series(list(map(spell, labels[filled])), index, object)
        return cls(path, target, cells[filled].set_axis(index), spelled)

    def places_in(self, row_numbers: np.ndarray) -> np.ndarray:
        places = pd.Index(row_numbers).get_indexer(self.labels.index)
        if (places < 0).any():
            number = self.labels.index[places.argmin()]
            raise InputError(f"{self.path} labels row {number}, which the table does not have.")
        return places

    def new_labels(self, table: Table, options: ColumnOptions) -> pd.Series:
        """Those of rows that have none, by position. A label that is there already must agree."""
        column = table.cells[self.target].iloc[self.places_in(table.row_numbers)]
        known = column[has_label(column, options)].to_dict()
        new = {}

        @cache
        def task() -> str | None:
            return options.task or (
                "amounts" if like_amounts(table.cells[self.target], options) else None
            )

        for position, (number, label) in zip(column.index, self.labels.items(), strict=True):
            if position not in known:
                known[position] = new[position] = label
            elif not _is_same(known[position], label, task()):
                raise InputError(
                    f"Row {number} is labeled {known[position]!r}, but {self.path} says "
                    f"{label!r}. Correct one of the two."
                )
        return pd.Series(list(new.values()), pd.Index(list(new), int), object)

    def require_same_rows(self, table: Table, schema: Schema) -> None:
        """Refuse labels whose rows have moved."""
        original = table.cells.iloc[self.places_in(table.row_numbers)]
        if found := schema.first_difference(self.cells, original):
            at, name, mine, theirs = found
            raise InputError(
                f"{self.path} does not match row {self.cells.index[at]} of the table: {name!r} is "
                f"{quoted([mine])}, not {quoted([theirs])}. Use the table that suggest read, with "
                f"its rows in the same order, or drop that column from {self.path.name}."
            )
