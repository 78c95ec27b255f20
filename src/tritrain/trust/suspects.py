"""Given labels that the other labels contradict."""

from dataclasses import dataclass

import numpy as np

_LEAST_CONFIDENCE = 0.8
_FEWEST_IN_CLASS = 4


@dataclass(frozen=True)
class Suspect:
    """A labeled row that a model which never saw its label puts in another class."""

    row: int
    given: int
    likelier: int
    confidence: float


def find_suspects(
    positions: np.ndarray, labels: np.ndarray, held_out: np.ndarray
) -> tuple[Suspect, ...]:
    """The most doubtful first. `held_out` is calibrated."""
    likelier, confidence = held_out.argmax(axis=1), held_out.max(axis=1)
    # A class with very few examples is missed for want of them, whether or not they are right.
    is_learnable = np.bincount(labels)[labels] >= _FEWEST_IN_CLASS
    listed = np.flatnonzero((likelier != labels) & (confidence >= _LEAST_CONFIDENCE) & is_learnable)
    return tuple(
        Suspect(int(positions[i]), int(labels[i]), int(likelier[i]), float(confidence[i]))
        for i in listed[np.argsort(-confidence[listed], kind="stable")]
    )
