"""What holds for every estimator."""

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
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris, make_blobs, make_classification
from sklearn.ensemble import StackingClassifier
from sklearn.exceptions import SkipTestWarning
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator, estimator_checks_generator

from tritrain import InputError
from tritrain.evaluation import LabeledKFold
from tritrain.methods.registry import METHODS, make_method

X4 = [[0], [0.1], [1], [1.1]]
Y4 = [0, -1, 1, -1]
WITH_MEMBERS = [name for name in METHODS if "estimator" in make_method(name).get_params()]


@pytest.fixture(params=METHODS)
def model(request):
    return make_method(request.param)


@pytest.fixture(params=WITH_MEMBERS)
def ensemble(request):
    return make_method(request.param, {"max_iter": 2})


def blobs(n_rows=150, n_classes=3, n_labeled=45):
    X, truth = make_blobs(
        n_rows,
        4,
        centers=8 * np.eye(4)[[0, 1, 2]][:n_classes] + 8 * np.arange(n_classes)[:, None],
        random_state=0,
    )
    return X, np.where(np.arange(n_rows) < n_labeled, truth, -1), truth


def overlapping(n_rows=300, n_labeled=40):
    X, truth = make_classification(n_rows, 8, n_informative=4, n_classes=3, random_state=0)
    return X, np.where(np.arange(n_rows) < n_labeled, truth, -1)


def mixed_frame():
    X, y, truth = blobs()
    frame = pd.DataFrame(X, columns=["a", "b", "c", "d"])
    frame["color"] = np.array(["red", "green", "blue"])[truth]
    frame.loc[::17, "a"] = np.nan
    frame.loc[::13, "color"] = None
    return frame, y, truth


def test_scikit_learn_checks(model):
    clash = {"check_classifiers_classes": "-1 marks an unlabeled row"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SkipTestWarning)
        results = check_estimator(model, expected_failed_checks=clash)
    assert sum(result["status"] == "passed" for result in results) > 45
    for estimator, check in estimator_checks_generator(model.set_params(unlabeled=None)):
        if check.func.__name__ in clash:
            check(estimator)


@pytest.mark.parametrize(
    "y",
    [
        np.array(["a", -1, "b", -1], dtype=object),
        ["a", -1, "b", -1],
        ["a", None, "b", None],
        ["a", np.nan, "b", np.nan],
        ["a", pd.NA, "b", pd.NA],
        pd.Series(["a", None, "b", None], dtype="string"),
        pd.Series(["a", None, "b", None], dtype="category"),
        pl.Series(["a", None, "b", None]),
    ],
)
def test_text_labels_with_every_mark(model, y):
    model.fit(X4, y)
    assert model.classes_.tolist() == ["a", "b"]
    assert model.transduction_[[0, 2]].tolist() == ["a", "b"]


def test_minus_one_is_a_class_among_many_blanks(model):
    X, _, truth = blobs(n_classes=2)
    y = np.where(np.arange(150) < 40, 2.0 * truth - 1, np.nan)
    assert np.mean(model.fit(X, y).predict(X) == 2 * truth - 1) > 0.9
    assert model.score(X, np.where(truth == 0, 1, -1)) < 0.1


def test_no_class_is_invented(model):
    X, y, truth = blobs()
    model.fit(X, np.where(y < 0, -1, y + 1))
    assert set(model.predict(X)) == {1, 2, 3}
    assert np.mean(model.transduction_ == truth + 1) > 0.9


def test_score_counts_labeled_rows_only(model):
    predicted = model.fit(X4, Y4).predict(X4)
    assert model.score(X4, Y4) == np.mean(predicted[[0, 2]] == [0, 1])


def test_four_rows_are_enough(model):
    assert model.fit(X4, Y4).score(X4, Y4) == 1


def test_cross_validation(model):
    X, y, _ = blobs()
    model.set_params(max_iter=2)
    pipeline = make_pipeline(StandardScaler(), model)
    assert cross_val_score(pipeline, X, y, cv=3).mean() > 0.85
    blanks = np.where(y < 0, np.nan, y)
    search = GridSearchCV(model, {"max_iter": [2]}, cv=LabeledKFold(3), scoring="f1_macro")
    assert search.fit(X, blanks).best_score_ > 0.85


def test_a_class_with_one_label_keeps_its_column(model):
    X, y, _ = blobs(40, 2, 12)
    y[12] = 7
    for seed in range(20):
        model.set_params(random_state=seed, max_iter=2).fit(X, y)
        assert model.classes_.tolist() == [0, 1, 7]
        assert model.predict_proba(X).shape == (40, 3)


def test_no_unlabeled_rows(model):
    X, _, truth = blobs()
    assert model.fit(X, truth).termination_condition_ == "all_labeled"
    assert model.score(X, truth) > 0.95


@pytest.mark.parametrize("y", [[-1] * 4, [None] * 4, ["a", None, "a", None], [1, -1, 1, -1]])
def test_too_few_classes(model, y):
    with pytest.raises(InputError, match=r"two (or more )?classes"):
        model.fit(X4, y)


