"""Tri-training with cross entropy in place of the error rate (TCE)."""

import numpy as np

from tritrain.methods.core.rounds import Peers
from tritrain.methods.tri_training.classic import TriTrainingClassifier, TriTrainingRules

_SMOOTHING = 0.01  # Keeps a confident mistake from costing infinitely much.


class CrossEntropyRules(TriTrainingRules):
    def pair_error(self, peers: Peers) -> float:
        """The pair's cross entropy on the labeled rows, scaled so that guessing scores 0.5."""
        labels, n_classes = self.task.labeled.labels, self.task.n_classes
        mean = (peers[0].on_labeled + peers[1].on_labeled) / 2
        smoothed = (1 - _SMOOTHING) * mean[np.arange(len(labels)), labels] + _SMOOTHING / n_classes
        return float(-np.log(smoothed).mean() / (2 * np.log(n_classes)))


class CrossEntropyTriTrainingClassifier(TriTrainingClassifier):
    """Tri-training that judges a pair of members by their cross entropy on the labeled rows.

    It takes the parameters of `TriTrainingClassifier`. This is a reconstruction from the
    paper's abstract, so its details may differ from the authors'.

    References
    ----------
    Zhang, Chen and Zhang, "Safe tri-training algorithm based on cross entropy",
    Journal of Computer Research and Development 58(1), 2021.
    """

    _rules = CrossEntropyRules
