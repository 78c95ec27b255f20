"""Naive Bayes, mutual information, leaf smoothing and the relative neighborhood graph."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import GaussianNB

from tritrain.learners.graphs.relative_neighbors import relative_neighbors
from tritrain.learners.information import mutual_information
from tritrain.learners.linear.bayes import GaussianBayes
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.smoothing import SmoothedTree
from tritrain.learners.trees.tree import grow_tree


def test_bayes_matches_scikit_learn_and_rules_out_an_unseen_class():
    rng = np.random.default_rng(0)
    labels = rng.choice([0, 1, 3], 60)
    points = rng.normal(size=(60, 4)) + labels[:, None]
    found = GaussianBayes.fit(points, labels, 4).probabilities(points)
    expected = GaussianNB().fit(points, labels).predict_proba(points)
    assert_allclose(found, np.insert(expected, 2, 0, axis=1), atol=1e-6)


def test_mutual_information_counts_bins_and_blanks():
    rng = np.random.default_rng(0)
    values = rng.permutation(50).astype(float)  # 50 rows make 5 bins.
    labels = (values + rng.normal(0, 10, 50) > 25).astype(int)
    matrix = np.column_stack([values, np.where(labels, np.nan, 1), np.ones(50)])
    expected = [mutual_info_score(values // 10, labels), mutual_info_score(labels, labels), 0]
    assert_allclose(mutual_information(matrix, labels), expected, atol=1e-12)


def test_laplace_correction():
    matrix, labels = np.array([[0.0], [0], [0], [1]]), np.array([0, 0, 1, 2])
    tree = grow_tree(rank_columns(matrix), labels, np.ones(4), 3, np.random.default_rng(0))
    found = SmoothedTree.fit(tree, matrix).probabilities(matrix[2:])
    assert_allclose(found, [[3 / 6, 2 / 6, 1 / 6], [1 / 4, 1 / 4, 2 / 4]])


@given(st.integers(0, 1000), st.integers(2, 30), st.integers(1, 4))
def test_relative_neighbors_match_the_definition(seed, n_points, n_columns):
    points = np.random.default_rng(seed).integers(5, size=(n_points, n_columns)).astype(float)
    apart = cdist(points, points)
    is_cut = np.any(np.maximum(apart[:, None], apart[None]) < apart[:, :, None], axis=2)
    expected = np.where(is_cut | np.eye(n_points, dtype=bool), np.inf, apart)[-2:]
    neighbors, lengths = relative_neighbors(points, 2)
    assert_array_equal(lengths, np.take_along_axis(expected, neighbors, axis=1))
