"""Labels that are not in the table: set from Python, or typed into a file from `suggest`."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.tables.cells import Cells
from tritrain.targets.amounts.durations import as_durations, holds_durations
from tritrain.targets.amounts.target import AmountLabels
from tritrain.targets.base import Labels, Target
from tritrain.targets.classes import has_label
from tritrain.targets.tags import splitting
from tritrain.targets.tags.target import Tags
from tritrain.workflow.table.cell_types import of_one_type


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
        column, labels = of_one_type(column, self.labels)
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
