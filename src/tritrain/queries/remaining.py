"""About how many rows of a class are still unlabeled, partway through a search for them.

Rows are ranked by a score that did not see their label. The chance of being of the class is taken
to fall with the rank as 1 / (1 + (rank / midpoint) ** slope). The labeled counterexamples show how
thoroughly each stretch of ranks was searched, and a positive may also have been known beforehand.
"""

import numpy as np
import scipy
from scipy.special import expit, softmax

from tritrain.trust.estimates.accuracy import Interval

_BIN = 0.1  # Of the logarithm of the rank.
_SLOPES = np.linspace(0.6, 4, 18)
_USUAL_SLOPE, _SLOPE_SPREAD = 2.5, 0.6
_KNOWN_SHARES = np.geomspace(0.03, 0.5, 4)
_USUAL_SHARE, _SHARE_SPREAD = 0.015, 1.2
_LABEL_WORTH = 0.5  # The curve is only roughly right.
_SCORE_POWER = 1.7  # Discounts the many low scores, which overstate a rare class.
_MARGIN, _FEW = 3.5, 3  # The range is the estimate times and over this, but for a few rows.


def count_remaining(
    held_out: np.ndarray, is_positive: np.ndarray, unlabeled: np.ndarray, n_unlabeled: int
) -> Interval:
    """`unlabeled` are the scores of a random sample of the `n_unlabeled` rows."""
    scale = n_unlabeled / len(unlabeled)
    scores, sizes = (
        np.append(held_out, unlabeled),
        np.repeat([1, scale], [len(held_out), len(unlabeled)]),
    )
    tie = np.unique(-scores, return_inverse=True)[1]
    tied = np.bincount(tie, sizes)
    bins = (np.log((tied.cumsum() - tied / 2)[tie] + 2.5) / _BIN).astype(int)
    given, others = np.split(bins, [len(held_out)])
    positives, negatives, free = (
        np.bincount(each, minlength=bins.max() + 1) * size
        for each, size in ((given[is_positive], 1.0), (given[~is_positive], 1.0), (others, scale))
    )
    nearby, labeled, around = (
        scipy.ndimage.gaussian_filter1d(each, 4, mode="constant")
        for each in (negatives, negatives + positives, free)
    )
    # Where a search has met few counterexamples, the positives may show how far it went.
    searched = np.array([each / (each + around + 0.05) for each in (nearby, labeled)])
    searched = np.minimum(searched + 0.003 / scale, 1)[:, None, None, None]

    log_ranks = (np.arange(len(free)) + 0.5) * _BIN
    chance = expit(_SLOPES[:, None] * (log_ranks[::2, None, None] - log_ranks))
    found = chance * (searched + _KNOWN_SHARES[:, None, None, None] * (1 - searched))
    ruled_out = (1 - chance) * searched
    likelihood = np.log(found + 1e-300) @ positives + np.log(ruled_out + 1e-300) @ negatives
    likelihood -= (found + ruled_out) @ (positives + negatives + free)
    prior = -((np.log(_SLOPES / _USUAL_SLOPE) / _SLOPE_SPREAD) ** 2) / 2
    totals = chance @ (positives + negatives + free)
    prior = prior - (np.log(totals / n_unlabeled / _USUAL_SHARE) / _SHARE_SPREAD) ** 2 / 2
    posterior = softmax(_LABEL_WORTH * likelihood + prior).sum(axis=(0, 1))
    estimate = float(np.exp(np.sum(posterior * np.log(chance @ free + 0.1))))
    # Ranks cannot show where the scores drop off, and scores alone depend on the model's scale.
    by_scores = scale * np.sum(unlabeled**_SCORE_POWER)
    estimate = float(np.sqrt((estimate + _FEW) * (by_scores + _FEW)) - _FEW)
    low, high = (estimate + _FEW) / _MARGIN - _FEW, (estimate + _FEW) * _MARGIN - _FEW
    return Interval(*(int(np.clip(round(end), 0, n_unlabeled)) for end in (estimate, low, high)))
