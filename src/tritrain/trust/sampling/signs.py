"""Signs that the labeled rows are no random sample.

If they are one, a held-out row and an unlabeled row are alike in every way: in their columns, in
what the fold's model says of them, and in their distance to its training rows. Each is tested.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr

from tritrain.features.rows import Rows
from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.trust.folds import Folds, HeldOut
from tritrain.trust.sampling.likeness import distinct_rows, meaning_points

LEVEL = 0.004  # Of each test that can withhold the estimate.

_MOST_LABELED = 300
_MOST_OUTSIDE = 0.4
_FEWEST_UNUSUAL = 5
_NEIGHBOR_SPREAD = 1.35  # Labeled rows are each other's neighbors, which widens that score.
_OVERSHOOT = 1.25
_RANKED_AT_ONCE = 1000
_CROWD, _FEWEST_COMPARED = 0.02, 10


@dataclass(frozen=True, eq=False)
class Signs:
    """A chance is that of so large a difference among random labels."""

    points: np.ndarray  # Some labeled rows, and then the probe's rows that are `in_probe`.
    n_labeled: int
    in_probe: np.ndarray
    surer: float  # By how many standard errors the model is surer of the labeled rows.
    nearer: float  # The same for how near they lie to other labeled rows.
    class_chance: float
    column_chance: float
    leaves_range: bool
    is_block: bool
    overshoots: bool

    @classmethod
    def find(cls, rows: Rows, folds: Folds, held_out: HeldOut, rng: np.random.Generator) -> Self:
        # Rows of one group are not separate draws, so one stands for each.
        shuffled = rng.permutation(len(folds.labeled))
        firsts = np.sort(np.unique(folds.units[shuffled], return_index=True)[1])
        kept = shuffled[firsts][:_MOST_LABELED]
        same = distinct_rows(rows.matrix[np.concatenate([folds.labeled, folds.probe])])
        labeled_ids, probe_ids = np.split(same, [len(folds.labeled)])
        in_labeled, in_probe = _without_crowds(labeled_ids, probe_ids)
        kept = kept[in_labeled[kept]]
        positions = np.concatenate([folds.labeled[kept], folds.probe[in_probe]])
        is_labeled = np.arange(len(positions)) < len(kept)
        points = meaning_points(rows.take(positions), rows.rough_scaler)
        answers = np.concatenate([held_out.labeled[kept], held_out.probe[in_probe]])
        fold = np.concatenate([folds.fold[kept], folds.probe_fold[in_probe]])
        distances = squared_distances(points, points[is_labeled])
        distances[fold[:, None] == fold[is_labeled]] = np.inf
        ease = np.column_stack([answers.max(axis=1), -distances.min(axis=1)]).round(9)
        # An unlabeled row may have a labeled copy to learn from, and a held-out row never has.
        single = ~_has_labeled_copy(labeled_ids, probe_ids, kept, in_probe)
        surer, nearer = _rank_scores(ease[single], is_labeled[single])
        return cls(
            points,
            len(kept),
            in_probe,
            surer,
            nearer / _NEIGHBOR_SPREAD,
            _chance(_without_skew(_mean_scores(answers, is_labeled), answers, len(kept))),
            _chance(_rank_scores(_common_columns(points, len(kept)), is_labeled)),
            _leaves_range(points[is_labeled], points[~is_labeled]),
            _is_block(folds),
            _overshoots(held_out, folds.labels),
        )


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
    if outside <= _MOST_OUTSIDE * len(others):
        return False
    chance = scipy.stats.betabinom.sf(outside - 1, len(others), 2, max(len(labeled) - 1, 1))
    return bool(chance * labeled.shape[1] < LEVEL)


def _has_labeled_copy(
    labeled: np.ndarray, probe: np.ndarray, kept: np.ndarray, in_probe: np.ndarray
) -> np.ndarray:
    """For the kept labeled rows and then the probe: whether another labeled row equals it."""
    copies = np.bincount(labeled, minlength=len(labeled) + len(probe))
    return np.concatenate([copies[labeled[kept]] > 1, copies[probe[in_probe]] > 0])


def _without_crowds(labeled: np.ndarray, probe: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which labeled and probe rows to compare: not a labeled row that fills much of the table.

    Its labeled copies count as one, so such a row, say a blank one, would seem short of labels.
    """
    crowds = np.intersect1d(np.flatnonzero(np.bincount(probe) >= _CROWD * len(probe) + 2), labeled)
    kept = ~np.isin(labeled, crowds), ~np.isin(probe, crowds)
    if min(each.sum() for each in kept) < _FEWEST_COMPARED:
        return np.ones(len(labeled), bool), np.ones(len(probe), bool)
    return kept


def _is_block(folds: Folds) -> bool:
    """Whether the labeled rows sit together in the file, with few unlabeled ones among them."""
    first, last = np.quantile(folds.labeled, [0.1, 0.9])
    return bool(np.mean((first < folds.probe) & (folds.probe < last)) < 0.25)


def _common_columns(points: np.ndarray, draws: int) -> np.ndarray:
    """Without the nearly constant ones, for which the normal approximation fails."""
    unusual = (points != np.median(points, axis=0)).mean(axis=0)
    return points[:, unusual * draws >= _FEWEST_UNUSUAL]


def _rank_scores(values: np.ndarray, is_labeled: np.ndarray) -> np.ndarray:
    """Mann and Whitney's test for each column. A wide table goes in pieces, to save memory."""
    pieces = np.array_split(values, values.shape[1] // _RANKED_AT_ONCE + 1, axis=1)
    ranks = (pd.DataFrame(piece).rank().to_numpy() for piece in pieces)
    return np.concatenate([_mean_scores(each, is_labeled) for each in ranks])


def _mean_scores(values: np.ndarray, is_labeled: np.ndarray) -> np.ndarray:
    """By how many standard errors the labeled rows' mean exceeds the others', per column."""
    n_labeled, n_others = is_labeled.sum(), (~is_labeled).sum()
    if not (n_labeled and n_others):
        return np.zeros(values.shape[1])
    gap = values[is_labeled].mean(axis=0) - values[~is_labeled].mean(axis=0)
    return gap / (values.std(axis=0) * np.sqrt(1 / n_labeled + 1 / n_others) + 1e-9)


def _without_skew(scores: np.ndarray, values: np.ndarray, draws: int) -> np.ndarray:
    """A small class's mean over few rows is often far too high. Wilson and Hilferty's cure."""
    deviations = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-9)
    lean = np.maximum(np.sign(scores) * np.mean(deviations**3, axis=0) / draws**0.5, 1e-3)
    return 6 / lean * (np.cbrt(1 + lean * np.abs(scores) / 2) - 1) + lean / 6


def _chance(scores: np.ndarray) -> float:
    """The chance of so large a score among so many, by Bonferroni's bound."""
    return float(2 * ndtr(-np.abs(scores).max()) * len(scores)) if len(scores) else 1.0
