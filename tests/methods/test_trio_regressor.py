import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestRegressor

import tritrain
from tritrain import TrioRegressor
from tritrain.features.rows import Rows
from tritrain.learners.linear import gaussian_process
from tritrain.learners.linear.gaussian_process import Inputs, Prior, Variances
from tritrain.methods.amounts.trio.members import ProcessMember
from tritrain.methods.amounts.trio.outliers import fenced


def r2(X, truth, n, given=None, **settings):
    y = np.where(np.arange(len(truth)) < n, truth if given is None else given, np.nan)
    model = TrioRegressor(random_state=0, **settings).fit(X, y)
    return model.score(X, np.where(np.isnan(y), truth, np.nan))


def process(n=40):
    rng = np.random.default_rng(0)
    view = sparse.csr_array(rng.normal(size=(n, 5)) * (rng.random((n, 5)) < 0.4))
    inputs = Inputs(rng.normal(size=(n, 2)), (view,), rng.normal(size=(n, 2)))
    targets = inputs.features[:, 0] / 2 + np.sin(inputs.points[:, 1]) + rng.normal(0, 0.3, n)
    return inputs, targets


def covariance(inputs, flat):
    view = inputs.views[0].toarray()
    smooth = flat[5] / (1 + cdist(inputs.points, inputs.points, "sqeuclidean", w=flat[3:5]))
    linear = inputs.features * flat[:2] @ inputs.features.T + flat[2] * view @ view.T
    return 1 + linear + smooth + (flat[6] + 1e-5) * np.eye(len(view))


def test_the_variances_are_those_that_scipy_finds(monkeypatch):
    inputs, targets = process()

    def misfit(factors):
        matrix = covariance(inputs, 0.2 * np.exp(factors))
        fit = targets @ np.linalg.solve(matrix, targets) + np.linalg.slogdet(matrix)[1]
        return (fit + factors @ factors) / 2

    best, prior = minimize(misfit, np.zeros(7)), Prior(np.full(7, 0.2), np.eye(7))
    assert gaussian_process.likeliest_variances(inputs, targets, prior)[1] > -best.fun - 0.1
    monkeypatch.setattr(gaussian_process, "_STEPS", 40)
    found, evidence = gaussian_process.likeliest_variances(inputs, targets, prior)
    assert_allclose(np.hstack(found), 0.2 * np.exp(best.x), rtol=2e-3)
    assert evidence == pytest.approx(-best.fun)


@pytest.mark.parametrize("by_features", [False, True])
def test_a_surface_is_the_textbook_posterior_mean(by_features, monkeypatch):
    inputs, targets = process()
    flat = np.array([0.3, 0.1, 0.2, 0.5, 1, 0.7, 0.1])
    sizes, matrix = Variances.split(flat, inputs), covariance(inputs, flat)
    copies = np.tile(np.arange(40), 2 if by_features else 1)  # Two rows of half the weight.
    monkeypatch.setattr(gaussian_process, "_MOST_DUAL", 0)
    weights = np.full(len(copies), 40 / len(copies))
    surface, held_out = gaussian_process.fit_surface(
        inputs.take(copies), targets[copies], weights, sizes, sizes.stretched(inputs)
    )
    expected = targets - sizes.noise * np.linalg.solve(matrix, targets)
    assert_allclose(surface(inputs), expected, atol=1e-3)
    weights[3] = 1e-9
    without = gaussian_process.fit_surface(
        inputs.take(copies), targets[copies], weights, sizes, sizes.stretched(inputs)
    )[0]
    assert held_out[3] == pytest.approx(without(inputs)[3], abs=1e-6)


def test_prices_need_no_logarithm():
    rng = np.random.default_rng(0)
    X = rng.lognormal(0, 0.8, (800, 3))
    truth = 1000 * X[:, 0] ** 1.5 * X[:, 1] * rng.lognormal(0, 0.1, 800)
    model = TrioRegressor(random_state=0).fit(X, np.where(np.arange(800) < 50, truth, np.nan))
    assert np.median(np.abs(np.log(model.transduction_ / truth))[50:]) < 0.15


