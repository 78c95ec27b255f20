import numpy as np
from numpy.testing import assert_allclose
from scipy.special import softmax
from scipy.stats import norm

from tritrain.learners.mixtures import Mixtures


def test_each_mixture_gives_bayes_rule_for_its_clusters():
    points = np.random.default_rng(0).normal(size=(200, 3))
    fit = Mixtures.fit(points)
    densities = norm.logpdf(points[:, None], fit.means, np.sqrt(fit.variances)).sum(axis=2)
    scores = np.split(densities + np.log(fit.shares), fit.sizes.cumsum()[:-1], axis=1)
    exact = np.hstack([softmax(each, axis=1) for each in scores])
    assert_allclose(fit(points) * np.sqrt(1.2 * len(fit.sizes)), exact, atol=1e-9)


def test_a_tight_cluster_is_told_from_a_loose_one_around_it():
    is_loose = np.arange(600) % 2
    points = np.random.default_rng(0).normal(size=(600, 8)) * (1 + 3 * is_loose)[:, None]
    placed = Mixtures.fit(points)(points)
    tight, loose = (np.linalg.norm(placed - placed[k::2].mean(axis=0), axis=1) for k in (0, 1))
    assert np.mean((loose < tight) == is_loose) > 0.97
