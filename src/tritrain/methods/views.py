"""Members that see only some of the original columns."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.grower import LEAF
from tritrain.methods.members import TreeMember
from tritrain.methods.task import Learner, Member, Sample


def usable_columns(rows: Rows) -> np.ndarray:
    """The positions of the original columns that reach the matrix."""
    return np.arange(rows.original.shape[1]) if rows.is_folded else np.unique(rows.source)


@dataclass(frozen=True, eq=False)
class ViewMember:
    columns: np.ndarray
    member: Member

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.member.probabilities(rows.view(self.columns))


@dataclass(frozen=True, eq=False)
class ViewLearner:
    """A learner that is shown only the original columns at these positions."""

    learner: Learner
    columns: np.ndarray

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        view = rows.take(sample.index).view(self.columns)
        member = self.learner.fit(view, replace(sample, index=np.arange(len(view))), n_classes, rng)
        if rows.is_folded or not isinstance(member, TreeMember):
            return ViewMember(self.columns, member)
        # With its columns renumbered, a tree reads whole rows, and predicting copies nothing.
        trees, places = member.trees, rows.places_of(self.columns).astype(np.int32)
        column = np.where(trees.column == LEAF, trees.column, places[trees.column])
        return TreeMember(replace(trees, n_columns=rows.matrix.shape[1], column=column))
