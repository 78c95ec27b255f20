"""Running a fit of amounts again with labels hidden, and what follows from its errors."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from tritrain.methods.amounts.trio.outliers import fenced
from tritrain.methods.core.stored_rows import holds_rows
from tritrain.targets.amounts.notation import AmountNotation
from tritrain.trust import notes
from tritrain.trust.amounts.errors import typical_error
from tritrain.trust.amounts.fit import AmountFit
from tritrain.trust.amounts.outlook import AmountOutlook
from tritrain.trust.amounts.ranges import Ranges, span
from tritrain.trust.amounts.remoteness import Remoteness
from tritrain.trust.amounts.sizes import Sizes
from tritrain.trust.confidence import ENOUGH_DRAWN
from tritrain.trust.design import design_test
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.folds import Folds, HeldOut, cross_validate_and_answer
from tritrain.trust.insight import column_influence
from tritrain.trust.sampling.detect import Kind, Sampling, detect_by_signs

_UNVOUCHED = 2.2  # How much wider ranges get if the labels say nothing of the other rows.
_SUSPECT = 3.0  # In half-widths of a range.
_FOLDS_OF_ONE_GROUP = 10
_FEWEST_TO_DETECT = 8


class Suspect(NamedTuple):
    """A labeled row, and the amount that a model which never saw its label expects."""

    row: int
    likelier: float


@dataclass(frozen=True, eq=False)
class AmountAssessment:
    fit: AmountFit
    ranges: Ranges
    outlook: AmountOutlook
    scores: np.ndarray  # For every row of the fit.
    tested: np.ndarray  # Pairs of a label and its held-out answer.
    sampling: Kind | None  # None if there are too few labels to tell.
    baseline: float | None  # The typical error of always answering the labels' median.
    influence: dict[int, float]
    suspects: tuple[Suspect, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Errors:
    """The labels that tested the model, in the order of their folds' rows, and how they fared."""

    folds: Folds
    amounts: np.ndarray
    answers: np.ndarray
    sizes: np.ndarray
    can_judge: bool

    @property
    def ratios(self) -> np.ndarray:
        return (self.amounts - self.answers) / self.sizes

    @cached_property
    def is_suspect(self) -> np.ndarray:
        return (np.abs(self.ratios) > _SUSPECT * span(self.ratios)) & self.can_judge

    @cached_property
    def is_slip(self) -> np.ndarray:
        return self.is_suspect & (fenced(self.amounts) != self.amounts)

    def suspects(self) -> tuple[Suspect, ...]:
        worst = np.argsort(-np.abs(self.ratios), kind="stable")[: self.is_suspect.sum()]
        return tuple(Suspect(int(self.folds.labeled[i]), float(self.answers[i])) for i in worst)

    def as_sampled(self, counted: np.ndarray, median: float) -> tuple[Interval, float]:
        """The typical error of the model and of the median, if these labels are a random sample."""
        missed, units = np.abs(self.amounts - self.answers)[counted], self.folds.units[counted]
        return typical_error(missed, units), float(np.abs(self.amounts[counted] - median).mean())

    def as_sized(
        self, counted: np.ndarray, median: float, answers: np.ndarray, sizes: np.ndarray
    ) -> tuple[Interval, float]:
        """The same for rows with these answers and sizes, if the labels are harder than they."""
        ratios, units = self.ratios[counted], self.folds.units[counted]
        likely = answers + sizes * np.resize(ratios, len(sizes))
        return typical_error(np.abs(ratios) * sizes.mean(), units), float(
            np.abs(likely - median).mean()
        )


