"""What holds for every regressor, and what each one promises by itself."""

import copy
import pickle
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.compose import make_column_transformer
from sklearn.exceptions import SkipTestWarning
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import tritrain
from tritrain import CoRegRegressor, InputError, TriTrainingRegressor
from tritrain.evaluation import LabeledKFold
from tritrain.features.rows import Rows
from tritrain.methods.amounts.coreg import NeighborMeanLearner
from tritrain.methods.core.task import Sample
from tritrain.methods.registry import REGRESSORS, make_method

X4 = [[0], [0.1], [1], [1.1]]


@pytest.fixture(params=REGRESSORS)
def model(request):
    settings = {"max_iter": 5} if request.param == "coreg" else {}
    return make_method(request.param, settings, among=REGRESSORS)


def slope(n_rows=300, n_labeled=60):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(n_rows, 3))
    truth = 10 * X[:, 0] + 3 * X[:, 1] ** 2 + rng.normal(0, 0.2, n_rows)
    return X, np.where(np.arange(n_rows) < n_labeled, truth, np.nan), truth


def mixed_frame():
    X, y, truth = slope()
    frame = pd.DataFrame(X[:, 1:], columns=["b", "c"])
    frame["size"] = np.array(["tiny", "small", "big", "huge"])[(4 * X[:, 0]).astype(int)]
    frame.loc[::17, "b"] = np.nan
    frame.loc[::43, "size"] = None
    return frame, y, truth


def test_scikit_learn_checks(model):
    clash = {"check_supervised_y_no_nan": "NaN marks an unlabeled row"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SkipTestWarning)
        results = check_estimator(model, expected_failed_checks=clash)
    assert sum(result["status"] == "passed" for result in results) > 44


@pytest.mark.parametrize(
    "y",
    [
        [-1, None, 2.5, None],
        [-1, pd.NA, 2.5, "?"],
        pd.Series([-1, None, 2.5, None], dtype="Float64"),
        pl.Series([-1.0, None, 2.5, None]),
    ],
)
def test_every_mark_and_minus_one_is_an_amount(model, y):
    assert model.fit(X4, y).transduction_[[0, 2]].tolist() == [-1, 2.5]
    assert_array_equal(model.transduction_[[1, 3]], model.predict(X4)[[1, 3]])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([None] * 4, "No row is labeled"),
        (["$1", 2, 3, 4], "numbers"),
        ([1, 2, 3, np.inf], "infinity"),
    ],
)
def test_a_bad_target_is_named(model, y, message):
    with pytest.raises(InputError, match=message):
        model.fit(X4, y)


@pytest.mark.parametrize("y", [[7, None, None, None], [7, None, 7, 7], [0, 0, None, 0]])
def test_one_amount_is_every_rows(model, y):
    assert_allclose(model.fit(X4, y).predict([[-5], [0.5], [9]]), y[0])


def test_score_and_cross_validation_count_labeled_rows_only(model):
    X, y, _ = slope()
    missed = model.fit(X, y).predict(X[:60]) - y[:60]
    assert model.score(X, y) == pytest.approx(1 - np.mean(missed**2) / y[:60].var())
    pipeline = make_pipeline(StandardScaler(), model)
    assert cross_val_score(pipeline, X, y, cv=LabeledKFold(3), scoring="r2").mean() > 0.7


def test_no_unlabeled_rows(model):
    X, _, truth = slope()
    assert model.fit(X, truth).termination_condition_ == "all_labeled"
    assert model.score(X, truth) > 0.95


@pytest.mark.parametrize("unit", [1e-9, 1e3, 1e15])
def test_units_do_not_matter(model, unit):
    X, y, _ = slope()
    with np.errstate(all="raise"):
        scaled = model.fit(X * 1000, y * unit).predict(X * 1000)
    assert_allclose(scaled / unit, model.fit(X, y).predict(X), rtol=1e-5)


def test_far_rows_get_finite_amounts_of_the_labels_sign(model):
    X, y, _ = slope()
    with np.errstate(all="raise"):
        far = model.fit(X, np.exp(y / 2)).predict([[1e6] * 3, [-1e30] * 3])
    assert np.all((far > 0) & (far < 3 * np.exp(np.nanmax(y) / 2)))


