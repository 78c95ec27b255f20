from dataclasses import replace

import numpy as np
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from packaging.version import Version
from scipy.stats import rankdata
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees, grow_tree

CELLS = st.sampled_from([0.0, -0.0, 1.0, 2.5, np.nan]) | st.floats(allow_infinity=False)
MATRICES = arrays(float, st.tuples(st.integers(1, 60), st.integers(1, 4)), elements=CELLS)

NEEDS_1_8 = pytest.mark.skipif(
    Version(sklearn.__version__) < Version("1.8"), reason="its trees split blanks in another way"
)


def tree(X, y, weights=None, seed=0, **options):
    X, y = np.asarray(X, dtype=float), np.asarray(y)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights)
    rng = np.random.default_rng(seed)
    return grow_tree(rank_columns(X), y, weights, y.max() + 1, rng, **options)


@given(MATRICES)
def test_ranks_equal_scipys(X):
    ranked = rank_columns(X)
    for column, cells in enumerate(X.T):
        known = ~np.isnan(cells)
        assert_array_equal(ranked.ranks[column, known], rankdata(cells[known], "dense") - 1)
        assert_array_equal(ranked.values[column, ranked.ranks[column, known]], cells[known])
        assert (ranked.ranks[column, ~known] == ranked.n_values[column]).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("blanks", [0, pytest.param(0.2, marks=NEEDS_1_8)])
@pytest.mark.parametrize("decimals", [0, 3], ids=["counted", "sorted"])
def test_equals_scikit_learns_tree_without_ties(seed, blanks, decimals):
    rng = np.random.default_rng(seed)
    X, y = make_classification(
        3000, 6, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.3, random_state=seed
    )
    X = X.round(decimals).astype(np.float32).astype(float)
    X[rng.random(X.shape) < blanks] = np.nan
    weights = rng.uniform(0.5, 2, len(y))  # Random weights and large leaves leave no ties.
    theirs = DecisionTreeClassifier(min_weight_fraction_leaf=0.01).fit(X, y, weights)
    ours = tree(X, y, weights, min_leaf_weight=0.01 * weights.sum())
    assert len(ours.column) == theirs.tree_.node_count
    assert_allclose(ours.probabilities(X), theirs.predict_proba(X), atol=1e-12)


def test_fully_grown_tree_equals_scikit_learns_on_new_rows():
    rng = np.random.default_rng(0)
    X, new = rng.permutation(400)[:, None].astype(float), rng.uniform(0, 400, (1000, 1))
    y = rng.integers(3, size=400)
    theirs = DecisionTreeClassifier().fit(X, y)
    assert_array_equal(tree(X, y).probabilities(new), theirs.predict_proba(new))


@given(MATRICES, st.booleans())
def test_each_row_gets_the_class_shares_of_its_twins(X, random_cuts):
    y = np.random.default_rng(len(X)).integers(3, size=len(X))
    grown = tree(X, y, random_cuts=random_cuts, max_columns=1)
    grown.check()
    twins = ((X[:, None] == X) | (np.isnan(X)[:, None] & np.isnan(X))).all(axis=2)
    expected = twins @ np.eye(y.max() + 1)[y] / twins.sum(axis=1, keepdims=True)
    assert_allclose(grown.probabilities(X), expected)


def test_a_weight_is_a_repeated_row():
    X, y = make_classification(80, 5, random_state=0)
    counts = np.random.default_rng(0).integers(3, size=80)
    repeated = tree(X.repeat(counts, axis=0), y.repeat(counts))
    assert_array_equal(tree(X, y, counts).probabilities(X), repeated.probabilities(X))


def test_an_unseen_blank_joins_the_heavier_side():
    assert tree([[0], [1], [2]], [0, 0, 1]).probabilities(np.array([[np.nan]])).tolist() == [[1, 0]]
    assert tree([[0], [1], [2]], [0, 1, 1]).probabilities(np.array([[np.nan]])).tolist() == [[0, 1]]


def test_ties_between_columns_are_broken_evenly():
    roots = [tree([[0, 0, 0], [1, 1, 1]], [0, 1], seed=seed).column[0] for seed in range(300)]
    assert np.bincount(roots).min() > 75


