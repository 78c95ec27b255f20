"""Fit a method, and find out how far its labels can be trusted. `docs/trust.md` explains how."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.targets import UNLABELED
from tritrain.targets.calibration import Calibration
from tritrain.trust import notes
from tritrain.trust.estimate import (
    Accuracy,
    ClassScore,
    CoveragePoint,
    Evidence,
    confusion_counts,
    score_classes,
)
from tritrain.trust.fit import Fit
from tritrain.trust.folds import Folds, cross_validate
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


def assess(
    fit: Fit,
    *,
    groups: np.ndarray | None = None,
    seed: int = 0,
    fall_back: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Assessment:
    """Cross-validate a fit with and without the unlabeled rows.

    Rows with the same value in `groups` share a fold. With `fall_back`, the fit without the
    unlabeled rows is delivered if they hurt. `progress` is told the fits done and their total.
    """
    rows, codes, is_unlabeled = fit.rows, fit.codes, fit.codes == UNLABELED
    folds = Folds.draw(rows, codes, groups, np.random.default_rng(seed))
    shortage = notes.too_few_labels(folds, len(fit.classes))
    compares = is_unlabeled.any() and not shortage
    done, total = count(1), len(folds) * (2 if compares else 1)

    def on_fit() -> None:
        progress(next(done), total)

    raw = cross_validate(fit, folds, on_fit)
    calibration = Calibration.fit(raw.labeled, folds.labels)
    held_out, probabilities = map(calibration.apply, (raw.labeled, fit.probabilities(rows)))
    sampling = None if shortage else detect_sampling(rows, folds, raw)
    said = [shortage if sampling is None else notes.SAMPLING.get(sampling)]

    verdict = Verdict()
    if compares and sampling in _CORRECTABLE:
        try:
            alone, raw = fit.labeled_only(), cross_validate(fit, folds, on_fit, labeled_only=True)
            other = Calibration.fit(raw.labeled, folds.labels)
            probed = alone.probabilities(rows.take(folds.probe))
            without = Answers(other.apply(raw.labeled), other.apply(probed))
            with_ = Answers(held_out, probabilities[folds.probe])
            verdict = judge(with_, without, folds.labels, folds.units)
        except InputError:  # Such as a column of text whose few labeled rows share no word.
            said.append(notes.NO_COMPARISON)
    if fall_back and verdict.word == "hurt":
        fit, calibration, held_out, rows = alone, other, without.held_out, alone.encoded(rows)
        probabilities = calibration.apply(fit.probabilities(rows))
    estimator = fit.estimator()
    estimator.transduction_ = np.where(is_unlabeled, probabilities.argmax(axis=1), codes)
    if fall_back and verdict.word == "hurt":
        said.append(notes.FELL_BACK)
    else:
        said.append(notes.no_pseudo_labels(estimator) if is_unlabeled.any() else notes.ALL_LABELED)
    unlabeled = probabilities[is_unlabeled]
    said.append(notes.vanished_classes(unlabeled, folds.labels, fit.classes, sampling == "random"))
    progress(total, total)

    evidence = None
    if sampling is not None and sampling in _CORRECTABLE:
        right = held_out.argmax(axis=1) == folds.labels
        confidences = unlabeled.max(axis=1), held_out.max(axis=1)
        evidence = Evidence(*confidences, right, folds.units, sampling)
    confusion = confusion_counts(folds.labels, held_out)
    return Assessment(
        estimator=estimator,
        rows=rows,
        calibration=calibration,
        probabilities=probabilities,
        sampling=sampling,
        accuracy=evidence.accuracy() if evidence else None,
        per_class=score_classes(confusion, sampling),
        confusion=confusion,
        coverage=evidence.coverage() if evidence else (),
        verdict=verdict,
        suspects=() if shortage else find_suspects(folds.labeled, folds.labels, held_out),
        notes=tuple(note for note in said if note),
    )
