"""How large a row's error should be: a small model, fitted to the held-out errors.

An error's logarithm is linear in the answer, in the row's remoteness and in its columns. With few
labels the slopes stay near the usual ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.trust.amounts.remoteness import FARTHEST, Remoteness

# In the answer's logarithm, in its standard score and in remoteness: the slope, and its deviation.
_USUAL_SLOPES, _SLOPE_DOUBTS = np.array([0.25, 0.0, 0.3]), np.array([0.4, 0.08, 0.15])
_COLUMN_DOUBTS = (0.05, 0.3, 0.6)  # Of all columns' slopes together. The labels choose one.
_NOISE = 1.1  # Of one error's logarithm.
_SMALL, _LARGE = 0.3, 10  # In usual errors. Past these, one error says no more.
_FLATTENED = 0.7  # What those limits leave of a slope.
_NEAR_ZERO = 0.2  # Of a large answer, so that zero has a logarithm.
_MOST_COLUMNS = 200
_BOUNDED = 2.5  # In deviations.


@dataclass(frozen=True)
class Extent:
    """What the labeled rows cover."""

    lowest: float  # Of the held-out answers.
    highest: float
    large: float
    deviation: float
    remote: float  # Up to here, the labels show how errors grow.

    def signs(self, answers: np.ndarray, remote: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What `_USUAL_SLOPES` apply to, and the remoteness beyond the labels' own."""
        seen, beyond = answers.clip(self.lowest, self.highest), np.maximum(remote - self.remote, 0)
        level = np.log(np.maximum(np.abs(answers), np.abs(seen)) / self.large + _NEAR_ZERO)
        score = (seen - (self.lowest + self.highest) / 2) / self.deviation
        return np.column_stack([level, score, remote - beyond]), beyond


@dataclass(frozen=True, eq=False)
class Sizes:
    """Beyond the labels, an error also grows in proportion to the distance."""

    remoteness: Remoteness
    extent: Extent
    slopes: np.ndarray
    column_slopes: np.ndarray
    intercept: float

    @classmethod
    def fit(
        cls,
        remoteness: Remoteness,
        remote: np.ndarray,
        rows: Rows,
        answers: np.ndarray,
        amounts: np.ndarray,
    ) -> tuple[Self, np.ndarray]:
        """From the labeled rows. Also each one's size, from a fit on the others."""
        missed, large = np.abs(answers - amounts), np.quantile(np.abs(amounts), 0.8)
        usual = max(np.quantile(missed, 0.7), missed.mean() / 5, 1e-9 * large) or 1e-9
        ends = (
            answers.min(),
            answers.max(),
            large or usual,
            answers.std() + usual,
            np.quantile(remote, 0.9),
        )
        extent = Extent(*map(float, ends))
        signs, beyond = extent.signs(answers, remote)
        columns = rows.scaled.clip(-_BOUNDED, _BOUNDED)
        usual_slopes = _USUAL_SLOPES * [amounts.min() >= 0 or amounts.max() <= 0, 1, 1]
        expected = signs @ usual_slopes + beyond
        base = np.log(usual) - expected.mean()
        logs = np.log(np.minimum(missed / np.exp(base + expected), _LARGE) + _SMALL) / _FLATTENED

        kept = np.argsort(-columns.var(axis=0).round(3), kind="stable")[:_MOST_COLUMNS]
        design = np.hstack([np.ones((len(signs), 1)), signs, columns[:, kept]])
        priors = (
            np.r_[10, _SLOPE_DOUBTS, [d / len(kept) ** 0.5] * len(kept)] for d in _COLUMN_DOUBTS
        )
        fits = (_ridge(design, logs - logs.mean(), doubts / _NOISE) for doubts in priors)
        found, held_out, _ = max(fits, key=lambda fit: fit[2])
        column_slopes = np.bincount(kept, found[4:], columns.shape[1])
        self = cls(
            remoteness, extent, usual_slopes + found[1:4], column_slopes, float(base + found[0])
        )
        return self, np.exp(base + expected + held_out)

    def __call__(self, rows: Rows, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's size, and by what logarithm it is more remote than the labels are."""
        scaled = self.remoteness.scaler.transform(rows.matrix, FARTHEST)
        signs, beyond = self.extent.signs(answers, self.remoteness(scaled))
        own = scaled.clip(-_BOUNDED, _BOUNDED) @ self.column_slopes
        return np.exp(signs @ self.slopes + own + beyond + self.intercept), beyond


def _ridge(
    design: np.ndarray, targets: np.ndarray, doubts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The slopes, each row's fit without it, and the logarithm of the evidence."""
    scaled = design * doubts
    inverse = np.linalg.inv(scaled.T @ scaled + np.eye(len(doubts)))
    solved = inverse @ (targets @ scaled)
    missed, leverage = targets - scaled @ solved, np.einsum("ij,ij->i", scaled @ inverse, scaled)
    evidence = np.linalg.slogdet(inverse)[1] - targets @ missed / _NOISE**2
    return solved * doubts, targets - missed / np.maximum(1 - leverage, 1e-6), float(evidence / 2)
