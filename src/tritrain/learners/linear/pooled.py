"""Many logistic regressions with positive weights, which borrow strength from each other.

The logarithm of a weight is that of its prior guess, plus a part that all the regressions share,
plus a part of its own. So one that has a single positive row follows the others.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

_MOST_STEPS = 12
_STEP = 0.8
_SETTLED = 0.01


class Spread(NamedTuple):
    """The prior deviations of a parameter's shared part, and of each regression's own."""

    shared: float
    own: float


def fit_pooled(
    scores: np.ndarray,
    outcomes: np.ndarray,
    guesses: np.ndarray,
    offsets: np.ndarray,
    spreads: list[Spread],
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest weights (by input and regression) and intercepts, by Gauss and Newton's steps.

    `scores` are by input, row and regression. `guesses` are the inputs' prior weights, and
    `offsets` the prior intercepts. `spreads` has one entry for each input, then the intercept's.
    """
    scores, outcomes = np.ascontiguousarray(scores.T), outcomes.T
    shared_pull, own_pull = np.array(spreads, float).T ** -2
    shared, own = np.zeros(len(spreads)), np.zeros((len(scores), len(spreads)))
    slopes = np.ones((*outcomes.shape, len(spreads)))  # Of the log-odds, in each parameter.
    for step in range(_MOST_STEPS):
        both = shared + own
        slopes[..., :-1] = scores * (guesses * np.exp(both[:, None, :-1]))
        chances = expit(slopes[..., :-1].sum(axis=2) + (both[:, -1] + offsets)[:, None])
        gradient = ((outcomes - chances)[:, None] @ slopes)[:, 0]
        variances = chances * (1 - chances) + 0.02 / 2**step  # Damps the first steps.
        curvature = (slopes * variances[..., None]).transpose(0, 2, 1) @ slopes
        # The own parts are eliminated first, which leaves one small system for the shared part.
        inverse = np.linalg.inv(curvature + np.diag(own_pull))
        alone = (inverse @ (gradient - own_pull * own)[..., None])[..., 0]
        yielding = inverse @ curvature
        shared_move = np.linalg.solve(
            (curvature - curvature @ yielding).sum(axis=0) + np.diag(shared_pull),
            gradient.sum(axis=0) - shared_pull * shared - np.einsum("tij,tj->i", curvature, alone),
        )
        own_move = alone - yielding @ shared_move
        longest = np.abs(shared_move + own_move).max()
        shared += _STEP / max(longest, 1) * shared_move
        own += _STEP / max(longest, 1) * own_move
        if longest < _SETTLED:
            break
    both = shared + own
    return (guesses * np.exp(both[:, :-1])).T, both[:, -1] + offsets
