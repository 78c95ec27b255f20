"""Whether the unlabeled rows helped.

The two fits differ on few rows, so a count of held-out answers rests on a handful of labels. The
unlabeled rows show exactly where the fits differ, and all the labels show which fit to believe
there. The two readings are weighted by their precision, so with many labels the count prevails.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import softmax

from tritrain.trust.estimates.accuracy import effective_size

_Z = 1.2816  # An 80% interval.
_BELIEFS = np.linspace(0, 1, 21)
_MISJUDGED = 0.15  # The error of the second reading, as a share of the rows where the fits differ.
_LEAST_ERROR = 0.01  # Another seed moves the gap by about this much.


@dataclass(frozen=True)
class Verdict:
    """The accuracy gained from the unlabeled rows, as a fraction, and its 80% interval.

    The word is "cannot tell" if the interval holds 0. The figures are None if none were measured.
    """

    word: Literal["helped", "hurt", "cannot tell"] = "cannot tell"
    gap: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True, eq=False)
class Answers:
    """One fit's calibrated probabilities, for the held-out rows and for some unlabeled ones."""

    held_out: np.ndarray
    unlabeled: np.ndarray


def too_alike(with_unlabeled: np.ndarray, without: np.ndarray) -> Verdict | None:
    """If two fits differ on so few unlabeled rows that no labels could tell them apart."""
    differing = np.mean(with_unlabeled.argmax(axis=1) != without.argmax(axis=1))
    if differing > _Z * _LEAST_ERROR:
        return None
    reach = _Z * float(np.sqrt(differing**2 + differing / len(without) + _LEAST_ERROR**2))
    return Verdict("cannot tell", 0.0, -reach, reach)


def judge(
    with_unlabeled: Answers, without: Answers, labels: np.ndarray, units: np.ndarray
) -> Verdict:
    """Compare the two fits."""
    differing = np.mean(with_unlabeled.unlabeled.argmax(axis=1) != without.unlabeled.argmax(axis=1))
    gains = np.subtract(
        *(fit.held_out.argmax(axis=1) == labels for fit in (with_unlabeled, without)), dtype=float
    )
    size = effective_size(gains, units)
    counted_variance = max(differing, np.mean(gains**2), 1 / size) / size
    foreseen, foreseen_variance = _foresee(with_unlabeled, without, labels, size / len(labels))
    foreseen_variance += (_MISJUDGED * differing) ** 2

    trust = foreseen_variance / (foreseen_variance + counted_variance)
    gap = float(trust * gains.mean() + (1 - trust) * foreseen)
    variance = trust * counted_variance + differing / len(without.unlabeled) + _LEAST_ERROR**2
    reach = _Z * float(np.sqrt(variance))
    if abs(gap) <= reach:
        return Verdict("cannot tell", gap, gap - reach, gap + reach)
    return Verdict("helped" if gap > 0 else "hurt", gap, gap - reach, gap + reach)


def _foresee(
    first: Answers, second: Answers, labels: np.ndarray, label_worth: float
) -> tuple[float, float]:
    """The gap's mean and variance, if the truth is an unknown blend of the fits' probabilities."""
    rows = np.arange(len(first.unlabeled))
    own, other = first.unlabeled.argmax(axis=1), second.unlabeled.argmax(axis=1)
    gaps = np.zeros(len(_BELIEFS))
    # The floor: a label that both fits rule out says nothing of the blend.
    chances = np.full((len(_BELIEFS), len(labels)), 0.01)
    for fit, belief in ((first, _BELIEFS), (second, 1 - _BELIEFS)):
        gaps += belief * np.mean(fit.unlabeled[rows, own] - fit.unlabeled[rows, other])
        chances += np.outer(belief, fit.held_out[np.arange(len(labels)), labels])
    posterior = softmax(label_worth * np.log(chances).sum(axis=1))
    mean = posterior @ gaps
    return float(mean), float(posterior @ (gaps - mean) ** 2)