def test_threads_change_nothing_and_memory_is_linear(model):
    X, y, _ = slope(30_000)
    alone = model.fit(X, y).predict(X[:17_000])
    tracemalloc.start()
    model.set_params(n_jobs=2).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(model.predict(X[:17_000]), alone)
    assert peak < 100e6


def test_fits_share_no_state_and_survive_a_file(model, tmp_path):
    frame, y, _ = mixed_frame()
    y.flags.writeable = False
    second, before = copy.copy(model), model.fit(frame, y).predict(frame)
    second.fit(frame, -y)
    tritrain.save(model, tmp_path / "model")
    for same in model, pickle.loads(pickle.dumps(model)), tritrain.load(tmp_path / "model"):
        assert_array_equal(same.predict(frame), before)
        assert same.get_params() == model.get_params()
        assert same.stores_rows == isinstance(model, CoRegRegressor)


def test_every_container_gives_the_same_model(model):
    X, y, _ = slope()
    X[X < 0.3] = 0
    expected = model.fit(X, y).predict(X)
    for same in [sparse.csc_array(X), pd.DataFrame(X), pl.DataFrame(X), np.asfortranarray(X)]:
        assert_allclose(model.fit(same, y).predict(same), expected, atol=1e-6)


def test_next_months_frame(model):
    frame, y, truth = mixed_frame()
    expected = model.fit(frame, y).predict(frame)
    assert model.score(frame, truth) > 0.55
    later = frame[["size", "c", "b"]].assign(extra="x")
    assert_array_equal(model.predict(later), expected)
    assert np.isfinite(model.predict(later.assign(size="vast"))).all()


def test_history_says_what_was_taken(model):
    history = pd.DataFrame(model.fit(*slope()[:2]).history_)
    assert history.taken.any()
    assert (history.taken <= history.offered).all()
    assert_array_equal(history.outcome == "taken", history.taken > 0)


def test_tri_training_takes_a_users_regressor(tmp_path):
    frame, y, truth = mixed_frame()
    member = make_pipeline(make_column_transformer((OneHotEncoder(), ["size"])), LinearRegression())
    for estimator in member, [LinearRegression(), KNeighborsRegressor(), None]:
        model = TriTrainingRegressor(estimator, random_state=0).fit(frame, y)
        assert model.score(frame, truth) > 0.75
    tritrain.save(model, tmp_path / "model")
    assert_array_equal(tritrain.load(tmp_path / "model").predict(frame), model.predict(frame))
    with pytest.raises(InputError, match="must be a scikit-learn regressor"):
        TriTrainingRegressor(LogisticRegression()).fit(frame, y)


def test_coreg_without_rounds_is_the_mean_of_scikit_learns_neighbors():
    X, y, _ = slope()
    points = StandardScaler().fit_transform(X)
    each = [KNeighborsRegressor(3, p=p).fit(points[:60], y[:60]).predict(points) for p in (2, 5)]
    assert_allclose(CoRegRegressor(max_iter=0).fit(X, y).predict(X), np.mean(each, axis=0))


@pytest.mark.parametrize("power", [2, 5])
def test_coregs_gain_is_that_of_a_refit_with_the_row(power):
    X, y, _ = slope(50, 30)
    rows = Rows.fit(X)
    member = NeighborMeanLearner(3, power).fit(rows, Sample(np.arange(30), y[:30]), 1, None)
    points, amounts = rows.scaled[:30], y[:30]
    before = KNeighborsRegressor(3, p=power).fit(points, amounts)
    for row, answer, gain in zip(
        rows.scaled[30:], *member.gains(rows.take(slice(30, 50))), strict=True
    ):
        near = cdist([row], points, "minkowski", p=power)[0].argsort()[:3]
        after = KNeighborsRegressor(3, p=power).fit([*points, row], [*amounts, answer])
        errors = [
            np.sum((fit.predict(points[near]) - amounts[near]) ** 2) for fit in (before, after)
        ]
        assert gain == pytest.approx(errors[0] - errors[1], abs=1e-9)
