"""The one round loop: each member is offered pseudo-labels by its peers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tritrain.learners.threads import cached_property
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.task import NO_ROWS, TAKEN, Learner, Member, Sample, Task


@dataclass(eq=False)
class MemberState:
    """A member, the pseudo-labels it was last fitted on, and its opinions, each found once."""

    task: Task
    learner: Learner
    member: Member
    pseudo_labels: Sample = NO_ROWS
    last_error: float = 0.5  # Its peers' error when they offered those.

    @cached_property
    def on_labeled(self) -> np.ndarray:
        return self.member.probabilities(self.task.labeled_rows)

    @cached_property
    def on_probe(self) -> np.ndarray:
        return self.member.probabilities(self.task.probe)

    @cached_property
    def votes(self) -> np.ndarray:
        """Its class, or its amount, for each unlabeled row."""
        return self.task.votes(self.member)[self.task.unlabeled]


Peers = list[MemberState]  # All the other members.


@dataclass(frozen=True)
class Decision:
    """What became of an offer: the rows taken, or in plain words why none were."""

    pseudo_labels: Sample = NO_ROWS
    outcome: str = TAKEN
    offered: int = 0
    credibility: float | None = None


class Rules(Protocol):
    """What sets one form of tri-training apart from another."""

    def pair_error(self, peers: Peers) -> float | None:
        """How often the pair is wrong, or None if that cannot be measured."""

    def decide(self, state: MemberState, peers: Peers, error: float) -> Decision:
        """Which rows the pair offers, and which of them pass the vetting."""


def run_rounds(task: Task, states: list[MemberState], rules: Rules, max_iter: int) -> RoundLog:
    """Examine every member, refit in `states` those that took rows, and stop when none did."""
    log = RoundLog(task, max_iter)
    for _ in log.until_no_change():
        taken: dict[int, tuple[Sample, float]] = {}
        for position, state in enumerate(states):
            peers = states[position + 1 :] + states[:position]
            error = rules.pair_error(peers)
            if error is None:
                decision = Decision(outcome="the other two members never agree on a labeled row")
            else:
                decision = rules.decide(state, peers, error)
                if len(decision.pseudo_labels):
                    taken[position] = (decision.pseudo_labels, error)
            others = sum((peer.on_probe for peer in peers[1:]), peers[0].on_probe) / len(peers)
            diversity = task.disagreement(state.on_probe, others)
            counts = decision.offered, len(decision.pseudo_labels)
            log.note(position, *counts, decision.outcome, error, decision.credibility, diversity)
        members = task.fit_each(
            (states[position].learner for position in taken),
            (task.labeled + rows for rows, _ in taken.values()),
        )
        for position, member in zip(taken, members, strict=True):
            states[position] = MemberState(task, states[position].learner, member, *taken[position])
    return log