def assess_amounts(
    fit: AmountFit,
    notation: AmountNotation,
    *,
    order: np.ndarray,
    groups: np.ndarray | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> AmountAssessment:
    """The arguments are those of `trust.assessment.assess`."""
    rng, rows, given = np.random.default_rng(seed), fit.rows, fit.amounts
    unlabeled = np.flatnonzero(np.isnan(given))
    fit, folds, is_drawn, n_copies = design_test(fit, order, groups, rng, measured=True)
    shortage = notes.too_few_labels(folds, about=notes.OF_AMOUNTS)
    if len(folds) < 2:  # One group cannot test a model, but its rows can still size the ranges.
        folds = replace(folds, fold=np.arange(len(folds.labeled)) % _FOLDS_OF_ONE_GROUP)
    done = count(1)
    held_out, found = cross_validate_and_answer(
        fit, folds, lambda: progress(next(done), len(folds))
    )
    answers, amounts, guesses = found[:, 0], given[folds.labeled], held_out.labeled[:, 0]
    influence = _influence(fit, answers, rng)
    sizing, own = Sizes.fit(
        *Remoteness.fit(rows, folds, influence, rng), rows.take(folds.labeled), guesses, amounts
    )
    errors = _Errors(folds, amounts, guesses, own, can_judge=not shortage)

    sampling = Sampling()
    if len(amounts) >= _FEWEST_TO_DETECT:
        sampling = detect_by_signs(rows, folds, _as_signs(held_out), is_drawn, rng)
    needs_audit = not sampling.can_estimate
    is_vouched = not needs_audit or is_drawn.sum() >= ENOUGH_DRAWN
    counted = ~errors.is_slip & (is_drawn | (not (needs_audit and is_vouched)))
    reach = span(errors.ratios[counted]) * (1 if is_vouched else _UNVOUCHED)
    sizes, beyond = sizing(rows, answers)
    ranges = Ranges.of(
        sizing, reach, sizes, np.delete(given, folds.labeled[errors.is_slip]), notation
    )
    scores, is_unlike = ranges.around(answers, sizes, beyond)

    asked, median = unlabeled if len(unlabeled) else folds.labeled, float(np.nanmedian(given))
    error, baseline = None, None
    if not shortage and sampling.hard:
        error, baseline = errors.as_sized(counted, median, answers[asked], sizes[asked])
    elif not shortage and is_vouched:
        error, baseline = errors.as_sampled(counted, median)
    doubts = notes.doubts(shortage, sampling, error is not None, notes.OF_AMOUNTS)
    said = [
        *doubts,
        notes.copies(n_copies),
        _about_slips(int(errors.is_slip.sum())),
        notes.STORES_ROWS * holds_rows(fit.result.model),
        notes.ALL_LABELED * (not len(unlabeled)),
    ]
    return AmountAssessment(
        fit,
        ranges,
        AmountOutlook.fit(rows, order, scores, is_unlike, asked, error, doubts),
        scores,
        np.column_stack([amounts, guesses])[~errors.is_slip],
        None if shortage else sampling.kind,
        baseline,
        influence,
        errors.suspects(),
        tuple(note for note in said if note),
    )


def _influence(fit: AmountFit, answers: np.ndarray, rng: np.random.Generator) -> dict[int, float]:
    """By column: how far shuffling it moves the answers, as a share of shuffling them all."""
    usual = np.abs(answers - rng.permutation(answers)).mean() or 1
    moved = column_influence(fit.result.model, fit.rows, rng)
    return {column: min(float(2 * each / usual), 1.0) for column, each in moved.items()}


def _as_signs(held_out: HeldOut) -> HeldOut:
    """Each answer's rank, after a column that is the largest and says nothing of sureness."""
    ordered = np.sort(np.vstack([held_out.labeled, held_out.probe])[:, 0])
    shares = (
        ordered.searchsorted(each) / len(ordered) for each in (held_out.labeled, held_out.probe)
    )
    return HeldOut(*(np.hstack([np.full_like(each, 2), each]) for each in shares))


def _about_slips(n_slips: int) -> str | None:
    if not n_slips:
        return None
    return (
        f"Given amounts that lie so far out that they look mistyped: {n_slips:,}. They count for "
        "little in the model, and are left out of its typical error."
    )
