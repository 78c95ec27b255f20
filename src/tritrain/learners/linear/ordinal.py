"""Classes as ranges of one score, which is a sum over the columns: ordered probit regression.

The posterior comes from expectation propagation (Minka, 2001), whose cavities are leave-one-out
answers at no further cost.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from tritrain.learners.linear.cholesky import factor, invert_lower
from tritrain.learners.linear.relevance import explained_shares

_MOST_COLUMNS, _MOST_BENT = 64, 8
_KNOTS = (-1, 0, 1)  # In deviations.
_REACH = 1.5  # Of a bend, to either side of its knot.
_BEND = 0.4  # The prior size of a bend, beside its column's slope.
_SIGNAL = 10.0  # The score's prior variance, beside noise of variance 1.
_INTERCEPT = 0.55  # Its prior deviation, beside the noisy score's.
_RELEVANCE = 0.35
_PASSES, _STEP = 3, 0.8
_SLIPS = 1e-3  # The chance of a label that has nothing to do with the score.
_FAR = 30.0  # In deviations: as good as infinity.


@dataclass(frozen=True, eq=False)
class Ordinal:
    """For points whose first column is the score's straight part, and whose others bend it."""

    bends: np.ndarray
    edges: np.ndarray  # Each class's lower and upper end, in units of the score's noise.

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        return _chances(self.edges, points[:, 0] + _bends(points[:, 1:]) @ self.bends, 1.0)


class OrdinalFit(NamedTuple):
    axes: np.ndarray  # They map a point to what `ordinal` reads.
    ordinal: Ordinal
    held_out: np.ndarray  # Each fitted point's probabilities had it been left out.


def fit_ordinal(points: np.ndarray, labels: np.ndarray, n_classes: int) -> OrdinalFit:
    """The columns should be centered, with deviations near 1. The classes' order is found."""
    is_class = np.eye(n_classes)[labels]
    ranks = _class_ranks(points, is_class)
    kept, sizes = _prior_slopes(points, ranks[labels])
    bent = kept[:_MOST_BENT]
    sizes = np.append(sizes, np.tile(_BEND * sizes[:_MOST_BENT], len(_KNOTS)))
    features = np.hstack([points[:, kept], _bends(points[:, bent])])
    mean = features.mean(axis=0)
    features = (features - mean) * sizes

    deviation = np.sqrt(1 + np.sum(features**2) / len(points))
    edges, constant = deviation * _edges(is_class.sum(axis=0), ranks), _INTERCEPT * deviation
    features = np.column_stack([features, np.full(len(points), constant)])
    weights, means, variances = _propagate(features, *edges[:, labels])

    noise, coefficients = np.sqrt(1 + np.median(variances)), weights[:-1] * sizes
    edges_of_sum = edges - weights[-1] * constant + mean @ coefficients
    axes = np.zeros((points.shape[1], 1 + len(bent)))
    axes[kept, 0], axes[bent, 1 + np.arange(len(bent))] = coefficients[: len(kept)] / noise, 1
    ordinal = Ordinal(coefficients[len(kept) :] / noise, edges_of_sum / noise)
    return OrdinalFit(axes, ordinal, _chances(edges, means, np.sqrt(1 + variances)))


def _prior_slopes(points: np.ndarray, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns that move most with the ranks, and how large a slope to expect of each."""
    centered, ranks = points - points.mean(axis=0), ranks - ranks.mean()
    spreads = np.einsum("ij,ij->j", centered, centered)
    explained = (ranks @ centered) ** 2 / (spreads * (ranks @ ranks) + 1e-9)
    kept = np.argsort(-explained.round(9), kind="stable")[:_MOST_COLUMNS]
    sizes = (explained[kept] + 0.5 / len(points)) ** _RELEVANCE
    return kept, sizes * np.sqrt(_SIGNAL / (sizes**2 @ spreads[kept] / len(points) + 1e-3))


def _edges(counts: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """The ranges of a standard normal score that give each class about its share of the labels."""
    counts = counts + (counts > 0)
    below = (ranks[:, None] > ranks) @ counts
    return ndtri(np.array([below, below + counts]) / counts.sum()).clip(-_FAR, _FAR)


def _class_ranks(points: np.ndarray, is_class: np.ndarray) -> np.ndarray:
    """Each class's place along the line that passes closest to the classes' means."""
    sums = is_class.T @ (points - points.mean(axis=0)) * np.sqrt(explained_shares(points, is_class))
    sizes = np.sqrt(np.maximum(is_class.sum(axis=0), 1))
    weighted = sums / sizes[:, None]
    places = np.linalg.eigh(weighted @ weighted.T)[1][:, -1] / sizes
    return np.argsort(np.argsort(places))


def _bends(points: np.ndarray) -> np.ndarray:
    return np.hstack([np.minimum(np.abs(points - knot), _REACH) for knot in _KNOTS])


def _chances(edges: np.ndarray, scores: np.ndarray, noise: np.ndarray | float) -> np.ndarray:
    low, high = ndtr((edges[:, :, None] - scores) / noise)
    return (high - low).T


def _propagate(
    features: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weights' posterior mean, and the mean and variance of each score without its label.

    Each label acts as a Gaussian reading of its row's score, with a precision and a `pull`.
    """
    precisions = np.full(len(features), 0.25)
    # To start, a label reads as the middle of its range, or as a little inside its nearer end.
    inner = np.where(
        low < -high, [np.maximum(low, high - 3), high], [low, np.minimum(high, low + 3)]
    )
    pulls = precisions * inner.mean(axis=0)
    for done in range(_PASSES + 1):
        normal = (features.T * precisions) @ features + np.eye(features.shape[1])
        root = invert_lower(factor(normal))
        placed = features @ root.T
        center, own = pulls @ placed, np.einsum("ij,ij->i", placed, placed)
        fitted, variances = placed @ center, own / (1 - precisions * own)
        means = fitted + variances * (precisions * fitted - pulls)
        if done < _PASSES:
            slope, bend = _log_chance_derivatives(low - means, high - means, np.sqrt(1 + variances))
            precisions += _STEP * (bend / (1 - variances * bend) - precisions)
            pulls += _STEP * ((slope + means * bend) / (1 - variances * bend) - pulls)
    return center @ root, means, variances


def _log_chance_derivatives(
    low: np.ndarray, high: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By the score: the slope and the downward bend of the log chance of lying in the range."""
    ends = np.clip(np.array([low, high]) / noise, -_FAR, _FAR)
    densities = np.exp(-(ends**2) / 2) / np.sqrt(2 * np.pi)
    densities /= ndtr(ends[1]) - ndtr(ends[0]) + _SLIPS
    slope = densities[0] - densities[1]
    bend = slope**2 + ends[1] * densities[1] - ends[0] * densities[0]
    return slope / noise, bend.clip(1e-4, 0.999) / noise**2
