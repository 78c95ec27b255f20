"""Weighs each column of text against the others and the plain columns, by held-out evidence.

The parts' likelihood ratios multiply, each to a power that the labels bear out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.softmax import softmax
from tritrain.methods.core.task import Member
from tritrain.methods.trio.text.learner import TextCandidate
from tritrain.methods.trio.text.member import TextMember

# Each power, and the logarithm of its prior weight. That of 0 comes first.
_GRID = 0.1 * 1.35 ** np.arange(11)
_TEXT_POWERS = {0.0: 0.0} | dict(zip(_GRID, -2 - np.log(_GRID / 0.55) ** 2, strict=True))
_PLAIN_POWERS = {0.0: -1.5, 0.25: -2, 0.5: -1.5, 0.75: -1, 1.0: 0, 1.5: -2, 2.2: -3, 3.2: -4}
_MOST_IDLE = 0.55  # A text that is likelier than this to be useless is left out.
_NEEDED = -3.0  # The prior of the power 0, if a table has nothing else.
_FIRMNESS = 0.9
_FLOOR = 1e-12


@dataclass(frozen=True, eq=False)
class ProductModel:
    texts: tuple[TextMember, ...]
    plain: Member | None
    plain_powers: np.ndarray  # Per class: 0 for one that only its name speaks for.
    bias: np.ndarray

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        scores = np.tile(self.bias, (len(rows), 1))
        for member in self.texts:
            scores += member.scores(rows)
        if self.plain is not None:
            scores += self.plain_powers * np.log(self.plain.probabilities(rows) + _FLOOR)
        return softmax(scores)


def log_ratios(chances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How much likelier than among the labels each class is. Nothing is said of one without any."""
    counts = np.bincount(labels, minlength=chances.shape[1])
    return np.log((chances + _FLOOR) * len(labels) / np.maximum(counts, 1)) * (counts > 0)


def weigh_product(
    texts: Sequence[TextCandidate], plain: np.ndarray | None, labels: np.ndarray
) -> ProductModel:
    """The texts that earn a place. `plain` are held-out answers, whose model is yet to be added."""
    counts = np.bincount(labels, minlength=len(texts[0].shares))
    ratios, choices = [each.held_out for each in texts], [_TEXT_POWERS] * len(texts)
    if plain is not None:
        ratios, choices = [log_ratios(plain, labels), *ratios], [_PLAIN_POWERS, *choices]
    elif len(texts) == 1:
        choices = [_TEXT_POWERS | {0.0: _NEEDED}]
    powers, idle = _likely_powers(np.array(ratios), choices, np.log(counts + 0.5), labels)
    plain_powers = powers[0] * (counts > 0) * (plain is not None)
    powers, idle = powers[-len(texts) :], idle[-len(texts) :]
    best, is_kept, firm = int(powers.argmax()), idle < _MOST_IDLE, 0.0
    if plain is None:
        # Labels picked for doubt make any model look useless, but the names still speak for it.
        is_kept[best], believed = True, texts[best].believed
        powers[best], idle[best] = max(powers[best], 0.3 * believed), idle[best] * (1 - believed)
        # A low power moves answers toward the common class. That is right for a useless text, but
        # the held-out answers of a useful one come before its pseudo-labels, and understate it.
        firm = _FIRMNESS * (1 - idle[best]) * max(1 - powers[is_kept].sum(), 0)
    members = tuple(texts[i].member(powers[i]) for i in np.flatnonzero(is_kept).tolist())
    bias = (1 - plain_powers - firm) * np.log(texts[best].shares)
    return ProductModel(members, None, plain_powers, bias)


def _likely_powers(
    ratios: np.ndarray, choices: list[dict[float, float]], prior: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each part's mean power given the others', and the chance that its power is 0."""
    # Nothing can get the only row of a class right once it is held out.
    rows = np.flatnonzero((np.bincount(labels)[labels] > 1) & (len(set(labels)) > 1))
    ratios, own = ratios[:, rows], (slice(None), np.arange(len(rows)), labels[rows])
    powers, idle = np.zeros(len(ratios)), np.zeros(len(ratios))
    for part in [*range(len(ratios))] * 3:
        powers[part], grid = 0, np.array(list(choices[part]))
        scores = prior + np.tensordot(powers, ratios, 1) + grid[:, None, None] * ratios[part]
        fits = np.log(softmax(scores)[own] + _FLOOR).sum(axis=1)
        chances = softmax(fits + list(choices[part].values()))
        powers[part], idle[part] = chances @ grid, chances[0]
    return powers, idle
