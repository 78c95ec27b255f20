"""A fitted method together with everything that it needs to answer from a raw table."""

import logging
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, Schema
from tritrain.errors import InputError
from tritrain.features.frame import to_pandas
from tritrain.features.rows import Rows, blocks
from tritrain.learners.blas import one_blas_thread
from tritrain.model.saved_estimator import SavedEstimator
from tritrain.targets.base import Score, Target
from tritrain.trust.outlook import Census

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
class TableModel(ABC):
    """Predicts from raw frames exactly as `tritrain predict` does from files.

    Columns are matched by name, and reasons to doubt the answers are logged. Each kind of target
    has a subclass.

    Attributes
    ----------
    target : str
        The name of the column that it predicts.
    unlabeled : str or None
        The extra mark of an unlabeled row that training was given.
    schema : Schema
        Each column's kind, and how its cells are parsed.
    """

    target: str
    unlabeled: str | None
    schema: Schema
    fitted: SavedEstimator

    @abstractmethod
    def predict(self, frame: Any) -> np.ndarray:
        """Each row's answer. `tritrain.predict` also says how good to expect them."""

    @abstractmethod
    def as_target(self) -> Target: ...

    @abstractmethod
    def doubts(self, census: Census) -> list[str]:
        """Reasons to doubt the answers for these rows."""

    @abstractmethod
    def appraise(self, score: Score, census: Census) -> dict[str, Any]:
        """This kind's part of `predict`'s summary, with its `notes`."""

    @abstractmethod
    def fits_together(self, scores: np.ndarray) -> bool:
        """Whether a model that was just loaded gave scores that can be right."""

    def with_options(self, options: ColumnOptions) -> Self:
        """The model for a file that spells its cells in its own way."""
        unlabeled = self.unlabeled if options.unlabeled is None else options.unlabeled
        moved = self.fitted.with_encoder_at(options.encoder)
        return replace(
            self, fitted=moved, schema=self.schema.with_options(options), unlabeled=unlabeled
        )

    def scores(self, frame: Any) -> np.ndarray:
        scores, census = self.from_parsed(self.schema.parse(as_cells(frame)))
        for note in self.doubts(census) if len(scores) >= _FEWEST_TO_DOUBT else ():
            logging.getLogger("tritrain").warning(note)
        return scores

    def from_parsed(self, parsed: pd.DataFrame) -> tuple[np.ndarray, Census]:
        """The scores for rows that `schema` has parsed already, and where those rows lie."""
        scores, census = np.empty((len(parsed), self.width)), Census()
        for part in blocks(len(parsed), len(self.fitted.encoder.levels)) if len(parsed) else ():
            some = parsed if part.stop - part.start >= len(parsed) else parsed.iloc[part]
            with np.errstate(under="ignore"), one_blas_thread():
                scores[part], found = self._score(Rows.encode(some, self.fitted.encoder))
            if not np.isfinite(scores[part]).all():
                raise InputError("The model gives no answer for some rows, so it is damaged.")
            census += found
        return scores, census

    @property
    @abstractmethod
    def width(self) -> int:
        """How many scores a row has."""

    @abstractmethod
    def _score(self, rows: Rows) -> tuple[np.ndarray, Census]: ...
