"""Given labels that the other labels contradict."""

from dataclasses import dataclass

import numpy as np

_LEAST_ODDS = 5.0  # Of the likeliest class against the given one.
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
    odds = held_out.max(axis=1) / held_out[np.arange(len(labels)), labels]
    # A class with so few examples is missed for want of them, whether or not they are right.
    listed = np.flatnonzero(
        (odds >= _LEAST_ODDS) & (np.bincount(labels)[labels] >= _FEWEST_IN_CLASS)
    )
    return tuple(
        Suspect(
            int(positions[i]), int(labels[i]), int(held_out[i].argmax()), float(held_out[i].max())
        )
        for i in listed[np.argsort(-odds[listed], kind="stable")]
    )
