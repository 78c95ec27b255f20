"""Fitted decision trees as flat arrays. One tree and a whole forest are the same thing here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tritrain.learners.compiled import kernel, read_only
from tritrain.learners.trees.grower import LEAF, grow
from tritrain.learners.trees.ranks import Ranks
from tritrain.learners.trees.sweep import ROWS_AT_ONCE, Sweep

# A sweep pays for each column and node, where a walk pays for each level of each tree.
_FEWEST_TREES_SWEPT, _COLUMNS_PER_TREE, _MOST_NODES_SWEPT = 16, 4, 4_000


@dataclass(frozen=True, eq=False)
class Trees:
    """Trees whose class probabilities are averaged.

    A cell above `threshold[node]` goes to node `child[node] + 1`, any other to `child[node]`.
    Where `column[node]` is `LEAF`, `child[node]` numbers the leaf, and its classes and their
    shares lie from `leaf_start[leaf]` up to `leaf_start[leaf + 1]`.
    """

    n_columns: int
    n_classes: int
    roots: np.ndarray
    column: np.ndarray
    threshold: np.ndarray
    missing_right: np.ndarray
    child: np.ndarray
    leaf_start: np.ndarray
    leaf_class: np.ndarray
    leaf_share: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """One forest of all the parts' trees."""

        def joined(arrays: list[np.ndarray], shifts: np.ndarray | None = None) -> np.ndarray:
            whole = np.concatenate(arrays)
            if shifts is not None:
                whole += np.repeat(shifts, [len(array) for array in arrays])
            return whole

        sizes = np.array([(len(p.column), len(p.leaf_start) - 1, len(p.leaf_class)) for p in parts])
        nodes_before, leaves_before, shares_before = (sizes.cumsum(axis=0) - sizes).T
        column = joined([part.column for part in parts])
        children = [part.child for part in parts]
        leaf_start = joined([part.leaf_start[:-1] for part in parts], shares_before)
        return cls(
            parts[0].n_columns,
            parts[0].n_classes,
            joined([part.roots for part in parts], nodes_before),
            column,
            joined([part.threshold for part in parts]),
            joined([part.missing_right for part in parts]),
            np.where(
                column == LEAF, joined(children, leaves_before), joined(children, nodes_before)
            ),
            np.append(leaf_start, np.int32(sizes[:, 2].sum())),
            joined([part.leaf_class for part in parts]),
            joined([part.leaf_share for part in parts]),
        )

    def probabilities(self, matrix: np.ndarray) -> np.ndarray:
        """The trees' mean class probabilities for each row."""
        if matrix.ndim != 2 or matrix.shape[1] != self.n_columns:
            raise ValueError(f"Expected {self.n_columns} columns, not the shape {matrix.shape}.")
        shares = np.zeros((len(matrix), self.n_classes))
        leaves = self.leaf_start, self.leaf_class, self.leaf_share
        if len(matrix) >= ROWS_AT_ONCE // 2 and self._sweep:
            self._sweep.add_shares(read_only(matrix), *leaves, shares)
        else:
            _walk(read_only(matrix), *self._nodes, *leaves, shares)
        if len(self.roots) > 1:
            shares /= len(self.roots)
        return shares

    @cached_property
    def narrowed(self) -> tuple[np.ndarray, Self]:
        """The columns that the trees split on, and the trees for a matrix of those alone."""
        used = np.unique(self.column[self.column != LEAF])
        column = np.where(self.column == LEAF, LEAF, used.searchsorted(self.column))
        return used, replace(self, n_columns=len(used), column=column.astype(np.int32))

    @property
    def _nodes(self) -> tuple[np.ndarray, ...]:
        return self.roots, self.column, self.threshold, self.missing_right, self.child

    @cached_property
    def _sweep(self) -> Sweep | None:
        """None where walking is the quicker way."""
        is_worth = (
            len(self.roots) >= max(_FEWEST_TREES_SWEPT, self.n_columns / _COLUMNS_PER_TREE)
            and np.diff(self.roots, append=len(self.column)).max() <= _MOST_NODES_SWEPT
        )
        return Sweep.of(*self._nodes) if is_worth else None

    def check(self) -> None:
        """Raise unless every index is in range and no path loops. The kernel checks nothing."""
        indices = (self.roots, self.column, self.child, self.leaf_start, self.leaf_class)
        n_nodes, n_shares = len(self.column), len(self.leaf_class)
        if not (
            all(array.dtype == np.int32 and array.ndim == 1 for array in indices)
            and self.threshold.dtype == self.leaf_share.dtype == np.float64
            and self.missing_right.dtype == np.bool_
            and self.threshold.shape == self.missing_right.shape == self.child.shape == (n_nodes,)
            and self.leaf_share.shape == (n_shares,)
            and len(self.roots) > 0
        ):
            raise ValueError("a tree's arrays do not fit together")
        is_leaf = self.column == LEAF
        ranges = [
            (self.roots, 0, n_nodes),
            (self.column, LEAF, self.n_columns),
            (self.child[~is_leaf], np.flatnonzero(~is_leaf) + 1, n_nodes - 1),
            (self.child[is_leaf], 0, len(self.leaf_start) - 1),
            (self.leaf_start, 0, n_shares + 1),
            (self.leaf_class, 0, self.n_classes),
        ]
        if not all(np.all((low <= array) & (array < high)) for array, low, high in ranges):
            raise ValueError("a tree's index is out of range")
        # Each node is a root or one node's child, and each tree's nodes and leaves lie together.
        left, tree = self.child[~is_leaf], np.cumsum(np.bincount(self.roots, minlength=n_nodes))
        numbers = self.child[is_leaf]
        if not (
            np.array_equal(
                np.sort(np.concatenate([self.roots, left, left + 1])), np.arange(n_nodes)
            )
            and np.all(np.diff(self.roots) > 0)
            and np.array_equal(tree[~is_leaf], tree[left + 1])
            and np.array_equal(np.sort(numbers), np.arange(len(self.leaf_start) - 1))
            and np.array_equal(tree[is_leaf], tree[is_leaf][numbers])
            and np.all(np.diff(self.leaf_start) > 0)
        ):
            raise ValueError("the nodes do not form trees")


