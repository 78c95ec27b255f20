"""Fit a method, and find out how far its labels can be trusted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from sklearn.base import clone

from tritrain.evaluation.calibration import Calibration
from tritrain.evaluation.estimate import (
    Accuracy,
    ClassScore,
    CoveragePoint,
    confusion_counts,
    coverage_curve,
    estimate_accuracy,
    score_classes,
)
from tritrain.evaluation.folds import CrossValidation, Folds, predict_rows
from tritrain.evaluation.suspects import Suspect, find_suspects
from tritrain.evaluation.verdict import Verdict, judge
from tritrain.features.encoders import Table, take_rows
from tritrain.features.labels import UNLABELED
from tritrain.features.rows import Rows
from tritrain.methods.base import SemiSupervisedClassifier


@dataclass(frozen=True, eq=False)
class Assessment:
    """A fitted method, and what is known of its answers. Classes are codes throughout."""

    estimator: SemiSupervisedClassifier
    rows: Rows  # Every row of the frame, encoded for `estimator.model_`.
    calibration: Calibration
    probabilities: np.ndarray  # Calibrated, for every row of the frame.
    accuracy: Accuracy | None  # If None, a note says why.
    per_class: tuple[ClassScore, ...]
    confusion: np.ndarray  # Held-out counts: given class by predicted class.
    coverage: tuple[CoveragePoint, ...]  # Empty when there is no `accuracy`.
    verdict: Verdict
    suspects: tuple[Suspect, ...]
    notes: tuple[str, ...]


def fit_and_assess(
    estimator: SemiSupervisedClassifier,
    frame: Any,
    codes: np.ndarray,
    classes: Sequence[Any] | np.ndarray,
    *,
    kinds: Mapping[str, str] | None = None,
    groups: np.ndarray | None = None,
    seed: int = 0,
    fall_back: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Assessment:
    """Fit a copy of `estimator`, and cross-validate it with and without the unlabeled rows."""
    estimator = clone(estimator).set_params(unlabeled=UNLABELED)

    def encode(table: Table) -> Rows:
        return Rows.fit(table, estimator.categorical_features, kinds)

    rows = encode(frame)
    folds = Folds.draw(rows, codes, groups, np.random.default_rng(seed))
    unlabeled = codes == UNLABELED
    done, total = count(1), 1 + len(folds) * (2 if unlabeled.any() else 1)

    def on_fit() -> None:
        if progress is not None:
            progress(next(done), total)

    estimator.fit(rows, codes)
    on_fit()
    validation = CrossValidation(estimator, rows, folds, len(classes), on_fit)
    held_out, verdict, notes = validation.with_unlabeled(), Verdict(), []
    if unlabeled.any():
        without = validation.labeled_only(encode)
        verdict = judge(held_out.labeled, without.labeled, folds.labels)
        if fall_back and verdict.word == "hurt":
            estimator.fit(encode(take_rows(rows.original, folds.labeled)), folds.labels)
            rows, held_out = Rows.encode(rows.original, estimator.encoder_), without
            notes.append("The unlabeled rows made the answers worse, so they were left out.")
    calibration = Calibration.fit(held_out.labeled, folds.labels)
    probabilities = calibration.apply(predict_rows(estimator.model_, rows))
    confidence = probabilities[unlabeled if unlabeled.any() else slice(None)].max(axis=1)
    confusion = confusion_counts(folds.labels, held_out.labeled)
    accuracy = None
    if folds.units.max() + 1 < 15:
        notes.append("There are too few labels to estimate accuracy.")
    else:
        accuracy = estimate_accuracy(float(confidence.mean()), folds.units.max() + 1)
    return Assessment(
        estimator, rows, calibration, probabilities, accuracy, score_classes(confusion), confusion,
        coverage_curve(confidence) if accuracy else (), verdict,
        find_suspects(folds.labeled, folds.labels, calibration.apply(held_out.labeled)),
        tuple(notes),
    )  # fmt: skip
