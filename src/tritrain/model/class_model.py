"""A table's model whose answer is one class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tritrain.features.rows import Rows
from tritrain.model.table_model import TableModel
from tritrain.targets.base import Score
from tritrain.targets.calibration import Calibration
from tritrain.targets.classes import Classes
from tritrain.trust.estimates.accuracy import exact_interval
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.support import place

_NO_OUTLOOK = (
    "The model is from an earlier release, which stored no accuracy. Run label again for one."
)


@dataclass(frozen=True, eq=False, repr=False)
class ClassModel(TableModel):
    """The `TableModel` of a target of classes.

    Attributes
    ----------
    classes : tuple
        The labels, as they were typed.
    estimator : classifier
        The fitted method. It takes parsed columns and predicts positions in `classes`.
    calibration : Calibration
        Turns the method's probabilities into chances of being right.
    outlook : Outlook or None
        Where the labels vouch for an answer, and the accuracy and doubts that `label` found.
    """

    classes: tuple[Any, ...]
    calibration: Calibration
    outlook: Outlook | None

    @cached_property
    def estimator(self) -> Any:
        return self.fitted.restore()

    @property
    def classes_(self) -> np.ndarray:
        """`classes` as an array, in the order of `predict_proba`'s columns."""
        return pd.Series(self.classes).to_numpy()

    def predict_proba(self, frame: Any) -> np.ndarray:
        """Each row's calibrated probability of each class."""
        return self.scores(frame)

    def predict(self, frame: Any) -> np.ndarray:
        """Each row's most probable class."""
        return self.classes_[self.scores(frame).argmax(axis=1)]

    def as_target(self) -> Classes:
        return Classes(self.target, self.classes, self.unlabeled)

    def doubts(self, census: Census) -> list[str]:
        return self.outlook.notes(census) if self.outlook else []

    def appraise(self, score: Score, census: Census) -> dict[str, Any]:
        expected = self.outlook.expected_accuracy(census) if self.outlook else None
        unknown = f"Rows whose label the model never saw count as wrong: {score.unknown:,}."
        return {
            "predicted": dict(zip(self.as_target().names, score.predicted.tolist(), strict=True)),
            "accuracy": vars(exact_interval(score.right, score.labeled)) if score.labeled else None,
            "expected_accuracy": expected and vars(expected),
            "unlike": census.unlike,
            "notes": [unknown] * bool(score.unknown)
            + (self.doubts(census) if self.outlook else [_NO_OUTLOOK]),
        }

    def fits_together(self, scores: np.ndarray) -> bool:
        return scores.shape[1] == len(self.classes) and np.allclose(scores.sum(axis=1), 1, 1e-3)

    @property
    def width(self) -> int:
        return len(self.classes)

    def _score(self, rows: Rows) -> tuple[np.ndarray, Census]:
        outlook = self.outlook
        placed = place(rows, outlook.support if outlook else None)
        raw = self.fitted.model.probabilities(rows)
        probabilities = self.calibration.apply(raw, placed.vouched)
        census = Census.of(probabilities, placed)
        return probabilities, outlook.with_total(census, rows) if outlook else census

    def __repr__(self) -> str:
        return f"TableModel(target={self.target!r}, estimator={self.estimator!r})"
