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

# Each power, and the logarithm of its prior weight.
_TEXT_POWERS = {0.0: 0.0, 0.15: -2.5, 0.3: -2.0, 0.5: -1.5, 0.75: -1.5, 1.0: -2.0, 1.4: -3.0}
_PLAIN_POWERS = {0.0: -1.5, 0.25: -2.0, 0.5: -1.5, 0.75: -1.0, 1.0: 0.0}
_NEEDED = -3.0  # The prior of the power 0, if a table has nothing else.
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


def weigh_product(
    texts: Sequence[TextCandidate], plain: tuple[Member, np.ndarray] | None, labels: np.ndarray
) -> Member:
    """`plain` is the model of the plain columns, with its held-out answers for `labels`."""
    counts = np.bincount(labels, minlength=len(texts[0].shares))
    prior = np.log((counts + 0.5) / (counts + 0.5).sum())
    ratios = [each.held_out for each in texts]
    choices = [_TEXT_POWERS if plain else _TEXT_POWERS | {0.0: _NEEDED}] * len(texts)
    if plain:
        ratios.insert(0, (np.log(plain[1] + _FLOOR) - prior) * (counts > 0))
        choices.insert(0, _PLAIN_POWERS)
    powers, idle = _likely_powers(np.array(ratios), choices, prior, labels)
    powers, idle, plain_power = powers[-len(texts) :], idle[-len(texts) :], powers[0] * bool(plain)
    is_kept = idle < 0.5
    if plain and not is_kept.any():
        return plain[0]
    is_kept[powers.argmax()] = True
    members = tuple(texts[i].member(powers[i]) for i in np.flatnonzero(is_kept).tolist())
    plain_powers = plain_power * (counts > 0)
    bias = (1 - plain_powers) * np.log(texts[int(powers.argmax())].shares)
    return ProductModel(members, plain[0] if plain else None, plain_powers, bias)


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
