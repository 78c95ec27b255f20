"""Pools of unlabeled rows, and the class quotas by which members pick from them."""

import numpy as np

from tritrain.methods.core.task import NO_ROWS, Member, Sample, Task
from tritrain.targets import UNLABELED


def class_quotas(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """A round's rows for each class: its count over the smallest class's, and at least 1."""
    counts = np.bincount(labels, minlength=n_classes)
    return np.maximum(np.floor(counts / counts[counts > 0].min() + 0.5), 1).astype(int)


def most_confident(
    probabilities: np.ndarray, quotas: np.ndarray, tie_breaker: np.ndarray | None = None
) -> Sample:
    """Of the rows predicted to be in each class, the surest few.

    Ties go to the row whose class the `tie_breaker` probabilities favor, then to the earlier row.
    """
    rows, labels = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    doubts = [-p[rows, labels] for p in (tie_breaker, probabilities) if p is not None]
    order = np.lexsort((*doubts, labels))
    labels = labels[order]
    within_quota = rows - labels.searchsorted(labels) < quotas[labels]
    return Sample(order[within_quota], labels[within_quota])


class Pool:
    """The unlabeled rows that are left, of which `size` random ones are on show.

    They are dealt from a shuffled deck, so a round costs the same however many rows wait.
    """

    def __init__(self, task: Task, size: int | None) -> None:
        self._task, self._size = task, size or len(task.unlabeled)
        self._quotas = class_quotas(task.labeled.labels, task.n_classes)
        self._deck = task.rng.permutation(task.unlabeled)
        self._is_left = task.codes == UNLABELED
        self._n_left = len(task.unlabeled)
        self.shown = NO_ROWS.index

    def __len__(self) -> int:
        return self._n_left

    def refill(self) -> None:
        """Keep the rows on show, and make up for those that were removed."""
        missing = self._size - len(self.shown)
        self.shown = np.concatenate([self.shown, self._deck[:missing]])
        self._deck = self._deck[missing:]

    def redraw(self) -> None:
        """Put the rows on show back, and show others."""
        if len(self._deck) < self._size:
            self._deck = self._task.rng.permutation(self._is_left.nonzero()[0])
        self.shown, self._deck = self._deck[: self._size], self._deck[self._size :]

    def pick(self, member: Member, tie_breaker: Member | None = None) -> Sample:
        """The member's quota of the rows on show, with its labels for them."""
        if not len(self.shown):
            return NO_ROWS
        rows = self._task.rows.take(self.shown)
        second_opinion = None if tie_breaker is None else tie_breaker.probabilities(rows)
        picked = most_confident(member.probabilities(rows), self._quotas, second_opinion)
        return Sample(self.shown[picked.index], picked.labels)

    def remove(self, sample: Sample) -> None:
        self._is_left[sample.index] = False
        self._n_left -= len(sample)
        self.shown = self.shown[self._is_left[self.shown]]