@pytest.mark.parametrize("zeros", [0.5, 0.85])
def test_many_zeros(zeros):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(800, 4))
    truth = (X[:, 0] > zeros) * (100 + 10 * X[:, 1])
    assert r2(X, truth, 100) > 0.8
    assert_array_equal(fenced(truth), truth)


@pytest.mark.parametrize("slip", [10, 1000, 1e9, -100])
def test_one_slip_among_fifty_labels_does_little_harm(slip):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(500, 4))
    truth = 20 + X @ [10, 5, 0, 0] + rng.normal(0, 0.5, 500)
    assert r2(X, truth, 50, given=np.r_[truth[0] * slip, truth[1:]]) > 0.85


def test_extremes_that_a_column_explains_are_kept():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"plan": np.where(np.arange(1000) % 30, "basic", "fleet"), "x": rng.random(1000)}
    )
    truth = np.where(X.plan == "fleet", 5000, 100) + 20 * X.x + rng.normal(size=1000)
    assert r2(X, truth, 200) > 0.95


def test_a_lone_extreme_is_kept_if_its_row_is_as_extreme():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(600, 3))
    X[::30, 2] += 20
    assert r2(X, np.where(X[:, 2] > 1, 65, 90 + 8 * X[:, 0]) + rng.normal(0, 0.3, 600), 25) > 0.8


def test_three_columns_among_four_hundred():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 400))
    assert r2(X, X[:, 7] + X[:, 50] - X[:, 399] + rng.normal(0, 0.3, 500), 100) > 0.75


def test_a_wide_sparse_matrix():
    rng = np.random.default_rng(0)
    words = np.hstack([rng.integers(30_000, size=(500, 20)), rng.integers(20, size=(500, 10))])
    X = sparse.csr_array(
        (np.ones(15_000), (np.arange(500).repeat(30), words.ravel())), (500, 30_000)
    )
    assert r2(X, X[:, :5].sum(axis=1) - X[:, 5:10].sum(axis=1), 80) > 0.8


@pytest.mark.parametrize("n_labels", [100, 1500])
def test_text_and_vectors(n_labels):
    rng = np.random.default_rng(0)
    names = np.array([f"{a}{b}{c}on" for a in "bdfgklm" for b in "aeiou" for c in "rn"])
    words, vectors = rng.integers(len(names), size=(1800, 7)), rng.normal(size=(1800, 20))
    X = pd.DataFrame({"note": [" ".join(names[row]) for row in words], "vector": list(vectors)})
    truth = 2 * (words < 12).sum(axis=1) + vectors[:, :4].sum(axis=1)
    assert r2(X, truth, n_labels) > (0.5 if n_labels == 100 else 0.9)


def test_an_encoder_adds_the_meaning(topic_texts, tiny_encoder, tmp_path):
    X, topics = topic_texts(200)
    truth = 10.0 * pd.factorize(topics)[0]
    model = TrioRegressor(encoder=tiny_encoder, random_state=0)
    tritrain.save(model.fit(X, np.where(np.arange(200) < 40, truth, np.nan)), tmp_path / "model")
    assert tritrain.load(tmp_path / "model").score(X, truth) > 0.7
    assert any(view.center is not None for view in model.model_.parts[0].parts[0].basis.views)


def test_it_is_worth_a_forest_with_twice_the_labels():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(600, 6))
    truth = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 10 * X[:, 3] + rng.normal(size=600)
    forest = RandomForestRegressor(30, random_state=0).fit(X[:100], truth[:100])
    assert r2(X, truth, 50) > forest.score(X[100:], truth[100:])


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(("n_rows", "n_labels"), [(102, 20), (300, 300), (1500, 1200)])
def test_no_stored_point_is_a_row(n_rows, n_labels, copies):
    rng = np.random.default_rng(0)
    X = rng.lognormal([10, 3.6, 2], [0.5, 0.3, 1], (n_rows // copies, 3)).repeat(copies, axis=0)
    y = np.where(np.arange(n_rows) < n_labels, X[:, 0] * X[:, 2], np.nan)
    model = TrioRegressor(random_state=0).fit(X, y)
    assert not model.stores_rows
    for member in model.model_.parts[0].parts:
        assert isinstance(member, ProcessMember)
        points = member.basis(Rows.fit(X)).points * member.surface.stretch
        assert cdist(member.surface.centers, points).min() > 1e-5
