"""A method, some rows and their labels: what is fitted once, and again with labels hidden."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.columns import Schema
from tritrain.features.encoders import take_rows
from tritrain.features.rows import Rows
from tritrain.features.views import fixed_sample
from tritrain.learners.threads import cached_property
from tritrain.methods.core.method import ClassificationMethod
from tritrain.methods.core.task import Result, predict_rows
from tritrain.targets import UNLABELED

_BALANCE, _FEWEST_ADDED = 3, 5


@dataclass(frozen=True, eq=False)
class Fit:
    """`codes` are places in `classes`, or `UNLABELED`. The method runs when first needed."""

    method: ClassificationMethod
    rows: Rows
    codes: np.ndarray
    classes: tuple[object, ...]
    schema: Schema | None = None
    untested: np.ndarray | None = None  # Rows whose labels are corrections, or came from a search.

    @cached_property
    def result(self) -> Result:
        names = np.array(self.classes, object)
        return self.method.learn(self.rows, self._balanced_codes(), len(names), names)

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
        return replace(self, rows=rows, codes=self.codes[labeled], untested=None)

    def _balanced_codes(self) -> np.ndarray:
        """Corrections crowd into a few classes and their edges, and would draw other rows there.

        So the rows of which the model is surest without them make up each class's share.
        """
        if self.untested is None or not len(self.untested):
            return self.codes
        before = replace(self.hiding(self.untested), untested=None)
        free = np.intersect1d(fixed_sample(len(self.rows)), np.flatnonzero(self.codes == UNLABELED))
        if not before.can_learn or not len(free):
            return self.codes
        probabilities, codes = before.probabilities(self.rows.take(free)), self.codes.copy()
        answers, n_classes = probabilities.argmax(axis=1), len(self.classes)
        added = np.bincount(codes[self.untested] + 1, minlength=n_classes + 1)[1:]
        sizes = np.bincount(answers, minlength=n_classes)
        per_row = np.max(added / np.maximum(sizes, len(free) / n_classes / 2))
        for code, size in enumerate(sizes):
            wanted = max(_BALANCE * per_row * size - added[code], _FEWEST_ADDED)
            # A class that gained no correction needs rows near its edge too, to hold its ground.
            depth = 1 - min(added[code] / max(per_row * size, 1e-9), 1) / 2
            surest = np.argsort(-probabilities[answers == code, code], kind="stable")
            surest = surest[: int(depth * size)]
            step = max(int(len(surest) / wanted), 1)
            codes[free[answers == code][surest[::step]]] = code
        return codes