def test_a_forest_averages_its_trees_and_matches_extra_trees():
    X, y = make_classification(2200, 9, n_informative=5, random_state=0)
    parts = [tree(X[:200], y[:200], seed=s, random_cuts=True, max_columns=3) for s in range(200)]
    forest = Trees.join(parts)
    forest.check()
    ours = forest.probabilities(X)
    assert_allclose(ours, np.mean([part.probabilities(X) for part in parts], axis=0))
    theirs = ExtraTreesClassifier(200, random_state=0).fit(X[:200], y[:200]).predict_proba(X)
    assert np.abs(ours - theirs).mean() < 0.04


@pytest.mark.parametrize("field", ["roots", "column", "child", "leaf_start", "leaf_class"])
@pytest.mark.parametrize("index", [-2, 99])
def test_check_finds_an_index_out_of_range(field, index):
    grown = tree([[0], [1], [2]], [0, 1, 0])
    damaged = getattr(grown, field).copy()
    damaged[0] = index
    with pytest.raises(ValueError, match="out of range"):
        replace(grown, **{field: damaged}).check()


@pytest.mark.parametrize("n_classes", [4, None])
@pytest.mark.parametrize("random_cuts", [False, True])
def test_many_rows_get_exactly_the_answers_of_a_few_at_a_time(n_classes, random_cuts):
    rng = np.random.default_rng(0)
    X = np.hstack([rng.normal(size=(5000, 6)), rng.integers(3, size=(5000, 5))]).round(1)
    X[rng.random(X.shape) < 0.1] = np.nan
    X[-50:, 0], X[-100:-50, 1] = np.inf, -np.inf
    y = rng.integers(4, size=700) if n_classes else rng.normal(size=700)
    ranked, ones = rank_columns(X[:700]), np.ones(700)
    parts = [
        grow_tree(ranked, y, weights, n_classes, rng, random_cuts=random_cuts, max_depth=depth)
        for weights, depth in [(ones, None), (ones, 3), (ones, 1), (np.eye(700)[0], None)] * 5
    ]
    forest = Trees.join(parts)
    forest.check()
    few_at_a_time = np.vstack([forest.probabilities(rows) for rows in np.split(X, 50)])
    assert "_sweep" not in vars(forest)
    assert_array_equal(forest.probabilities(X), few_at_a_time)
    assert vars(forest)["_sweep"]


@pytest.mark.parametrize(
    ("field", "values"),
    [
        ("roots", [3, 0]),
        ("roots", [0, 0]),
        ("child", [4, 0, 1, 4, 2, 3]),
        ("child", [1, 0, 0, 4, 2, 3]),
        ("child", [1, 0, 2, 4, 1, 3]),
        ("leaf_start", [0, 2, 2, 3, 4]),
    ],
)
def test_check_finds_trees_that_share_nodes_or_leaves(field, values):
    forest = Trees.join([tree([[0], [1]], [0, 1])] * 2)
    with pytest.raises(ValueError, match="do not form trees"):
        replace(forest, **{field: np.array(values, np.int32)}).check()


def test_check_finds_a_loop():
    grown = tree([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match="out of range"):
        replace(grown, child=np.zeros(3, np.int32)).check()


@pytest.mark.parametrize("blanks", [0, pytest.param(0.2, marks=NEEDS_1_8)])
@pytest.mark.parametrize("decimals", [0, 3], ids=["counted", "sorted"])
def test_a_tree_of_amounts_equals_scikit_learns(blanks, decimals):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 5)).round(decimals).astype(np.float32).astype(float)
    y, weights = X[:, 0] * X[:, 1] + rng.normal(size=3000), rng.uniform(0.5, 2, 3000)
    X[rng.random(X.shape) < blanks] = np.nan
    theirs = DecisionTreeRegressor(min_weight_fraction_leaf=0.01).fit(X, y, weights)
    least = 0.01 * weights.sum()
    ours = grow_tree(rank_columns(X), y + 1e6, weights, None, rng, min_leaf_weight=least)
    assert len(ours.column) == theirs.tree_.node_count
    assert_allclose(ours.probabilities(X)[:, 0] - 1e6, theirs.predict(X), atol=1e-8)


@pytest.mark.parametrize("random_cuts", [False, True])
def test_a_tree_of_amounts_grows_until_they_are_equal(random_cuts):
    X, rng = np.array([[0, 0], [0, 1], [1, 0], [1, 1.0]]), np.random.default_rng(0)
    for y, n_nodes in [([0.1, -3, -3, 0.1], 7), ([0.1] * 4, 1)]:
        fit = grow_tree(
            rank_columns(X), np.array(y), np.ones(4), None, rng, random_cuts=random_cuts
        )
        assert fit.probabilities(X)[:, 0].tolist() == y
        assert len(fit.column) == n_nodes
