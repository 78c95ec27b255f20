"""A model's answers for a block of rows. `label` and `predict` both end here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from tritrain.columns import Drift
from tritrain.columns.kinds import Vector
from tritrain.model.table_model import TableModel
from tritrain.tables import Table
from tritrain.tables.names import (
    earlier_column,
    kept_columns,
    name_key,
    predicted_column,
    range_columns,
)
from tritrain.tables.table import block_rows
from tritrain.targets.answers import answer_cells, answer_stem, earlier_answers
from tritrain.targets.base import AnswerOptions, Score
from tritrain.targets.corrections import corrections, differing, with_corrections
from tritrain.trust.outlook import Census
from tritrain.workflow.table.edits import Edits

_JUDGED_ROWS = 1_000
_LISTED_ASIDES = 5
_OWN_COLUMN = "A column with the name of an answer is yours, and was kept. The answers are in {}."


@dataclass(frozen=True, eq=False)
class Tally:
    """Counts over some rows. Those of several blocks add up."""

    rows: int = 0
    score: Score = field(default_factory=Score)
    escaped: int = 0
    asides: tuple[tuple[int, str], ...] = ()
    decisions: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    drift: Drift = field(default_factory=Drift)
    census: Census = field(default_factory=Census)

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: mine + vars(other)[name] for name, mine in vars(self).items()})

    def notes(self) -> list[str]:
        """What the user should know about the table that was written."""
        notes = list(dict.fromkeys(self.remarks))
        if listed := [f"row {row} ({what})" for row, what in self.asides]:
            rows = ", ".join(listed[:_LISTED_ASIDES]) + " and more" * (len(listed) > _LISTED_ASIDES)
            notes.append(f"Kept, but not taken for data: {rows}. --all-rows overrides that.")
        if self.escaped:
            notes.append(
                f"Cells that a spreadsheet would run as formulas gained a leading apostrophe: "
                f"{self.escaped:,}. tritrain drops it on reading, and --no-escape turns it off."
            )
        return notes


Answered = tuple[pd.DataFrame, Tally]


@dataclass(frozen=True, eq=False)
class Answerer:
    """For the table that the model learned from, it has the `edits`, and keeps given labels.

    `known` then holds, by rising position, the scores that the fit has found already.
    """

    model: TableModel
    options: AnswerOptions
    edits: Edits | None = None
    known: pd.DataFrame | None = None
    keeps_earlier: bool = False  # Earlier answers that may be corrections go into a column.

    def seeing(self, first: Table) -> Self:
        """The first block decides the columns of all."""
        is_unclear = self.edits is not None and corrections(first.cells, self.model.target) is None
        return replace(self, keeps_earlier=is_unclear)

    def __call__(self, block: Table) -> Answered:
        """The block's cells with the answers added. Rows that are no data get none."""
        if self.edits:
            block = replace(block, cells=self.edits.applied_to(block.cells))
        data, target = self._named(block), self.model.as_target()
        scores, drift, census = self._scores(data, block.data_rows().row_numbers)
        given, key = None, name_key(target.name)
        if found := [name for name in data.columns.tolist() if name_key(name) == key]:
            given = data[target.name if target.name in found else found[0]]
        corrected = None if self.edits else corrections(data, target.name)
        untested = data.index.isin(self.edits.untested) if self.edits else None
        stem = answer_stem(block.cells.columns.tolist(), target.name, target.task)
        among_text = all(isinstance(dtype, pd.StringDtype) for dtype in data.dtypes.tolist())
        options = replace(self.options, among_text=among_text)
        columns, score = target.answer(stem, scores, given, untested, options)
        remarks = [_OWN_COLUMN.format(predicted_column(stem))] * (stem != target.name)
        answers = pd.DataFrame(columns, data.index)
        if corrected is not None and len(corrected):
            answers = with_corrections(answers, corrected)
            beside = "range" if target.task == "amounts" else "confidence"
            remarks.append(f"Answers that someone had corrected were kept, with no {beside}.")
        if self.keeps_earlier and (earlier := answer_cells(data, target.name)):
            differs = differing(earlier.answers, answers[predicted_column(stem)])
            name = earlier_column(target.name)
            answers[name] = earlier.answers.where(differs, data.get(name))
            if earlier.are_amounts:  # They may be the user's own, such as a day's low and high.
                for end, cells in zip(range_columns(name), earlier.beside, strict=True):
                    answers[end] = data.get(end, cells)
        tally = Tally(
            rows=len(data),
            score=score,
            asides=tuple(block.asides.items()),
            remarks=tuple(remarks),
            drift=drift,
            census=census,
        )
        names = block.cells.columns
        replaced = [
            *earlier_answers(names.tolist(), target.name),
            *filter(names.__contains__, answers),
        ]
        own = block.cells.drop(columns=replaced) if replaced else block.cells
        return pd.concat([own, answers.reindex(own.index)], axis=1), tally

    def changed_columns(self, block: Table) -> list[str]:
        """Those that are new, or whose cells may differ from the table's."""
        cells = self(replace(block, cells=block.cells[:0], row_numbers=block.row_numbers[:0]))[0]
        is_edited = self.edits is not None and len(self.edits.labels) > 0
        target = self.model.target
        kept = kept_columns(cells.columns, target) * self.keeps_earlier
        return [target] * is_edited + earlier_answers(cells.columns, target) + kept

    def decimal_mark(self, block: Table) -> str:
        """The mark for the answers' own numbers: the one that the file's numbers have."""
        if self.edits:
            return self.model.schema.decimal
        return self.model.schema.decimal_in(self._named(block).head(_JUDGED_ROWS))

    def _scores(
        self, data: pd.DataFrame, row_numbers: np.ndarray
    ) -> tuple[np.ndarray, Drift, Census]:
        scores, is_new = np.empty((len(data), self.model.width)), np.ones(len(data), bool)
        if self.known is not None:
            # By bisection: the hash table of a shared index is not safe to build on two threads.
            known, positions = self.known.index.to_numpy(), data.index.to_numpy()
            places = known.searchsorted(positions).clip(max=len(known) - 1)
            is_new = known[places] != positions
            scores[~is_new] = self.known.to_numpy()[places[~is_new]]
        if not is_new.any():
            return scores, Drift(), Census()
        new = data if is_new.all() else data[is_new]
        parsed, drift = self.model.schema.parse_with_drift(new, row_numbers[is_new])
        scores[is_new], census = self.model.from_parsed(parsed)
        return scores, drift, census

    def _named(self, block: Table) -> pd.DataFrame:
        """The rows of data. A file without a header may have every column but the target."""
        cells, columns = block.data_rows().cells, self.model.schema.columns
        is_bare = not block.layout.has_header and block.layout.format != "libsvm"
        if is_bare and cells.shape[1] == len(columns):
            return cells.set_axis([column.name for column in columns], axis=1)
        return cells


def in_blocks(table: Table, model: TableModel) -> Iterator[Table]:
    """A table cut up so that workers can share it. One cell may hold a vector's many numbers."""
    lengths = (column.length for column in model.schema.columns if isinstance(column, Vector))
    step = block_rows(table.cells.shape[1] + sum(lengths), len(table.cells))
    if 0 < len(table.cells) <= step:
        yield table
        return
    for start in range(0, len(table.cells), step):
        numbers = table.row_numbers[start : start + step]
        asides = {
            row: what for row, what in table.asides.items() if numbers[0] <= row <= numbers[-1]
        }
        cells = table.cells.iloc[start : start + step]
        yield replace(table, cells=cells, row_numbers=numbers, asides=asides)