def test_far_rows_and_unlabeled_clusters(model):
    X, y, _ = blobs()
    X[-30:] += 500
    with np.errstate(all="raise"):
        probabilities = model.fit(X, y).predict_proba(np.vstack([X, [[1e6] * 4], [[-1e30] * 4]]))
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-6)


def test_units_do_not_matter(model):
    X, y = overlapping()
    X = X.round(1)  # So that some cells lie exactly between two others.
    assert_array_equal(model.fit(X, y).predict(X), model.fit(X * 1000, y).predict(X * 1000))


def test_threads_change_nothing_and_memory_is_linear(model):
    X, y = overlapping(30_000, 60)
    model.set_params(max_iter=3)
    alone = model.fit(X, y).predict_proba(X[:17_000])
    tracemalloc.start()
    model.set_params(n_jobs=2).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(model.predict_proba(X[:17_000]), alone)
    assert peak < 300e6  # A square matrix would take 7 GB.


def test_transduction_keeps_given_labels(model):
    X, y = overlapping()
    y[:5] = (y[:5] + 1) % 3
    model.fit(X, y)
    assert_array_equal(model.transduction_, np.where(y < 0, model.predict(X), y))


def test_fits_share_no_state(model):
    X, y = overlapping()
    X.flags.writeable = y.flags.writeable = False
    second = copy.copy(model)
    before = model.fit(X, y).predict_proba(X)
    second.fit(X[:, ::-1], y)
    assert_array_equal(model.predict_proba(X), before)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), before)


def test_every_container_gives_the_same_model(model):
    X, y = overlapping()
    X[X < 0] = 0
    expected = model.fit(X, y).predict_proba(X)
    for same in [sparse.csc_array(X), pd.DataFrame(X), pl.DataFrame(X), np.asfortranarray(X)]:
        assert_allclose(model.fit(same, y).predict_proba(same), expected, atol=1e-6)


def test_a_wide_sparse_matrix(model):
    rng = np.random.default_rng(0)
    truth = np.arange(400) % 2
    words = np.where(
        rng.random((400, 40)) < 0.5,
        rng.integers(30_000, size=(400, 40)),
        rng.integers(20, size=(400, 40)) + 20 * truth[:, None],
    )
    X = sparse.csr_array(
        (np.ones(words.size), (np.repeat(np.arange(400), 40), words.ravel())), (400, 30_000)
    )
    model.set_params(max_iter=2).fit(X, np.where(np.arange(400) < 60, truth, -1))
    assert model.score(X, truth) > 0.8


def test_next_months_frame(model):
    frame, y, truth = mixed_frame()
    expected = model.fit(frame, y).predict(frame)
    assert np.mean(expected == truth) > 0.9
    later = frame[["color", "d", "c", "b", "a"]].assign(extra="x")
    assert_array_equal(model.predict(later), expected)
    assert_array_equal(model.predict(pl.from_pandas(later)), expected)
    assert np.isfinite(model.predict_proba(later.assign(color="teal"))).all()
    with pytest.raises(InputError, match="color"):
        model.predict(later.drop(columns="color"))


def test_history_says_why_nothing_was_taken(model):
    X, y = overlapping()
    history = pd.DataFrame(model.fit(X, y).history_)
    assert {"round", "member", "error", "offered", "taken", "credibility", "diversity"} < set(
        history
    )
    assert (history.taken <= history.offered).all()
    assert_array_equal(history.outcome == "taken", history.taken > 0)


def test_bad_parameters_are_named(model):
    with pytest.raises(InputError, match="max_iter must be a whole number"):
        model.set_params(max_iter="many").fit(X4, Y4)


def test_a_pipeline_gets_the_original_frame(ensemble):
    frame, y, truth = mixed_frame()
    text_columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), lambda X: [c for c in X.columns if c == "color"]),
        remainder="passthrough",
    )
    member = make_pipeline(text_columns, DecisionTreeClassifier())
    assert ensemble.set_params(estimator=member).fit(frame, y).score(frame, truth) > 0.85
    assert not hasattr(member[-1], "tree_")


@pytest.mark.parametrize(
    "member",
    [RidgeClassifier(), StackingClassifier([("bayes", GaussianNB())], cv=2)],
    ids=["no-probabilities", "stacking"],
)
def test_other_members(ensemble, member):
    frame, y, truth = mixed_frame()
    ensemble.set_params(estimator=member, max_iter=1)
    assert ensemble.fit(frame, y).score(frame, truth) > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_a_column_that_no_labeled_row_has_changes_nothing(method):
    X, truth = load_iris(return_X_y=True, as_frame=True)
    y = truth.where(truth.index % 10 == 0)
    wider = X.assign(later=np.where(y.isna(), np.random.default_rng(0).normal(size=150), np.nan))
    assert_array_equal(*(make_method(method).fit(each, y).predict(each) for each in (X, wider)))
