"""Cross-validation of a whole method, with and without the unlabeled rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.features.encoders import CheckedX, take_rows
from tritrain.features.rows import Rows
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.task import predict_rows
from tritrain.targets.vectors import UNLABELED
from tritrain.trust.likeness import independent_units

_PROBE_ROWS = 1_000


def assign_folds(
    labels: np.ndarray, n_folds: int, rng: np.random.Generator, groups: np.ndarray | None = None
) -> np.ndarray:
    """A fold for each labeled row. A group stays whole, and each class is spread evenly."""
    groups = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups)
    label_of = np.empty(len(sizes), int)
    label_of[groups] = labels
    fold_of, filled = np.empty(len(sizes), int), np.zeros(n_folds, int)
    # Class by class and largest first, each group joins the fold with the fewest rows so far.
    for group in np.lexsort((rng.random(len(sizes)), -sizes, label_of)):
        fold_of[group] = filled.argmin()
        filled[fold_of[group]] += sizes[group]
    return fold_of[groups]


@dataclass(frozen=True, eq=False)
class Folds:
    """The labeled rows in folds, and with each fold some unlabeled rows to compare it to."""

    labeled: np.ndarray  # Positions in the table. The next three run parallel to it.
    labels: np.ndarray
    units: np.ndarray
    fold: np.ndarray
    probe: np.ndarray  # Positions of unlabeled rows.
    probe_fold: np.ndarray

    @classmethod
    def draw(
        cls, rows: Rows, codes: np.ndarray, groups: np.ndarray | None, rng: np.random.Generator
    ) -> Self:
        labeled = np.flatnonzero(codes != UNLABELED)
        units = independent_units(rows.matrix[labeled], None if groups is None else groups[labeled])
        # With few labels, hiding even a fifth would weaken the model. With many, time matters more.
        wanted = 10 if len(labeled) <= 100 else 5 if len(labeled) <= 2_000 else 3
        n_folds = min(wanted, units.max() + 1)
        fold = assign_folds(codes[labeled], n_folds, rng, units)
        probe = rng.permutation(np.flatnonzero(codes == UNLABELED))[:_PROBE_ROWS]
        return cls(labeled, codes[labeled], units, fold, probe, np.arange(len(probe)) % n_folds)

    def __len__(self) -> int:
        return int(self.fold.max()) + 1


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Probabilities from models that never saw the row's label."""

    labeled: np.ndarray
    probe: np.ndarray


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Runs one method on one set of folds. `on_fit` is called after each fold."""

    estimator: SemiSupervisedClassifier
    rows: Rows
    folds: Folds
    n_classes: int
    on_fit: Callable[[], None]

    def with_unlabeled(self) -> HeldOut:
        """Each fold's labels are hidden in turn. All fits share the work that needs no label."""
        folds = self.folds

        def predict(training: np.ndarray, asked: np.ndarray) -> np.ndarray:
            codes = np.full(len(self.rows), UNLABELED)
            codes[folds.labeled[training]] = folds.labels[training]
            model = self.estimator.learn(self.rows, codes, self.n_classes).model
            return predict_rows(model, self.rows.take(asked))

        return self._run(predict, folds.probe, folds.probe_fold)

    def labeled_only(self, encode: Callable[[CheckedX], Rows]) -> np.ndarray:
        """Each fit, the encoding of its columns included, sees its training rows and no others."""
        folds, table = self.folds, self.rows.original

        def predict(training: np.ndarray, asked: np.ndarray) -> np.ndarray:
            rows = encode(take_rows(table, folds.labeled[training]))
            model = self.estimator.learn(rows, folds.labels[training], self.n_classes).model
            return predict_rows(model, Rows.encode(take_rows(table, asked), rows.encoder))

        return self._run(predict, folds.probe[:0], folds.probe_fold[:0]).labeled

    def _run(
        self,
        predict: Callable[[np.ndarray, np.ndarray], np.ndarray],
        probe_rows: np.ndarray,
        probe_fold: np.ndarray,
    ) -> HeldOut:
        folds = self.folds
        labeled = np.empty((len(folds.labeled), self.n_classes))
        probe = np.empty((len(probe_rows), self.n_classes))
        for fold in range(len(folds)):
            hidden, probed = folds.fold == fold, probe_fold == fold
            asked = np.concatenate([folds.labeled[hidden], probe_rows[probed]])
            seen = np.unique(folds.labels[~hidden])
            if len(seen) > 1:
                answers = predict(~hidden, asked)
            else:  # No method can learn from one class. With none, every class is as likely.
                answers = np.full((len(asked), self.n_classes), (1 - len(seen)) / self.n_classes)
                answers[:, seen] = 1
            labeled[hidden], probe[probed] = np.split(answers, [hidden.sum()])
            self.on_fit()
        return HeldOut(labeled, probe)
