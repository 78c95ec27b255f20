"""A method, some rows and their labels: what is fitted once, and again with labels hidden."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from sklearn.base import clone

from tritrain.columns import Schema
from tritrain.features.encoders import take_rows
from tritrain.features.rows import Rows
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.task import Result, predict_rows
from tritrain.targets import UNLABELED


@dataclass(frozen=True, eq=False)
class Fit:
    """`codes` are places in `classes`, or `UNLABELED`. The method runs when first needed."""

    method: SemiSupervisedClassifier
    rows: Rows
    codes: np.ndarray
    classes: tuple[object, ...]
    schema: Schema | None = None

    @cached_property
    def result(self) -> Result:
        names = np.array(self.classes, object)
        return self.method.learn(self.rows, self.codes, len(names), names)

    @property
    def can_learn(self) -> bool:
        """From labels of two classes, or from the classes' names."""
        n_labeled_classes = len(np.unique(self.codes[self.codes != UNLABELED]))
        return n_labeled_classes > 1 or (
            len(self.classes) > 1 and self.method.learns_from_names(self.rows, self.classes)
        )

    def probabilities(self, rows: Rows) -> np.ndarray:
        """For rows that may have been encoded for another fit of the same table."""
        return predict_rows(self.result.model, self.encoded(rows))

    def encoded(self, rows: Rows) -> Rows:
        encoder = self.rows.encoder
        return rows if rows.encoder is encoder else Rows.encode(rows.original, encoder)

    def hiding(self, positions: np.ndarray) -> Self:
        """The same rows, and all that is cached on them, with these labels hidden."""
        codes = self.codes.copy()
        codes[positions] = UNLABELED
        return replace(self, codes=codes)

    def labeled_only(self) -> Self:
        """The labeled rows alone, which is also all that the encoding of the columns sees."""
        labeled = np.flatnonzero(self.codes != UNLABELED)
        rows = Rows.fit(take_rows(self.rows.original, labeled), None, self.schema)
        return replace(self, rows=rows, codes=self.codes[labeled])

    def estimator(self) -> SemiSupervisedClassifier:
        """The fitted method, whose classes are the codes."""
        estimator = clone(self.method).set_params(unlabeled=UNLABELED)
        return estimator.adopt(self.result, self.rows, np.arange(len(self.classes)), UNLABELED)
