"""How common each class is among the unlabeled rows, and beliefs that are made to agree."""

import numpy as np
from scipy.special import expit, gammaln, logit

from tritrain.learners.softmax import softmax

_HAND_PICKED = 0.05  # The chance that labels are no random sample, before looking at the rows.
_HAND_PICKED_IF_EQUAL = 0.9
_HAND_PICKED_SPREAD = 0.3  # Such labels tell as much about the shares as 3 random ones would.
_LEAST_NOISE = 0.02
_LEAST_RATIO = 0.1
_CONCENTRATIONS = np.geomspace(0.3, 50, 8)  # Of Dirichlet priors, from skewed shares to equal ones.


def estimate_shares(held_out: np.ndarray, labels: np.ndarray, unlabeled: np.ndarray) -> np.ndarray:
    """Correct the labels' shares by how a model's beliefs differ on the unlabeled rows.

    A class's mean belief moves by `response` for each unit that its share moves. That reading is
    noisy, so it is weighed against how far the labels' shares are likely to be off: a little if
    they are a random sample, and far if they were picked per class or by uncertainty.
    """
    n_labels, n_classes = held_out.shape
    is_class = np.eye(n_classes)[labels]
    counts = is_class.sum(axis=0)
    given = (counts + 0.5) / (counts + 0.5).sum()
    inside = (held_out * is_class).sum(axis=0) / np.maximum(counts, 1)
    outside = (held_out * (1 - is_class)).sum(axis=0) / np.maximum(n_labels - counts, 1)
    response = np.maximum(inside - outside, 0)
    spread = given * (1 - given)
    scatter = (held_out - np.where(is_class, inside, outside)).var(axis=0)
    noise = (scatter + 4 * _LEAST_NOISE * spread) / n_labels + spread / len(unlabeled)
    moved = unlabeled.mean(axis=0) - held_out.mean(axis=0)

    doubts = np.outer([1 / n_labels, 1 / n_labels + _HAND_PICKED_SPREAD], spread)
    variances = response**2 * doubts + noise
    # Shares sum to 1, so one class's worth of the evidence is a repeat.
    fits = -(moved**2 / variances + np.log(variances)).sum(axis=1) / 2 * (1 - 1 / n_classes)
    prior = _HAND_PICKED_IF_EQUAL if np.ptp(counts) == 0 else _HAND_PICKED
    hand_picked = expit(logit(prior) + fits[1] - fits[0])
    shift = np.array([1 - hand_picked, hand_picked]) @ (doubts * response * moved / variances)
    shares = np.maximum(given + shift, _LEAST_RATIO * given)
    return shares / shares.sum()


def pooled_shares(counts: np.ndarray) -> np.ndarray:
    """The labels' shares, drawn toward equal ones as far as chance explains their differences."""
    priors = _CONCENTRATIONS[:, None]
    totals = (counts + priors).sum(axis=1, keepdims=True)
    fits = (gammaln(counts + priors) - gammaln(priors)).sum(axis=1, keepdims=True)
    fits += gammaln(len(counts) * priors) - gammaln(totals)
    return softmax(fits[:, 0]) @ ((counts + priors) / totals)


def with_shares(beliefs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The beliefs with each class's odds scaled so that their mean is `shares`."""
    odds = odds_for_shares(beliefs, shares)
    return beliefs * odds / (beliefs @ odds)[:, None]


def odds_for_shares(beliefs: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """By Sinkhorn's iteration."""
    odds = np.ones(len(shares))
    for _ in range(10):
        odds = shares * len(beliefs) / (1 / (beliefs @ odds) @ beliefs)
    return odds
