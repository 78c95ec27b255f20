"""A target of amounts. A row's scores are its answer, and the low and high ends of its range."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.errors import InputError
from tritrain.tables.cells import Cells, spell
from tritrain.tables.names import predicted_column, range_columns
from tritrain.targets.amounts.durations import holds_durations, parse_durations
from tritrain.targets.amounts.notation import AmountNotation, is_single
from tritrain.targets.amounts.numbers import parse_amounts
from tritrain.targets.arrays import LARGEST_AMOUNT
from tritrain.targets.base import AnswerOptions, Answers, Labels, Score, Target
from tritrain.targets.classes import unlabeled_spellings


def only_for_classes(option: str, instead: str = "") -> InputError:
    return InputError(
        f"{option} is for classes and tags, and the target holds amounts. {instead}"
        "Pass --task classes if its values are classes."
    )


def require_plain_answers(options: AnswerOptions) -> None:
    for option in "probabilities", "min_confidence":
        if getattr(options, option):
            instead = "Each amount gets a range in place of a confidence. "
            raise only_for_classes(f"--{option.replace('_', '-')}", instead)


def without_marks(values: np.ndarray, cells: Cells, unlabeled: str | None) -> np.ndarray:
    """NaN for a row that is marked as unlabeled. `--unlabeled -1` also means -1.0."""
    is_mark = unlabeled_spellings(cells, unlabeled)[cells.distinct[0]] if unlabeled else False
    mark = parse_amounts(Cells(pd.Series([unlabeled or ""], dtype="str")), None).values[0]
    return np.where(is_mark | (values == mark), np.nan, values)


@dataclass(frozen=True)
class Amounts(Target):
    """`decimals` are those of the answers, once there is a model."""

    task = "amounts"

    name: str
    unlabeled: str | None = None
    notation: AmountNotation = field(default_factory=AmountNotation)
    decimals: int | None = None

    def values(self, cells: pd.Series) -> np.ndarray:
        """NaN for a cell that holds no amount."""
        column, notation = Cells(cells), self.notation
        usual = (notation.prefix, notation.suffix) if notation.prefix or notation.suffix else None
        if notation.clock:
            parsed = parse_durations(column, notation.clock)
        else:
            parsed = parse_amounts(column, notation.decimal, usual)
        if parsed.doubtful and parsed.proven not in (None, notation.decimal):
            parsed = parse_amounts(column, parsed.proven, usual)
        values = without_marks(parsed.values, column, self.unlabeled)
        return np.where(np.abs(values) > LARGEST_AMOUNT, np.nan, values)

    def shown(self, amount: float) -> str:
        """In the column's notation, for people to read."""
        decimals = self.notation.decimals if self.decimals is None else self.decimals
        return str(self.notation.spell(np.array([amount], float), decimals)[0].as_py())

    def answer(
        self,
        stem: str,
        scores: np.ndarray,
        given: pd.Series | None,
        untested: np.ndarray | None,
        options: AnswerOptions,
    ) -> Answers:
        """A given amount has no range, or one of no width if it is untested."""
        require_plain_answers(options)
        amounts = np.full(len(scores), np.nan) if given is None else self.values(given)
        is_given, written = ~np.isnan(amounts), scores.T.copy()
        is_kept = is_given & (untested is not None)
        written[:, is_kept] = np.nan
        is_echoed = [is_kept, *[is_kept if untested is None else is_kept & untested] * 2]
        cells, decimals = None if given is None else Cells(given), self.decimals or 0
        is_text = options.among_text or (cells is not None and _holds_text(cells))
        if self.notation.needs_text(is_text):
            columns = [self.notation.spell(each, decimals) for each in written]
            if cells is not None and is_kept.any():
                columns = [
                    pc.if_else(e, cells.text, c) for e, c in zip(is_echoed, columns, strict=True)
                ]
            columns = [pd.array(each.cast(pa.large_string()), dtype="str") for each in columns]
        else:
            is_rough = cells is not None and is_single(cells)
            echoed = amounts.round(self.notation.decimals) if is_rough else amounts
            written = np.where(is_echoed, echoed, written)
            columns = [self.notation.typed(each, decimals) for each in written]
        answer, low, high = scores[is_given].T
        missed = np.abs(amounts[is_given] - answer)
        score = Score(
            filled=int(np.sum(~is_kept)),
            labeled=int(is_given.sum()),
            right=int(np.sum((low <= amounts[is_given]) & (amounts[is_given] <= high))),
            error_sums=np.array([missed.sum(), missed @ missed]),
        )
        names = predicted_column(stem), *range_columns(stem)
        return Answers(dict(zip(names, columns, strict=True)), score)

    def answer_of(self, scores: np.ndarray) -> tuple[float, None]:
        return float(scores[0]), None

    def shown_answer(self, scores: np.ndarray) -> dict[str, Any]:
        answer, low, high = map(self.shown, scores)
        return {"predicted": answer, "range": f"{low} to {high}"}

    def backing(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        return others[:, 0]


def _holds_text(cells: Cells) -> bool:
    return isinstance(cells.dtype, pd.StringDtype) or (
        cells.dtype == object and not (cells.holds_numbers or holds_durations(cells))
    )


@dataclass(frozen=True, eq=False)
class AmountLabels(Labels):
    target: Amounts
    amounts: np.ndarray  # NaN for an unlabeled row.

    @property
    def is_labeled(self) -> np.ndarray:
        return ~np.isnan(self.amounts)

    def spelled(self) -> pd.Categorical:
        notation, (codes, values) = self.target.notation, pd.factorize(self.amounts)
        names = [spell(value) for value in values]
        if notation.needs_text(among_text=True):
            names = notation.spell(values, notation.decimals).to_pylist()
        return pd.Categorical(np.array([*names, None], object)[codes])
