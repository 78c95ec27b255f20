"""How far a fit's labels can be trusted. `docs/trust.md` explains each step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.targets import UNLABELED
from tritrain.targets.calibration import Calibration
from tritrain.trust import notes
from tritrain.trust.centroid import Centroid
from tritrain.trust.confidence import fit_confidence
from tritrain.trust.estimates.figures import Figures, Tested, find_figures
from tritrain.trust.estimates.suspects import Suspect, find_suspects
from tritrain.trust.estimates.verdict import Answers, Verdict, judge
from tritrain.trust.fit import Fit
from tritrain.trust.folds import Folds, HeldOut, cross_validate
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.sampling.detect import Kind, Sampling, detect_sampling
from tritrain.trust.sampling.drawn import drawn_run
from tritrain.trust.support import halves, place


@dataclass(frozen=True, eq=False)
class Assessment:
    """A fitted method, and what is known of its answers. Classes are codes throughout."""

    estimator: SemiSupervisedClassifier
    rows: Rows  # Every row of the frame, encoded for `estimator.model_`.
    calibration: Calibration
    outlook: Outlook
    probabilities: np.ndarray  # Calibrated, for every row of the frame.
    sampling: Kind | None  # None if there are too few labels to tell.
    figures: Figures
    verdict: Verdict
    suspects: tuple[Suspect, ...]
    notes: tuple[str, ...]


def assess(
    fit: Fit,
    *,
    order: np.ndarray | None = None,
    withheld: np.ndarray | None = None,
    untested: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    n_rows: int | None = None,
    seed: int = 0,
    fall_back: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Assessment:
    """Cross-validate a fit with and without the unlabeled rows.

    `order` is the one from which `suggest` draws random rows. The labels of `withheld` rows only
    test the model, and those of `untested` rows only teach it. Rows with the same value in `groups`
    share a fold. `n_rows` is the size of the table that the fit's rows are a sample of. With
    `fall_back`, the fit without the unlabeled rows is delivered if they hurt. `progress` is told
    the fits done and their total.
    """
    rng, codes, rows = np.random.default_rng(seed), fit.codes, fit.rows
    order = np.random.default_rng([seed, 1]).permutation(len(rows)) if order is None else order
    is_unlabeled = codes == UNLABELED
    withheld = np.zeros(0, int) if withheld is None else withheld
    if untested is not None and len(untested):
        fit = replace(fit, untested=untested)
    if len(withheld):
        fit = fit.hiding(withheld)
    folds, copies = Folds.draw(rows, fit.codes, np.flatnonzero(is_unlabeled), untested, groups, rng)
    if len(copies):  # They would also fool a method that tests itself.
        fit = fit.hiding(copies)
    shortage = notes.too_few_labels(folds, len(fit.classes))
    compares = is_unlabeled.any() and not shortage and fit.untested is None
    done, total = count(1), len(folds) * (2 if compares else 1)

    def on_fit() -> None:
        progress(next(done), total)

    held_out, raw = cross_validate(fit, folds, on_fit), fit.probabilities(rows)
    run, is_marked = drawn_run(order, ~is_unlabeled)
    is_drawn = np.isin(folds.labeled, run) & is_marked
    sampling = Sampling(can_estimate=False)
    if not shortage:
        sampling = detect_sampling(rows, folds, held_out, is_drawn, rng)
    verdict = Verdict()
    said: list[str | None] = []
    if compares and sampling.can_estimate:
        try:
            alone = fit.labeled_only()
            tested_alone = cross_validate(fit, folds, on_fit, labeled_only=True).labeled
            without = HeldOut(tested_alone, alone.probabilities(rows.take(folds.probe)))
            verdict = _compare(HeldOut(held_out.labeled, raw[folds.probe]), without, folds)
        except InputError:  # Such as a column of text whose few labeled rows share no word.
            said.append(notes.NO_COMPARISON)
    falls_back = fall_back and verdict.word == "hurt"
    if falls_back:
        fit, held_out, rows = alone, without, alone.encoded(rows)
        raw = fit.probabilities(rows)
    progress(total, total)

    confidence = fit_confidence(rows, order, folds, held_out, sampling, is_drawn)
    placed = place(rows, confidence.support)
    vouched = placed.vouched
    probabilities = confidence.calibration.apply(raw, vouched)
    tested = Tested.of(folds, held_out, confidence.calibration, vouched, is_drawn)
    tested = tested.with_audit(probabilities[withheld], codes[withheld])
    plain = confidence.calibration.apply(raw[is_unlabeled])
    given = np.bincount(codes[~is_unlabeled], minlength=len(fit.classes))
    figures = find_figures(
        tested,
        probabilities[is_unlabeled],
        plain,
        sampling,
        confidence.shares,
        given,
        n_rows or len(rows),
    )
    estimator = fit.estimator()
    estimator.transduction_ = np.where(is_unlabeled, probabilities.argmax(axis=1), codes)

    doubts = notes.doubts(shortage, sampling, figures.accuracy is not None)
    said = [*doubts, *said, notes.copies(len(copies)), notes.STORES_ROWS * estimator.stores_rows]
    if not is_unlabeled.any():
        said.append(notes.ALL_LABELED)
    else:
        said.append(notes.FELL_BACK if falls_back else notes.no_pseudo_labels(estimator))
        is_random = not shortage and sampling.kind == "random"
        if sampling.kind != "per class":
            answers = probabilities[is_unlabeled]
            said.append(notes.vanished_classes(answers, given, fit.classes, is_random))
    others = halves(order)[1]
    census = Census.of(probabilities[others], placed.take(others))
    judged = probabilities[is_unlabeled] if is_unlabeled.any() else tested.probabilities
    mean = float(judged.max(axis=1).mean())
    plain_held_out = replace(confidence.calibration, class_weights=(), ceilings=()).apply(
        held_out.labeled
    )
    return Assessment(
        estimator=estimator,
        rows=rows,
        calibration=confidence.calibration,
        outlook=Outlook(
            confidence.support, Centroid.fit(rows), census, figures.accuracy, mean, doubts
        ),
        probabilities=probabilities,
        sampling=None if shortage else sampling.kind,
        figures=figures,
        verdict=verdict,
        suspects=() if shortage else find_suspects(folds.labeled, folds.labels, plain_held_out),
        notes=tuple(note for note in said if note),
    )


def _compare(with_unlabeled: HeldOut, without: HeldOut, folds: Folds) -> Verdict:
    def calibrated(raw: HeldOut) -> Answers:
        calibration = Calibration.fit(raw.labeled, folds.labels)
        return Answers(calibration.apply(raw.labeled), calibration.apply(raw.probe))

    return judge(calibrated(with_unlabeled), calibrated(without), folds.labels, folds.units)
