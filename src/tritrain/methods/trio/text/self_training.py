"""Pseudo-labels for the pool, each from the other rows', until they follow the rows' clusters."""

from collections.abc import Sequence

import numpy as np

from tritrain.learners.class_shares import odds_for_shares
from tritrain.learners.softmax import softmax
from tritrain.methods.core.task import Sample
from tritrain.methods.trio.text.member import Scorer
from tritrain.methods.trio.text.pool import Pool, Smoother

Affine = tuple[np.ndarray, np.ndarray]  # For each class, a factor and then a shift.

NEVER = 1e-9  # The share of a class that neither a label nor its name speaks for.

_PASSES = 4
_EM_STEPS = 5
_FIRST_SLOPE, _STEEPEST = 2.5, 4.0
_FREE_CLASSES = 1.7  # With two classes the scores can show the shares. With many they cannot.
_OTHERS_WEIGHT = 2  # Their odds are cautious, and those of `log_odds` are not.
_FEWEST_PER_CLASS = 15
_LABEL_WEIGHT = 3  # Beside a pseudo-label.


def standardized(scores: np.ndarray, evenly: float = 0.5) -> Affine:
    """Centers the scores and gives them a deviation of 1: each class's own, if `evenly` is 1."""
    deviations = scores.std(axis=0)
    factor = (deviations + 1e-9) ** -evenly * (deviations > 1e-9)
    factor /= np.sqrt(np.mean((deviations * factor) ** 2)) + 1e-9
    return factor, -scores.mean(axis=0) * factor


def log_odds(scores: np.ndarray, shares: np.ndarray) -> Affine:
    """From standardized scores. Each is taken for a mix of two bells: its class, and the rest."""
    n_classes = max(int(np.sum(shares > 2 * NEVER)), 2)
    slope, bias, pull = np.full(len(shares), _FIRST_SLOPE), np.zeros(len(shares)), 1.0
    squares = np.mean(scores**2)
    for step in range(_EM_STEPS + 1):
        beliefs = softmax(slope * scores + bias) + 1e-100
        goal = shares**pull * beliefs.mean(axis=0) ** (1 - pull)
        odds = odds_for_shares(beliefs, goal / goal.sum())
        if step == _EM_STEPS:
            break
        beliefs *= odds / (beliefs @ odds)[:, None]
        share = beliefs.mean(axis=0)
        inside = np.einsum("ij,ij->j", beliefs, scores) / len(scores) / share
        outside = (scores.mean(axis=0) - share * inside) / (1 - share + NEVER)
        variance = abs(squares - np.mean(share * inside**2 + (1 - share) * outside**2)) + 1e-9
        slope = np.clip((inside - outside) / variance * (1 - 1 / n_classes), 0, _STEEPEST)
        bias, pull = np.log(share) - slope * (inside + outside) / 2, 1 - _FREE_CLASSES / n_classes
    return slope, bias + np.log(odds)


def without_given(scores: np.ndarray, given: Sample) -> np.ndarray:
    """The fit flatters the labeled rows, so they are left out if enough others remain."""
    is_enough = len(scores) - len(given) >= _FEWEST_PER_CLASS * scores.shape[1]
    return np.delete(scores, given.index, axis=0) if is_enough else scores


def self_train(
    first: Scorer,
    pool: Pool,
    smoothers: Sequence[tuple[float, Smoother]],
    given: Sample,
    shares: np.ndarray,
    keep: float,
    others: np.ndarray,
) -> Scorer:
    """Standardized scores: `keep` of the first ones, and the rest from the pseudo-labels.

    `given` are the pool's labeled rows, and `others` what the plain columns add to its log-odds.
    """
    scores = start = first(pool.views)
    is_class = np.eye(len(shares))[given.labels]
    for _ in range(_PASSES):
        slope, bias = log_odds(without_given(scores, given), shares)
        beliefs = softmax(slope * scores + bias + _OTHERS_WEIGHT * others)
        beliefs[given.index] += _LABEL_WEIGHT * (is_class - beliefs[given.index])
        beliefs[:, shares <= 2 * NEVER] = 0
        smoothed = np.sum([weight * each.leave_one_out(beliefs) for weight, each in smoothers], 0)
        factor, shift = standardized(smoothed)
        scores = keep * start + (1 - keep) * (smoothed * factor + shift)
        overall, _ = standardized(scores, evenly=0)
        scores *= overall
    scorer = first.scaled(keep, (1 - keep) * shift)
    for weight, smoother in smoothers:
        scorer += smoother.fit(beliefs).scaled((1 - keep) * weight * factor)
    return scorer.scaled(overall)
