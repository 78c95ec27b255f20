"""Whether the labeled rows are a random sample, and if not, what can still be said.

If they are, a held-out row and an unlabeled row are alike in every way: in their columns, in what
the fold's model says of them, and in their distance to its training rows. Each is tested.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from tritrain.features.rows import Rows
from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.trust.folds import Folds, HeldOut
from tritrain.trust.sampling.drawn import CHECK_EVERY
from tritrain.trust.sampling.likeness import distinct_rows, meaning_points
from tritrain.trust.sampling.voids import Void, find_void

Kind = Literal["random", "per class", "selected", "apart", "block"]

_LEVEL = 0.004  # Of each test that can withhold the estimate.
_VOID_LEVEL = 0.01
_DOUBT_LEVEL = 0.1  # Of those that only widen its interval.
_SUSPICION_LEVELS = 0.25, 0.5  # With two classes, and with more, where one is likelier missed.
_FEW_LABELS = 60
_FAINT_EASE = 1.4  # In standard errors.
_UNSEEN_IF_NOTED = 1.5  # A class that was left out also lies among the others.
_MOSTLY = 0.4
_OVERSHOOT = 1.25
_MOST_LABELED = 300
_MOST_OUTSIDE = 0.4
_FEWEST_UNUSUAL = 5
_NEIGHBOR_SPREAD = 1.35  # Labeled rows are each other's neighbors, which widens that score.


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
    """Tell from the data alone how the labeled rows relate to the others."""
    if not len(folds.probe):
        return Sampling()
    # A batch from `suggest` has four picked rows for each drawn one. An audit has none.
    suggested = min(CHECK_EVERY * is_drawn.mean(), 1) if is_drawn.mean() <= 1 / 3 else 0.0
    were_suggested = suggested >= _MOSTLY
    # Rows of one group are not separate draws, so one stands for each.
    shuffled = rng.permutation(len(folds.labeled))
    kept = shuffled[np.sort(np.unique(folds.units[shuffled], return_index=True)[1])][:_MOST_LABELED]
    positions = np.concatenate([folds.labeled[kept], folds.probe])
    is_labeled = np.arange(len(positions)) < len(kept)
    points = meaning_points(rows.take(positions), rows.scaler)
    answers = np.concatenate([held_out.labeled[kept], held_out.probe])
    if _leaves_range(points[is_labeled], points[~is_labeled]):
        return Sampling("apart", can_estimate=False)

    fold = np.concatenate([folds.fold[kept], folds.probe_fold])
    distances = squared_distances(points, points[is_labeled])
    distances[fold[:, None] == fold[is_labeled]] = np.inf
    ease = np.column_stack([answers.max(axis=1), -distances.min(axis=1)]).round(9)
    # An unlabeled row may have a labeled copy to learn from, and a held-out row never has.
    single = ~_has_labeled_copy(rows, folds, kept)
    surer, nearer = _rank_scores(ease[single], is_labeled[single])
    nearer /= _NEIGHBOR_SPREAD
    bar = stats.norm.isf(_LEVEL / 2)
    are_hard = were_suggested or (max(surer, nearer) < 0 and min(surer, nearer) < -bar)

    class_chance = _chance(_mean_scores(answers, is_labeled))
    are_equal = np.ptp(np.bincount(folds.labels)) == 0 and not were_suggested
    column_chance = _chance(_rank_scores(_common_columns(points, len(kept)), is_labeled))
    differs = min(class_chance, column_chance) < _LEVEL or nearer > bar
    if (
        are_equal or (are_hard and _overshoots(held_out, folds.labels))
    ) and class_chance < _DOUBT_LEVEL:
        return Sampling("per class")
    # Rows picked for their difficulty stay correctable if the user then sorts them to the top.
    if were_suggested and suggested < 1 - _MOSTLY / 2 and _drawn_differ(folds.labels, is_drawn):
        return Sampling("per class", can_estimate=False)
    if are_hard:
        return Sampling("selected", hard=suggested * (1 - 1 / CHECK_EVERY) or 1.0)
    if differs and _is_block(folds):
        return Sampling("block", can_estimate=False)
    if surer < -bar and not _overshoots(held_out, folds.labels):
        return Sampling("selected", hard=1.0)
    if class_chance < _LEVEL / 10:  # With more classes, a search is the likelier cause.
        return Sampling("per class", can_estimate=answers.shape[1] == 2)

    void = find_void(points, len(kept), rng) if len(folds.probe) > 100 else Void(1, np.zeros(1))
    # Among more labels a true bias stands out more, so a faint sign of one counts for less.
    faintness = min(1, _FEW_LABELS / len(kept)) ** 2
    chance = void.chance / max(faintness, 2 * _VOID_LEVEL / _DOUBT_LEVEL)
    inside = void.inside[~is_labeled] if chance < _DOUBT_LEVEL else None
    least = bar - faintness * (bar - _FAINT_EASE)
    easy = float(np.interp(max(surer, nearer), [least, bar], [0, 1]))
    if differs or surer > bar or void.chance < _VOID_LEVEL:
        return Sampling("selected", can_estimate=False, ease=easy, void=inside)
    suspicion = np.interp(chance, [_DOUBT_LEVEL, _SUSPICION_LEVELS[answers.shape[1] > 2]], [1, 0])
    unseen = void.inside.mean() * (suspicion if inside is None else _UNSEEN_IF_NOTED)
    return Sampling(ease=easy, void=inside, unseen=min(unseen, 0.6), are_equal=bool(are_equal))


def _drawn_differ(labels: np.ndarray, is_drawn: np.ndarray) -> bool:
    """Whether some class is much rarer among the drawn rows than among the other labels."""
    others = np.bincount(labels[~is_drawn], minlength=labels.max() + 1) / np.sum(~is_drawn)
    drawn = np.bincount(labels[is_drawn], minlength=len(others))
    return bool(stats.binom.cdf(drawn, drawn.sum(), others).min() < _DOUBT_LEVEL / 2)


def _overshoots(held_out: HeldOut, labels: np.ndarray) -> bool:
    """Whether the most overlabeled class is predicted for about as many rows as it can have.

    Half of its rows score above the median of its labeled ones, so it has at most twice the rows
    that do. Labels picked for being hard score low, which makes that bound loose.
    """
    code = np.argmax(held_out.labeled.mean(axis=0) - held_out.probe.mean(axis=0))
    if not np.any(labels == code):
        return False
    median = np.median(held_out.labeled[labels == code, code])
    most = 2 * np.mean(held_out.probe[:, code] >= median)
    return bool(most < _OVERSHOOT * np.mean(held_out.probe.argmax(axis=1) == code))


def _leaves_range(labeled: np.ndarray, others: np.ndarray) -> bool:
    """Whether, in some column, much of the table lies beyond all the labeled values."""
    outside = ((others < labeled.min(axis=0)) | (others > labeled.max(axis=0))).sum(axis=0).max()
    chance = stats.betabinom.sf(outside - 1, len(others), 2, max(len(labeled) - 1, 1))
    return bool(outside > _MOST_OUTSIDE * len(others) and chance * labeled.shape[1] < _LEVEL)


def _has_labeled_copy(rows: Rows, folds: Folds, kept: np.ndarray) -> np.ndarray:
    """For the kept labeled rows and then the probe: whether another labeled row equals it."""
    identity = distinct_rows(rows.matrix[np.concatenate([folds.labeled, folds.probe])])
    labeled, probe = np.split(identity, [len(folds.labeled)])
    copies = np.bincount(labeled, minlength=len(identity))
    return np.concatenate([copies[labeled[kept]] > 1, copies[probe] > 0])


def _is_block(folds: Folds) -> bool:
    """Whether the labeled rows sit together in the file, with few unlabeled ones among them."""
    first, last = np.quantile(folds.labeled, [0.1, 0.9])
    return bool(np.mean((first < folds.probe) & (folds.probe < last)) < 0.25)


def _common_columns(points: np.ndarray, draws: int) -> np.ndarray:
    """Without the nearly constant ones, for which the normal approximation fails."""
    unusual = (points != np.median(points, axis=0)).mean(axis=0)
    return points[:, unusual * draws >= _FEWEST_UNUSUAL]


def _rank_scores(values: np.ndarray, is_labeled: np.ndarray) -> np.ndarray:
    """Mann and Whitney's test for each column."""
    return _mean_scores(stats.rankdata(values, axis=0), is_labeled)


def _mean_scores(values: np.ndarray, is_labeled: np.ndarray) -> np.ndarray:
    """By how many standard errors the labeled rows' mean exceeds the others', per column."""
    n_labeled, n_others = is_labeled.sum(), (~is_labeled).sum()
    if not (n_labeled and n_others):
        return np.zeros(values.shape[1])
    gap = values[is_labeled].mean(axis=0) - values[~is_labeled].mean(axis=0)
    return gap / (values.std(axis=0) * np.sqrt(1 / n_labeled + 1 / n_others) + 1e-9)


def _chance(scores: np.ndarray) -> float:
    """The chance of so large a score among so many, by Bonferroni's bound."""
    return float(2 * stats.norm.sf(np.abs(scores).max()) * len(scores)) if len(scores) else 1.0
