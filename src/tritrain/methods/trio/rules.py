"""Which pseudo-labels Trio's members take."""

import numpy as np

from tritrain.learners.class_shares import estimate_shares, pooled_shares, with_shares
from tritrain.learners.softmax import softmax
from tritrain.methods.core.rounds import Decision, MemberState, Peers
from tritrain.methods.core.task import Sample, Task
from tritrain.methods.trio.class_weights import SHARPNESS
from tritrain.methods.trio.selection import Chosen, held_out, tested

SUREST = 0.7  # The share of each class that is offered.
PULL = 0.8  # How far the pseudo-labels' class shares move toward the estimated ones.
ENOUGH_LABELS = "there are so many labels that pseudo-labels would add nothing"

_HEAVIEST = 0.9  # A pseudo-label always weighs less than a given one.


class TrioRules:
    """The members' weighted opinion labels the rows, and the surest of each class are offered."""

    def __init__(self, task: Task, ensemble: list[Chosen]) -> None:
        self.task, self.ensemble, self.labels = task, ensemble, tested(task).labels
        self.chosen = {id(each.learner): each for each in ensemble}
        self.counts = np.bincount(self.labels, minlength=task.n_classes)
        self.shares: np.ndarray | None = None

    def pair_error(self, peers: Peers) -> float | None:
        """The error of the peers' held-out answers, as they were before any pseudo-label."""
        answers = held_out(self.chosen[id(peer.learner)] for peer in peers)
        return float(np.mean(answers.argmax(axis=1) != self.labels))

    def decide(self, state: MemberState, peers: Peers, error: float) -> Decision:
        part = self.chosen[id(state.learner)].part
        room = part.most_rows - len(self.task.labeled)
        if room <= 0:
            return Decision(outcome=ENOUGH_LABELS)
        on_probe = {id(each.learner): each.on_probe for each in (state, *peers)}
        weights = [each.weight for each in self.ensemble]
        offer = self._offer(np.tensordot(weights, [on_probe[key] for key in self.chosen], 1))
        taken = offer.draw(room, self.task.rng)
        each = np.full(len(taken), min(part.pseudo_weight / len(taken), _HEAVIEST))
        return Decision(Sample(taken.index, taken.labels, each), offered=len(offer))

    def _offer(self, opinion: np.ndarray) -> Sample:
        counts = self.counts
        if self.shares is None:  # Only the first opinion is like the held-out answers.
            shares = estimate_shares(held_out(self.ensemble), self.labels, opinion)
            # Classes are often about equally common, and few labels hide that.
            shares *= np.where(counts > 0, pooled_shares(counts) / (counts + 0.5), 1e-3)
            self.shares = shares / shares.sum()
        beliefs = softmax(SHARPNESS * opinion)
        # Left to themselves, pseudo-labels favor common classes until a rare one fades away.
        pull = PULL * counts / (counts + 1)  # One or two labels say little about a share.
        goal = self.shares**pull * beliefs.mean(axis=0) ** (1 - pull)
        beliefs = with_shares(beliefs, goal / goal.sum())
        labels = beliefs.argmax(axis=1)
        surest = surest_of_each_class(labels, beliefs.max(axis=1), SUREST)
        return Sample(self.task.unlabeled[surest], labels[surest])


def surest_of_each_class(labels: np.ndarray, confidence: np.ndarray, share: float) -> np.ndarray:
    """The places of that share of each class's rows, rounded up."""
    order = np.lexsort((-confidence.round(9), labels))
    counts = np.bincount(labels)
    place_in_class = np.arange(len(order)) - np.repeat(counts.cumsum() - counts, counts)
    return np.sort(order[place_in_class < share * np.repeat(counts, counts)])
