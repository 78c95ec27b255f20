"""The built-in tree as a member, and the ways in which members combine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from tritrain.errors import InputError
from tritrain.features.rows import Rows
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees, grow_tree
from tritrain.methods.core.task import Learner, Member, Sample, Task


@dataclass(frozen=True, eq=False)
class TreeMember:
    trees: Trees

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.trees.probabilities(rows.matrix)


@dataclass(frozen=True)
class TreeLearner:
    """A fully grown Gini tree, which tries `max_columns` columns a split (all by default)."""

    max_columns: int | None = None

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        if 3 * len(sample) < len(rows):
            ranked = rank_columns(rows.matrix[sample.index])
            labels, weights = sample.labels, sample.weights_or_ones()
        else:  # Most of the table: rank all of it once, for every member and round.
            ranked = rows.cached("ranks", lambda: rank_columns(rows.matrix))
            labels = np.zeros(len(rows), np.int32)
            labels[sample.index] = sample.labels
            weights = np.bincount(sample.index, sample.weights, len(rows))
        return TreeMember(
            grow_tree(ranked, labels, weights, n_classes, rng, max_columns=self.max_columns)
        )


def choose_learners(
    task: Task,
    estimator: Any,
    built_in: Sequence[Learner],
    adapt: Callable[[Any], Learner] | None = None,
) -> list[Learner]:
    """One learner per member, from the `estimator` parameter: None, an estimator or a list.

    `adapt` makes a learner of a user's estimator, which is a classifier by default.
    """
    if adapt is None:
        from tritrain.methods.core.adapter import Adapter

        adapt = partial(Adapter, names=task.names)
    if not isinstance(estimator, list | tuple):
        return list(built_in) if estimator is None else [adapt(estimator)] * len(built_in)
    if len(estimator) != len(built_in):
        raise InputError(
            f"estimator must be one estimator or a list of {len(built_in)}, one for each member, "
            f"but the list has {len(estimator)}."
        )
    return [
        default if given is None else adapt(given)
        for given, default in zip(estimator, built_in, strict=True)
    ]


@dataclass(frozen=True, eq=False)
class Average:
    """The members' mean probability."""

    members: tuple[Member, ...]

    def probabilities(self, rows: Rows) -> np.ndarray:
        return sum_probabilities(self.members, rows) / len(self.members)


@dataclass(frozen=True, eq=False)
class Vote:
    """A majority vote. The mean probability counts as one more vote, which only breaks ties."""

    members: tuple[Member, ...]

    def probabilities(self, rows: Rows) -> np.ndarray:
        each = [member.probabilities(rows) for member in self.members]
        total = sum(each[1:], each[0]) / len(each)
        starts = np.arange(0, total.size, total.shape[1])
        for probabilities in each:
            total.flat[starts + probabilities.argmax(axis=1)] += 1
        return total / (len(each) + 1)


def sum_probabilities(members: Sequence[Member], rows: Rows) -> np.ndarray:
    return sum((m.probabilities(rows) for m in members[1:]), members[0].probabilities(rows))
