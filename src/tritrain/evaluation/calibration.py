"""One temperature that turns a method's probabilities into chances of being right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_FLOOR = 0.01  # Spread over the classes, so that a vote of 0 or 1 can be softened too.
_LOG_POWERS = np.linspace(-4, 3, 57)
_PRIOR_SPREAD = 1.0
_MOST_CELLS = 40_000


@dataclass(frozen=True)
class Calibration:
    """Probabilities raised to the power 1 / `temperature`. Above 1 softens, below 1 sharpens."""

    temperature: float

    @classmethod
    def fit(cls, held_out: np.ndarray, labels: np.ndarray) -> Self:
        """Find the temperature under which confidence best foretells a right held-out answer."""
        step = -(-held_out.size // _MOST_CELLS)
        held_out, labels = held_out[::step], labels[::step]
        confidence = np.array([_sharpen(held_out, p).max(axis=1) for p in np.exp(_LOG_POWERS)])
        right = held_out.argmax(axis=1) == labels
        chance = np.where(right, confidence, 1 - confidence)
        score = (
            np.log(np.maximum(chance, 1e-4)).sum(axis=1) - (_LOG_POWERS / _PRIOR_SPREAD) ** 2 / 2
        )
        posterior = np.exp(score - score.max())
        return cls(float(np.exp(-np.average(_LOG_POWERS, weights=posterior))))

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """Calibrate each row on its own. The order of its classes never changes."""
        return _sharpen(probabilities, 1 / self.temperature)


def _sharpen(probabilities: np.ndarray, power: float) -> np.ndarray:
    lifted = probabilities + _FLOOR / probabilities.shape[1]
    lifted /= lifted.max(axis=1, keepdims=True)
    lifted **= power
    return lifted / lifted.sum(axis=1, keepdims=True)
