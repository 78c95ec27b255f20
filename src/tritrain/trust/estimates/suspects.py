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
    sizes, rows = np.bincount(labels, minlength=held_out.shape[1]), np.arange(len(labels))
    found = np.bincount(labels, likelier == labels, len(sizes))
    # A class that has few examples, or is seldom found, is missed whether or not they are right.
    is_learnable = (sizes >= _FEWEST_IN_CLASS) & (found >= sizes / 2)
    # A rare class loses to a common one for its rarity alone, so the odds are taken without that.
    odds = (
        confidence
        / held_out[rows, labels]
        * np.minimum(sizes[labels] / (sizes[likelier] + 1e-9), 1)
    )
    is_doubted = (confidence >= _LEAST_CONFIDENCE) & (
        odds >= _LEAST_CONFIDENCE / (1 - _LEAST_CONFIDENCE)
    )
    listed = np.flatnonzero((likelier != labels) & is_doubted & is_learnable[labels])
    return tuple(
        Suspect(int(positions[i]), int(labels[i]), int(likelier[i]), float(confidence[i]))
        for i in listed[np.argsort(-confidence[listed], kind="stable")]
    )
