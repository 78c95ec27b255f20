"""Which pseudo-labels Trio's members take."""

import numpy as np

from tritrain.learners.softmax import softmax
from tritrain.methods.rounds import Decision, Student, Teachers
from tritrain.methods.task import Sample, Task
from tritrain.methods.trio_audition import Candidate

_ENOUGH_LABELS = 400
_SHARPNESS = 8
_PULL = 0.5
_SUREST = 0.7
_LESSONS = ((300, 30), (150, 30), (1000, 100))  # Per member: the most rows, and their total weight.


class TrioRules:
    """The members' weighted opinion labels the rows, and the surest of each class are offered."""

    def __init__(
        self, task: Task, members: list[Candidate], weights: np.ndarray, tested: Sample
    ) -> None:
        self.task, self.weights, self.tested = task, weights, tested
        self.held_out = [member.held_out for member in members]
        self.seats = {id(member.learner): seat for seat, member in enumerate(members)}

    def pair_error(self, teachers: Teachers) -> float | None:
        """The error of the pair's held-out answers, as they were before any lesson."""
        seats = [self.seats[id(teacher.learner)] for teacher in teachers]
        answers = sum(self.weights[seat] * self.held_out[seat] for seat in seats)
        return float(np.mean(np.argmax(answers, axis=1) != self.tested.labels))

    def decide(self, student: Student, teachers: Teachers, error: float) -> Decision:
        if len(self.task.labeled) > _ENOUGH_LABELS:
            return Decision(outcome="there are so many labels that pseudo-labels would add nothing")
        opinion = sum(
            self.weights[self.seats[id(each.learner)]] * each.on_probe
            for each in (student, *teachers)
        )
        offer = self._offer(self._balanced(softmax(_SHARPNESS * opinion)))
        most, worth = _LESSONS[self.seats[id(student.learner)]]
        lesson = offer.draw(most, self.task.rng)
        weights = np.full(len(lesson), min(worth / len(lesson), 0.99))
        return Decision(Sample(lesson.index, lesson.labels, weights), offered=len(offer))

    def _balanced(self, beliefs: np.ndarray) -> np.ndarray:
        """Pull the classes' shares toward those of the labels, or a rare class would fade away."""
        counts = np.bincount(self.task.labeled.labels, minlength=self.task.n_classes) + 1
        goal = _PULL * counts / counts.sum() + (1 - _PULL) * beliefs.mean(axis=0)
        odds = np.ones(len(goal))
        for _ in range(10):
            odds = goal / (1 / (beliefs @ odds) @ beliefs)
        return beliefs * odds / (beliefs @ odds)[:, None]

    def _offer(self, beliefs: np.ndarray) -> Sample:
        labels = beliefs.argmax(axis=1)
        order = np.lexsort((-beliefs.max(axis=1).round(9), labels))
        counts = np.bincount(labels)
        place = np.arange(len(order)) - np.repeat(counts.cumsum() - counts, counts)
        surest = np.sort(order[place < _SUREST * np.repeat(counts, counts)])
        return Sample(self.task.unlabeled[surest], labels[surest])
