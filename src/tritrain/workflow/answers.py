"""A model's answers as columns of a table. `label` and `predict` both end here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Drift
from tritrain.errors import InputError
from tritrain.model.table_model import TableModel
from tritrain.tables import Layout, Table, format_of, open_writer
from tritrain.tables.names import (
    ROW_COLUMN,
    added_columns,
    confidence_column,
    name_key,
    predicted_column,
    probability_column,
)
from tritrain.tables.table import plain_suffix
from tritrain.targets.cells import UNKNOWN, UNLABELED, match_labels
from tritrain.workflow.outputs import remember

_DECIMALS = 4
_JUDGED_ROWS = 1_000
_LISTED_ASIDES = 5


@dataclass(frozen=True)
class AnswerOptions:
    probabilities: bool = False
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"--min-confidence takes 0 to 1, not {self.min_confidence}.")


@dataclass(frozen=True)
class WriteOptions:
    format: str | None = None
    escape: bool = True

    def named_by(self, path: Path, layout: Layout) -> Self:
        """Unless a format was given, write the one that the output's name asks for."""
        if self.format or plain_suffix(path) == plain_suffix(f"input{layout.suffix}"):
            return self
        return replace(self, format=format_of(path))


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts over some rows. Those of several blocks add up."""

    rows: int = 0
    predicted: np.ndarray = field(default_factory=lambda: np.zeros(1, int))  # By class.
    labeled: int = 0
    right: int = 0
    unknown_labels: int = 0
    escaped: int = 0
    asides: tuple[tuple[int, str], ...] = ()
    drift: Drift = field(default_factory=Drift)

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: mine + vars(other)[name] for name, mine in vars(self).items()})


Answered = tuple[pd.DataFrame, Tally]


@dataclass(frozen=True)
class Answerer:
    """With `keeps_labels`, a labeled row gets its own label and no confidence, as in `label`."""

    model: TableModel
    options: AnswerOptions
    keeps_labels: bool

    def answer_block(self, block: Table) -> Answered:
        """The block's cells with the answers added."""
        named = self._named(block)
        parsed, drift = self.model.schema.parse_with_drift(named)
        target = name_key(self.model.target)
        found = [name for name in named.columns if name_key(name) == target]
        given = np.full(len(parsed), UNLABELED)
        if found:
            name = self.model.target if self.model.target in found else found[0]
            marks = ColumnOptions(unlabeled=self.model.unlabeled)
            given = match_labels(named[name], self.model.classes, marks)
        cells, tally = self.answer(block.cells, parsed, given)
        return cells, tally + Tally(drift=drift, asides=tuple(block.asides.items()))

    def decimal_mark(self, block: Table) -> str:
        """The mark for the answers' own numbers: the one that the file's numbers have."""
        return self.model.schema.decimal_in(self._named(block).head(_JUDGED_ROWS))

    def _named(self, block: Table) -> pd.DataFrame:
        """The rows of data. A file without a header may have every column but the target."""
        cells, columns = block.data_rows().cells, self.model.schema.columns
        is_bare = not block.layout.has_header and block.layout.format != "libsvm"
        if is_bare and cells.shape[1] == len(columns):
            return cells.set_axis([column.name for column in columns], axis=1)
        return cells

    def answer(self, cells: pd.DataFrame, parsed: pd.DataFrame, given: np.ndarray) -> Answered:
        """The same, given the parsed rows and their labels' codes. Other rows get no answer."""
        target, classes = self.model.target, self.model.classes
        probabilities = self.model.from_parsed(parsed)
        best = probabilities.argmax(axis=1)
        probabilities = probabilities.round(_DECIMALS)
        confidence = probabilities[np.arange(len(best)), best]
        shown = np.where(confidence >= self.options.min_confidence, best, UNLABELED)
        is_kept = (given >= 0) & self.keeps_labels
        tally = Tally(
            rows=len(parsed),
            predicted=np.bincount(shown[(shown >= 0) & ~is_kept], minlength=len(classes)),
            labeled=int(np.sum(given != UNLABELED)),
            right=int(np.sum(given == best)),
            unknown_labels=int(np.sum(given == UNKNOWN)),
        )
        shown[is_kept], confidence[is_kept], probabilities[is_kept] = given[is_kept], np.nan, np.nan
        added = {
            predicted_column(target): pd.array(list(classes)).take(shown, allow_fill=True),
            confidence_column(target): confidence,
        }
        if self.options.probabilities:
            names = [probability_column(target, label) for label in classes]
            added.update(zip(names, probabilities.T, strict=True))
        kept = cells.drop(columns=earlier_answers(cells.columns, target))
        answers = pd.DataFrame(added, parsed.index).reindex(cells.index)
        return pd.concat([kept, answers], axis=1), tally


def earlier_answers(names: Iterable[str], target: str) -> list[str]:
    """The columns that new answers replace. Without predictions they would be the user's own."""
    found = [name for name in added_columns(names, target) if name != ROW_COLUMN]
    if found and name_key(predicted_column(target)) not in map(name_key, found):
        raise InputError(
            f"tritrain keeps the name {found[0]!r} for its own answers. Rename that column, or "
            "delete it if an earlier run added it."
        )
    return found


def write_answers(
    blocks: Iterable[Answered], path: Path, layout: Layout, options: WriteOptions, decimal: str
) -> Tally:
    """Write the file, whole or not at all, and the checksum that guards later edits to it."""
    total = Tally()
    if layout.format != "csv":  # Only text files have a mark of their own.
        decimal = "."
    with open_writer(
        path, layout, format=options.format, escape=options.escape, decimal=decimal
    ) as writer:
        for cells, tally in blocks:
            writer.write(cells)
            total += tally
    remember(path)
    return total + Tally(escaped=writer.escaped)


def table_notes(tally: Tally, asides: Mapping[int, str]) -> list[str]:
    """What the user should know about the table that was written."""
    notes = []
    if listed := [f"row {row} ({what})" for row, what in (*asides.items(), *tally.asides)]:
        rows, more = (
            ", ".join(listed[:_LISTED_ASIDES]),
            " and more" * (len(listed) > _LISTED_ASIDES),
        )
        notes.append(f"Kept, but not taken for data: {rows}{more}. --all-rows overrides that.")
    if tally.escaped:
        notes.append(
            f"Cells that a spreadsheet would run as formulas gained a leading apostrophe: "
            f"{tally.escaped:,}. tritrain drops it on reading, and --no-escape turns it off."
        )
    return notes
