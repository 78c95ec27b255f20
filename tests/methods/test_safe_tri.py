"""Safe tri-training leaves the supervised model only where every mixture of members gains."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from tritrain import CrossEntropyTriTrainingClassifier, SafeTriTrainingClassifier
from tritrain.learners.safe_mixture import nearest_mixture
from tritrain.methods.tri_training.safe import SafeMixture

X, TRUTH = load_wine(return_X_y=True)
Y = np.where(np.arange(len(X)) % 6 == 0, TRUTH, -1)


@pytest.mark.parametrize(
    ("members", "baseline", "expected"),
    [
        pytest.param([[0.9, 0.1], [0.2, 0.8]], [0.6, 0.4], [0.6, 0.4], id="between them: kept"),
        pytest.param([[0.1, 0.9], [0.3, 0.7]], [0.6, 0.4], [0.3, 0.7], id="the nearer member"),
        pytest.param([[0, 1, 0], [0, 0, 1]], [0.6, 0.3, 0.1], [0, 0.6, 0.4], id="onto their edge"),
    ],
)
def test_the_nearest_mixture(members, baseline, expected):
    assert_allclose(nearest_mixture(np.array([members]), np.array([baseline])), [expected])


@pytest.mark.parametrize("n_classes", [2, 3, 10])
def test_whichever_member_is_right_the_mixture_gains_its_distance_from_the_baseline(n_classes):
    # No answer can promise more: that is all there is to gain if the mixture itself is right.
    rng = np.random.default_rng(0)
    members, baseline = (rng.dirichlet(np.ones(n_classes), size) for size in [(300, 6), 300])
    found = nearest_mixture(members, baseline)
    before, after = (np.sum((members - p[:, None]) ** 2, axis=2) for p in (baseline, found))
    assert_allclose((before - after).min(axis=1), np.sum((found - baseline) ** 2, 1), atol=1e-3)


@pytest.mark.parametrize(
    ("votes", "expected"), [([1, 1, 0], 0), ([1, 1, 1], 1), ([1, 2, 2], 2), ([2, 1, 1], 1)]
)
def test_sure_members_overrule_class_0_only_if_none_backs_it(votes, expected):
    supervised, *members = (
        SimpleNamespace(probabilities=lambda rows, vote=vote: np.eye(3)[[vote]])
        for vote in [0, *votes]
    )
    assert SafeMixture(supervised, tuple(members)).probabilities(None).argmax() == expected


def test_zero_rounds_is_the_supervised_model():
    model = SafeTriTrainingClassifier(LogisticRegression(), max_iter=0).fit(X, Y)
    scaled = (X - X.mean(axis=0)) / X.std(axis=0)
    supervised = LogisticRegression().fit(scaled[Y >= 0], Y[Y >= 0])
    assert_allclose(model.predict_proba(X), supervised.predict_proba(scaled), atol=1e-6)


def test_a_list_of_members_is_held_to_their_mean():
    members = [LogisticRegression(), GaussianNB(), KNeighborsClassifier(3)]
    each = [SafeTriTrainingClassifier(m, max_iter=0).fit(X, Y).predict_proba(X) for m in members]
    model = SafeTriTrainingClassifier(members, max_iter=0).fit(X, Y)
    assert_allclose(model.predict_proba(X), np.mean(each, axis=0))


def test_it_falls_below_the_supervised_model_half_as_often_as_tce():
    gains = []
    for seed in range(100):
        y = np.where(np.random.default_rng(seed).permutation(len(X)) < 30, TRUTH, -1)
        supervised, *others = (
            kind(max_iter=max_iter, random_state=seed).fit(X, y).score(X, TRUTH)
            for kind, max_iter in [
                (SafeTriTrainingClassifier, 0),
                (SafeTriTrainingClassifier, 50),
                (CrossEntropyTriTrainingClassifier, 50),
            ]
        )
        gains.append(np.subtract(others, supervised))
    safe, tce = np.transpose(gains)
    assert np.sum(safe < 0) <= np.sum(tce < 0) / 2
    assert safe.mean() > 0


def test_its_rounds_are_judged_by_cross_entropy():
    safe = SafeTriTrainingClassifier(random_state=0).fit(X, Y)
    tce = CrossEntropyTriTrainingClassifier(random_state=0).fit(X, Y)
    assert_array_equal(*([step["error"] for step in m.history_[:3]] for m in (safe, tce)))
