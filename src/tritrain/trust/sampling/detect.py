"""How the labeled rows were chosen, and what can still be said of the others."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import bdtr, ndtri

from tritrain.features.rows import Rows
from tritrain.trust.folds import Folds, HeldOut
from tritrain.trust.sampling.drawn import CHECK_EVERY
from tritrain.trust.sampling.signs import LEVEL, Signs
from tritrain.trust.sampling.voids import Void, find_void

Kind = Literal["random", "per class", "selected", "apart", "block"]

_BAR = float(-ndtri(LEVEL / 2))  # The same level, in standard errors.
_VOID_LEVEL = 0.01
_DOUBT_LEVEL = 0.1  # Of the tests that only widen the interval.
_SUSPICION_LEVELS = 0.25, 0.5  # With two classes, and with more, where one is likelier missed.
_FEW_LABELS = 60
_FAINT_EASE = 1.4  # In standard errors.
_UNSEEN_IF_NOTED, _MOST_UNSEEN = 1.5, 0.6  # A class that was left out also lies among the others.
_MUCH, _NEARLY_ALL = 0.4, 0.8  # Of the labels, as having come from `suggest`.
_NEARLY_EQUAL = 0.1  # Of the classes' labels, of which a copy or two may have been left out.
_THINNER = 1.25  # A class's share of all labels, over its share of the drawn ones.
_FEWEST_FOR_A_VOID = 100


@dataclass(frozen=True, eq=False)
class Sampling:
    kind: Kind = "random"
    can_estimate: bool = True
    hard: float = 0.0  # The share of them that were picked for being hard, as by `suggest`.
    ease: float = 0.0  # From 0, where nothing suggests that they are the obvious rows, to 1.
    void: np.ndarray | None = None  # For each row of the probe, the chance that it lies in one.
    unseen: float = 0.0  # The share of the rows that may be of a class with no label.
    are_equal: bool = False  # Each class has as many labels, so those may say nothing of shares.


def detect_sampling(
    rows: Rows, folds: Folds, held_out: HeldOut, is_drawn: np.ndarray, rng: np.random.Generator
) -> Sampling:
    """The first cause that fits the signs. `is_drawn` marks the rows that `suggest` drew."""
    if not len(folds.probe):
        return Sampling()
    signs, n_classes = Signs.find(rows, folds, held_out, rng), held_out.labeled.shape[1]
    suggested, easiest = _suggested(is_drawn), max(signs.surer, signs.nearer)
    are_hard, differs = _are_hard(signs, suggested), _differs(signs)
    counts = np.bincount(folds.labels)
    inequality = np.ptp(counts) / counts.mean() if suggested < _MUCH else np.inf

    if signs.leaves_range:
        return Sampling("apart", can_estimate=False)
    if signs.class_chance < _DOUBT_LEVEL and (
        inequality < _NEARLY_EQUAL or (are_hard and signs.overshoots)
    ):
        return Sampling("per class")
    if _MUCH <= suggested < _NEARLY_ALL:  # The other labels may be known rows of one class.
        drawn = np.bincount(folds.labels[is_drawn], minlength=len(counts))
        if _drawn_differ(drawn, counts - drawn):
            return Sampling("per class", can_estimate=False)
        is_thinner = counts > _THINNER * counts.sum() * (drawn / drawn.sum())
        is_enough = counts >= _NEARLY_ALL * (1 - suggested) * counts.sum()
        if np.any(is_thinner & is_enough) and (
            signs.overshoots or signs.class_chance < _DOUBT_LEVEL
        ):
            return Sampling("per class")
    if are_hard:  # Also if the user has since sorted them to the top.
        return Sampling("selected", hard=suggested * (1 - 1 / CHECK_EVERY) or 1.0)
    if differs and signs.is_block:
        return Sampling("block", can_estimate=False)
    if signs.surer < -_BAR and not signs.overshoots:
        return Sampling("selected", hard=1.0)
    if signs.class_chance < LEVEL / 10:  # With more classes, a search is the likelier cause.
        return Sampling("per class", can_estimate=n_classes == 2)

    void = Void(1, np.zeros(1))
    if signs.in_probe.sum() > _FEWEST_FOR_A_VOID:
        void = find_void(signs.points, signs.n_labeled, rng)
    doubted = _with_faint_signs(void, easiest, signs, n_classes)
    if differs or signs.surer > _BAR or void.chance < _VOID_LEVEL:
        return replace(doubted, kind="selected", can_estimate=False, unseen=0.0)
    return replace(doubted, are_equal=bool(inequality == 0))


def detect_by_signs(
    rows: Rows, folds: Folds, held_out: HeldOut, is_drawn: np.ndarray, rng: np.random.Generator
) -> Sampling:
    """The same for a target without classes. A row's largest answer says how sure the model is."""
    if not len(folds.probe):
        return Sampling()
    signs, suggested = Signs.find(rows, folds, held_out, rng), _suggested(is_drawn)
    if signs.leaves_range:
        return Sampling("apart", can_estimate=False)
    if _are_hard(signs, suggested):
        return Sampling("selected", hard=suggested * (1 - 1 / CHECK_EVERY) or 1.0)
    if _differs(signs) or signs.surer > _BAR:
        return Sampling("block" if signs.is_block else "selected", can_estimate=False)
    return Sampling()


def _suggested(is_drawn: np.ndarray) -> float:
    """A batch from `suggest` has four picked rows for each drawn one. An audit has none."""
    return min(CHECK_EVERY * is_drawn.mean(), 1) if is_drawn.mean() <= 1 / 3 else 0.0


def _are_hard(signs: Signs, suggested: float) -> bool:
    easiest, hardest = max(signs.surer, signs.nearer), min(signs.surer, signs.nearer)
    return suggested >= _MUCH or (easiest < 0 and hardest < -_BAR)


def _differs(signs: Signs) -> bool:
    return min(signs.class_chance, signs.column_chance) < LEVEL or signs.nearer > _BAR


def _with_faint_signs(void: Void, ease: float, signs: Signs, n_classes: int) -> Sampling:
    # Among more labels a true bias stands out more, so a faint sign of one counts for less.
    worth = min(1, _FEW_LABELS / signs.n_labeled) ** 2
    chance = void.chance / max(worth, 2 * _VOID_LEVEL / _DOUBT_LEVEL)
    is_noted = chance < _DOUBT_LEVEL
    suspicion = np.interp(chance, [_DOUBT_LEVEL, _SUSPICION_LEVELS[n_classes > 2]], [1, 0])
    inside = np.zeros(len(signs.in_probe))
    if is_noted:
        inside[signs.in_probe] = void.inside[signs.n_labeled :]
    return Sampling(
        ease=float(np.interp(ease, [_BAR - worth * (_BAR - _FAINT_EASE), _BAR], [0, 1])),
        void=inside if is_noted else None,
        unseen=min(
            void.inside.mean() * (_UNSEEN_IF_NOTED if is_noted else suspicion), _MOST_UNSEEN
        ),
    )


def _drawn_differ(drawn: np.ndarray, others: np.ndarray) -> bool:
    """Whether some class is much rarer among the drawn rows than among the other labels."""
    chances = bdtr(drawn, int(drawn.sum()), others / others.sum())
    return bool(chances.min() < _DOUBT_LEVEL / 2)
