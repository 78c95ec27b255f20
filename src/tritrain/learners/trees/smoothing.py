"""Laplace's correction of a tree's leaves, so that a larger leaf is a surer one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.learners.trees.tree import Trees


@dataclass(frozen=True, eq=False)
class SmoothedTree:
    """A leaf of n rows, k of them in a class, gives that class (k + 1) / (n + classes).

    The tree holds k / (n + classes). What is left of 1 is spread evenly when predicting.
    """

    tree: Trees

    @classmethod
    def fit(cls, tree: Trees, matrix: np.ndarray) -> Self:
        """Smooth one tree that was grown on these rows, without weights."""
        n_leaves = len(tree.leaf_start) - 1
        numbered = replace(  # The same tree, answering with the leaf's number.
            tree,
            n_classes=1,
            leaf_start=np.arange(n_leaves + 1, dtype=np.int32),
            leaf_class=np.zeros(n_leaves, np.int32),
            leaf_share=np.arange(n_leaves, dtype=float),
        )
        leaves = numbered.probabilities(matrix)[:, 0].astype(int)
        sizes = np.bincount(leaves, minlength=n_leaves).repeat(np.diff(tree.leaf_start))
        return cls(replace(tree, leaf_share=tree.leaf_share * sizes / (sizes + tree.n_classes)))

    def probabilities(self, matrix: np.ndarray) -> np.ndarray:
        shares = self.tree.probabilities(matrix)
        return shares + (1 - shares.sum(axis=1, keepdims=True)) / self.tree.n_classes
