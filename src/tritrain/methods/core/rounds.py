"""The one round loop: each of three members is taught by the other two."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from tritrain.learners.divergence import divergence
from tritrain.methods.core.task import (
    NO_ROWS,
    TAKEN,
    Learner,
    Member,
    Sample,
    Step,
    Task,
    Termination,
)


@dataclass(eq=False)
class Student:
    """A member, the pseudo-labels it was last fitted on, and its opinions, each found once."""

    task: Task
    learner: Learner
    member: Member
    lesson: Sample = NO_ROWS
    lesson_error: float = 0.5  # Its teachers' error when they gave that lesson.

    @cached_property
    def on_labeled(self) -> np.ndarray:
        return self.member.probabilities(self.task.labeled_rows)

    @cached_property
    def on_probe(self) -> np.ndarray:
        return self.member.probabilities(self.task.probe)

    @cached_property
    def votes(self) -> np.ndarray:
        """Its class for each unlabeled row."""
        return self.task.votes(self.member)[self.task.unlabeled]


Teachers = tuple[Student, Student]


@dataclass(frozen=True)
class Decision:
    """What became of an offer: the rows taken, or in plain words why none were."""

    lesson: Sample = NO_ROWS
    outcome: str = TAKEN
    offered: int = 0
    credibility: float | None = None


class Rules(Protocol):
    """What sets one form of tri-training apart from another."""

    def pair_error(self, teachers: Teachers) -> float | None:
        """How often the pair is wrong, or None if that cannot be measured."""

    def decide(self, student: Student, teachers: Teachers, error: float) -> Decision:
        """Which rows the pair offers, and which of them pass the vetting."""


@dataclass(frozen=True)
class Course:
    students: list[Student]
    n_iter: int
    termination: Termination
    history: list[Step]


def run_rounds(task: Task, students: list[Student], rules: Rules, max_iter: int) -> Course:
    """Examine all three, refit those that took rows, and stop when none did."""
    history: list[Step] = []
    if not len(task.unlabeled):
        return Course(students, min(max_iter, 1), "all_labeled", history)
    students = list(students)
    for round_ in range(1, max_iter + 1):
        taught: dict[int, tuple[Sample, float]] = {}
        for seat, student in enumerate(students):
            teachers = (students[seat - 2], students[seat - 1])
            error = rules.pair_error(teachers)
            if error is None:
                decision = Decision(outcome="the other two members never agree on a labeled row")
            else:
                decision = rules.decide(student, teachers, error)
                if len(decision.lesson):
                    taught[seat] = (decision.lesson, error)
            diversity = divergence(
                student.on_probe, (teachers[0].on_probe + teachers[1].on_probe) / 2
            )
            history.append(
                Step(
                    round_, seat, decision.outcome, error, decision.offered,
                    len(decision.lesson), decision.credibility, diversity,
                )
            )  # fmt: skip
        if not taught:
            return Course(students, round_, "no_change", history)

        members = task.fit_each(
            (students[seat].learner for seat in taught),
            (task.labeled + lesson for lesson, _ in taught.values()),
        )
        for seat, member in zip(taught, members, strict=True):
            students[seat] = Student(task, students[seat].learner, member, *taught[seat])
    return Course(students, max_iter, "max_iter", history)
