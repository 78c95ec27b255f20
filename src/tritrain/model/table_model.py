"""A fitted method together with everything that it needs to answer from a raw table."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.features.frame import to_pandas
from tritrain.features.rows import Rows, blocks
from tritrain.learners.blas import one_blas_thread
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.targets.calibration import Calibration
from tritrain.targets.classes import Classes
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.support import place

_FEWEST_TO_DOUBT = 30  # A program that asks row by row should not fill its log.


def as_cells(frame: Any) -> pd.DataFrame:
    """A user's frame in the form that a file's cells have: named by text, indexed by position."""
    cells = to_pandas(frame)
    if cells is None:
        raise InputError(f"Expected a pandas or polars frame, not {type(frame).__name__}.")
    names = pd.Index([str(name) for name in cells.columns])
    if names.has_duplicates:
        raise InputError(f"The frame has two columns named {names[names.duplicated()][0]!r}.")
    return cells.set_axis(names, axis=1).reset_index(drop=True)


@dataclass(frozen=True, eq=False, repr=False)
class TableModel:
    """Predicts from raw frames exactly as `tritrain predict` does from files.

    Attributes
    ----------
    target : str
        The name of the column that it predicts.
    classes : tuple
        The labels, as they were typed.
    unlabeled : str or None
        The extra mark of an unlabeled row that training was given.
    schema : Schema
        Each column's kind, and how its cells are parsed.
    estimator : classifier
        The fitted method. It takes parsed columns and predicts positions in `classes`.
    calibration : Calibration
        Turns the method's probabilities into chances of being right.
    outlook : Outlook or None
        Where the labels vouch for an answer, and the accuracy and doubts that `label` found.
    """

    target: str
    classes: tuple[Any, ...]
    unlabeled: str | None
    schema: Schema
    fitted: SavedEstimator
    calibration: Calibration
    outlook: Outlook | None

    @cached_property
    def estimator(self) -> Any:
        """The fitted method as a scikit-learn estimator."""
        return self.fitted.restore()

    @property
    def classes_(self) -> np.ndarray:
        """`classes` as an array, in the order of `predict_proba`'s columns."""
        return pd.Series(self.classes).to_numpy()

    def predict_proba(self, frame: Any) -> np.ndarray:
        """Each row's calibrated probability of each class. Columns are matched by name.

        Reasons to doubt them are logged. `tritrain.predict` also gives the accuracy to expect.
        """
        probabilities, census = self.from_parsed(self.schema.parse(as_cells(frame)))
        if self.outlook and len(census) >= _FEWEST_TO_DOUBT:
            for note in (*self.outlook.expect(census).notes, *self.outlook.doubts):
                logging.getLogger("tritrain").warning(note)
        return probabilities

    def predict(self, frame: Any) -> np.ndarray:
        """Each row's most probable class."""
        return self.classes_[self.predict_proba(frame).argmax(axis=1)]

    def as_target(self) -> Classes:
        return Classes(self.target, self.classes, self.unlabeled)

    def with_options(self, options: ColumnOptions) -> "TableModel":
        """The model for a file that spells its cells in its own way."""
        unlabeled = self.unlabeled if options.unlabeled is None else options.unlabeled
        schema = self.schema.with_options(options)
        fitted = self.fitted.with_encoder_at(options.encoder)
        return replace(self, schema=schema, fitted=fitted, unlabeled=unlabeled)

    def from_parsed(self, parsed: pd.DataFrame) -> tuple[np.ndarray, Census]:
        """The probabilities for rows that `schema` has parsed already, and where those rows lie."""
        encoder, support = self.fitted.encoder, self.outlook.support if self.outlook else None
        probabilities, census = np.empty((len(parsed), len(self.classes))), Census()
        for part in blocks(len(parsed), len(encoder.levels)) if len(parsed) else ():
            with np.errstate(under="ignore"), one_blas_thread():
                rows = Rows.encode(parsed.iloc[part], encoder)
                placed = place(rows, support)
                raw = self.fitted.model.probabilities(rows)
                probabilities[part] = self.calibration.apply(raw, placed.vouched)
            if not np.isfinite(probabilities[part]).all():
                raise InputError(
                    "The model gives no probabilities for some rows, so it is damaged."
                )
            census += Census.of(probabilities[part], placed)
            if self.outlook and self.outlook.centroid:
                census += Census(total=self.outlook.centroid.total(rows))
        return probabilities, census

    def __repr__(self) -> str:
        return f"TableModel(target={self.target!r}, estimator={self.estimator!r})"
