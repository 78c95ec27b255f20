"""The columns that answers take in a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.tables.names import (
    ROW_COLUMN,
    added_columns,
    confidence_column,
    name_key,
    predicted_column,
    probability_column,
)
from tritrain.targets import UNLABELED
from tritrain.targets.classes import Classes

_DECIMALS = 4


@dataclass(frozen=True)
class AnswerOptions:
    probabilities: bool = False
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"--min-confidence takes 0 to 1, not {self.min_confidence}.")


def answer_columns(
    target: Classes, probabilities: np.ndarray, kept: np.ndarray, options: AnswerOptions
) -> tuple[dict[str, Any], np.ndarray]:
    """The columns by name, and the code of each label that the model filled in.

    A row with a code in `kept` shows that label, and no confidence.
    """
    best, is_kept = probabilities.argmax(axis=1), kept >= 0
    probabilities = np.where(is_kept[:, None], np.nan, probabilities.round(_DECIMALS))
    confidence = probabilities[np.arange(len(best)), best]
    filled = np.where(confidence >= options.min_confidence, best, UNLABELED)
    labels = pd.array(list(target.classes)).take(np.where(is_kept, kept, filled), allow_fill=True)
    columns = {predicted_column(target.name): labels, confidence_column(target.name): confidence}
    if options.probabilities:
        names = [probability_column(target.name, label) for label in target.classes]
        columns.update(zip(names, probabilities.T, strict=True))
    return columns, filled


def earlier_answers(names: Iterable[str], target: str) -> list[str]:
    """The columns that new answers replace. Without predictions they would be the user's own."""
    found = [name for name in added_columns(names, target) if name != ROW_COLUMN]
    if found and name_key(predicted_column(target)) not in map(name_key, found):
        raise InputError(
            f"tritrain keeps the name {found[0]!r} for its own answers. Rename that column, or "
            "delete it if an earlier run added it."
        )
    return found
