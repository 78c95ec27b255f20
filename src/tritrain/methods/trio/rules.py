"""Which pseudo-labels Trio's members take."""

import numpy as np

from tritrain.learners.class_shares import estimate_shares, with_shares
from tritrain.learners.softmax import softmax
from tritrain.methods.core.rounds import Decision, Student, Teachers
from tritrain.methods.core.task import Sample, Task
from tritrain.methods.trio.selection import FOREST_IS_FULL, Cast

SUREST = 0.7  # The share of each class that is offered.
PULL = 0.8  # How far the pseudo-labels' class shares move toward the estimated ones.

_SHARPNESS = 12
_HEAVIEST = 0.9  # A pseudo-label always weighs less than a given one.
# Per member: the number of rows that a lesson tops its labels up to, and the lesson's weight.
_LESSONS = ((FOREST_IS_FULL, 60), (200, 120), (500, 300))


class TrioRules:
    """The members' weighted opinion labels the rows, and the surest of each class are offered."""

    def __init__(self, task: Task, cast: Cast) -> None:
        self.task, self.cast = task, cast
        self.shares: np.ndarray | None = None

    def pair_error(self, teachers: Teachers) -> float | None:
        """The error of the pair's held-out answers, as they were before any lesson."""
        answers = self.cast.held_out(map(self._seat, teachers))
        return float(np.mean(answers.argmax(axis=1) != self.cast.labels))

    def decide(self, student: Student, teachers: Teachers, error: float) -> Decision:
        full, worth = _LESSONS[self._seat(student)]
        room = full - len(self.task.labeled)
        if room <= 0:
            return Decision(outcome="there are so many labels that pseudo-labels would add nothing")
        trio = sorted([student, *teachers], key=self._seat)
        offer = self._offer(np.tensordot(self.cast.weights, [each.on_probe for each in trio], 1))
        lesson = offer.draw(room, self.task.rng)
        weights = np.full(len(lesson), min(worth / len(lesson), _HEAVIEST))
        return Decision(Sample(lesson.index, lesson.labels, weights), offered=len(offer))

    def _seat(self, student: Student) -> int:
        return [member.learner is student.learner for member in self.cast.members].index(True)

    def _offer(self, opinion: np.ndarray) -> Sample:
        if self.shares is None:  # Only the first opinion is like the held-out answers.
            self.shares = estimate_shares(self.cast.held_out(), self.cast.labels, opinion)
        beliefs = softmax(_SHARPNESS * opinion)
        # Left to themselves, pseudo-labels favor common classes until a rare one fades away.
        counts = np.bincount(self.cast.labels, minlength=self.task.n_classes)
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
