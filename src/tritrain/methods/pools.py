"""Pools of unlabeled rows, and the class quotas by which members pick from them."""

import numpy as np

from tritrain.methods.task import NO_ROWS, Member, Sample, Task


def class_quotas(labels: np.ndarray, n_classes: int) -> np.ndarray:
    """A round's rows for each class: its count over the smallest class's, and at least 1."""
    counts = np.bincount(labels, minlength=n_classes)
    return np.maximum(np.floor(counts / counts[counts > 0].min() + 0.5), 1).astype(int)


def most_confident(probabilities: np.ndarray, quotas: np.ndarray) -> Sample:
    """Of the rows predicted to be in each class, the surest few. Ties go to the earlier row."""
    labels = probabilities.argmax(axis=1)
    order = np.lexsort((-probabilities[np.arange(len(labels)), labels], labels))
    labels = labels[order]
    place_in_class = np.arange(len(order)) - np.searchsorted(labels, labels)
    return Sample(order, labels)[place_in_class < quotas[labels]]


class Pool:
    """The unlabeled rows that are left, of which `size` random ones are on show.

    No step passes over the whole table, so a round costs the same however many rows wait.
    """

    def __init__(self, task: Task, size: int | None) -> None:
        self._task, self._size = task, size or len(task.unlabeled)
        self._quotas = class_quotas(task.labeled.labels, task.n_classes)
        self._queue = task.rng.permutation(task.unlabeled)
        self._is_gone = np.zeros(len(task.rows), bool)
        self._n_gone = 0
        self.refill()

    def __len__(self) -> int:
        return len(self._queue) - self._n_gone

    def refill(self) -> None:
        """Keep the rows on show, and make up for those that were removed."""
        self._show(self._queue[: self._size + self._n_gone])

    def redraw(self) -> None:
        """Put the rows on show back, and draw others."""
        enough = min(self._size + self._n_gone, len(self._queue))
        self._show(self._task.rng.choice(self._queue, enough, replace=False))

    def pick(self, teacher: Member) -> Sample:
        """The teacher's quota of the rows on show, with its labels for them."""
        if not len(self.shown):
            return NO_ROWS
        probabilities = teacher.probabilities(self._task.rows.take(self.shown))
        picked = most_confident(probabilities, self._quotas)
        return Sample(self.shown[picked.index], picked.labels)

    def remove(self, sample: Sample) -> None:
        self._is_gone[sample.index] = True
        self._n_gone += len(sample)
        self._show(self.shown)

    def _show(self, index: np.ndarray) -> None:
        self.shown = index[~self._is_gone[index]][: self._size]
