"""The audit's promise: a confidence above which at most a given share of the answers is wrong.

Thresholds are tested from the strictest down, each exactly, until one fails (Learn then Test:
Angelopoulos and others, 2021). The order is fixed before any audited label is looked at.
"""

from dataclasses import dataclass

import numpy as np
import scipy

RISK = 0.05

_OPTIMISM = 0.7  # The surest rows are usually right more often than their confidence says.
_MOST_STEPS = 60


@dataclass(frozen=True)
class Promise:
    """`threshold` is None if the audit vouches for no row."""

    max_error: float
    audited: int
    skipped: int
    threshold: float | None
    more_needed: int | None  # Audit labels, for a promise. None if none seems within reach.


def make_promise(
    confidence: np.ndarray,
    is_wrong: np.ndarray,
    others: np.ndarray,
    scale: float,
    max_error: float,
) -> Promise:
    """The first two are for a random sample that the model never saw.

    `others` are the confidences of the rows to fill in, each of which stands for `scale` rows.
    """
    order = np.argsort(-confidence, kind="stable")
    confidence, errors = confidence[order], is_wrong[order].cumsum()
    sizes = np.flatnonzero(np.diff(confidence, append=-1) < 0) + 1  # Ties stay together.
    thresholds = np.append(confidence[:-1], 0)[sizes - 1] if len(sizes) else np.zeros(0)
    covered = scale * (len(others) - np.sort(others).searchsorted(thresholds))
    allowed = _allowed_errors(sizes, covered, max_error)
    # A test is worth making only where one more error is allowed than before, and at the end.
    is_step = allowed > np.maximum.accumulate(np.append(-1, allowed))[:-1]
    is_step[-1:] = allowed[-1:] >= 0
    steps = np.flatnonzero(is_step)
    steps = steps[:: -(len(steps) // _MOST_STEPS + 1)][::-1]
    threshold = None
    if len(steps):
        expected = _OPTIMISM * np.cumsum(1 - confidence)[sizes[steps] - 1]
        for step in steps[np.argmax(scipy.stats.poisson.cdf(allowed[steps], expected).round(3)) :]:
            if errors[sizes[step] - 1] > allowed[step]:
                break
            threshold = float(thresholds[step])
    needed = (
        0
        if threshold is not None or not len(others)
        else _more_needed(confidence, errors, others, max_error)
    )
    return Promise(max_error, len(confidence), 0, threshold, needed)


def _allowed_errors(audited: np.ndarray, covered: np.ndarray, max_error: float) -> np.ndarray:
    """The most errors that would be surprising if too many of the covered rows were wrong."""
    too_many = np.floor(max_error * covered + 1e-9) + 1
    allowed = scipy.stats.binom.ppf(RISK, audited, max_error).astype(int)
    total = np.maximum(np.rint(covered), too_many) + audited
    for _ in range(int(allowed.max(initial=0)) + 1):
        chance = scipy.stats.hypergeom.cdf(allowed, total, too_many + allowed, audited)
        if not (is_over := (chance > RISK) & (allowed >= 0)).any():
            break
        allowed -= is_over
    return allowed


def _more_needed(
    confidence: np.ndarray, errors: np.ndarray, others: np.ndarray, max_error: float
) -> int | None:
    """The audit with which the surest rows would more likely pass than not."""
    doubts = np.sort(1 - others)
    cuts = np.unique(np.linspace(0.1, 1, 19) * len(doubts)).astype(int).clip(1)[:, None]
    seen = np.sum(1 - confidence <= doubts[cuts - 1], axis=1, keepdims=True)
    guess = _OPTIMISM * doubts.cumsum()[cuts - 1] / cuts
    rates = (50 * guess + np.append(0, errors)[seen]) / (50 + seen)
    more = np.unique(np.geomspace(20, 10 * len(others) + 100, 80).astype(int))
    added = np.rint(more * cuts / len(doubts)).astype(int)
    allowed = scipy.stats.binom.ppf(RISK, seen + added, max_error) - 1 - np.append(0, errors)[seen]
    passes = (scipy.stats.binom.cdf(allowed, added, rates) > 0.75).any(axis=0) & (
        more < len(others)
    )
    fewest = int(np.ceil(np.log(RISK) / np.log1p(-max_error))) - len(confidence)  # With no error.
    return int(more[passes.argmax()]) if passes.any() else fewest if fewest > 0 else None
