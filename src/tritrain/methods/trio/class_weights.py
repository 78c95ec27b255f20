"""Factors on each class's part of the members' opinion, which move the lines between classes."""

import numpy as np

from tritrain.learners.class_shares import pooled_shares
from tritrain.learners.softmax import softmax

RARE_FAVOR = 0.17
CAUTION = 1.3
CORRECTION = 0.3
SHARPNESS = 12  # Turns an opinion into nearly a vote.

# Caution rises and falls at these shares. It spares a very rare class, which may be the one sought.
_SHARES = 0.5, 0.67, 0.87, 1
_FEW_LABELS, _MANY_LABELS = 20, 500


def favor_for_rare(counts: np.ndarray) -> np.ndarray:
    """A blend tends to outvote a rare class."""
    return (counts.max() / np.maximum(counts, 1)) ** RARE_FAVOR


def caution(held_out: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Where few labels show a faint signal, a class that has most of them is the safer answer."""
    is_class = np.eye(held_out.shape[1])[labels]
    shares = is_class.mean(axis=0)
    unexplained = np.sum((held_out - is_class) ** 2) / (np.sum((shares - is_class) ** 2) + 1e-9)
    fewness = np.interp(np.log(len(labels)), np.log([_FEW_LABELS, _MANY_LABELS]), [1, 0])
    lead = np.interp(shares, _SHARES, [0, 1, 1, 0])
    return np.exp(CAUTION * fewness * min(unexplained, 1) * lead)


def correction(opinion: np.ndarray, estimated: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Moves a class's share of these rows toward both its estimated share and that of the labels.

    Either may be far off if the labels were picked, so a share that lies between them is left.
    """
    answered = softmax(SHARPNESS * opinion).mean(axis=0) + 1e-3
    low, high = np.sort([estimated, pooled_shares(counts) * (counts > 0)], axis=0)
    return (answered.clip(low, high) / answered) ** CORRECTION
