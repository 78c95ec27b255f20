"""Running a fit again with labels hidden, with the unlabeled rows and without them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.learners.threads import meanwhile
from tritrain.targets.calibration import Calibration
from tritrain.trust import notes
from tritrain.trust.estimates.verdict import Answers, Verdict, judge, too_alike
from tritrain.trust.fit import Fit
from tritrain.trust.folds import Folds, HeldOut, cross_validate, cross_validate_and_answer
from tritrain.trust.sampling.detect import Sampling, detect_sampling

_ENOUGH_TO_COMPARE = 300  # Labels. More would hardly narrow the verdict's interval.


@dataclass(frozen=True, eq=False)
class Trial:
    """The fit to deliver, and its uncalibrated answers for every row and for hidden labels."""

    fit: Fit
    rows: Rows  # Encoded for that fit.
    answers: np.ndarray
    held_out: HeldOut
    sampling: Sampling
    shortage: str | None  # Why the labels are too few to tell anything, if they are.
    verdict: Verdict = Verdict()  # noqa: RUF009 (It is frozen.)
    note: str | None = None

    @classmethod
    def run(
        cls,
        fit: Fit,
        folds: Folds,
        is_drawn: np.ndarray,
        fall_back: bool,
        rng: np.random.Generator,
        progress: Callable[[int, int], None],
    ) -> Self:
        shortage = notes.too_few_labels(folds, len(fit.classes))
        compares = len(folds.probe) > 0 and not shortage and fit.untested is None
        done, total = count(1), len(folds) * (2 if compares else 1)

        def on_fit() -> None:
            progress(next(done), total)

        held_out, answers = cross_validate_and_answer(fit, folds, on_fit)

        def without_unlabeled() -> tuple[Fit, np.ndarray]:
            alone = fit.labeled_only()
            return alone, alone.probabilities(fit.rows.take(folds.probe))

        with meanwhile(without_unlabeled, fit.method.most_at_once if compares else 1) as alone:
            sampling = Sampling(can_estimate=False)
            if not shortage:
                sampling = detect_sampling(fit.rows, folds, held_out, is_drawn, rng)
            trial = cls(fit, fit.rows, answers, held_out, sampling, shortage)
            if compares and sampling.can_estimate:
                try:
                    trial = trial._compared(folds, fall_back, on_fit, *alone())
                except InputError:  # Such as a text whose few labeled rows share no word.
                    trial = replace(trial, note=notes.NO_COMPARISON)
        progress(total, total)
        return trial

    def _compared(
        self,
        folds: Folds,
        fall_back: bool,
        on_fit: Callable[[], None],
        alone: Fit,
        probe: np.ndarray,
    ) -> Self:
        """With the fit on the labeled rows `alone`, and its answers for the probe."""
        if verdict := too_alike(self.answers[folds.probe], probe):
            return replace(self, verdict=verdict)
        some = folds.first(_ENOUGH_TO_COMPARE)

        def calibrated(held_out: np.ndarray, probe: np.ndarray) -> Answers:
            calibration = Calibration.fit(held_out, some.labels)
            return Answers(calibration.apply(held_out), calibration.apply(probe))

        tested = cross_validate(self.fit, some, on_fit, labeled_only=True).labeled
        own = self.held_out.labeled[folds.fold < len(some)]
        with_unlabeled = calibrated(own, self.answers[folds.probe])
        verdict = judge(with_unlabeled, calibrated(tested, probe), some.labels, some.units)
        if not (fall_back and verdict.word == "hurt"):
            return replace(self, verdict=verdict)
        if len(some) < len(folds):
            tested = cross_validate(self.fit, folds, lambda: None, labeled_only=True).labeled
        rows, held_out = alone.encoded(self.rows), HeldOut(tested, probe)
        found = alone, rows, alone.probabilities(rows), held_out
        return type(self)(*found, self.sampling, self.shortage, verdict, notes.FELL_BACK)
