"""Which figures the tested labels support, given how they were chosen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.targets.calibration import Calibration
from tritrain.trust.confidence import ENOUGH_DRAWN
from tritrain.trust.estimates import classes, counts
from tritrain.trust.estimates.accuracy import CoveragePoint, Evidence, Interval, effective_size
from tritrain.trust.estimates.classes import ClassScore
from tritrain.trust.folds import Folds, HeldOut
from tritrain.trust.sampling.detect import Sampling

_IF_EASY = 0.1  # Of the accuracy, which the obvious rows can overstate.


@dataclass(frozen=True, eq=False)
class Tested:
    """Calibrated answers from models that did not see the row's label."""

    probabilities: np.ndarray
    labels: np.ndarray
    units: np.ndarray
    is_drawn: np.ndarray
    probe: np.ndarray  # The same models' answers for unlabeled rows.

    @classmethod
    def of(
        cls,
        folds: Folds,
        raw: HeldOut,
        calibration: Calibration,
        vouched: np.ndarray,
        is_drawn: np.ndarray,
    ) -> Self:
        labeled = calibration.apply(raw.labeled, vouched[folds.labeled])
        probe = calibration.apply(raw.probe, vouched[folds.probe])
        return cls(labeled, folds.labels, folds.units, is_drawn, probe)

    def with_audit(self, probabilities: np.ndarray, labels: np.ndarray) -> Self:
        return replace(
            self,
            probabilities=np.vstack([self.probabilities, probabilities]),
            labels=np.append(self.labels, labels),
            units=np.append(self.units, self.units.max(initial=-1) + 1 + np.arange(len(labels))),
            is_drawn=np.append(self.is_drawn, np.ones(len(labels), bool)),
        )


@dataclass(frozen=True, eq=False)
class Figures:
    """Without an `accuracy`, a note says why, and there are no `counts` and no `coverage`."""

    confusion: np.ndarray  # Held-out counts: given class by predicted class.
    per_class: tuple[ClassScore, ...]
    accuracy: Interval | None = None
    coverage: tuple[CoveragePoint, ...] = ()
    counts: tuple[Interval, ...] = ()  # Rows of each class, in the whole table.


def find_figures(
    tested: Tested,
    unlabeled: np.ndarray,
    undoubted: np.ndarray,
    sampling: Sampling,
    draws: np.ndarray | None,
    given: np.ndarray,
    n_rows: int,
) -> Figures:
    """`undoubted` are the answers for `unlabeled` rows before any was lowered for its place."""
    confusion = classes.confusion_counts(tested.labels, tested.probabilities)
    is_checked = tested.is_drawn.sum() >= ENOUGH_DRAWN
    if not (sampling.can_estimate or is_checked):
        return Figures(confusion, classes.score_classes(given, None))
    is_doubted = sampling.unseen > 0 or sampling.ease > 0
    all_random = (
        sampling.kind == "random" and sampling.can_estimate and not (is_doubted and is_checked)
    )
    is_random = tested.is_drawn | all_random
    answers, labels = tested.probabilities[is_random], tested.labels[is_random]
    right = tested.probabilities.argmax(axis=1) == tested.labels
    confidences = unlabeled.max(axis=1), tested.probabilities.max(axis=1)
    evidence = Evidence(*confidences, right, tested.units, is_random, sampling.can_estimate)
    accuracy, n_unlabeled = evidence.accuracy(), n_rows - int(given.sum())

    if all_random or is_checked:
        rates = classes.counted_rates(classes.confusion_counts(labels, answers))
        shares = np.zeros((3, len(given)))
        if n_unlabeled and sampling.are_equal and not is_checked:
            shares = counts.model_based(unlabeled, answers[:0], labels[:0], len(right))
        elif n_unlabeled:
            units = np.unique(tested.units[is_random], return_inverse=True)[1]
            worth = effective_size(right[is_random], units)
            shares = counts.prediction_powered(answers, labels, tested.probe, worth, n_unlabeled)
    elif draws is not None:
        shares = counts.from_draws(draws, unlabeled, len(right))
        rates = classes.rates_from_shares(confusion, unlabeled, shares[0])
    else:
        shares = counts.model_based(unlabeled, answers, labels, len(right))
        rates = classes.expected_rates(confusion, unlabeled, shares[0])

    if all_random and n_unlabeled:  # Either they are random after all, or they miss something.
        lowered = float(np.mean(undoubted.max(axis=1) - confidences[0]))
        kept = min(1, 1 - sampling.unseen + lowered) * (1 - _IF_EASY * sampling.ease)
        accuracy = Interval(
            accuracy.estimate, float(accuracy.low * kept), min(accuracy.high + lowered, 1)
        )
        shares[1] *= 1 - sampling.unseen * (sampling.void is not None)
    return Figures(
        confusion,
        classes.score_classes(given, rates),
        accuracy,
        evidence.coverage(),
        counts.as_rows(given + n_unlabeled * shares),
    )
