"""Whether the unlabeled rows helped."""

from dataclasses import dataclass
from typing import Literal

import numpy as np


@dataclass(frozen=True)
class Verdict:
    """The accuracy gained from the unlabeled rows, as a fraction. None if it was not measured."""

    word: Literal["helped", "hurt", "cannot tell"] = "cannot tell"
    gap: float | None = None
    low: float | None = None
    high: float | None = None


def judge(with_unlabeled: np.ndarray, without: np.ndarray, labels: np.ndarray) -> Verdict:
    gains = (with_unlabeled.argmax(axis=1) == labels) * 1.0 - (without.argmax(axis=1) == labels)
    gap, reach = float(gains.mean()), float(1.645 * np.sqrt((gains**2).sum() + 1) / len(gains))
    if abs(gap) <= reach:
        return Verdict("cannot tell", gap, gap - reach, gap + reach)
    return Verdict("helped" if gap > 0 else "hurt", gap, gap - reach, gap + reach)
