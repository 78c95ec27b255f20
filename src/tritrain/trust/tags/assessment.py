"""Running a fit of tags again with labels hidden, and what follows from its answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from tritrain.methods.core.stored_rows import holds_rows
from tritrain.tables.names import quoted
from tritrain.targets import UNLABELED
from tritrain.targets.tags.calibration import TagCalibration
from tritrain.targets.tags.target import TagScores
from tritrain.trust import notes
from tritrain.trust.centroid import Centroid
from tritrain.trust.confidence import ENOUGH_DRAWN, UNVOUCHED
from tritrain.trust.design import design_test
from tritrain.trust.folds import HeldOut, cross_validate_and_answer
from tritrain.trust.outlook import Census, Outlook
from tritrain.trust.sampling.detect import Kind, Sampling, detect_by_signs
from tritrain.trust.support import Support, halves, place
from tritrain.trust.tags.figures import TagFigures, TagRates, Tested, find_figures
from tritrain.trust.tags.fit import TagFit

_CALIBRATED_ROWS = 2000
_MISSING, _NEEDLESS, _FEWEST_TO_DOUBT = 0.93, 0.02, 5
_FEW_LABELS, _MOST_NAMED = 3, 5


class Suspect(NamedTuple):
    """A labeled row, and the tags that a model which never saw its label is sure of."""

    row: int
    likelier: np.ndarray
    confidence: float


@dataclass(frozen=True, eq=False)
class TagAssessment:
    fit: TagFit
    calibration: TagCalibration
    outlook: Outlook
    scores: np.ndarray  # For every row of the fit.
    sampling: Kind | None  # None if there are too few labels to tell.
    figures: TagFigures
    suspects: tuple[Suspect, ...]
    notes: tuple[str, ...]


def assess_tags(
    fit: TagFit,
    *,
    order: np.ndarray,
    withheld: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    n_rows: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> TagAssessment:
    """The arguments are those of `trust.assessment.assess`."""
    rng, rows, codes, given = np.random.default_rng(seed), fit.rows, fit.codes, fit.has
    unlabeled = np.flatnonzero(codes == UNLABELED)
    withheld = np.zeros(0, int) if withheld is None else withheld
    fit, folds, is_drawn, n_copies = design_test(fit, order, groups, rng, withheld)
    has, done = fit.sets[folds.labels], count(1)
    raw, answers = cross_validate_and_answer(fit, folds, lambda: progress(next(done), len(folds)))

    # The withheld rows' tags must not shape the model that they test, not even by being none.
    needs_tag = bool(fit.has.any(axis=1).all())
    calibration = TagCalibration.fit(raw.labeled, has, answers[order[:_CALIBRATED_ROWS]], needs_tag)
    shortage, sampling = notes.too_few_labels(folds), Sampling(can_estimate=False)
    if not shortage:
        signs = HeldOut(_as_signs(calibration, raw.labeled), _as_signs(calibration, raw.probe))
        sampling = detect_by_signs(rows, folds, signs, is_drawn, rng)
    if sampling.kind != "random" and not sampling.can_estimate and is_drawn.sum() < ENOUGH_DRAWN:
        calibration = replace(calibration, kept=calibration.kept * (1 - UNVOUCHED))
    support = Support.fit(rows, order)
    placed = place(rows, support)
    scores = calibration.apply(answers, placed.vouched)
    held_out = calibration.apply(raw.labeled, placed.vouched[folds.labeled])

    is_drawn = np.append(is_drawn, np.ones(len(withheld), bool))
    all_random = sampling.kind == "random" and sampling.can_estimate
    are_sample = all_random or is_drawn.sum() >= ENOUGH_DRAWN
    figures = TagFigures((TagRates(),) * len(fit.classes))
    if sampling.can_estimate or are_sample:
        tested = Tested(
            TagScores.of(np.vstack([held_out, scores[withheld]])),
            np.vstack([has, fit.sets[codes[withheld]]]),
            np.append(folds.units, folds.units.max(initial=-1) + 1 + np.arange(len(withheld))),
            is_drawn | all_random,
            sampling.can_estimate,
        )
        others = TagScores.of(scores[unlabeled]), TagScores.of(calibration.apply(raw.probe))
        n_unlabeled = (n_rows or len(rows)) - len(given)
        figures = find_figures(tested, *others, given.sum(axis=0), n_unlabeled, are_sample)

    doubts, new = notes.doubts(shortage, sampling, figures.accuracy is not None), halves(order)[1]
    confidence = TagScores.of(scores[unlabeled] if len(unlabeled) else held_out).confidence.mean()
    unseen = TagScores.of(scores[new])
    census = Census.of(unseen.chances, placed.take(new), unseen.confidence)
    said = [
        *doubts,
        notes.copies(n_copies),
        _seldom_labeled(fit.classes, given),
        notes.STORES_ROWS * holds_rows(fit.result.model),
        notes.ALL_LABELED * (not len(unlabeled)),
    ]
    return TagAssessment(
        fit,
        calibration,
        Outlook(support, Centroid.fit(rows), census, figures.accuracy, float(confidence), doubts),
        scores,
        None if shortage else sampling.kind,
        figures,
        () if shortage else _suspects(folds.labeled, has, TagScores.of(held_out)),
        tuple(note for note in said if note),
    )


def _as_signs(calibration: TagCalibration, probabilities: np.ndarray) -> np.ndarray:
    """The tags' chances, after a column that is the largest and says how sure the model is."""
    found = TagScores.of(calibration.apply(probabilities))
    return np.column_stack([1 + found.confidence, found.chances])


def _suspects(positions: np.ndarray, has: np.ndarray, found: TagScores) -> tuple[Suspect, ...]:
    """The most doubtful first. A tag that is seldom found is missed whether or not it is right."""
    n_found = np.sum(has & found.chosen, axis=0)
    is_learnable = (n_found >= _FEWEST_TO_DOUBT) & (n_found >= 2 / 3 * has.sum(axis=0))
    is_doubted = np.where(
        has, (found.chances <= _NEEDLESS) & is_learnable, found.chances >= _MISSING
    )
    doubt = (np.abs(found.chances - has) * is_doubted).max(axis=1)
    likelier = has ^ is_doubted
    is_bare = ~likelier.any(axis=1)  # It gets the model's own tags, which may have to be some.
    likelier[is_bare] = found.chosen[is_bare]
    listed = np.argsort(-doubt, kind="stable")[: np.count_nonzero(doubt)]
    return tuple(Suspect(int(positions[i]), likelier[i], float(doubt[i])) for i in listed)


def _seldom_labeled(tags: tuple[object, ...], has: np.ndarray) -> str | None:
    seldom = [tag for tag, n in zip(tags, has.sum(axis=0), strict=True) if n < _FEW_LABELS]
    if not seldom or not len(has):
        return None
    return (
        f"Tags with under {_FEW_LABELS} labeled rows are easily missed: "
        f"{quoted(seldom, _MOST_NAMED)}. tritrain suggest --find TAG looks for more."
    )
