"""What every kind of target has: classes, tags and amounts."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.tables.cells import spell


@dataclass(frozen=True)
class AnswerOptions:
    probabilities: bool = False
    min_confidence: float = 0.0
    among_text: bool = False  # Whether the table's cells are all text, as those of a CSV file are.

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"--min-confidence takes 0 to 1, not {self.min_confidence}.")


@dataclass(frozen=True, eq=False)
class Score:
    """Some answers, counted and held against any labels. Those of several blocks add up."""

    filled: int = 0  # The rows that show the model's answer.
    predicted: np.ndarray = field(default_factory=lambda: np.zeros(1, int))  # By class or tag.
    labeled: int = 0
    right: int = 0
    unknown: int = 0  # Labels that the model never saw.
    # For amounts, `right` are those in their range. These are the sums of errors and of squares.
    error_sums: np.ndarray = field(default_factory=lambda: np.zeros(2))
    # By tag, among the labeled rows: how many have it and get it, get it, and have it.
    tag_counts: np.ndarray = field(default_factory=lambda: np.zeros((3, 1), int))

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: mine + vars(other)[name] for name, mine in vars(self).items()})


def name_of(label: Any) -> str:
    return spell(label) if isinstance(label, bytes) else str(label)


class Answers(NamedTuple):
    columns: dict[str, Any]  # By name. The first is `<stem>_predicted`.
    score: Score


class Target(ABC):
    """A column to predict. A model's `scores` have a row for each row, which only this can read."""

    task: ClassVar[str]  # As `--task` names it.

    name: str
    unlabeled: str | None  # An extra mark of an unlabeled row.

    @property
    def choices(self) -> tuple[Any, ...]:
        """What a cell can hold, if that is a short list."""
        return ()

    @abstractmethod
    def answer(
        self,
        stem: str,
        scores: np.ndarray,
        given: pd.Series | None,
        untested: np.ndarray | None,
        options: AnswerOptions,
    ) -> Answers:
        """The columns to add. `given` are the rows' own cells of the target, if they have any.

        In the table that the model learned from, a labeled row shows its label. `untested` then
        says which of those must not vouch for the accuracy in a later run. For new rows it is None.
        """

    @abstractmethod
    def answer_of(self, scores: np.ndarray) -> tuple[Any, float | None]:
        """One row's answer, and the chance that it is right."""

    def shown_answer(self, scores: np.ndarray) -> dict[str, Any]:
        """For people to read: `predicted` as text, and its `confidence` or else its `range`."""
        predicted, confidence = self.answer_of(scores)
        return {"predicted": name_of(predicted), "confidence": confidence}

    @abstractmethod
    def backing(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        """How far each row of `others` goes in the direction of the answer that `own` gives."""


@dataclass(frozen=True, eq=False)
class Labels(ABC):
    """A target's column as it was read."""

    target: Target
    notes: list[str]

    @property
    @abstractmethod
    def is_labeled(self) -> np.ndarray: ...

    @abstractmethod
    def spelled(self) -> pd.Categorical:
        """Each row's label as text, with one spelling for each. It reads back as the same label."""
