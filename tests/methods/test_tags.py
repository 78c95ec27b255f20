import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, roc_auc_score

from tritrain import TriTrainingClassifier
from tritrain.features.rows import Rows
from tritrain.learners.linear.pooled import Spread, fit_pooled
from tritrain.methods.tags import keywords
from tritrain.methods.tags.learning import learn_tags
from tritrain.methods.tags.ridge import fit_ridge
from tritrain.methods.tags.task import MOST_TESTED, TagTask
from tritrain.methods.trio.method import Trio


def task_of(has):
    return TagTask(None, np.arange(len(has)), has, tuple(range(has.shape[1])), None)


def chances(X, has, n, names=None, method=None, encoder="words"):
    rows, names = Rows.fit(X, sentences=encoder), names or tuple(range(has.shape[1]))
    found = learn_tags(method or Trio(random_state=0), rows, np.arange(n), has[:n], names)
    return found.model.probabilities(rows)[n:]


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("n", [30, MOST_TESTED + 50])
def test_the_ridge_and_its_held_out_answers_are_scikit_learns(form, n):
    rng = np.random.default_rng(0)
    X, center = rng.normal(size=(n, 5)), rng.normal(size=5)
    task = task_of(X[:, :3] > 0.5)
    weights, held_out = fit_ridge(task, form(X), center, 0.7)
    peer = Ridge(0.7, fit_intercept=False)
    assert_allclose(weights, peer.fit(X - center, task.targets).coef_.T, atol=0.01)
    others = slice(1, task.n_tested)
    peer.fit((X - center)[others], task.targets[others])
    assert_allclose(held_out[:1], peer.predict(X[:1] - center))


def test_pooled_regression_finds_the_top_of_its_posterior():
    rng = np.random.default_rng(0)
    scores, guesses, offsets = (
        rng.normal(size=(2, 80, 3)),
        np.array([1, 0.5]),
        np.array([0, -1, -2]),
    )
    has = rng.random((80, 3)) < expit(2 * scores[0] - 1)
    spreads = [Spread(0.8, 0.3), Spread(1, 0.5), Spread(1.5, 0.9)]

    def parts(flat):
        both = flat[:3] + flat[3:].reshape(3, 3)
        return (guesses * np.exp(both[:, :2])).T, both[:, 2] + offsets

    def loss(flat):
        weights, bias = parts(flat)
        odds = np.einsum("mnt,mt->nt", scores, weights) + bias
        deviations = np.array(spreads).T[[0, 1, 1, 1]].ravel()
        return np.sum(np.logaddexp(0, odds) - has * odds) + np.sum((flat / deviations) ** 2) / 2

    best = parts(optimize.minimize(loss, np.zeros(12)).x)
    for found, expected in zip(
        fit_pooled(scores, has, guesses, offsets, spreads), best, strict=True
    ):
        assert_allclose(found, expected, atol=0.02)


def test_a_keywords_held_out_rate_does_not_know_the_rows_own_tags():
    has = np.array([[1], [1], [1], [0], [1], [0], [0], [0], [0], [0], [0], [0]], bool)
    terms = sparse.csr_array(np.c_[np.arange(12) < 3, np.arange(12) == 4, np.arange(12) == 5] * 1.0)
    rates, held_out = keywords.learn_rates(task_of(has), terms, None)
    assert rates[0] > held_out[0] > rates[1] > held_out[4] > rates[2]
    assert held_out[4] == held_out[5]


def test_it_beats_one_logistic_regression_for_each_tag_and_ranks_a_tag_seen_once():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(900, 4))
    X = hidden @ rng.normal(size=(4, 25)) + 1.5 * rng.normal(size=(900, 25))
    has = np.c_[hidden > 0.7, hidden[:, 0] + hidden[:, 1] > 2.5]
    has[:80, -1] = np.arange(80) == np.argmax(hidden[:80, 0] + hidden[:80, 1])
    found = chances(X, has, 80)
    peer = np.array([LogisticRegression().fit(X[:80], y[:80]).predict(X[80:]) for y in has.T]).T
    scores = [f1_score(has[80:], each, average="micro") for each in (found > 0.35, peer)]
    assert scores[0] > scores[1]
    assert roc_auc_score(has[80:, -1], found[:, -1]) > 0.85


@pytest.fixture(scope="module")
def mixed(topic_texts):
    (first, one), (second, other) = topic_texts(600), topic_texts(600, seed=1)
    order, names = np.random.default_rng(0).permutation(600), ("animal", "fruit", "tool")
    has = np.array([(one == name) | (other.to_numpy()[order] == name) for name in names]).T
    return first + " " + second.to_numpy()[order], has, names


def test_names_do_without_labels_and_wrong_ones_are_overruled(mixed, tiny_encoder):
    X, has, names = mixed
    assert roc_auc_score(has, chances(X, has, 0, names, encoder=tiny_encoder)) > 0.85
    swapped, coded = (
        roc_auc_score(has[60:], chances(X, has, 60, each, encoder=tiny_encoder))
        for each in (names[1:] + names[:1], None)
    )
    assert swapped > coded - 0.02 > 0.88


def test_text_vectors_and_plain_columns_each_serve_their_own_tags(mixed):
    rng, (X, has, _) = np.random.default_rng(0), mixed
    size, side = rng.normal(size=600), rng.random(600) < 0.3
    X = X.assign(size=size, vector=list(rng.normal(size=(600, 20)) + side[:, None]))
    has = np.c_[has, size > 1, side]
    assert roc_auc_score(has[200:], chances(X, has, 200), average=None).min() > 0.85


def test_another_method_runs_once_for_each_tag():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)))
    has, method = (
        np.c_[X[0] > 0, X[1] > 0, np.zeros(120, bool)],
        TriTrainingClassifier(random_state=0),
    )
    found = chances(X, has, 40, method=method)
    for tag in range(2):
        y = np.where(np.arange(120) < 40, has[:, tag], -1)
        assert_allclose(found[:, tag], method.fit(X, y).predict_proba(X)[40:, 1])
    assert found[:, 2].max() < 0.01
