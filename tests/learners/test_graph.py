import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, jensenshannon

from tritrain.learners.divergence import divergence, kullback_leibler
from tritrain.learners.graphs.neighbors import nearest, squared_distances
from tritrain.learners.graphs.propagation import (
    neighborhood_width,
    propagate,
    settle,
    similarities,
    transitions,
)
from tritrain.learners.moments import column_moments


def test_equation_3():
    # 1/2 log2(2) + 1/2 log2(2/3)
    assert kullback_leibler(np.array([0.5, 0.5]), np.array([0.25, 0.75])) == pytest.approx(
        0.207519, abs=1e-6
    )


@pytest.mark.parametrize(
    ("p", "q", "expected"),
    # The last: (log2(4/3) + 1/2 log2(2/3) + 1/2 log2(2)) / 2.
    [([1, 0], [1, 0], 0), ([1, 0], [0, 1], 1), ([1, 0], [0.5, 0.5], 0.311278)],
)
def test_equation_4(p, q, expected):
    assert divergence(np.array([p]), np.array([q])) == pytest.approx(expected, abs=1e-6)


def test_divergence_equals_scipys():
    p, q = np.random.default_rng(0).dirichlet([1] * 4, (2, 30))
    assert divergence(p, q) == pytest.approx(np.mean(jensenshannon(p, q, 2, axis=1) ** 2))


def test_members_that_swap_their_answers_have_the_same_histogram():
    assert divergence(np.eye(2), np.eye(2)[::-1].copy(), "rows") == 1
    assert divergence(np.eye(2), np.eye(2)[::-1].copy(), "classes") == 0


def test_equation_5():
    points = np.array([[0.0, 0.0], [3.0, 4.0]])
    assert_allclose(
        similarities(squared_distances(points, points), 25),
        [[1, 0.367879], [0.367879, 1]],
        atol=1e-6,
    )


def test_equation_6_divides_by_the_columns_sum():
    weights = np.array([[1, 0.5, 0], [0.5, 1, 0.5], [0, 0.5, 1]])
    expected = [[2 / 3, 1 / 4, 0], [1 / 3, 1 / 2, 1 / 3], [0, 1 / 4, 2 / 3]]
    assert_allclose(transitions(np.tile([0, 1, 2], (3, 1)), weights), expected)


def test_a_chain_settles_on_thirds_and_an_island_stays_empty():
    # Seed 3 - node 0 - node 1 - seed 4, and node 2 alone.
    neighbors = np.array([[3, 1], [0, 4], [2, 2]])
    beliefs, _ = propagate(neighbors, np.ones((3, 2)), np.array([0, 1]), 2, tol=1e-12)
    assert_allclose(beliefs, [[2 / 3, 1 / 3], [1 / 3, 2 / 3], [0, 0], [1, 0], [0, 1]])


def test_propagation_equals_the_papers_matrix_steps():
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(20, 2)), np.arange(8) % 3
    weights = np.exp(-cdist(points, points, "sqeuclidean"))
    expected = np.vstack([np.zeros((12, 3)), np.eye(3)[labels]])
    for _ in range(2000):
        expected = (weights / weights.sum(axis=0)) @ expected
        expected /= expected.sum(axis=1, keepdims=True)
        expected[12:] = np.eye(3)[labels]
    neighbors = np.tile(np.arange(20), (20, 1))
    flows = transitions(neighbors, weights)
    found, _ = propagate(neighbors[:12], flows[:12], labels, 3, max_iter=2000, tol=1e-12)
    assert_allclose(found, expected, atol=1e-8)
    assert_allclose(settle(flows[:12], labels, 3), expected[:12], atol=1e-8)


def test_settling_reaches_twins_far_from_every_seed_and_no_island():
    flows = np.array([[1, 1, 0, 3e-200, 0], [1, 1, 0, 0, 1e-200], [0, 0, 1, 0, 0]])
    assert_allclose(settle(flows, np.array([0, 1]), 2), [[0.75, 0.25], [0.75, 0.25], [0, 0]])


def test_width_is_positive_among_twins():
    assert neighborhood_width(np.array([[0, 0, 0, 4.0]])) == 4
    assert neighborhood_width(np.zeros((2, 2))) == 1


@pytest.mark.parametrize(("n_points", "k"), [(3, 5), (700, 1), (3000, 9)])
def test_nearest_equals_a_full_sort(n_points, k):
    rng = np.random.default_rng(0)
    queries, points = rng.normal(size=(400, 5)), rng.normal(size=(n_points, 5))
    index, squared = nearest(queries, points, k)
    exact = cdist(queries, points, "sqeuclidean")
    assert_array_equal(index, exact.argsort(axis=1)[:, :k])
    assert_allclose(squared, np.sort(exact, axis=1)[:, :k])


def test_moments_skip_blanks():
    matrix = np.array([[1, 0.1, np.nan], [np.nan, 0.1, np.nan], [5, 0.1, np.nan]])
    assert_array_equal(column_moments(matrix), [[3, 0.1, np.nan], [2, 0, 0]])
