"""Trio for amounts, without scikit-learn."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.learners.blas import one_blas_thread
from tritrain.methods.amounts.method import AmountTask, RegressionMethod
from tritrain.methods.amounts.trio.basis import Basis
from tritrain.methods.amounts.trio.members import AmountBlend, BlendLearner
from tritrain.methods.amounts.trio.outliers import fenced, settled
from tritrain.methods.amounts.trio.rules import AmountTrioRules, Standing
from tritrain.methods.amounts.trio.selection import Candidate, bounds, fit_candidates
from tritrain.methods.core.rounds import MemberState, run_rounds
from tritrain.methods.core.stored_rows import FEWEST_TO_SUMMARIZE
from tritrain.methods.core.task import Result

_PSEUDO_WEIGHTS = (0, 30, 60)  # Of the process, the greedy forest and the random one.


@dataclass(eq=False, repr=False, kw_only=True)
class AmountTrio(RegressionMethod):
    """The learning of `TrioRegressor`."""

    max_iter: int = 1

    _reads_views = True

    @one_blas_thread()
    def _learn(self, task: AmountTask) -> Result:
        basis = Basis.fit(task.rows, task.labeled)
        labeled = task.rng.permutation(task.labeled.index)
        unlabeled = task.rng.permutation(task.unlabeled)[: task.probe_rows]
        given, blanks = task.codes[labeled], task.codes[unlabeled]
        rows = task.rows.take(np.r_[labeled, unlabeled])
        task = replace(task, rows=rows, codes=np.r_[fenced(given), blanks])
        candidates = fit_candidates(task, basis)
        if np.any(task.labeled.labels != given):
            numbers = task.labeled_rows.scaled[:, : len(rows.scaler.numbers)]
            amounts = settled(given, np.array([each.held_out for each in candidates]), numbers)
            task = replace(task, codes=np.r_[amounts, blanks])
            candidates = fit_candidates(task, basis)
        return self._run_rounds(task, [candidates[:-2], candidates[-2:-1], candidates[-1:]])

    def _run_rounds(self, task: AmountTask, members: list[list[Candidate]]) -> Result:
        limits, states, standings = bounds(task.labeled.labels), [], []
        for candidates, pseudo_weight in zip(members, _PSEUDO_WEIGHTS, strict=True):
            kept = [each for each in candidates if each.weight] or candidates[:1]
            shares = np.array([each.weight or 1 for each in kept])
            shares = shares / shares.sum()
            blend = AmountBlend(tuple(c.member for c in kept), tuple(shares.tolist()), *limits)
            states.append(
                MemberState(task, BlendLearner(tuple(c.learner for c in kept), blend), blend)
            )
            held_out = shares @ [each.held_out for each in kept]
            standings.append(Standing(sum(each.weight for each in kept), held_out, pseudo_weight))
        rules = AmountTrioRules(
            task, {s.learner: each for s, each in zip(states, standings, strict=True)}
        )
        log = run_rounds(task, states, rules, self.max_iter)
        parts = tuple(s.member for s, each in zip(states, standings, strict=True) if each.weight)
        weights = tuple(each.weight for each in standings if each.weight)
        is_tiny = len(task.rows) < FEWEST_TO_SUMMARIZE
        return log.result(AmountBlend(parts, weights, *limits, is_tiny))
