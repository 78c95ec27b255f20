"""TDDC: algorithm 3 of Wang and Chen (2022). `docs/tddc.md` gives our readings of it."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar

from tritrain.learners.divergence import divergence
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Average, TreeLearner, Vote, choose_learners
from tritrain.methods.core.parameters import POSITIVE, SWITCH, Allowed, one_of, whole_number
from tritrain.methods.core.rounds import Decision, MemberState, run_rounds
from tritrain.methods.core.task import Learner, Result, Sample, Task
from tritrain.methods.decorate import Decorator, Trial, decorate, error_rate
from tritrain.methods.tri_training.classic import TriTrainingRules
from tritrain.methods.tri_training.credibility import Credibility

_MAX_DRAWS = 10


class TDDCRules(TriTrainingRules):
    """Tri-training's rules, with the cap and the credibility check of section 3.3."""

    def __init__(self, task: Task, cap: bool, credibility: bool) -> None:
        super().__init__(task)
        self._cap, self._checks_credibility = cap, credibility
        self._best_score = 0.0

    @cached_property
    def _credibility(self) -> Credibility:
        return Credibility(self.task)

    def vet(self, offer: Sample, size: int) -> Decision:
        if self._cap:
            size = min(size, len(self.task.labeled))
        if not self._checks_credibility:
            return super().vet(offer, size)
        scores = []
        for _ in range(_MAX_DRAWS if size < len(offer) else 1):  # All of them is the only draw.
            drawn = offer.draw(size, self.task.rng)
            scores.append(self._credibility.score(drawn))
            if scores[-1] >= self._best_score:
                self._best_score = scores[-1]
                return Decision(drawn, offered=len(offer), credibility=scores[-1])
        outcome = "no draw of rows passed the credibility check"
        return Decision(outcome=outcome, offered=len(offer), credibility=max(scores))


@dataclass(eq=False, repr=False, kw_only=True)
class TDDCClassifier(SemiSupervisedClassifier):
    """Tri-training with a DECORATE start, a diversity test and a credibility check.

    Parameters
    ----------
    estimator : classifier or list of three, default=None
        The members. None is the built-in decision tree.
    artificial_share : float, default=0.2
        The paper's S: artificial rows in a DECORATE trial, as a share of the real ones.
    max_trials : int, default=50
        The paper's I: the most DECORATE trials at the start.
    diversity : bool, default=True
        Require each starting member to diverge from the others at least as much as the last did.
    divergence : {"rows", "classes"}, default="rows"
        The Jensen-Shannon divergence between each row's probabilities, averaged, or between
        the histograms of predicted classes.
    cap : bool, default=True
        Give a member no more pseudo-labels than there are labels.
    credibility : bool, default=True
        Take pseudo-labels only if propagating them recovers known labels as well as ever before.
    rebuild : bool, default=True
        If the rounds have made the members alike, give each one more DECORATE trial.
    max_iter, unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Wang and Chen, "Tri-training algorithm based on DECORATE ensemble learning and credibility
    assessment", Computer Science 49(6), 2022.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> few = [label if row % 5 == 0 else None for row, label in enumerate(y)]
    >>> TDDCClassifier(random_state=0).fit(X, few).score(X, y) > 0.85
    True
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "artificial_share": POSITIVE,
        "max_trials": whole_number(1),
        "divergence": one_of("rows", "classes"),
        **dict.fromkeys(["diversity", "cap", "credibility", "rebuild"], SWITCH),
    }

    estimator: Any = field(default=None, kw_only=False)
    artificial_share: float = 0.2
    max_trials: int = 50
    diversity: bool = True
    divergence: str = "rows"
    cap: bool = True
    credibility: bool = True
    rebuild: bool = True
    max_iter: int = 50

    def _learn(self, task: Task) -> Result:
        learners = choose_learners(task, self.estimator, [TreeLearner()] * 3)
        states, trials = decorate(
            task, learners, self.max_trials, self.artificial_share, self.diversity, self.divergence
        )
        for learner in learners[len(states) :]:
            states.append(self._stand_in(task, learner, states, trials))
        accepted = [trial.diversity for trial in trials if trial.kept]
        least_at_start = min(accepted or self._divergences(states))

        log = run_rounds(task, states, TDDCRules(task, self.cap, self.credibility), self.max_iter)

        if self.rebuild and sum(self._divergences(states)) < 3 * least_at_start:
            states = [self._rebuilt(task, state) for state in states]
        return log.result(Vote(tuple(state.member for state in states)))

    def _stand_in(
        self, task: Task, learner: Learner, states: list[MemberState], trials: list[Trial]
    ) -> MemberState:
        """For a place left when the trials ran out: the most diverse rejected candidate."""
        spare = [
            trial
            for trial in trials
            if trial.candidate.learner is learner and trial.candidate not in states
        ]
        if spare:
            return max(spare, key=lambda trial: trial.diversity).candidate
        decorator = Decorator(task, task.labeled_rows, task.labeled.labels, self.artificial_share)
        return next(decorator.candidates(learner, Average(tuple(s.member for s in states))))

    def _divergences(self, states: list[MemberState]) -> list[float]:
        pairs = combinations(states, 2)
        return [divergence(a.on_probe, b.on_probe, self.divergence) for a, b in pairs]

    def _rebuilt(self, task: Task, state: MemberState) -> MemberState:
        """One DECORATE trial on the member's own training rows."""
        own = task.labeled + state.pseudo_labels
        decorator = Decorator(task, task.rows.take(own.index), own.labels, self.artificial_share)
        candidate = next(decorator.candidates(state.learner, state.member))
        labels = task.labeled.labels
        with_candidate = error_rate(state.on_labeled + candidate.on_labeled, labels)
        return candidate if with_candidate <= error_rate(state.on_labeled, labels) else state