def grow_tree(
    ranked: Ranks,
    labels: np.ndarray,
    weights: np.ndarray,
    n_classes: int | None,
    rng: np.random.Generator,
    *,
    max_columns: int | None = None,
    random_cuts: bool = False,
    min_leaf_weight: float = 0.0,
    max_depth: int | None = None,
) -> Trees:
    """Grow a Gini tree on the rows that have weight, until its leaves are pure by default.

    Each node tries `max_columns` columns that vary in it (all by default): every cut of each,
    or with `random_cuts` one at a uniform point, as extremely randomized trees do.
    If `n_classes` is None the labels are amounts, and the tree's one "probability" is their mean.
    """
    n_columns = len(ranked.ranks)
    rows = np.flatnonzero(weights).astype(np.int32)
    amounts = None
    if n_classes is None:
        amounts, labels, n_classes = np.array(labels, float), np.zeros(len(labels), np.int32), 1
    arrays = grow(
        *ranked,
        rows,
        labels[rows].astype(np.int32, copy=False),
        weights[rows].astype(np.float64, copy=False),
        int(n_classes),
        amounts,
        int(max_columns or n_columns),
        random_cuts,
        float(min_leaf_weight),
        int(max_depth or len(rows)),
        int(rng.random() * 2**53),
    )
    return Trees(n_columns, int(n_classes), np.zeros(1, np.int32), *arrays)


@kernel
def _walk(
    matrix: np.ndarray,
    roots: np.ndarray,
    column: np.ndarray,
    threshold: np.ndarray,
    missing_right: np.ndarray,
    child: np.ndarray,
    leaf_start: np.ndarray,
    leaf_class: np.ndarray,
    leaf_share: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Walk a batch of rows down a tree together, level by level, with no branch to mispredict."""
    node_of, walking = np.empty(256, np.uint32), np.empty(256, np.uint32)
    for start in range(0, len(matrix), 256):
        batch, batch_shares = matrix[start : start + 256], shares[start : start + 256]
        for root in roots:
            for row in range(len(batch)):
                node_of[row], walking[row] = root, row
            n_walking = 0 if column[root] == LEAF else len(batch)
            while n_walking:
                n_left = 0
                for i in range(n_walking):
                    walker = walking[i]
                    node = node_of[walker]
                    cell = batch[walker, np.uint32(column[node])]
                    right = (cell > threshold[node]) | ((cell != cell) & missing_right[node])
                    node = np.uint32(child[node] + right)
                    node_of[walker], walking[np.uint32(n_left)] = node, walker
                    n_left += column[node] != LEAF
                n_walking = n_left
            for row in range(len(batch)):
                leaf = np.uint32(child[node_of[row]])
                for at in range(np.uint32(leaf_start[leaf]), np.uint32(leaf_start[leaf + 1])):
                    batch_shares[row, np.uint32(leaf_class[at])] += leaf_share[at]
