"""The scale on which amounts are learned: as they are, or as logarithms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_LEAST_SKEW = 0.3


@dataclass(frozen=True)
class Scale:
    """Standard scores of the amounts, or of the logarithms of how far they lie above `pole`."""

    pole: float | None
    center: float
    spread: float

    @classmethod
    def fit(cls, amounts: np.ndarray, pole: float | None = None) -> Self:
        values = amounts if pole is None else np.log(amounts - pole)
        return cls(pole, float(values.mean()), float(values.std()) or 1.0)

    @classmethod
    def candidates(cls, amounts: np.ndarray) -> list[Self]:
        """Logarithms are tried where a few amounts are much larger than most."""
        plain, low, middle = cls.fit(amounts), amounts.min(), np.median(amounts)
        if np.mean(plain.scores(amounts) ** 3) < _LEAST_SKEW:
            return [plain]
        if 0 < low < 0.7 * middle:
            return [plain, cls.fit(amounts, -float(min(low, 0.05 * middle)))]
        return [plain, cls.fit(amounts, float(low - np.mean(amounts - low) / 4))]

    def scores(self, amounts: np.ndarray) -> np.ndarray:
        if self.pole is not None:
            amounts = np.log(np.maximum(amounts - self.pole, 1e-9 * np.exp(self.center)))
        return (amounts - self.center) / self.spread

    def amounts(self, scores: np.ndarray) -> np.ndarray:
        values = self.center + self.spread * scores
        if self.pole is None:
            return values
        return np.exp(np.minimum(values, self.center + 30)) + self.pole

    def log_stretch(self, amounts: np.ndarray) -> float:
        """What turns the scores' log-density into the amounts', so that scales can be compared."""
        bend = 0 if self.pole is None else np.log(amounts - self.pole).sum()
        return float(-bend - len(amounts) * np.log(self.spread))
