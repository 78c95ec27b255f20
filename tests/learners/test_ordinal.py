import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression

from tritrain.learners.linear.ordinal import _propagate, fit_ordinal
from tritrain.learners.linear.relevance import explained_shares


def ranges(n_rows, codes, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n_rows, 6))
    score = points @ [1, -0.6, 0.4, 0, 0, 0] + 0.2 * rng.normal(size=n_rows)
    return points, np.array(codes)[np.searchsorted([-0.8, 0, 0.8], score)]


def chances(fit, points):
    return fit.ordinal.probabilities(points @ fit.axes)


@pytest.mark.parametrize("codes", [[0, 1, 2, 3], [2, 0, 3, 1]])
def test_the_order_of_the_classes_is_found(codes):
    gains = []
    for seed in range(8):
        points, labels = ranges(1060, codes, seed)
        fit = fit_ordinal(points[:60], labels[:60], 4)
        assert fit.ordinal.edges[0].argsort().tolist() in (codes, codes[::-1])
        unordered = LogisticRegression().fit(points[:60], labels[:60])
        ours = np.mean(chances(fit, points[60:]).argmax(axis=1) == labels[60:])
        gains.append(ours - unordered.score(points[60:], labels[60:]))
    assert np.mean(gains) > 0.05


def test_a_class_without_labels_gets_no_chance():
    points, labels = ranges(60, [0, 1, 3, 4])
    answers = chances(fit_ordinal(points, labels, 5), points)
    assert_allclose(answers.sum(axis=1), 1)
    assert not answers[:, 2].any()


def test_held_out_answers_are_near_those_of_a_fit_without_the_row():
    points, labels = ranges(50, [0, 1, 2, 3])
    fit = fit_ordinal(points, labels, 4)
    refits = [fit_ordinal(np.delete(points, i, 0), np.delete(labels, i), 4) for i in range(50)]
    exact = np.vstack([chances(each, points[[i]]) for i, each in enumerate(refits)])
    gap = np.abs(fit.held_out - exact).mean()
    assert gap < 0.02
    assert gap < np.abs(chances(fit, points) - exact).mean() / 2


def test_the_posterior_mean_of_one_weight_agrees_with_quadrature():
    x = np.array([-1.5, -0.7, -0.2, 0.3, 0.9, 1.6])
    low, high = np.array([[-30, -30, -0.5, -0.5, 0.5, 0.5], [-0.5, -0.5, 0.5, 0.5, 30, 30]])
    grid = np.linspace(-6, 6, 2001)[:, None]
    density = norm.pdf(grid[:, 0]) * (norm.cdf(high - grid * x) - norm.cdf(low - grid * x)).prod(1)
    exact = np.average(grid[:, 0], weights=density)
    assert _propagate(x[:, None], low, high)[0][0] == pytest.approx(exact, abs=0.02)


def test_explained_shares_agree_with_analysis_of_variance():
    points, labels = ranges(80, [0, 1, 2, 3])
    is_class = np.eye(4)[labels] * (np.arange(80) < 60)[:, None]
    ratios = f_classif(points[:60], labels[:60])[0] * (4 - 1) / (60 - 4)
    assert_allclose(explained_shares(points, is_class), ratios / (1 + ratios), rtol=1e-6)
