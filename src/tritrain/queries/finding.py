"""The rows likeliest to be of one class, and how many of them remain.

Where a class is rare, a random unlabeled row is almost surely not of it. So each fit takes a few
for counterexamples, and positives alone are enough to start from (Cormack and Grossman, 2015).
"""

from dataclasses import replace

import numpy as np

from tritrain.learners.trees.forest import grow_forest
from tritrain.learners.trees.ranks import rank_columns
from tritrain.queries.remaining import count_remaining
from tritrain.targets import UNLABELED
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.fit import Fit

_FITS, _PRESUMED_IN_A_FIT = 2, 40
_TREES, _PRESUMED_IN_A_TREE = 60, 20
_FOLDS = 5
_PROBE_ROWS = 2_000


def find_class(
    fit: Fit, code: int, n: int, n_unlabeled: int, rng: np.random.Generator
) -> tuple[np.ndarray, Interval | None]:
    """Positions of up to `n` unlabeled rows, likeliest first, and how many remain in all."""
    free, score = np.flatnonzero(fit.codes == UNLABELED), np.zeros(len(fit.rows))
    if fit.method.learns_from_names(fit.rows, fit.classes) and len(fit.classes) > 1:
        score += fit.probabilities(fit.rows)[:, code]
    remaining = None
    if np.any(fit.codes == code):
        codes = np.where(fit.codes == UNLABELED, UNLABELED, fit.codes == code)
        binary = Fit(replace(fit.method, max_iter=0), fit.rows, codes, (0, 1), fit.schema)
        for _ in range(_FITS):
            score += _presuming(binary, free, rng).probabilities(fit.rows)[:, 1]
        score += _forest_score(binary, free, rng)
        remaining = _remaining(binary, free, n_unlabeled, rng)
    return free[np.argsort(-score[free], kind="stable")[:n]], remaining


def _presuming(fit: Fit, free: np.ndarray, rng: np.random.Generator) -> Fit:
    codes = fit.codes.copy()
    codes[rng.permutation(free)[: min(_PRESUMED_IN_A_FIT, len(free) // 4 + 1)]] = 0
    return replace(fit, codes=codes)


def _forest_score(fit: Fit, free: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Trees with random cuts, each with counterexamples of its own."""
    presumed = rng.choice(free, (_TREES, min(_PRESUMED_IN_A_TREE, len(free) // 4 + 1)))
    used = np.union1d(np.flatnonzero(fit.codes != UNLABELED), presumed)
    weights = np.array([(fit.codes[used] != UNLABELED) | np.isin(used, each) for each in presumed])
    points = fit.rows.scaled_by(fit.rows.rough_scaler)
    ranked, labels = rank_columns(points[used]), np.maximum(fit.codes[used], 0)
    trees = grow_forest(ranked, labels, weights.astype(float), 2, rng, greedy=False)
    return trees.probabilities(points)[:, 1]


def _remaining(
    fit: Fit, free: np.ndarray, n_unlabeled: int, rng: np.random.Generator
) -> Interval | None:
    labeled = rng.permutation(np.flatnonzero(fit.codes != UNLABELED))
    labeled = labeled[np.argsort(fit.codes[labeled], kind="stable")]
    if np.sum(fit.codes == 1) < 2:
        return None
    probe = rng.permutation(free)[:_PROBE_ROWS]
    asked, scores = np.concatenate([labeled, probe]), np.empty(len(labeled) + len(probe))
    for fold in range(min(_FOLDS, len(labeled))):
        mine = slice(fold, None, min(_FOLDS, len(labeled)))
        others = np.setdiff1d(free, asked[mine])
        without = _presuming(fit.hiding(labeled[mine]), others if len(others) else free, rng)
        scores[mine] = without.probabilities(fit.rows.take(asked[mine]))[:, 1]
    held_out, unlabeled = np.split(scores, [len(labeled)])
    return count_remaining(held_out, fit.codes[labeled] == 1, unlabeled, n_unlabeled)
