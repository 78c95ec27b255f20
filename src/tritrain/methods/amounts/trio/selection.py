"""The members as fitted on the given labels, and what their held-out answers earn them."""

from dataclasses import dataclass

import numpy as np

from tritrain.learners.linear.gaussian_process import likeliest_variances
from tritrain.learners.softmax import softmax
from tritrain.methods.amounts.method import AmountTask
from tritrain.methods.amounts.trio.basis import Basis
from tritrain.methods.amounts.trio.members import ForestLearner, ProcessLearner
from tritrain.methods.amounts.trio.scale import Scale
from tritrain.methods.core.task import Member

_PROCESS_PRIOR, _FOREST_PRIOR = 2.0, 0.6
_TRUST_IN_ERRORS = 0.7  # Below 1, since the labels also chose the process's variances.
_TRUST_IN_SCALES = 0.67
_AGAINST_LOGARITHMS = 1.0
_REACH_DOWN, _REACH_UP = 0.5, 1.5  # In ranges of the labels.
_MOST_TUNED = 300
_MOST_WEIGHED = 2000
_MIXTURES = 400
_NEGLIGIBLE = 0.03


@dataclass(frozen=True, eq=False)
class Candidate:
    learner: ProcessLearner | ForestLearner
    member: Member
    held_out: np.ndarray
    weight: float


def fit_candidates(task: AmountTask, basis: Basis) -> list[Candidate]:
    """A process for each likely scale, then the greedy and the random forest.

    The labeled rows come first in the task, in random order.
    """
    amounts = task.labeled.labels
    tuned, prior = amounts[:_MOST_TUNED], basis.prior(task.rows)
    inputs = basis(task.rows).take(slice(len(tuned)))
    learners: list[ProcessLearner | ForestLearner] = []
    merits = []
    for scale in Scale.candidates(amounts):
        variances, evidence = likeliest_variances(inputs, scale.scores(tuned), prior)
        learners.append(ProcessLearner(basis, scale, variances))
        gain = evidence + scale.log_stretch(tuned)
        merit = _TRUST_IN_SCALES * gain / len(tuned) ** 0.5
        merits.append(merit - _AGAINST_LOGARITHMS * (scale.pole is not None))
    priors = [*_PROCESS_PRIOR * softmax(np.array(merits)).clip(0.05), *[_FOREST_PRIOR] * 2]
    learners += [ForestLearner(greedy=True), ForestLearner(greedy=False)]
    fits = task.map(
        lambda job: job[0].fit_and_test(task.rows, task.labeled, job[1]),
        zip(learners, task.rng.spawn(len(learners)), strict=True),
    )
    answers = np.array([held_out for _, held_out in fits]).clip(*bounds(amounts))
    weights = _weigh(answers[:, :_MOST_WEIGHED], amounts[:_MOST_WEIGHED], np.array(priors))
    members = [member for member, _ in fits]
    return list(map(Candidate, learners, members, answers, weights.tolist()))


def bounds(amounts: np.ndarray) -> tuple[float, float]:
    """How far past the labels an answer may go. It never has a sign that no label has."""
    low, high = float(amounts.min()), float(amounts.max())
    below, above = low - _REACH_DOWN * (high - low), high + _REACH_UP * (high - low)
    return max(below, low / 4) if low >= 0 else below, min(above, high / 4) if high <= 0 else above


def _weigh(answers: np.ndarray, amounts: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """The posterior mean of a mixture's weights, under a Dirichlet prior and normal errors."""
    mixtures = np.random.default_rng(0).dirichlet(priors.round(2), _MIXTURES)
    missed = (answers - amounts) / (np.ptp(amounts) or 1)
    errors = np.einsum("ij,ij->i", mixtures @ (missed @ missed.T), mixtures)
    weights = softmax(-_TRUST_IN_ERRORS * len(amounts) / 2 * np.log(errors + 1e-12)) @ mixtures
    weights[weights < _NEGLIGIBLE] = 0
    return weights / weights.sum()
