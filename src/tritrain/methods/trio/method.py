"""Trio: tri-training with three strong members whose geometry comes from the unlabeled rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.features.views import fixed_sample, meaning_columns, plain_columns, viewed_columns
from tritrain.learners.blas import one_blas_thread
from tritrain.methods.co_training.views import ViewMember
from tritrain.methods.core.method import ClassificationMethod
from tritrain.methods.core.task import Result, Sample, Task
from tritrain.methods.trio.ensemble import Ensemble
from tritrain.methods.trio.geometry import MOST_AXES
from tritrain.methods.trio.parts import PARTS
from tritrain.methods.trio.product import log_ratios, weigh_product
from tritrain.methods.trio.selection import MOST_TESTED
from tritrain.methods.trio.text.learner import learn_column
from tritrain.methods.trio.text.names import as_phrases

_MOST_UNLABELED = 1000
_MEASURED_ROWS = 256


class Trio(ClassificationMethod):
    """What `TrioClassifier` learns with, and the commands by default."""

    _reads_views = True

    def learns_from_names(self, rows: Rows, names: Sequence[object] | None = None) -> bool:
        return bool(meaning_columns(rows)) and (names is None or as_phrases(names) is not None)

    @one_blas_thread()
    def _learn(self, task: Task) -> Result:
        unlabeled = task.rng.permutation(task.unlabeled)[:_MOST_UNLABELED]
        labeled = task.labeled[task.rng.permutation(len(task.labeled))]
        index = np.concatenate([labeled.index, unlabeled])
        if viewed_columns(task.rows):
            return self._learn_with_text(task, labeled, index)
        return Ensemble(task, index).finish(self.max_iter)

    def _learn_with_text(self, task: Task, labeled: Sample, index: np.ndarray) -> Result:
        """The three members get the plain columns, and each text or vector gets a member."""
        labels, columns = labeled.labels[:MOST_TESTED], plain_columns(task.rows)
        plain, others = None, np.zeros(task.n_classes)
        if len(columns) and len(set(labels)) > 1 and not _are_spread_vectors(task.rows, columns):
            rows = task.rows.cached("plain columns", lambda: task.rows.view(columns))
            plain = Ensemble(replace(task, rows=rows), index)
            sample = rows.cached("sample", lambda: rows.take(fixed_sample(len(rows))))
            others = log_ratios(plain.supervised.probabilities(sample), labels)
        texts = [
            found
            for column in viewed_columns(task.rows)
            if (found := learn_column(task, column, labeled, labels, others, self.max_iter > 0))
        ]
        if not texts:
            raise InputError("Under two classes have labels, and their names say nothing.")
        model = weigh_product(texts, plain.held_out if plain else None, labels)
        if plain and not model.texts:
            result = plain.finish(self.max_iter)
            return replace(result, model=ViewMember(columns, result.model))
        if plain:  # Their own pseudo-labels would draw lines where only the text can.
            model = replace(model, plain=ViewMember(columns, plain.finish(max_iter=0).model))
        if not self.max_iter or not len(task.unlabeled):
            return Result(model, min(self.max_iter, 1), "max_iter")
        steps = [each.step(member, labels) for member, each in enumerate(texts, len(PARTS))]
        return Result(model, 1, "max_iter" if self.max_iter == 1 else "no_change", steps)


def _are_spread_vectors(rows: Rows, columns: np.ndarray) -> bool:
    """Whether they are vectors that fill more axes than the three members see, as embeddings do."""

    def effective_axes() -> float:
        sample = rows.take(np.random.default_rng(0).permutation(len(rows))[:_MEASURED_ROWS])
        points = np.nan_to_num(sample.view(columns).matrix)
        points = points - points.mean(axis=0)
        products = points @ points.T
        return float(np.trace(products) ** 2 / (np.square(products).sum() or 1))

    return columns[0] in viewed_columns(rows) and rows.cached("spread", effective_axes) > MOST_AXES
