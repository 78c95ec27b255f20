"""Tri-training with data editing (DE-Tri-training)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tritrain.features.rows import blocks
from tritrain.learners.graphs.neighbors import nearest
from tritrain.methods.core.rounds import Decision, MemberState
from tritrain.methods.core.task import Sample
from tritrain.methods.tri_training.classic import TriTrainingClassifier, TriTrainingRules

_NO_CLASS = -1
_NOT_LOOKED_UP = -2


def shared_class(neighbor_labels: np.ndarray) -> np.ndarray:
    """The class that two of each row's three neighbors have, if any."""
    ordered = np.sort(neighbor_labels, axis=1)  # Any two that are equal now include the second.
    is_shared = np.any(ordered[:, 1:] == ordered[:, :-1], axis=1)
    return np.where(is_shared, ordered[:, 1], _NO_CLASS)


@dataclass(frozen=True)
class EditedSample(Sample):
    """What editing left of `n_drawn` rows."""

    n_drawn: int = 0


class EditingRules(TriTrainingRules):
    def last_size(self, state: MemberState) -> int:
        """Before editing, like the offer that it is compared with."""
        taken = state.pseudo_labels
        return taken.n_drawn if isinstance(taken, EditedSample) else 0

    def vet(self, offer: Sample, size: int) -> Decision:
        """Depuration: relabel each drawn row by its nearest labeled rows, or drop it."""
        drawn = offer.draw(size, self.task.rng).index
        self._look_up(drawn[self._edited[drawn] == _NOT_LOOKED_UP])
        kept = drawn[self._edited[drawn] != _NO_CLASS]
        if not len(kept):
            outcome = "no offered row had two nearest labeled rows of one class"
            return Decision(outcome=outcome, offered=len(offer))
        edited = EditedSample(kept, self._edited[kept], n_drawn=len(drawn))
        return Decision(edited, offered=len(offer))

    @cached_property
    def _edited(self) -> np.ndarray:
        """Each row's class after editing. The labeled rows never change, so it is found once."""
        return np.full(len(self.task.rows), _NOT_LOOKED_UP)

    def _look_up(self, index: np.ndarray) -> None:
        task, points = self.task, self.task.labeled_rows.scaled

        def fill(part: slice) -> None:
            neighbors, _ = nearest(task.rows.take(index[part]).scaled, points, 3)
            self._edited[index[part]] = shared_class(task.labeled.labels[neighbors])

        task.map(fill, blocks(len(index), points.shape[1]))


class EditedTriTrainingClassifier(TriTrainingClassifier):
    """Tri-training that checks each pseudo-label against the 3 nearest labeled rows.

    If two of them share a class the row takes it, and otherwise it is dropped. Given labels are
    never edited. It takes the parameters of `TriTrainingClassifier`.

    References
    ----------
    Deng and Guo, "Tri-training and data editing based semi-supervised clustering algorithm",
    MICAI, 2006.
    """

    _rules = EditingRules
