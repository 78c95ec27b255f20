"""A fast model of terms, fitted to the full model's answers, that spares most rows the encoder."""

import numpy as np

from tritrain.features.views import TERMS
from tritrain.learners.softmax import softmax
from tritrain.methods.trio.text.member import Shortcut, leads
from tritrain.methods.trio.text.pool import Pool

# The share of all rows, and of one class's, on which it may differ from the full model.
MOST_CHANGED, MOST_CHANGED_IN_CLASS = 0.025, 0.1

_LEAST_COVERED, _MOST_COVERED = 0.2, 0.95
_SLOPES = np.geomspace(0.5, 60, 24)


def fit_shortcut(pool: Pool, scores: np.ndarray, prior: np.ndarray) -> Shortcut | None:
    """It stands in for the full model's `scores` of the pool, which are log-odds less `prior`."""
    odds = scores + prior
    beliefs, smoother = softmax(odds), pool.smoother(TERMS)
    estimates, teacher = smoother.leave_one_out(beliefs), odds.argmax(axis=1)
    lead, best = leads(estimates, pool.views[TERMS]), estimates.argmax(axis=1)
    order = np.argsort(-lead, kind="stable")
    is_class = np.eye(odds.shape[1])[teacher[order]]
    changed = np.cumsum(is_class * (best != teacher)[order, None], axis=0)
    is_fine = changed.sum(axis=1) <= MOST_CHANGED * len(pool)
    is_fine &= np.all(changed <= MOST_CHANGED_IN_CLASS * is_class.sum(axis=0) + 1, axis=1)
    margin = float(lead[order[min(is_fine.sum(), int(_MOST_COVERED * len(pool)))]])
    sure = np.flatnonzero(lead > margin)
    if len(sure) < _LEAST_COVERED * len(pool):
        return None
    sure = sure[:: len(sure) // 300 + 1]

    def confidence(odds: np.ndarray) -> np.ndarray:
        return softmax(odds)[..., np.arange(len(sure)), best[sure]].mean(axis=-1)

    gaps = confidence(_SLOPES[:, None, None] * estimates[sure]) - confidence(odds[sure])
    slope = float(np.interp(0, np.maximum.accumulate(gaps), _SLOPES))
    return Shortcut(smoother.fit(beliefs), margin, slope, -prior)
