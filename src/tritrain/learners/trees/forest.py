"""Forests of randomized trees, and the columns that they rely on."""

import math
from collections.abc import Iterable
from itertools import cycle

import numpy as np

from tritrain.learners.trees.grower import LEAF
from tritrain.learners.trees.ranks import Ranks
from tritrain.learners.trees.tree import Trees, grow_tree

_FADING = 0.4  # What a split counts for, beside one a level above it.


def grow_forest(
    ranked: Ranks,
    labels: np.ndarray,
    weightings: Iterable[np.ndarray],
    n_classes: int | None,
    rng: np.random.Generator,
    greedy: bool,
) -> Trees:
    """One tree per weighting of the rows. If `n_classes` is None, the labels are amounts.

    A node tries a third of the columns, or fewer of very many, and cuts each at a random point
    (Geurts, Ernst and Wehenkel, 2006). A greedy tree finds the best cut of each instead. Such trees
    are more alike, so every other one tries only the square root of the number of columns.
    """
    n_columns = len(ranked.ranks)
    root = math.isqrt(n_columns)
    many = max(2, min(n_columns // 3, 4 * root))
    few = min(many, max(2, root)) if greedy else many
    trees = []
    for weights, tried in zip(weightings, cycle([few, many])):
        trees.append(
            grow_tree(
                ranked, labels, weights, n_classes, rng, max_columns=tried, random_cuts=not greedy
            )
        )
    return Trees.join(trees)


def column_use(trees: Trees) -> np.ndarray:
    """How often the trees split on each column, counting splits near a root the most."""
    use, nodes, worth = np.zeros(trees.n_columns), trees.roots, 1.0
    while len(nodes := nodes[trees.column[nodes] != LEAF]):
        use += worth * np.bincount(trees.column[nodes], minlength=trees.n_columns)
        nodes, worth = np.concatenate([trees.child[nodes], trees.child[nodes] + 1]), worth * _FADING
    return use
