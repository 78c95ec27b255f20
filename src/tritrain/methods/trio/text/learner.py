"""One column's member: the names, then the labels, then the pseudo-labels."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.views import MEANING, SAMPLE_ROWS, TERMS, sentence_encoder
from tritrain.learners.class_shares import estimate_shares, pooled_shares
from tritrain.methods.core.task import TAKEN, Sample, Step, Task
from tritrain.methods.trio.members import as_probabilities
from tritrain.methods.trio.rules import ENOUGH_LABELS
from tritrain.methods.trio.text.logistic import fit_logistic, logistic_share
from tritrain.methods.trio.text.member import Scorer, TextMember
from tritrain.methods.trio.text.names import as_phrases, name_scores, weigh_names
from tritrain.methods.trio.text.pool import Pool
from tritrain.methods.trio.text.ridge import Ridge, fit_ridge
from tritrain.methods.trio.text.self_training import (
    NEVER,
    log_odds,
    self_train,
    standardized,
    without_given,
)
from tritrain.methods.trio.text.shortcut import fit_shortcut
from tritrain.targets import UNLABELED

_LEAST_WEIGHT = 0.03
_RARE = 0.002
_USUAL_TRUST = 0.3


@dataclass(frozen=True)
class TextCandidate:
    pool: Pool
    odds: Scorer  # The logarithm of each class's odds, where the classes have these `shares`.
    shares: np.ndarray
    held_out: np.ndarray  # As the member's scores, for the tested rows, before any pseudo-label.
    believed: float  # The chance that the names tell something.
    n_pseudo_labels: int
    is_slow: bool  # Whether it runs a sentence encoder, and has terms that could stand in.
    logistic: tuple[float, Scorer] | None  # With its share.

    def step(self, member: int, labels: np.ndarray) -> Step:
        error = (
            float(np.mean((self.held_out + np.log(self.shares)).argmax(axis=1) != labels))
            if len(labels)
            else None
        )
        count = self.n_pseudo_labels
        return Step(1, member, TAKEN if count else ENOUGH_LABELS, error, count, count)

    def member(self, trust: float) -> TextMember:
        pool, prior, shortcut = self.pool, np.log(self.shares), None
        scorer = self.odds.scaled(trust, -trust * prior)
        if self.logistic:
            share, logistic = self.logistic
            scorer = scorer.scaled(1 - share) + logistic.scaled(
                share * min(trust / _USUAL_TRUST, 1)
            )
        if self.is_slow and len(pool) == SAMPLE_ROWS:
            shortcut = fit_shortcut(pool, scorer(pool.views), prior)
        return TextMember(pool.column, pool.centers, pool.stored(scorer), shortcut)


def learn_column(
    task: Task,
    column: int,
    labeled: Sample,
    tested: np.ndarray,
    others: np.ndarray,
    takes_pseudo_labels: bool,
) -> TextCandidate | None:
    """None if there is neither two labeled classes nor names to learn from.

    `tested` are the first labels, which get held-out answers.
    `others` is what the plain columns add to the log-odds of the rows of the fixed sample.
    """
    pool, n_classes = Pool.of(task.rows, column), task.n_classes
    names, believed = name_scores(task.rows, pool, as_phrases(task.names)), 0.0
    logistic = None
    has_contrast = len(np.unique(labeled.labels)) > 1
    if names is None and not has_contrast:
        return None
    if names is not None and not len(labeled):
        ridge = Ridge(names, np.empty((0, n_classes)), 0)
    else:
        views = pool.read(task.rows.take(labeled.index))
        if names is not None:
            believed, weight = weigh_names(names(views), labeled.labels)
            names = names.scaled(weight / (2 * n_classes**0.5))  # To the scale of the targets.
        ridge = fit_ridge(views, np.eye(n_classes)[labeled.labels], names, len(tested))
        if MEANING in views and (share := logistic_share(labeled.labels)):
            logistic = share, fit_logistic(views, labeled.labels, n_classes)
    estimates, codes = ridge.scorer(pool.views), task.codes[pool.index]
    is_given = codes != UNLABELED
    given = Sample(np.flatnonzero(is_given), codes[is_given])
    shares = _class_shares(labeled, ridge.held_out, estimates[~is_given], believed)
    factor, shift = standardized(estimates)
    scorer, n_pseudo_labels = ridge.scorer.scaled(factor, shift), 0
    # Pseudo-labels add less where a class has few rows in the pool, or where labels are many.
    rarest = len(pool) * shares[shares > _RARE].min(initial=1)
    keep = min(0.3 + 9 / rarest, 0.75) + len(labeled) / (2 * SAMPLE_ROWS)
    if takes_pseudo_labels and keep < 1 and not is_given.all():
        mixes = [(1 - ridge.terms_alone, (MEANING, TERMS)), (ridge.terms_alone, (TERMS,))]
        smoothers = [(w, pool.smoother(*each)) for w, each in mixes if w > _LEAST_WEIGHT]
        scorer = self_train(scorer, pool, smoothers, given, shares, keep, others)
        n_pseudo_labels = len(pool) - len(given)
    slope, bias = log_odds(without_given(scorer(pool.views), given), shares)
    held_out = (ridge.held_out * factor + shift) * slope + bias - np.log(shares)
    is_slow = sentence_encoder(task.rows, column) is not None and TERMS in pool.views
    odds = scorer.scaled(slope, bias)
    return TextCandidate(pool, odds, shares, held_out, believed, n_pseudo_labels, is_slow, logistic)


def _class_shares(
    labeled: Sample, held_out: np.ndarray, unlabeled: np.ndarray, believed: float
) -> np.ndarray:
    """A class without a label has a share as far as its name is `believed`."""
    counts = np.bincount(labeled.labels, minlength=held_out.shape[1])
    if np.count_nonzero(counts) < 2:
        return np.full(len(counts), 1 / len(counts))
    shares = pooled_shares(counts) * np.where(counts > 0, 1, believed)
    if len(unlabeled):
        answers = as_probabilities(held_out), as_probabilities(unlabeled)
        estimated = estimate_shares(answers[0], labeled.labels[: len(held_out)], answers[1])
        tested = np.bincount(labeled.labels[: len(held_out)], minlength=len(counts))
        shares *= estimated / (tested + 0.5)
    return np.maximum(shares / shares.sum(), NEVER)
