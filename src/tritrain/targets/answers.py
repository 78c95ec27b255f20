"""The names that answers take in a table, and finding those of an earlier run."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

from tritrain.errors import InputError
from tritrain.tables.names import (
    answer_columns,
    answer_names,
    name_key,
    other_stem,
    predicted_column,
    range_columns,
)


class AnswerCells(NamedTuple):
    answers: pd.Series
    beside: list[pd.Series]  # Their confidences, or the low and high ends of their ranges.

    @property
    def are_amounts(self) -> bool:
        return len(self.beside) == 2


def answer_stem(names: Iterable[str], target: str, task: str = "classes") -> str:
    """What the answers' names start with. Less than a whole set of answers is the user's own."""
    names = list(names)
    earlier, found = answer_columns(names, target), answer_names(names, target)
    if earlier and earlier[0] != target:
        return earlier[0]
    if task == "amounts":
        wanted = set(map(name_key, (predicted_column(target), *range_columns(target))))
        own = set(names) - set(found if earlier else ())
        return (
            other_stem(target)
            if wanted & set(map(name_key, own)) or (found and not earlier)
            else target
        )
    if found and name_key(predicted_column(target)) not in map(name_key, found):
        raise InputError(
            f"tritrain keeps the name {found[0]!r} for its own answers. Rename that column, or "
            "delete it if an earlier run added it."
        )
    return other_stem(target) if found and not earlier else target


def earlier_answers(names: Iterable[str], target: str) -> list[str]:
    """The columns that new answers replace."""
    names = list(names)
    found = answer_columns(names, target)
    return answer_names(names, found[0]) if found else []


def answer_cells(cells: pd.DataFrame, target: str) -> AnswerCells | None:
    """An earlier run's columns, if the table has a whole set."""
    if (found := answer_columns(cells.columns.tolist(), target)) is None:
        return None
    answers, *beside = (cells[name] for name in found[1])
    return AnswerCells(answers, beside)
