"""Multi-task tri-training: the three members are heads of one network."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.network import N_HEADS, Network, activations, head_probabilities
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.members import Vote
from tritrain.methods.core.parameters import FRACTION, Allowed, optional, whole_number
from tritrain.methods.core.pools import Pool
from tritrain.methods.core.round_log import RoundLog
from tritrain.methods.core.task import Result, Task
from tritrain.targets import UNLABELED

_BATCH = 128  # Labeled rows in a step, and as many pseudo-labeled ones.
_FIRST_STEPS, _FIRST_PASSES = 60, 15  # On the labeled rows, whichever is more.
_STEPS_A_ROUND = 10


@dataclass(frozen=True, eq=False)
class HeadMember:
    scaler: Scaler
    hidden: np.ndarray
    head: np.ndarray

    def check(self) -> None:
        if self.hidden.ndim != 2 or self.head.shape[:-1] != (self.hidden.shape[1] + 1,):
            raise ValueError("the network's layers do not fit together")

    def probabilities(self, rows: Rows) -> np.ndarray:
        return head_probabilities(activations(rows.scaled_by(self.scaler), self.hidden), self.head)


def offers(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Per head and row: the class on which the other two agree, if one is sure, or `UNLABELED`."""
    votes, is_sure = probabilities.argmax(axis=2), probabilities.max(axis=2) > threshold
    first, second = [1, 2, 0], [2, 0, 1]
    is_offered = (votes[first] == votes[second]) & (is_sure[first] | is_sure[second])
    return np.where(is_offered, votes[first], UNLABELED)


def round_labels(given: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Each head's labels for the labeled rows, then the pool's.

    The third learns from its offer alone, and from the labeled rows only while it has none.
    """
    for_labeled = np.tile(given, (N_HEADS, 1))
    if np.any(offered[-1] != UNLABELED):
        for_labeled[-1] = UNLABELED
    return np.hstack([for_labeled, offered])


@dataclass(eq=False, repr=False, kw_only=True)
class MultiTaskTriTrainingClassifier(SemiSupervisedClassifier):
    """Tri-training of three softmax heads that share a hidden layer, on standardized columns.

    The paper's network tags sequences of words. This is its rule on a network for tables.

    Parameters
    ----------
    n_units : int, default=32
        The size of the hidden layer.
    threshold : float, default=0.9
        The probability that one of two agreeing heads must exceed to offer a row to the third.
    orthogonality : float, default=0.01
        The penalty, from 0 to 1, on the product of the first two heads' weights.
    pool_size : int or None, default=1000
        The unlabeled rows drawn in each round. None is all of them.
    max_iter : int, default=10
        The most rounds. With 0, the network learns from the labeled rows alone.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`.

    References
    ----------
    Ruder and Plank, "Strong baselines for neural semi-supervised learning under domain shift",
    ACL, 2018.
    """

    _allowed: ClassVar[dict[str, Allowed]] = {
        "n_units": whole_number(1),
        "threshold": FRACTION,
        "orthogonality": FRACTION,
        "pool_size": optional(whole_number(1)),
    }

    n_units: int = 32
    threshold: float = 0.9
    orthogonality: float = 0.01
    pool_size: int | None = 1000
    max_iter: int = 10

    @one_blas_thread()
    def _learn(self, task: Task) -> Result:
        known, given = task.labeled_rows.scaled, task.labeled.labels
        network = Network(
            known.shape[1], self.n_units, task.n_classes, self.orthogonality, task.rng
        )
        n_steps = max(_FIRST_STEPS, _FIRST_PASSES * len(given) // _BATCH)
        _train(task, network, known, np.tile(given, (N_HEADS, 1)), n_steps)

        pool, log = Pool(task, self.pool_size), RoundLog(task, self.max_iter)
        for _ in log.until_no_change():
            pool.redraw()
            shown = task.rows.take(pool.shown).scaled
            offered = offers(network.probabilities(shown), self.threshold)
            is_offered = offered != UNLABELED
            for head, count in enumerate(is_offered.sum(axis=1).tolist()):
                log.note(head, count, count, "the other two heads were sure of no row together")
            if (used := is_offered.any(axis=0)).any():
                labels = round_labels(given, offered[:, used])
                _train(task, network, np.vstack([known, shown[used]]), labels, _STEPS_A_ROUND)

        hidden, heads = network.layers
        return log.result(Vote(tuple(HeadMember(task.rows.scaler, hidden, h) for h in heads)))


def _train(
    task: Task, network: Network, points: np.ndarray, labels: np.ndarray, n_steps: int
) -> None:
    """The labeled rows come first. As a group, they weigh as much as the pseudo-labeled ones."""
    groups = np.split(np.arange(len(points)), [len(task.labeled)])
    groups = [task.rng.permutation(group) for group in groups if len(group)]
    targets = (labels[..., None] == np.arange(task.n_classes)).astype(float)
    for group in groups:
        targets[:, group] /= min(len(group), _BATCH)
    for step in range(n_steps):
        places = np.arange(step * _BATCH, (step + 1) * _BATCH)
        batch = np.concatenate([group.take(places[: len(group)], mode="wrap") for group in groups])
        network.step(points[batch], targets.take(batch, axis=1))
