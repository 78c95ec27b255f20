"""Whether the labeled rows are a random sample, and if not, whether that can be corrected.

If they are, a held-out row and an unlabeled row are alike in every way: in their columns, in what
the fold's model says of them, and in their distance to its training rows. Each is tested.
"""

from typing import Literal

import numpy as np
from scipy import stats

from tritrain.features.rows import Rows
from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.trust.folds import Folds, HeldOut
from tritrain.trust.likeness import bounded_points, distinct_rows

# "per class" and "selected" can be corrected for. "apart" and "block" leave rows unaccounted for.
Sampling = Literal["random", "per class", "selected", "apart", "block"]

_LEVEL = 0.004  # Of each test. Together they doubt about 2% of random samples.
_LEVEL_IF_EQUAL_COUNTS = 0.1
_MOST_LABELED = 500
_MOST_OUTSIDE = 0.4
_FEWEST_UNUSUAL = 5
_NEIGHBOR_SPREAD = 1.35  # Labeled rows are each other's neighbors, which widens that score.


def detect_sampling(rows: Rows, folds: Folds, held_out: HeldOut) -> Sampling:
    """Tell from the data alone how the labeled rows relate to the others."""
    if not len(folds.probe):
        return "random"
    kept = np.arange(len(folds.labeled))[:: len(folds.labeled) // _MOST_LABELED + 1]
    positions = np.concatenate([folds.labeled[kept], folds.probe])
    is_labeled = np.arange(len(positions)) < len(kept)
    points = bounded_points(rows.take(positions))
    answers = np.concatenate([held_out.labeled[kept], held_out.probe])
    # Rows of one group are not separate draws.
    draws = len(kept) ** 2 / np.sum(np.bincount(folds.units[kept]) ** 2)
    if _leaves_range(points[is_labeled], points[~is_labeled], draws):
        return "apart"

    fold = np.concatenate([folds.fold[kept], folds.probe_fold])
    distances = squared_distances(points, points[is_labeled])
    distances[fold[:, None] == fold[is_labeled]] = np.inf
    ease = np.column_stack([answers.max(axis=1), -distances.min(axis=1)]).round(9)
    # An unlabeled row may have a labeled copy to learn from, and a held-out row never has.
    single = ~_has_labeled_copy(rows, folds, kept)
    surer, nearer = _rank_scores(ease[single], is_labeled[single], draws)
    nearer /= _NEIGHBOR_SPREAD
    bar = stats.norm.isf(_LEVEL / 2)

    class_chance = _chance(_mean_scores(answers, is_labeled, draws))
    if np.ptp(np.bincount(folds.labels)) == 0 and class_chance < _LEVEL_IF_EQUAL_COUNTS:
        return "per class"
    column_chance = _chance(_rank_scores(_common_columns(points, draws), is_labeled, draws))
    differs = min(class_chance, column_chance) < _LEVEL or nearer > bar
    # Rows picked for their difficulty stay correctable if the user then sorts them to the top.
    are_hard = max(surer, nearer) < 0 and min(surer, nearer) < -bar
    if differs and _is_block(folds) and not are_hard:
        return "block"
    return "selected" if differs or max(abs(surer), abs(nearer)) > bar else "random"


def _leaves_range(labeled: np.ndarray, others: np.ndarray, draws: float) -> bool:
    """Whether, in some column, much of the table lies beyond all the labeled values."""
    outside = ((others < labeled.min(axis=0)) | (others > labeled.max(axis=0))).sum(axis=0).max()
    chance = stats.betabinom.sf(outside - 1, len(others), 2, max(draws - 1, 1))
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


def _common_columns(points: np.ndarray, draws: float) -> np.ndarray:
    """Without the nearly constant ones, for which the normal approximation fails."""
    unusual = (points != np.median(points, axis=0)).mean(axis=0)
    return points[:, unusual * draws >= _FEWEST_UNUSUAL]


def _rank_scores(values: np.ndarray, is_labeled: np.ndarray, draws: float) -> np.ndarray:
    """Mann and Whitney's test for each column."""
    return _mean_scores(stats.rankdata(values, axis=0), is_labeled, draws)


def _mean_scores(values: np.ndarray, is_labeled: np.ndarray, draws: float) -> np.ndarray:
    """By how many standard errors the labeled rows' mean exceeds the others', per column."""
    n_labeled, n_others = is_labeled.sum(), (~is_labeled).sum()
    if not (n_labeled and n_others):
        return np.zeros(values.shape[1])
    gap = values[is_labeled].mean(axis=0) - values[~is_labeled].mean(axis=0)
    return gap / (values.std(axis=0) * np.sqrt(1 / min(draws, n_labeled) + 1 / n_others) + 1e-9)


def _chance(scores: np.ndarray) -> float:
    """The chance of so large a score among so many, by Bonferroni's bound."""
    return float(2 * stats.norm.sf(np.abs(scores).max()) * len(scores)) if len(scores) else 1.0
