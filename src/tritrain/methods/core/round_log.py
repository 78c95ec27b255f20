"""Counts the rounds of a method, and records what each one did."""

from collections.abc import Iterator, Sized

from tritrain.methods.core.task import TAKEN, Member, Result, Step, Task, Termination


class RoundLog:
    def __init__(self, task: Task, max_iter: int) -> None:
        self._max_iter = max_iter if len(task.unlabeled) else 0
        self._round = 0 if len(task.unlabeled) else min(max_iter, 1)
        self._last_change = 0
        self._termination: Termination = "max_iter"
        self._steps: list[Step] = []

    def until_no_change(self) -> Iterator[int]:
        """Rounds, until one passes in which no member takes a row."""
        while self._round < self._max_iter:
            self._round += 1
            yield self._round
            if self._last_change < self._round:
                self._termination = "no_change"
                return

    def until_empty(self, pool: Sized) -> Iterator[int]:
        """Rounds, until no unlabeled row is left."""
        while self._round < self._max_iter:
            self._round += 1
            yield self._round
            if not len(pool):
                self._termination = "all_labeled"
                return

    def note(
        self,
        member: int,
        offered: int,
        taken: int,
        why_none: str = "no unlabeled row was left",
        error: float | None = None,
        credibility: float | None = None,
        diversity: float | None = None,
    ) -> None:
        outcome = TAKEN if taken else why_none
        step = Step(self._round, member, outcome, error, offered, taken, credibility, diversity)
        self._steps.append(step)
        if taken:
            self._last_change = self._round

    def result(self, model: Member) -> Result:
        return Result(model, self._round, self._termination, self._steps)
