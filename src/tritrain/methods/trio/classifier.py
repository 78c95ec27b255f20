"""Trio: tri-training with three strong members whose geometry comes from the unlabeled rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.features.views import meaning_columns, plain_columns, viewed_columns
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.evidence import likely_slope
from tritrain.learners.softmax import softmax
from tritrain.methods.co_training.views import ViewMember
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.rounds import MemberState, run_rounds
from tritrain.methods.core.task import Result, Task
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import Blend, as_probabilities
from tritrain.methods.trio.parts import PARTS
from tritrain.methods.trio.product import weigh_product
from tritrain.methods.trio.rules import TrioRules
from tritrain.methods.trio.selection import MOST_TESTED, Selection, held_out, tested
from tritrain.methods.trio.text.learner import learn_column
from tritrain.methods.trio.text.names import as_phrases

RARE_FAVOR = 0.15

_MOST_UNLABELED = 1000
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


@dataclass(eq=False, repr=False, kw_only=True)
class TrioClassifier(SemiSupervisedClassifier):
    """A forest, a kernel machine and a linear model that label for each other. The default method.

    All rows, labeled or not, shape the spaces that the members work in. Each member is weighted
    by how well it predicts labels that it has not seen. There is nothing to tune. A column of text
    or of vectors has a member of its own.

    Parameters
    ----------
    max_iter : int, default=1
        The most rounds of pseudo-labeling. With 0, no pseudo-label is taken.
    unlabeled, categorical_features, encoder, n_jobs, random_state
        As in `TriTrainingClassifier`. With a sentence encoder, the labels' own words count too.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [0.3], [1.0], [1.1], [1.2], [1.3]]
    >>> y = ["low", None, None, None, "high", None, None, None]
    >>> TrioClassifier(random_state=0).fit(X, y).predict([[0.15], [1.4]]).tolist()
    ['low', 'high']
    """

    max_iter: int = 1

    _reads_views = True

    def learns_from_names(self, rows: Rows, names: Sequence[object] | None = None) -> bool:
        return bool(meaning_columns(rows)) and (names is None or as_phrases(names) is not None)

    @one_blas_thread()
    def _learn(self, task: Task) -> Result:
        unlabeled = task.rng.permutation(task.unlabeled)[:_MOST_UNLABELED]
        labeled = task.labeled[task.rng.permutation(len(task.labeled))]
        index = np.concatenate([labeled.index, unlabeled])
        if not (viewed := viewed_columns(task.rows)):
            return self._learn_plain(task, index)[0]

        labels, plain, result = labeled.labels[:MOST_TESTED], None, None
        columns = plain_columns(task.rows)
        if len(columns) and len(set(labels)) > 1:
            rows = task.rows.cached("plain columns", lambda: task.rows.view(columns))
            result, answers = self._learn_plain(replace(task, rows=rows), index)
            plain = ViewMember(columns, result.model), answers
        texts = [learn_column(task, c, labeled, len(labels), self.max_iter > 0) for c in viewed]
        if not (found := [each for each in texts if each]):
            raise InputError(
                "Under two classes have labels, and their names say nothing of the text."
            )
        model, history = weigh_product(found, plain, labels), result.history if result else []
        first = len(PARTS) if plain else 0
        steps = [each.step(n, labels) for n, each in enumerate(found, first)]
        if not self.max_iter or not len(unlabeled):
            return Result(model, min(self.max_iter, 1), "max_iter")
        history = sorted(history + steps, key=lambda step: step.round)
        if result:
            return replace(result, model=model, history=history)
        return Result(model, 1, "no_change", history)

    def _learn_plain(self, task: Task, index: np.ndarray) -> tuple[Result, np.ndarray]:
        """The three members' model from the rows at `index`, and its held-out answers."""
        geometry = Geometry.of(task.rows)
        diffusion = geometry.diffusion(task.rows)
        task = replace(task, rows=task.rows.take(index), codes=task.codes[index])
        ensemble = Selection(task, geometry, diffusion).ensemble(PARTS)
        states = [MemberState(task, each.learner, each.member) for each in ensemble]
        log = run_rounds(task, states, TrioRules(task, ensemble), self.max_iter)
        blend = Blend(tuple(s.member for s in states), tuple(c.weight for c in ensemble))
        is_tiny = len(task.rows) < _FEWEST_TO_SUMMARIZE
        if not is_tiny:
            blend = blend.summarized(task.rows.take(slice(_MOST_NEIGHBORS)), task.rng)
        counts = np.bincount(task.labeled.labels, minlength=task.n_classes)
        class_weights = (counts.max() / np.maximum(counts, 1)) ** RARE_FAVOR
        # The held-out answers also chose the members, which flatters them when labels are few.
        shrinkage = 0.85 * len(task.labeled) / (len(task.labeled) + 8)
        slope = shrinkage * likely_slope(held_out(ensemble), tested(task).labels)
        model = TrioModel(blend, slope, class_weights, stores_rows=is_tiny)
        return log.result(model), model.sharpened(held_out(ensemble))
