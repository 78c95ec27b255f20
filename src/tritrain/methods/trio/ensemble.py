"""The forest, the kernel machine and the linear model, fitted and blended."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.evidence import likely_slope
from tritrain.learners.softmax import softmax
from tritrain.methods.core.rounds import MemberState, run_rounds
from tritrain.methods.core.task import Result, Task
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import Blend, as_probabilities
from tritrain.methods.trio.parts import PARTS
from tritrain.methods.trio.rules import TrioRules
from tritrain.methods.trio.selection import Selection, held_out, tested

RARE_FAVOR = 0.15

_FEWEST_TO_SUMMARIZE = 12
_MOST_NEIGHBORS = 5000
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class TrioModel:
    """The members' blend, made as sure of itself as their held-out answers deserve."""

    blend: Blend
    slope: float
    class_weights: np.ndarray  # Per class. Above 1 for rare ones, which a blend tends to outvote.
    stores_rows: bool

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        # Fresh blocks, so that their coordinates stay in the cache and are then let go.
        starts = range(0, max(len(rows), 1), _ROWS_AT_ONCE)
        parts = (rows.take(slice(start, start + _ROWS_AT_ONCE)) for start in starts)
        opinion = np.concatenate([self.blend.probabilities(part) for part in parts])
        return self.sharpened(opinion)

    def sharpened(self, opinion: np.ndarray) -> np.ndarray:
        return softmax(self.slope * as_probabilities(opinion * self.class_weights))


class Ensemble:
    """The members as selected on the task's rows at `index`, which has the labeled ones first."""

    def __init__(self, task: Task, index: np.ndarray) -> None:
        geometry = Geometry.of(task.rows)
        diffusion = geometry.diffusion(task.rows)
        self._task = task = replace(task, rows=task.rows.take(index), codes=task.codes[index])
        self._chosen = chosen = Selection(task, geometry, diffusion).ensemble(PARTS)
        counts = np.bincount(task.labeled.labels, minlength=task.n_classes)
        # The held-out answers also chose the members, which flatters them when labels are few.
        shrinkage = 0.85 * len(task.labeled) / (len(task.labeled) + 8)
        self.supervised = TrioModel(
            Blend(tuple(each.member for each in chosen), tuple(each.weight for each in chosen)),
            shrinkage * likely_slope(held_out(chosen), tested(task).labels),
            class_weights=(counts.max() / np.maximum(counts, 1)) ** RARE_FAVOR,
            stores_rows=len(task.rows) < _FEWEST_TO_SUMMARIZE,
        )
        self.held_out = self.supervised.sharpened(held_out(chosen))

    def finish(self, max_iter: int) -> Result:
        """Run the rounds of pseudo-labels, and put means in place of the rows that members hold."""
        task, model = self._task, self.supervised
        states = [MemberState(task, each.learner, each.member) for each in self._chosen]
        log = run_rounds(task, states, TrioRules(task, self._chosen), max_iter)
        blend = replace(model.blend, parts=tuple(state.member for state in states))
        if not model.stores_rows:
            blend = blend.summarized(task.rows.take(slice(_MOST_NEIGHBORS)), task.rng)
        return log.result(replace(model, blend=blend))
