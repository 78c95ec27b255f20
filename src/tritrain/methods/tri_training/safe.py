"""Safe tri-training: TCE that leaves the supervised model only where it is sure to gain."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.safe_mixture import nearest_mixture
from tritrain.methods.core.members import Average, TreeLearner, choose_learners
from tritrain.methods.core.rounds import run_rounds
from tritrain.methods.core.task import Member, Result, Task
from tritrain.methods.tri_training.classic import TriTrainingClassifier, bootstrapped
from tritrain.methods.tri_training.cross_entropy import CrossEntropyRules

_TIE_BREAK = 0.01


@dataclass(frozen=True, eq=False)
class SafeMixture:
    """For each row, the members' mixture that has the best worst-case gain over `supervised`."""

    supervised: Member
    members: tuple[Member, ...]

    def probabilities(self, rows: Rows) -> np.ndarray:
        each = np.stack([member.probabilities(rows) for member in self.members], axis=1)
        safest = nearest_mixture(each, self.supervised.probabilities(rows))
        # Sure members that all leave the supervised class tie, however many back each other one.
        return (1 - _TIE_BREAK) * safest + _TIE_BREAK / len(self.members) * np.einsum(
            "rmc->rc", each
        )


class SafeTriTrainingClassifier(TriTrainingClassifier):
    """TCE whose answer is the mixture of its members with the best worst-case gain.

    The gain is over the supervised model: `estimator` fitted on the labeled rows alone, or the
    mean of a list's three. With `max_iter=0`, that model is the result. The other parameters
    are those of `TriTrainingClassifier`. This is a reconstruction from the paper's abstract,
    so its details may differ from the authors'.

    References
    ----------
    Zhang, Chen and Zhang, "Safe tri-training algorithm based on cross entropy",
    Journal of Computer Research and Development 58(1), 2021.

    Li, Guo and Zhou, "Towards safe weakly supervised learning", 2021.
    """

    def _learn(self, task: Task) -> Result:
        learners = choose_learners(task, self.estimator, [TreeLearner()] * 3)
        states = bootstrapped(task, learners)
        kinds = learners if isinstance(self.estimator, list | tuple) else learners[:1]
        supervised = Average(tuple(task.fit_each(kinds, [task.labeled] * len(kinds))))
        first = [state.member for state in states]
        log = run_rounds(task, states, CrossEntropyRules(task), self.max_iter)
        if not self.max_iter or not len(task.unlabeled):
            return log.result(supervised)
        refitted = [state.member for state in states if len(state.pseudo_labels)]
        return log.result(SafeMixture(supervised, (*first, *refitted)))
