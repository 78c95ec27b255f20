"""What the classes' names say of each row, before any label."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from tritrain.features.rows import Rows
from tritrain.features.views import MEANING, TERMS, sentence_encoder
from tritrain.learners.class_shares import pooled_shares, with_shares
from tritrain.learners.softmax import softmax
from tritrain.methods.trio.text.member import Scorer
from tritrain.methods.trio.text.pool import Pool
from tritrain.methods.trio.text.self_training import standardized

_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\x00-\x7f]")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROUNDS = 3
_SHARPNESS, _FINAL_SHARPNESS = 2.0, 1.5
_SLOPES = np.array([0, 0.4, 1, 2])
_LOG_PRIORS = np.array([0, -0.3, -0.7, -1.5])  # Rows picked for doubt show a low slope.


def as_phrases(names: Sequence[object] | np.ndarray | None) -> tuple[str, ...] | None:
    """The names as words, or None if they are codes that only digits or a letter tell apart.

    >>> as_phrases(["card_lost", "TopUp"])
    ('card lost', 'Top Up')
    >>> as_phrases(["C7", "C8"]), as_phrases(["type A", "type B"])
    (None, None)
    """
    if names is None or not all(isinstance(name, str) for name in names):
        return None
    phrases = tuple(
        " ".join(_CAMEL.sub(" ", str(name)).replace("_", " ").split()) for name in names
    )
    wordings = {tuple(_WORD.findall(phrase.lower())) for phrase in phrases}
    return phrases if len(wordings - {()}) > len(phrases) / 2 else None


def name_scores(rows: Rows, pool: Pool, phrases: tuple[str, ...] | None) -> Scorer | None:
    """How near each row lies to each name, sharpened by the clusters that the rows form."""
    encoder = sentence_encoder(rows, pool.column)
    if encoder is None or phrases is None:
        return None

    def build() -> Scorer:
        vectors = encoder.encode(pa.array(phrases)).astype(float)
        nearness = Scorer(
            {MEANING: pool.along(vectors - vectors.mean(axis=0))}, np.zeros(len(phrases))
        )
        nearness = nearness.scaled(*standardized(nearness(pool.views), evenly=1))
        scores = first = nearness(pool.views)
        smoother = pool.smoother(MEANING, TERMS)
        for _ in range(_ROUNDS):
            beliefs = softmax(_SHARPNESS * scores)
            goal = np.sqrt(beliefs.mean(axis=0))  # Halfway to equal shares.
            beliefs = with_shares(beliefs, goal / goal.sum())
            smoothed = smoother.leave_one_out(beliefs)
            factor, shift = standardized(smoothed, evenly=1)
            scores = (first + smoothed * factor + shift) / 2
        both = nearness + smoother.fit(beliefs).scaled(factor, shift)
        both = both.scaled(*standardized(both(pool.views), evenly=1))
        estimates = Scorer({}, np.zeros(len(phrases)), both.scaled(_FINAL_SHARPNESS), 1.0)
        return estimates.scaled(*standardized(estimates(pool.views), evenly=0))

    return rows.cached(("names", pool.column, phrases), build)


def weigh_names(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Given their scores for the labeled rows: the chance that they tell something, and a weight.

    One label a class can neither judge the names nor do without them, so they then count in full.
    """
    counts = np.bincount(labels, minlength=scores.shape[1])
    scarcity = np.clip(2.5 - counts.mean(), 0, 1.5)
    chances = softmax(_SLOPES[:, None, None] * scores + np.log(pooled_shares(counts)))
    fits = np.log(chances[:, np.arange(len(labels)), labels] + 1e-300).sum(axis=1)
    believed = 1 - softmax(fits + _LOG_PRIORS + 4 * scarcity * (_SLOPES > 0))[0]
    return believed, believed * (1 + 2 * scarcity)
