"""How far a fit's labels can be trusted. `docs/checks.md` explains each step."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.methods.core.stored_rows import holds_rows
from tritrain.targets import UNLABELED
from tritrain.targets.calibration import Calibration
from tritrain.trust import notes
from tritrain.trust.centroid import Centroid
from tritrain.trust.confidence import fit_confidence
from tritrain.trust.design import design_test
from tritrain.trust.estimates.figures import Figures, Tested, find_figures
from tritrain.trust.estimates.suspects import Suspect, find_suspects
from tritrain.trust.estimates.verdict import Verdict
from tritrain.trust.fit import Fit
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.sampling.detect import Kind
from tritrain.trust.support import halves, place
from tritrain.trust.trial import Trial


@dataclass(frozen=True, eq=False)
class Assessment:
    """A fitted method, and what is known of its answers. Classes are codes throughout."""

    fit: Fit  # The one that is delivered.
    rows: Rows  # Every row of the frame, encoded for that fit.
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
    groups: np.ndarray | None = None,
    n_rows: int | None = None,
    seed: int = 0,
    fall_back: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Assessment:
    """Cross-validate a fit with and without the unlabeled rows.

    `order` is the one from which `suggest` draws random rows. The labels of `withheld` rows only
    test the model, and the fit's `untested` only teach it. Rows with the same value in `groups`
    share a fold. `n_rows` is the size of the table that the fit's rows are a sample of. With
    `fall_back`, the fit without the unlabeled rows is delivered if they hurt. `progress` is told
    the fits done and their total.
    """
    rng, codes, rows = np.random.default_rng(seed), fit.codes, fit.rows
    order = np.random.default_rng([seed, 1]).permutation(len(rows)) if order is None else order
    is_unlabeled = codes == UNLABELED
    withheld = np.zeros(0, int) if withheld is None else withheld
    fit, folds, is_drawn, n_copies = design_test(fit, order, groups, rng, withheld)
    trial = Trial.run(fit, folds, is_drawn, fall_back, rng, progress)
    rows, sampling = trial.rows, trial.sampling

    confidence = fit_confidence(rows, order, folds, trial.held_out, sampling, is_drawn)
    calibration, placed = confidence.calibration, place(rows, confidence.support)
    probabilities = calibration.apply(trial.answers, placed.vouched)
    tested = Tested.of(folds, trial.held_out, calibration, placed.vouched, is_drawn)
    tested = tested.with_audit(probabilities[withheld], codes[withheld])
    filled, undoubted = probabilities[is_unlabeled], calibration.apply(trial.answers[is_unlabeled])
    given, n_rows = (
        np.bincount(codes[~is_unlabeled], minlength=len(fit.classes)),
        n_rows or len(rows),
    )
    figures = find_figures(tested, filled, undoubted, sampling, confidence.shares, given, n_rows)

    doubts = notes.doubts(trial.shortage, sampling, figures.accuracy is not None)
    others = halves(order)[1]
    outlook = Outlook(
        confidence.support,
        Centroid.fit(rows),
        Census.of(probabilities[others], placed.take(others)),
        figures.accuracy,
        float((filled if len(filled) else tested.probabilities).max(axis=1).mean()),
        doubts,
    )
    unweighted = replace(calibration, class_weights=(), ceilings=()).apply(trial.held_out.labeled)
    said = [*doubts, notes.copies(n_copies), *_model_notes(trial, filled, given)]
    return Assessment(
        fit=trial.fit,
        rows=rows,
        calibration=calibration,
        outlook=outlook,
        probabilities=probabilities,
        sampling=None if trial.shortage else sampling.kind,
        figures=figures,
        verdict=trial.verdict,
        suspects=() if trial.shortage else find_suspects(folds.labeled, folds.labels, unweighted),
        notes=tuple(note for note in said if note),
    )


def _model_notes(trial: Trial, filled: np.ndarray, given: np.ndarray) -> list[str | None]:
    said = [trial.note, notes.STORES_ROWS * holds_rows(trial.fit.result.model)]
    if not len(filled):
        return [*said, notes.ALL_LABELED]
    if trial.note != notes.FELL_BACK:
        said.append(notes.no_pseudo_labels(trial.fit.method, trial.fit.result.history))
    if trial.sampling.kind != "per class":
        is_random = (
            not trial.shortage and trial.sampling.kind == "random" and trial.fit.untested is None
        )
        said.append(notes.vanished_classes(filled, given, trial.fit.classes, is_random))
    return said
