"""Which rows to label next: those that are uncertain, and would tell most about the others.

What a label tells is measured as in a Gaussian process: by how much it shrinks the variance at
every other row. That is large in a dense region, and falls once a row near it is labeled.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.linalg import blas

from tritrain.features.rows import Rows
from tritrain.learners.graphs.neighbors import squared_distances
from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit
from tritrain.trust.sampling.likeness import bounded_points, distinct_rows

_POOL, _POOL_PER_LABEL = 1_500, 10  # The rows that the model is asked about.
_SAMPLE = 500  # Of candidates, of rows that they inform about, and of labeled rows.
_MOST_PICKS = 250  # Past this many, the rest are drawn by uncertainty alone.
NOISE = 0.1
_FOCUS = (1.5, 20)  # The least and the greatest power of the rank.
_LABELS_PER_FOCUS = 10

Doubt = Callable[[np.ndarray, int], np.ndarray]  # From probabilities and the number of labels.
Kernel = Callable[[Rows, int], np.ndarray]  # Between so many of the first rows, and all of them.


def choose_queries(
    fit: Fit,
    n: int,
    rng: np.random.Generator,
    doubt_of: Doubt | None = None,
    kernel_of: Kernel | None = None,
) -> np.ndarray:
    """Positions of up to `n` unlabeled rows, best first.

    A copy of a row that is labeled or already chosen comes only after every other row.
    """
    rows, labeled = fit.rows, np.flatnonzero(fit.codes != UNLABELED)
    free = rng.permutation(np.flatnonzero(fit.codes == UNLABELED))
    identity = rows.cached("identity", lambda: distinct_rows(rows.matrix))
    is_new = ~pd.Index(identity[np.concatenate([labeled, free])]).duplicated()[len(labeled) :]
    pool = free[is_new][: max(_POOL, _POOL_PER_LABEL * len(labeled), n)]
    if not len(pool):
        return free[:n]
    doubt = np.ones(len(pool))
    if fit.can_learn:
        doubt = (doubt_of or _doubt)(fit.probabilities(rows.take(pool)), len(labeled))
    order = np.argsort(rng.exponential(size=len(pool)) / doubt)
    drawn, candidates = pool[order], pool[order[:_SAMPLE]]
    picks = candidates[
        _pick_informative(
            rows,
            candidates,
            doubt[order[:_SAMPLE]],
            audience=free[:_SAMPLE],
            known=rng.permutation(labeled)[:_SAMPLE],
            n=min(n, len(candidates), _MOST_PICKS),
            kernel_of=kernel_of or _nearness,
        )
    ]
    return np.concatenate([picks, drawn[~np.isin(drawn, picks)], free[~is_new]])[:n]


def _doubt(probabilities: np.ndarray, n_labeled: int) -> np.ndarray:
    """A row's rank by how close its two likeliest classes are, which no temperature changes.

    The more labels each class has, the more the least certain rows stand out.
    """
    second, first = np.partition(probabilities, -2)[:, -2:].T
    focus = np.clip(n_labeled / (_LABELS_PER_FOCUS * probabilities.shape[1]), *_FOCUS)
    return (pd.Series(second / first).rank().to_numpy() / len(first)) ** focus


def _nearness(rows: Rows, n_first: int) -> np.ndarray:
    points = bounded_points(rows)
    usual_distance = np.sqrt(2 * points[n_first:].var(axis=0).sum()) or 1.0
    points = (points / usual_distance).astype(np.float32)
    kernel = squared_distances(points[:n_first], points)
    return np.exp(-np.sqrt(kernel, out=kernel), out=kernel)


def _pick_informative(
    rows: Rows,
    candidates: np.ndarray,
    doubt: np.ndarray,
    audience: np.ndarray,
    known: np.ndarray,
    n: int,
    kernel_of: Kernel,
) -> list[int]:
    """Greedily, the candidates with the most doubt times variance removed from the audience."""
    asked = rows.take(np.concatenate([known, candidates, audience]))
    kernel = kernel_of(asked, len(known) + len(candidates)).astype(np.float32, copy=False)
    k = len(known)
    explained = np.linalg.inv(kernel[:k, :k] + NOISE * np.eye(k)).astype(np.float32)
    covariance = kernel[k:, k:] - kernel[k:, :k] @ explained @ kernel[:k, k:]
    picks: list[int] = []
    for _ in range(n):
        variance, shared = covariance.diagonal() + NOISE, covariance[:, len(candidates) :]
        gain = doubt * np.einsum("ca,ca->c", shared, shared) / variance
        gain[picks] = -1
        best = int(gain.argmax())
        along, across = covariance[best].copy(), covariance[:, best].copy()
        covariance = blas.sger(-1 / variance[best], along, across, a=covariance.T, overwrite_a=1).T
        picks.append(best)
    return picks
