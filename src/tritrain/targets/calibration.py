"""Turning a method's probabilities into chances of being right."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax

_FLOOR = 0.01  # Spread over the classes, so that a vote of 0 or 1 can be softened too.
_MOST_ROWS = 2_000
_MOST_CELLS = 100_000
_LOG_TEMPERATURES = np.linspace(-3, 4, 71)


def temperature_prior(log_temperatures: np.ndarray) -> np.ndarray:
    """Student's t. It takes a method at its word, but its heavy tails let labels overrule it."""
    return -1.5 * np.log1p((log_temperatures / 0.35) ** 2 / 2)


@dataclass(frozen=True)
class Calibration:
    """A `temperature` above 1 softens probabilities, and one below 1 sharpens them.

    A share `reserve` is then spread evenly, because few labels cannot vouch for certainty. For
    labels that were picked by class, `class_weights` bring in the table's own shares, and an answer
    keeps no more than its class's share in `ceilings`.
    """

    temperature: float
    reserve: float
    class_weights: tuple[float, ...] = ()
    ceilings: tuple[float, ...] = ()

    @classmethod
    def fit(cls, held_out: np.ndarray, labels: np.ndarray, worth: np.ndarray | None = None) -> Self:
        """Find the temperature under which confidence best foretells a right held-out answer."""
        if not len(labels):  # Answers from the classes' names alone.
            return cls(1.0, 0.5)
        worth = np.ones(len(labels)) if worth is None else worth
        sizes = np.bincount(labels, worth)
        # Many classes with one label suggest others with none (Good and Turing). Those matter less
        # if the classes were named beforehand, which one with no label shows.
        once = np.sum((sizes > 0) & (sizes < 1.5))
        unseen = once / worth.sum() * max(once - 1, 0) / (once + 3)
        unseen /= 1 + (np.count_nonzero(sizes) < held_out.shape[1])
        reserve = float(min(1 / (worth.sum() + 1) + unseen, 0.9))
        # The only row of a class is missed whenever it is held out, however good the method.
        fair = np.flatnonzero(sizes[labels] > 1.001 * worth.max())
        most = min(_MOST_ROWS, _MOST_CELLS // held_out.shape[1])
        fair = fair[:: max(-(-len(fair) // most), 1)]
        held_out, right = held_out[fair], held_out[fair].argmax(axis=1) == labels[fair]
        plain = 1 / (worth.sum() + 1)
        confidence = np.array(
            [cls(t, plain).apply(held_out).max(axis=1) for t in np.exp(_LOG_TEMPERATURES)]
        )
        log_likelihood = np.log(np.where(right, confidence, 1 - confidence)) @ worth[fair]
        posterior = softmax(log_likelihood + temperature_prior(_LOG_TEMPERATURES))
        return cls(float(np.exp(posterior @ _LOG_TEMPERATURES)), reserve)

    def apply(self, probabilities: np.ndarray, vouched: np.ndarray | float = 1.0) -> np.ndarray:
        """Calibrate each row on its own. Of each, the share that is not `vouched` for is spread."""
        n_rows, n_classes = probabilities.shape
        odds = np.add(probabilities, _FLOOR / n_classes, order="F")  # NumPy is slow on short rows.
        odds = (odds / odds.max(axis=1, keepdims=True)) ** (1 / self.temperature)
        if self.class_weights:
            odds *= self.class_weights
        best = np.arange(n_rows), (odds if self.class_weights else probabilities).argmax(axis=1)
        kept = np.full(n_rows, 1 - self.reserve) * vouched
        if self.ceilings:
            kept *= np.take(self.ceilings, best[1])
        odds *= (kept / odds.sum(axis=1))[:, None]
        odds += ((1 - kept) / n_classes)[:, None]
        # Rounding may have made a tie of a near tie.
        odds[best] = np.nextafter(odds.max(axis=1), 1)
        return np.ascontiguousarray(odds)

    def check(self) -> None:
        """Raise if these are not values that a fit could have found."""
        if not (
            0.01 < self.temperature < 1000
            and 0 < self.reserve < 1
            and all(1e-9 < weight < 1e9 for weight in self.class_weights)
            and all(0 < ceiling <= 1 for ceiling in self.ceilings)
        ):
            raise ValueError("the calibration is out of range")
