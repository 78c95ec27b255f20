"""DECORATE: algorithms 1 and 2 of Wang and Chen (2022)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.divergence import divergence
from tritrain.methods.artificial import RowInventor, contrary_labels
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Average, TreeLearner, choose_learners
from tritrain.methods.core.parameters import POSITIVE, SWITCH, Allowed, one_of, whole_number
from tritrain.methods.core.rounds import MemberState
from tritrain.methods.core.task import Learner, Member, Result, Sample, Step, Task

_ROWS_AT_ONCE = 256


class Decorator:
    """Fits candidates on real rows plus artificial ones that contradict an ensemble."""

    def __init__(self, task: Task, rows: Rows, labels: np.ndarray, share: float) -> None:
        self._task, self._rows, self._labels = task, rows, labels
        self._inventor = RowInventor(rows)
        self.n_artificial = max(1, int(share * len(rows) + 1e-9))

    def candidates(self, learner: Learner, ensemble: Member) -> Iterator[MemberState]:
        """One after another. After the first, rows are invented for many trials at once."""
        task, size, n_trials = self._task, self.n_artificial, 1
        index = np.arange(len(self._rows) + size)
        while True:
            invented = self._inventor.draw(n_trials * size, task.rng)
            contrary = contrary_labels(ensemble.probabilities(self._rows.like(invented)), task.rng)
            for start in range(0, len(invented), size):
                rows = self._rows.extend(invented[start : start + size])
                labels = np.concatenate([self._labels, contrary[start : start + size]])
                member = learner.fit(rows, Sample(index, labels), task.n_classes, task.rng)
                yield MemberState(task, learner, member)
            n_trials = max(1, _ROWS_AT_ONCE // size)


def error_rate(probabilities: np.ndarray, labels: np.ndarray) -> float:
    return np.count_nonzero(probabilities.argmax(axis=1) != labels) / len(labels)


@dataclass(frozen=True)
class Trial:
    candidate: MemberState
    error: float | None  # Not measured once the diversity test has failed.
    diversity: float
    kept: bool


def decorate(
    task: Task,
    learners: Sequence[Learner],
    max_trials: int,
    share: float,
    diversity: bool,
    between: str,
) -> tuple[list[MemberState], list[Trial]]:
    """Grow an ensemble of up to one member per learner. `diversity` makes it algorithm 2."""
    labels = task.labeled.labels
    first = MemberState(task, learners[0], task.fit_each(learners[:1], [task.labeled])[0])
    ensemble, on_labeled, on_probe = [first], first.on_labeled, first.on_probe
    error, least_diversity = error_rate(on_labeled, labels), 0.0
    decorator = Decorator(task, task.labeled_rows, labels, share)
    trials: list[Trial] = []
    for learner in learners[1:]:
        members, mean = Average(tuple(s.member for s in ensemble)), on_probe / len(ensemble)
        n_left = max(max_trials - 1 - len(trials), 0)
        for candidate in islice(decorator.candidates(learner, members), n_left):
            spread = divergence(candidate.on_probe, mean, between)
            if diversity and spread < least_diversity:
                trials.append(Trial(candidate, None, spread, kept=False))
                continue
            new_error = error_rate(on_labeled + candidate.on_labeled, labels)
            trials.append(Trial(candidate, new_error, spread, kept=new_error <= error))
            if new_error <= error:
                ensemble.append(candidate)
                on_labeled, on_probe = (
                    on_labeled + candidate.on_labeled,
                    on_probe + candidate.on_probe,
                )
                error, least_diversity = new_error, spread
                break
    return ensemble, trials


@dataclass(eq=False, repr=False, kw_only=True)
class DecorateClassifier(SemiSupervisedClassifier):
    """An ensemble made diverse by artificial rows whose labels contradict it.

    It takes no pseudo-labels. Only the diversity test looks at the unlabeled rows.

    Parameters
    ----------
    estimator : classifier or list of `n_estimators`, default=None
        The members. None is the built-in decision tree.
    n_estimators : int, default=15
        The most members.
    max_iter : int, default=50
        The most trials, of which the first member is one. `history_` has a round for each other.
    artificial_share : float, default=1.0
        Artificial rows in a trial, as a share of the labeled rows.
    diversity : bool, default=False
        Also require each member to diverge from the ensemble at least as much as the last did.
    divergence : {"rows", "classes"}, default="rows"
        The Jensen-Shannon divergence between each row's probabilities, averaged, or between
        the histograms of predicted classes.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Melville and Mooney, "Creating diversity in ensembles using artificial data",
    Information Fusion 6(1), 2005.
    """

    takes_pseudo_labels = False
    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_estimators": whole_number(1),
        "artificial_share": POSITIVE,
        "diversity": SWITCH,
        "divergence": one_of("rows", "classes"),
    }

    estimator: Any = field(default=None, kw_only=False)
    n_estimators: int = 15
    max_iter: int = 50
    artificial_share: float = 1.0
    diversity: bool = False
    divergence: str = "rows"

    def _learn(self, task: Task) -> Result:
        learners = choose_learners(task, self.estimator, [TreeLearner()] * self.n_estimators)
        ensemble, trials = decorate(
            task, learners, self.max_iter, self.artificial_share, self.diversity, self.divergence
        )
        history, position = [], 1
        for number, trial in enumerate(trials, 1):
            outcome = "the candidate was kept" if trial.kept else "the candidate was rejected"
            history.append(Step(number, position, outcome, trial.error, diversity=trial.diversity))
            position += trial.kept
        model = Average(tuple(state.member for state in ensemble))
        is_full = len(ensemble) == len(learners)
        return Result(model, len(trials) + 1, "no_change" if is_full else "max_iter", history)
