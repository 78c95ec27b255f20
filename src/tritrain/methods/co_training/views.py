"""Members that see only some of the original columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.information import mutual_information
from tritrain.learners.trees.grower import LEAF
from tritrain.learners.trees.ranks import Ranks, rank_columns
from tritrain.learners.trees.smoothing import SmoothedTree
from tritrain.learners.trees.tree import grow_tree
from tritrain.methods.core.members import TreeLearner, TreeMember
from tritrain.methods.core.task import Learner, Member, Sample, Task

_LEAST_INFORMATION = 1e-3  # In nats. Every column counts for something.


def usable_columns(rows: Rows) -> np.ndarray:
    """The positions of the original columns that reach the matrix."""
    return np.arange(rows.original.shape[1]) if rows.is_folded else np.unique(rows.source)


def information_shares(task: Task, columns: np.ndarray) -> np.ndarray:
    """Each original column's mutual information with the label, as a share of their sum."""
    information = mutual_information(task.labeled_rows.matrix, task.labeled.labels)
    source = task.rows.source
    relevance = np.full(columns.max() + 1, _LEAST_INFORMATION)
    # A date or a text is several matrix columns, and counts as the best of them.
    np.maximum.at(relevance, source[source >= 0], information[source >= 0])
    return relevance[columns] / relevance[columns].sum()


def deal_evenly(columns: np.ndarray, shares: np.ndarray) -> list[np.ndarray]:
    """Two views. From the largest share down, each column goes to the one that has less."""
    in_second, lead = np.zeros(len(columns), bool), 0.0
    for place in np.argsort(-shares, kind="stable"):
        in_second[place] = lead > 0
        lead += -shares[place] if in_second[place] else shares[place]
    return [columns[~in_second], columns[in_second]]


@dataclass(frozen=True, eq=False)
class ViewMember:
    columns: np.ndarray
    member: Member

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.member.probabilities(rows.view(self.columns))


@dataclass(frozen=True, eq=False)
class SmoothedTreeMember:
    tree: SmoothedTree

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.tree.probabilities(rows.matrix)


class Views:
    """Learners that are each shown their own original columns of the same rows."""

    def __init__(
        self,
        task: Task,
        learners: Sequence[Learner],
        columns: Sequence[np.ndarray],
        smooth_trees: bool = False,
    ) -> None:
        self._task, self._learners, self._columns = task, learners, columns
        self._smooth_trees = smooth_trees
        self._places = [task.rows.places_of(view).astype(np.int32) for view in columns]
        self._rngs = task.rng.spawn(len(learners))

    def fit(self, sample: Sample) -> list[Member]:
        rows = self._task.rows.take(sample.index)
        sample = replace(sample, index=np.arange(len(rows)))

        def fit_one(position: int) -> Member:
            learner, columns, rng = (
                self._learners[position],
                self._columns[position],
                self._rngs[position],
            )
            if not isinstance(learner, TreeLearner):
                member = learner.fit(rows.view(columns), sample, self._task.n_classes, rng)
                return ViewMember(columns, member)
            if rows.is_folded:
                every = np.arange(rows.matrix.shape[1], dtype=np.int32)
                return ViewMember(columns, self._grow(rows.view(columns), every, sample, rng))
            return self._grow(rows, self._places[position], sample, rng)

        return self._task.map(fit_one, range(len(self._learners)))

    def _grow(
        self, rows: Rows, places: np.ndarray, sample: Sample, rng: np.random.Generator
    ) -> Member:
        """Trees share one ranking, and are renumbered to read whole rows without a copy."""
        ranked = rows.cached("ranks", lambda: rank_columns(rows.matrix))
        ranked = Ranks(*(part.take(places, axis=0) for part in ranked))
        tree = grow_tree(ranked, sample.labels, np.ones(len(rows)), self._task.n_classes, rng)
        column = np.where(tree.column == LEAF, tree.column, places.take(tree.column))
        tree = replace(tree, n_columns=rows.matrix.shape[1], column=column)
        if self._smooth_trees:
            return SmoothedTreeMember(SmoothedTree.fit(tree, rows.matrix))
        return TreeMember(tree)
