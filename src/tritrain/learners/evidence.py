"""How well held-out answers fit their labels, whatever the scale of the answers."""

import numpy as np

from tritrain.learners.softmax import softmax

_SLOPES = np.geomspace(1.5, 20, 7)
_USUAL_SLOPE = 4


def evidence(answers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each candidate's answers, the labels' log-likelihood at the slope that suits it best."""
    return _fits(answers, labels).max(axis=0)


def likely_slope(answers: np.ndarray, labels: np.ndarray) -> float:
    """The slope that makes softmax(slope × answers) as sure as it deserves to be."""
    return float(softmax(_fits(answers[None], labels)[:, 0]) @ _SLOPES)


def _fits(answers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Per slope and candidate: the log of the slope's prior and of the labels' likelihood."""
    # Nothing can get the only row of a class right once it is held out.
    rows = np.flatnonzero(np.bincount(labels)[labels] > 1)
    gaps = np.ascontiguousarray(np.moveaxis(answers[:, rows], 2, 0))
    gaps -= answers[:, rows, labels[rows]]
    fits = [-np.log(np.exp(slope * gaps).sum(axis=0)).sum(axis=1) for slope in _SLOPES]
    return np.array(fits) - np.log(_SLOPES / _USUAL_SLOPE)[:, None] ** 2
