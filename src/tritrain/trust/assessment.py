"""Fit a method, and find out how far its labels can be trusted. `docs/trust.md` explains how."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from tritrain.columns import Schema
from tritrain.errors import InputError
from tritrain.features.encoders import CheckedX, take_rows
from tritrain.features.rows import Rows
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.targets.calibration import Calibration
from tritrain.targets.vectors import UNLABELED
from tritrain.trust import notes
from tritrain.trust.estimate import (
    Accuracy,
    ClassScore,
    CoveragePoint,
    Evidence,
    confusion_counts,
    score_classes,
)
from tritrain.trust.folds import CrossValidation, Folds, predict_rows
from tritrain.trust.shift import Sampling, detect_sampling
from tritrain.trust.suspects import Suspect, find_suspects
from tritrain.trust.verdict import Answers, Verdict, judge

_CORRECTABLE = ("random", "per class", "selected")


@dataclass(frozen=True, eq=False)
class Assessment:
    """A fitted method, and what is known of its answers. Classes are codes throughout."""

    estimator: SemiSupervisedClassifier
    rows: Rows  # Every row of the frame, encoded for `estimator.model_`.
    calibration: Calibration
    probabilities: np.ndarray  # Calibrated, for every row of the frame.
    sampling: Sampling | None  # How the labeled rows relate to the others. None if too few.
    accuracy: Accuracy | None  # If None, a note says why.
    per_class: tuple[ClassScore, ...]
    confusion: np.ndarray  # Held-out counts: given class by predicted class.
    coverage: tuple[CoveragePoint, ...]  # Empty when there is no `accuracy`.
    verdict: Verdict
    suspects: tuple[Suspect, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Fit:
    """An estimator fitted with or without the unlabeled rows, and its held-out answers."""

    estimator: SemiSupervisedClassifier
    calibration: Calibration
    held_out: np.ndarray  # Calibrated.

    @classmethod
    def calibrated(
        cls, estimator: SemiSupervisedClassifier, held_out: np.ndarray, folds: Folds
    ) -> Self:
        calibration = Calibration.fit(held_out, folds.labels)
        return cls(estimator, calibration, calibration.apply(held_out))

    def predict(self, rows: Rows) -> np.ndarray:
        return self.calibration.apply(predict_rows(self.estimator.model_, rows))


def fit_and_assess(
    estimator: SemiSupervisedClassifier,
    frame: Any,
    codes: np.ndarray,
    classes: Sequence[Any] | np.ndarray,
    *,
    schema: Schema | None = None,
    groups: np.ndarray | None = None,
    seed: int = 0,
    fall_back: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Assessment:
    """Fit a copy of `estimator`, and cross-validate it with and without the unlabeled rows.

    `codes` count from 0, with -1 for an unlabeled row, and every one of `classes` has a row. Rows
    with the same value in `groups` share a fold. With `fall_back`, the fit without the unlabeled
    rows is delivered if they hurt. `progress` is told the fits done and their total.
    """
    estimator = clone(estimator).set_params(unlabeled=UNLABELED)
    if estimator.random_state is None:
        estimator.random_state = seed

    def encode(table: CheckedX) -> Rows:
        return Rows.fit(table, estimator.categorical_features, schema)

    rows, is_unlabeled = encode(frame), codes == UNLABELED
    folds = Folds.draw(rows, codes, groups, np.random.default_rng(seed))
    shortage = notes.too_few_labels(folds, len(classes))
    compares = is_unlabeled.any() and not shortage
    done, total = count(1), (len(folds) + 1) * (2 if compares else 1)

    def on_fit() -> None:
        if progress is not None:
            progress(next(done), total)

    estimator.fit(rows, codes)
    on_fit()
    validation = CrossValidation(estimator, rows, folds, len(classes), on_fit)
    held_out = validation.with_unlabeled()
    fit = _Fit.calibrated(estimator, held_out.labeled, folds)
    probabilities = fit.predict(rows)
    sampling = None if shortage else detect_sampling(rows, folds, held_out)
    said = [shortage if sampling is None else notes.SAMPLING.get(sampling)]

    verdict = Verdict()
    if compares and sampling in _CORRECTABLE:
        try:
            supervised, verdict = _compare(validation, encode, fit, probabilities[folds.probe])
        except InputError:  # Such as a column of text whose few labeled rows share no word.
            said.append(notes.NO_COMPARISON)
    if fall_back and verdict.word == "hurt":
        fit, rows = supervised, Rows.encode(rows.original, supervised.estimator.encoder_)
        probabilities = fit.predict(rows)
        said.append(notes.FELL_BACK)
    else:
        said.append(notes.no_pseudo_labels(estimator) if is_unlabeled.any() else notes.ALL_LABELED)
    unlabeled = probabilities[is_unlabeled]
    said.append(
        notes.vanished_classes(unlabeled, folds.labels, list(classes), sampling == "random")
    )
    if progress is not None:
        progress(total, total)

    evidence = None
    if sampling is not None and sampling in _CORRECTABLE:
        right = fit.held_out.argmax(axis=1) == folds.labels
        confidences = unlabeled.max(axis=1), fit.held_out.max(axis=1)
        evidence = Evidence(*confidences, right, folds.units, sampling)
    confusion = confusion_counts(folds.labels, fit.held_out)
    return Assessment(
        estimator=fit.estimator,
        rows=rows,
        calibration=fit.calibration,
        probabilities=probabilities,
        sampling=sampling,
        accuracy=evidence.accuracy() if evidence else None,
        per_class=score_classes(confusion, sampling),
        confusion=confusion,
        coverage=evidence.coverage() if evidence else (),
        verdict=verdict,
        suspects=() if shortage else find_suspects(folds.labeled, folds.labels, fit.held_out),
        notes=tuple(note for note in said if note),
    )


def _compare(
    validation: CrossValidation, encode: Callable[[CheckedX], Rows], fit: _Fit, on_probe: np.ndarray
) -> tuple[_Fit, Verdict]:
    """Fit the same method on the labeled rows alone, and judge `fit` against it."""
    folds, table = validation.folds, validation.rows.original
    estimator = clone(fit.estimator).fit(encode(take_rows(table, folds.labeled)), folds.labels)
    supervised = _Fit.calibrated(estimator, validation.labeled_only(encode), folds)
    probe = Rows.encode(take_rows(table, folds.probe), estimator.encoder_)
    without = Answers(supervised.held_out, supervised.predict(probe))
    return supervised, judge(Answers(fit.held_out, on_probe), without, folds.labels, folds.units)
