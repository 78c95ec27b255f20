"""Which pseudo-labels the members take."""

from dataclasses import dataclass

import numpy as np

from tritrain.methods.amounts.method import AmountTask
from tritrain.methods.core.rounds import Decision, MemberState, Peers
from tritrain.methods.core.task import Learner, Sample

_ENOUGH_ROWS = 120
_AGREED = 0.7  # The share of the rows that is offered.
_HEAVIEST = 0.9  # A pseudo-label always weighs less than a given one.
_LEAST_SAY = 1e-3


@dataclass(frozen=True, eq=False)
class Standing:
    """What a member's held-out answers earned it, and how many labels its pseudo-labels weigh."""

    weight: float
    held_out: np.ndarray
    pseudo_weight: float


@dataclass(frozen=True, eq=False)
class AmountTrioRules:
    """Two members offer their weighted mean, on the rows where they are closest to each other."""

    task: AmountTask
    standings: dict[Learner, Standing]

    def pair_error(self, peers: Peers) -> float | None:
        """The pair's mean held-out error, as a share of the labels' range."""
        answers = self._mean(peers, [self.standings[peer.learner].held_out for peer in peers])
        return self.task.disagreement(answers, self.task.labeled.labels)

    def decide(self, state: MemberState, peers: Peers, error: float) -> Decision:
        standing, room = self.standings[state.learner], _ENOUGH_ROWS - len(self.task.labeled)
        if room <= 0:
            return Decision(outcome="there are so many labels that pseudo-labels would add nothing")
        if not standing.pseudo_weight:
            return Decision(outcome="it only teaches")
        answers = [peer.on_probe[:, 0] for peer in peers]
        gaps = np.abs(answers[0] - answers[1]) / self.task.span
        agreed = np.argsort(gaps.round(7), kind="stable")[: int(np.ceil(_AGREED * len(gaps)))]
        offer = Sample(self.task.unlabeled, self._mean(peers, answers))[np.sort(agreed)]
        taken = offer.draw(room, self.task.rng)
        each = np.full(len(taken), min(standing.pseudo_weight / len(taken), _HEAVIEST))
        return Decision(Sample(taken.index, taken.labels, each), offered=len(offer))

    def _mean(self, peers: Peers, answers: list[np.ndarray]) -> np.ndarray:
        weights = [self.standings[peer.learner].weight + _LEAST_SAY for peer in peers]
        return np.average(answers, axis=0, weights=weights)
