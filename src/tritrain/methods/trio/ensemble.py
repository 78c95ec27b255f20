"""The forest, the kernel machine and the linear model, fitted and blended."""

from dataclasses import replace

import numpy as np

from tritrain.learners.evidence import likely_slope
from tritrain.methods.core.rounds import MemberState, run_rounds
from tritrain.methods.core.stored_rows import FEWEST_TO_SUMMARIZE
from tritrain.methods.core.task import Result, Task
from tritrain.methods.trio.class_weights import caution, correction, favor_for_rare
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import Blend
from tritrain.methods.trio.model import TrioModel
from tritrain.methods.trio.parts import PARTS
from tritrain.methods.trio.rules import TrioRules
from tritrain.methods.trio.selection import Selection, held_out, tested

_MOST_NEIGHBORS = 5000
_MOST_COUNTED = 400
# A quorum takes rows to test it on. It pays where members are large, or the table is.
_FEWEST_TO_TEST, _MANY_LABELS, _MANY_ROWS, _FEWEST_LABELS = 500, 500, 10_000, 100


class Ensemble:
    """The members as selected on the task's rows at `index`, which has the labeled ones first."""

    def __init__(self, task: Task, index: np.ndarray) -> None:
        fewest = _FEWEST_LABELS if len(task.rows) >= _MANY_ROWS else _MANY_LABELS
        self._wants_quorum = len(task.labeled) >= fewest
        geometry = Geometry.of(task.rows)
        clusters = geometry.clusters(task.rows)
        self._task = task = replace(task, rows=task.rows.take(index), codes=task.codes[index])
        self._chosen = chosen = Selection(task, geometry, *clusters).ensemble(PARTS)
        counts = np.bincount(task.labeled.labels, minlength=task.n_classes)
        # The held-out answers also chose the members, which flatters them when labels are few.
        shrinkage = 0.85 * len(task.labeled) / (len(task.labeled) + 8)
        self.supervised = TrioModel(
            Blend(tuple(each.member for each in chosen), tuple(each.weight for each in chosen)),
            shrinkage * likely_slope(held_out(chosen), tested(task).labels),
            class_weights=favor_for_rare(counts),
            stores_rows=len(task.rows) < FEWEST_TO_SUMMARIZE,
        )
        self.held_out = self.supervised.sharpened(held_out(chosen))

    def finish(self, max_iter: int) -> Result:
        """Run the rounds of pseudo-labels, and put means in place of the rows that members hold."""
        task, model = self._task, self.supervised
        states = [MemberState(task, each.learner, each.member) for each in self._chosen]
        rules = TrioRules(task, self._chosen)
        log = run_rounds(task, states, rules, max_iter)
        blend = replace(model.blend, parts=tuple(state.member for state in states))
        if not model.stores_rows:
            blend = blend.summarized(task.rows.take(slice(_MOST_NEIGHBORS)), task.rng)
        weights = model.class_weights
        if rules.shares is not None:
            opinion = blend.probabilities(task.rows.take(task.unlabeled[:_MOST_COUNTED]))
            weights = weights * correction(opinion, rules.shares, rules.counts)
            weights *= caution(held_out(self._chosen), rules.labels)
        model = replace(model, blend=blend, class_weights=weights)
        if self._wants_quorum and len(task.unlabeled) >= _FEWEST_TO_TEST:
            model = model.with_quorum(task.rows.take(task.unlabeled))
        return log.result(model)
