"""What is particular to Trio. `test_common.py` has what holds for every estimator."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, make_blobs, make_circles, make_classification
from sklearn.ensemble import RandomForestClassifier

from tritrain import TrioClassifier
from tritrain.features.rows import Rows
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.parts import PARTS
from tritrain.methods.trio.rules import surest_of_each_class


def keep_first(truth, n):
    return np.where(np.arange(len(truth)) < n, truth, -1)


def keep_per_class(truth, n):
    return np.where(pd.Series(truth).groupby(truth).cumcount() < n, truth, -1)


def fit(X, y, **settings):
    return TrioClassifier(random_state=0, **settings).fit(X, y)


def accuracy(X, y, truth, **settings):
    return np.mean(fit(X, y, **settings).transduction_[y < 0] == truth[y < 0])


def forest_accuracy(X, y, truth):
    forest = RandomForestClassifier(30, random_state=0).fit(X[y >= 0], y[y >= 0])
    return forest.score(X[y < 0], truth[y < 0])


def test_digits_need_a_third_of_a_forests_labels():
    X, truth = load_digits(return_X_y=True)
    ours = accuracy(X, keep_per_class(truth, 3), truth)
    assert ours > forest_accuracy(X, keep_per_class(truth, 9), truth) + 0.03


def test_unlabeled_rows_show_the_shape_of_the_classes():
    X, truth = make_circles(1000, noise=0.05, factor=0.5, random_state=0)
    y = keep_per_class(truth, 3)
    alone = fit(X[y >= 0], y[y >= 0]).score(X, truth)
    assert accuracy(X, y, truth) > max(0.97, alone + 0.1)


def test_a_rule_is_found_among_noise():
    X = np.random.default_rng(0).lognormal(size=(1000, 30))
    truth = ((X[:, 3] > 0.7) & (X[:, 11] < 2)).astype(int)
    assert accuracy(X, keep_first(truth, 100), truth) > 0.93


def test_many_noise_columns_cannot_pass_for_signal():
    X, truth = np.random.default_rng(0).normal(size=(200, 1500)), np.arange(200) % 2
    model = fit(X, keep_first(truth, 60))
    assert min(step["error"] for step in model.history_) > 0.25


def test_a_slanted_boundary_between_correlated_columns():
    rng = np.random.default_rng(0)
    own = rng.normal(size=(1000, 6))
    X, truth = own + 4 * rng.normal(size=(1000, 1)), (own[:, 0] > own[:, 1]).astype(int)
    y = keep_first(truth, 60)
    assert accuracy(X, y, truth) > forest_accuracy(X, y, truth) + 0.15


def test_codes_given_as_numbers_do_as_well_as_categories():
    gaps = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.integers(6, size=(800, 4))
        score = sum(rng.normal(size=6)[column] for column in X.T)
        truth = (score > np.median(score)).astype(int)
        y, named = keep_first(truth, 80), pd.DataFrame(X).astype("category")
        gaps.append(accuracy(X, y, truth) - accuracy(named, y, truth))
    assert np.mean(gaps) > -0.015


def test_ranges_of_one_score_need_a_third_of_a_forests_labels():
    gaps = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(800, 6))
        score = X @ [1, 0.8, 0.5, 0.3, 0, 0] + 0.3 * rng.normal(size=800)
        truth = np.array([2, 0, 3, 1])[np.searchsorted([-1, 0, 1], score)]
        ours = accuracy(X, keep_first(truth, 50), truth)
        gaps.append(ours - forest_accuracy(X, keep_first(truth, 150), truth))
    assert np.mean(gaps) > 0.05


def test_a_rare_class_is_predicted_nearly_as_often_as_the_best_rule_does():
    truth, ours, best = np.repeat([0, 1, 0, 1], [55, 5, 825, 115]), [], []
    for seed in range(8):
        X = np.random.default_rng(seed).normal(size=(1000, 8)) + 0.8 * truth[:, None]
        ours.append(fit(X, keep_first(truth, 60)).transduction_[60:])
        log_odds = 0.8 * (X - 0.4).sum(axis=1) + np.log(0.12 / 0.88)  # By Bayes' rule.
        best.append(log_odds[60:] > 0)
    assert np.mean(ours) == pytest.approx(np.mean(best), rel=1 / 3)
    assert np.all(np.mean(ours, axis=1) > np.mean(best) / 3)
    # They are the right rows: most of what the best rule gains over never predicting the class.
    never, ours, best = (np.mean(each == truth[60:]) for each in (0, ours, best))
    assert ours - never > (best - never) / 2


def stripes(rng):
    X = rng.uniform(size=(1000, 3))
    return X, (12 * X[:, 0]).astype(int) % 2, 200


def quadrants(rng):
    X = rng.normal(size=(1000, 4))
    return X @ rng.normal(size=(4, 4)), (X[:, 0] * X[:, 1] > 0).astype(int), 150


def clusters_among_louder_noise(rng):
    X, truth = rng.normal(size=(1000, 20)), np.arange(1000) % 8
    X[:, :8] *= 8
    X[:, 8:] += 0.9 * rng.normal(size=(8, 12))[truth]
    return X @ np.linalg.qr(rng.normal(size=(20, 20)))[0], truth, 80


@pytest.mark.parametrize(
    ("name", "table"),
    [("forest", stripes), ("kernel", quadrants), ("linear", clusters_among_louder_noise)],
)
def test_each_member_has_tables_that_need_it(name, table, monkeypatch):
    X, truth, n_labels = table(np.random.default_rng(0))
    whole = accuracy(X, keep_first(truth, n_labels), truth)
    monkeypatch.delitem(PARTS, name)
    assert whole > accuracy(X, keep_first(truth, n_labels), truth) + 0.03


def test_labels_picked_per_class_do_not_inflate_a_rare_one():
    truth, shares = np.repeat([0, 1], [900, 100]), []
    for seed in range(4):
        X = np.random.default_rng(seed).normal(size=(1000, 6)) + truth[:, None]
        y = keep_per_class(truth, 10)
        shares.append([fit(X, y, max_iter=rounds).transduction_.mean() for rounds in (0, 1)])
    before, after = np.mean(shares, axis=0)
    assert 0.1 < after < before - 0.015


def test_history_with_and_without_rounds():
    X, truth = make_classification(600, 8, random_state=0)
    y = keep_first(truth, 40)
    assert fit(X, y, max_iter=0).history_ == []
    history = pd.DataFrame(fit(X, y, max_iter=2).history_)
    assert history[["round", "member"]].to_numpy().tolist() == [
        [round_, member] for round_ in (1, 2) for member in range(3)
    ]
    assert history.taken.tolist()[:2] == [150 - 40, 200 - 40]
    assert history.offered.between(0.7 * 560, 0.7 * 560 + 2).all()
    assert history.error.between(0.01, 0.4).all()


def test_many_labels_need_no_pseudo_labels():
    X, truth = make_blobs(1400, 5, centers=30, cluster_std=0.5, random_state=0)
    model = fit(X, keep_first(truth, 1100))
    assert model.termination_condition_ == "no_change"
    assert "so many labels" in model.history_[0]["outcome"]
    assert np.mean(model.transduction_ == truth) > 0.99


def test_the_surest_of_each_class():
    labels, confidence = np.array([0, 0, 2, 0, 0]), np.array([0.9, 0.6, 0.4, 0.7, 0.8])
    assert surest_of_each_class(labels, confidence, 0.5).tolist() == [0, 2, 4]


def test_each_column_may_have_its_own_units():
    X, truth = make_classification(400, 8, n_informative=5, n_classes=3, random_state=1)
    X[:, 0] = np.arange(400) % 4  # As codes are.
    y, other = keep_first(truth, 40), (X + np.arange(8)) * 10.0 ** np.arange(-8, 8, 2)
    assert_allclose(fit(X, y).predict_proba(X), fit(other, y).predict_proba(other), atol=1e-6)


def test_a_row_does_not_depend_on_its_neighbors():
    X, truth = load_digits(return_X_y=True)
    model = fit(X, keep_first(truth, 50))
    one_by_one = np.vstack([model.predict_proba(X[[row]]) for row in range(1010, 1040)])
    assert_allclose(one_by_one, model.predict_proba(X)[1010:1040], atol=1e-10)


def test_refits_share_a_geometry_that_knows_no_label():
    X, truth = make_classification(300, 8, random_state=0)
    rows, method = Rows.fit(X), TrioClassifier(random_state=0)
    method.learn(rows, keep_first(1 - truth, 80), 2)
    geometry = Geometry.of(rows)
    clusters = geometry.clusters(rows)
    refit = method.learn(rows, keep_first(truth, 30), 2).model
    assert Geometry.of(rows) is geometry
    assert geometry.clusters(rows) is clusters
    assert_array_equal(refit.probabilities(rows), fit(X, keep_first(truth, 30)).predict_proba(X))


def test_cluster_centers_are_kept_only_if_they_are_used():
    X = np.random.default_rng(0).normal(size=(1000, 20))
    rule = fit(X, keep_first((X[:, 0] > 0).astype(int), 100))
    assert b"anchors" not in pickle.dumps(rule)
    X, truth = make_circles(1000, noise=0.05, factor=0.5, random_state=0)
    assert b"anchors" in pickle.dumps(fit(X, keep_first(truth, 10)))


def test_a_class_that_a_fold_lacks_is_never_predicted():
    X, truth = make_classification(300, 8, class_sep=0.2, random_state=0)
    rows = Rows.fit(X)
    model = TrioClassifier(random_state=0).learn(rows, keep_first(2 * truth, 30), 4).model
    assert set(model.probabilities(rows).argmax(axis=1)) == {0, 2}


def test_confidence_is_near_accuracy():
    gaps = []
    for seed in range(6):
        X, truth = make_classification(600, 10, n_informative=4, flip_y=0.1, random_state=seed)
        chances = fit(X, keep_first(truth, 60)).predict_proba(X[60:])
        gaps.append(chances.max(axis=1).mean() - np.mean(chances.argmax(axis=1) == truth[60:]))
    assert abs(np.mean(gaps)) < 0.05


@pytest.mark.parametrize(
    "X",
    [
        np.ones((40, 3)),
        np.ones((40, 60)),
        np.full((40, 2), np.nan),
        np.tile([[0.0], [1.0]], (20, 1)),
        np.random.default_rng(0).normal(size=(40, 500)),
        np.random.default_rng(0).standard_cauchy(size=(40, 3)) ** 9,
        pd.DataFrame({"kind": list("abcd") * 10}),
    ],
    ids=["constant", "wide-constant", "blank", "twins", "wide", "wild", "one-category"],
)
@pytest.mark.parametrize("n_labels", [2, 9, 40])
def test_degenerate_tables(X, n_labels):
    with np.errstate(all="raise"):
        chances = fit(X, keep_first(np.arange(40) % 2, n_labels)).predict_proba(X)
    assert_allclose(chances.sum(axis=1), 1)


def test_ahead_of_a_forest_with_twice_the_labels(public_data):
    gaps = []
    for name in ("wdbc", "waveform", "optdigits"):
        table = pd.read_csv(public_data / "suite" / f"{name}.csv").sample(500, random_state=0)
        truth, X = pd.factorize(table.pop("class"))[0], table.to_numpy()
        ours = accuracy(X, keep_first(truth, 50), truth)
        gaps.append(ours - forest_accuracy(X, keep_first(truth, 100), truth))
    assert np.mean(gaps) > 0


def test_a_quorum_of_trees_answers_the_plain_rows_as_the_whole_blend_would():
    X, truth = make_blobs(9000, 4, centers=3, cluster_std=2.2, random_state=1)
    model = fit(X[:2000], keep_first(truth[:2000], 600))
    rows = Rows.encode(X[2000:], model.encoder_)
    quick, whole = model.predict_proba(X[2000:]), replace(model.model_, quorum=None)
    is_settled, expected = model.model_.quorum(rows)[1], whole.probabilities(rows)
    assert 0.5 < is_settled.mean() < 1
    assert_allclose(quick[~is_settled], expected[~is_settled], atol=1e-10)
    assert_array_equal(quick.argmax(axis=1), expected.argmax(axis=1))
    assert np.abs(quick - expected).max(axis=1).mean() < 0.003
    one_by_one = np.vstack([model.predict_proba(X[[i]]) for i in range(2000, 2040)])
    assert_allclose(one_by_one, quick[:40], atol=1e-10)


def test_no_quorum_answers_where_the_trees_miss_what_the_others_see():
    X = np.random.default_rng(0).normal(size=(2000, 12))
    assert fit(X, keep_first((X.sum(axis=1) > 0).astype(int), 600)).model_.quorum is None
