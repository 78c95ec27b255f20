"""Tri-training with disagreement (Tri-D)."""

import numpy as np

from tritrain.methods.core.rounds import MemberState, Peers
from tritrain.methods.tri_training.classic import TriTrainingClassifier, TriTrainingRules


class DisagreementRules(TriTrainingRules):
    def offer(self, state: MemberState, peers: Peers) -> np.ndarray:
        return super().offer(state, peers) & (state.votes != peers[0].votes)


class DisagreementTriTrainingClassifier(TriTrainingClassifier):
    """Tri-training that offers a member only the rows on which it disagrees with the other two.

    It takes the parameters of `TriTrainingClassifier`, and keeps its error test.

    References
    ----------
    Søgaard, "Simple semi-supervised training of part-of-speech taggers", ACL, 2010.
    """

    _rules = DisagreementRules
