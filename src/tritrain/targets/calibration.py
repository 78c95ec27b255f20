"""One temperature that turns a method's probabilities into chances of being right."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

_FLOOR = 0.01  # Spread over the classes, so that a vote of 0 or 1 can be softened too.
_MOST_ROWS = 2_000
_MOST_CELLS = 100_000

# The prior on the logarithm of the temperature is Student's t with 2 degrees of freedom. It
# takes a method at its word, but its heavy tails let the labels overrule it.
_LOG_TEMPERATURES = np.linspace(-3, 4, 71)
_LOG_PRIOR = -1.5 * np.log1p((_LOG_TEMPERATURES / 0.35) ** 2 / 2)


@dataclass(frozen=True)
class Calibration:
    """A `temperature` above 1 softens probabilities, and one below 1 sharpens them.

    A share `reserve` is then spread evenly, because few labels cannot vouch for certainty.
    """

    temperature: float
    reserve: float

    @classmethod
    def fit(cls, held_out: np.ndarray, labels: np.ndarray) -> Self:
        """Find the temperature under which confidence best foretells a right held-out answer."""
        reserve = 1 / (len(labels) + 1)
        # The only row of a class is missed whenever it is held out, however good the method.
        fair = np.flatnonzero(np.bincount(labels)[labels] > 1)
        most = min(_MOST_ROWS, _MOST_CELLS // held_out.shape[1])
        fair = fair[:: max(-(-len(fair) // most), 1)]
        held_out, right = held_out[fair], held_out[fair].argmax(axis=1) == labels[fair]
        confidence = np.array(
            [cls(t, reserve).apply(held_out).max(axis=1) for t in np.exp(_LOG_TEMPERATURES)]
        )
        log_likelihood = np.log(np.where(right, confidence, 1 - confidence)).sum(axis=1)
        posterior = softmax(log_likelihood + _LOG_PRIOR)
        return cls(float(np.exp(posterior @ _LOG_TEMPERATURES)), reserve)

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """Calibrate each row on its own. Its most probable class never changes."""
        n_rows, n_classes = probabilities.shape
        best = np.arange(n_rows), probabilities.argmax(axis=1)
        odds = probabilities + _FLOOR / n_classes
        odds = (odds / odds[best][:, None]) ** (1 / self.temperature)
        odds *= (1 - self.reserve) / odds.sum(axis=1, keepdims=True)
        odds += self.reserve / n_classes
        odds[best] = np.nextafter(odds[best], 1)  # Rounding may have made a tie of a near tie.
        return odds

    def check(self) -> None:
        """Raise if these are not values that `fit` could have found."""
        if not (0.01 < self.temperature < 100 and 0 < self.reserve < 1):
            raise ValueError("the calibration is out of range")
