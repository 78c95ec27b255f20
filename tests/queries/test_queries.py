from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import softmax

from tritrain.features.rows import Rows
from tritrain.methods.registry import DEFAULT_METHOD, make_method
from tritrain.queries.informative import choose_queries


def choose(X, codes, probabilities, n, seed=0):
    """As if a model gave these probabilities."""
    rows = Rows.fit(np.asarray(X, float))
    place = {row.tobytes(): place for place, row in enumerate(rows.matrix)}

    def answer(asked):
        return probabilities[[place[row.tobytes()] for row in asked.matrix]]

    fit = SimpleNamespace(
        rows=rows,
        codes=np.asarray(codes),
        probabilities=answer,
        can_learn=probabilities is not None,
    )
    return choose_queries(fit, n, np.random.default_rng(seed))


def clusters(sizes, seed=0):
    cluster = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(cluster), len(sizes)))
    X = 8 * np.eye(len(sizes))[cluster] + noise
    return X, cluster


def test_the_first_rows_cover_every_cluster():
    X, cluster = clusters([300, 200, 150, 100, 60])
    assert set(cluster[choose(X, np.full(len(X), -1), None, 7)]) == {0, 1, 2, 3, 4}


def test_with_one_class_it_looks_away_from_the_labeled_rows():
    X, cluster = clusters([300, 100, 100])
    codes = np.where(np.arange(len(X)) < 10, 0, -1)
    assert set(cluster[choose(X, codes, None, 2)]) == {1, 2}


def test_later_rows_are_uncertain_and_spread_out_at_any_temperature():
    X = np.random.default_rng(0).uniform(-1, 1, size=(2000, 2))
    codes = np.where(np.arange(2000) < 100, X[:, 0] > 0, -1)
    scores = np.outer(X[:, 0], [0, 4])
    chosen = choose(X, codes, softmax(scores, axis=1), 8)
    assert abs(X[chosen, 0]).mean() < 0.15
    assert np.ptp(X[chosen, 1]) > 1.2
    np.testing.assert_array_equal(chosen, choose(X, codes, softmax(scores / 3, axis=1), 8))


def test_copies_come_only_when_nothing_else_is_left():
    X = np.concatenate([np.zeros(5000), [1, 1, 2, np.nan, np.nan]])[:, None]
    codes = np.where(np.arange(len(X)) == 0, 0, -1)
    chosen = choose(X, codes, None, 5)
    np.testing.assert_array_equal(np.sort(X[chosen[:3], 0]), [1, 2, np.nan])
    assert len(set(chosen) - {0}) == 5


@pytest.mark.parametrize(("n_unlabeled", "n"), [(0, 3), (1, 3), (4, 10), (900, 700)])
def test_it_gives_as_many_unlabeled_rows_as_there_are(n_unlabeled, n):
    codes = np.concatenate([[0, 1], np.full(n_unlabeled, -1)])
    X = np.random.default_rng(0).normal(size=(len(codes), 2))
    chosen = choose(X, codes, np.eye(2)[np.arange(len(codes)) % 2], n)
    assert len(set(chosen)) == len(chosen) == min(n, n_unlabeled)
    assert np.all(codes[chosen] == -1)


def test_a_table_of_one_repeated_row():
    assert sorted(choose(np.ones((4, 2)), [0, -1, -1, -1], None, 5)) == [1, 2, 3]


def test_picked_labels_teach_more_than_random_ones():
    gains = []
    for seed in range(12):
        X = np.random.default_rng(seed).uniform(-1, 1, size=(600, 2))
        truth = (np.hypot(*X.T) < 0.6).astype(int)
        estimator, codes = make_method(DEFAULT_METHOD), np.full(600, -1)
        for _ in range(4):
            has_model = len(set(codes)) > 2
            probabilities = estimator.fit(X, codes).predict_proba(X) if has_model else None
            chosen = choose(X, codes, probabilities, 10, seed)
            codes[chosen] = truth[chosen]
        at_random = np.where(np.arange(600) < 40, truth, -1)
        picked, random = (estimator.fit(X, y).score(X, truth) for y in (codes, at_random))
        gains.append(picked - random)
    assert np.mean(gains) > 0.02
