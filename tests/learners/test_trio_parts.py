"""The array-level parts of Trio, against outside implementations and brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from sklearn import kernel_ridge as outside
from sklearn.datasets import make_classification, make_moons
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.gaussian_process.kernels import RationalQuadratic
from threadpoolctl import threadpool_info, threadpool_limits

from tritrain.learners.blas import one_blas_thread
from tritrain.learners.class_shares import estimate_shares, with_shares
from tritrain.learners.evidence import evidence, likely_slope
from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.linear import kernel_ridge
from tritrain.learners.linear.axes import principal_axes
from tritrain.learners.linear.discriminant import Discriminant
from tritrain.learners.linear.kernel_ridge import KernelRidge, Shape, leave_one_out
from tritrain.learners.softmax import softmax
from tritrain.learners.trees.forest import column_use, grow_forest
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.warp import RankWarp


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def three_classes():
    points, labels = make_classification(
        60, 6, n_informative=3, n_redundant=0, n_classes=3, random_state=0
    )
    return points / 4, labels, np.eye(3)[labels]


def test_the_last_to_leave_gives_the_threads_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() <= {1}
        assert threads() == before


def test_softmax_takes_huge_scores_and_leaves_them_alone(rng):
    for scores in (1000 * rng.normal(size=(5, 3)), rng.normal(size=4), rng.normal(size=(1, 2))):
        before = scores.copy()
        assert_allclose(softmax(scores), special.softmax(scores, axis=-1))
        assert_array_equal(scores, before)


def test_the_warp_is_close_to_the_ranks_of_a_skewed_column(rng):
    points = rng.lognormal(0, 3, size=(2000, 2))
    ranks = stats.rankdata(points, axis=0) / 2000
    assert_allclose(RankWarp.fit(points).transform(points), ranks, atol=1 / 16)


def test_the_warp_steps_past_ties_and_is_flat_outside():
    warp = RankWarp.fit(np.array([[0.0]] * 24 + [[1.0], [1000.0]] * 3))
    new = np.array([[-5.0], [0], [0.5], [1], [1000], [1e9]])
    assert_allclose(warp.transform(new).ravel(), [0.4, 0.4, 0.625, 0.85, 0.95, 0.95])
    with pytest.raises(ValueError, match="different columns"):
        warp.transform(np.zeros((3, 2)))


@pytest.mark.parametrize("shape", [(50, 8), (8, 50)])
def test_principal_axes_match_scikit_learn(rng, shape):
    points = rng.normal(size=shape)
    points -= points.mean(axis=0)
    variances, axes = principal_axes(points, 4)
    pca = PCA(4).fit(points)
    assert_allclose(variances, pca.singular_values_**2 / len(points))
    assert_allclose(np.abs(pca.components_ @ axes), np.eye(4), atol=1e-9)


def test_diffusion_never_crosses_a_gap():
    points, moon = make_moons(1200, noise=0.04, random_state=0)
    placed = DiffusionMap.fit(points[:1000])(points[1000:])
    likeness, same_moon = 2 * placed @ placed.T, moon[1000:] == moon[1000:, None]
    assert_allclose(likeness.diagonal(), 1)
    assert np.abs(likeness[~same_moon]).max() < 1e-6
    assert likeness[same_moon].mean() > 0.5


def outside_ridge(points, targets, shape, doubts, new, mean):
    power = 2**shape.squarings
    kernel = RationalQuadratic(length_scale=(5 / power) ** 0.5, alpha=power) + 0.3
    model = outside.KernelRidge(alpha=1, kernel="precomputed")
    model.fit(kernel(points), targets - mean, sample_weight=1 / (shape.noise + doubts))
    return model.predict(kernel(new, points)) + mean


def test_kernel_ridge_matches_scikit_learn(three_classes):
    points, _, targets = three_classes
    shares = {Shape(4, 0.1): 0.5, Shape(1, 0.02): 0.3, Shape(1, 0.5): 0.2}
    doubts, new = np.repeat([0, 0.7], 30), points[:9] + 0.1
    mean = np.average(targets, axis=0, weights=1 / (doubts + 1e-3))
    each = [w * outside_ridge(points, targets, s, doubts, new, mean) for s, w in shares.items()]
    fitted = KernelRidge.fit(points, targets, doubts, shares)
    assert_allclose(fitted.predict(new), sum(each), atol=1e-9)


@pytest.mark.parametrize(("dtype", "noise"), [(np.float64, 1e-12), (np.float32, 1e-4)])
@pytest.mark.parametrize(("n_centers", "width", "n_targets"), [(1, 1, 1), (8, 2, 4), (51, 7, 9)])
def test_kernel_sums_follow_the_formula_row_by_row(rng, dtype, noise, n_centers, width, n_targets):
    centers, points = rng.normal(size=(n_centers, width)), rng.normal(size=(300, width))
    coefficients = rng.normal(size=(2, n_centers, n_targets)).astype(dtype)
    ridge = KernelRidge(centers, (1, 4), coefficients, np.arange(n_targets) + 0.5)
    spans = 1 + ((points[:, None] - centers) ** 2).sum(axis=2) / 10
    expected = spans**-2 @ coefficients[0] + spans**-16 @ coefficients[1] + ridge.intercept
    assert_allclose(ridge.predict(points), expected, atol=noise)
    assert ridge.predict(points[133:134]).tolist() == ridge.predict(points)[133:134].tolist()
    with pytest.raises(ValueError, match="different columns"):
        ridge.predict(np.hstack([points, points]))
    with pytest.raises(ValueError, match="do not fit together"):
        KernelRidge(centers, (1,), coefficients, ridge.intercept).predict(points)


def test_kernel_leave_one_out_equals_refitting(three_classes):
    points, _, targets = three_classes
    shapes, mean = [Shape(3, 0.2), Shape(1, 0.02)], targets.mean(axis=0)
    for shape, answers in zip(shapes, leave_one_out(points, targets, shapes), strict=True):
        refit = outside_ridge(points[1:], targets[1:], shape, np.zeros(59), points[:1], mean)
        assert_allclose(answers[:1], refit, atol=1e-9)


def test_few_centers_still_learn_from_every_row(rng, monkeypatch):
    points = rng.uniform(-1, 1, size=(400, 1)).round(2)
    problem = points, np.sin(3 * points) + rng.normal(size=(400, 1)), np.zeros(400)
    exact = KernelRidge.fit(*problem, {Shape(3, 0.2): 1})
    monkeypatch.setattr(kernel_ridge, "_MOST_CENTERS", 30)
    bounded = KernelRidge.fit(*problem, {Shape(3, 0.2): 1})
    assert len(bounded.centers) == 30
    assert_allclose(bounded.predict(points), exact.predict(points), atol=1e-3)


def test_the_discriminant_decides_as_scikit_learn_does(rng):
    labels = np.arange(90) % 3  # With equal classes, heavy tails move no boundary.
    points = (rng.normal(size=(90, 3)) + np.eye(3)[labels]) @ rng.normal(size=(3, 3))
    ours = Discriminant.fit(points, np.eye(3)[labels], 0).probabilities(points)
    theirs = LinearDiscriminantAnalysis().fit(points, labels).predict(points)
    assert_array_equal(ours.argmax(axis=1), theirs)


def test_discriminant_leave_one_out_equals_refitting(three_classes):
    points, labels, targets = three_classes
    fitted = Discriminant.fit(points, targets, 0)
    answers = fitted.leave_one_out(points, labels, 0)
    for row in range(0, 60, 7):
        refit = Discriminant.fit(np.delete(points, row, 0), np.delete(targets, row, 0), 0)
        # The closed form divides the scatter by 60 rows, and a refit by 59.
        assert_allclose(answers[row], refit.probabilities(points[[row]])[0], atol=0.005)


@pytest.mark.parametrize("greedy", [False, True])
def test_a_forest_finds_the_column_that_matters(rng, greedy):
    points = rng.normal(size=(400, 9))
    labels = (points[:, 4] > 0).astype(int)
    weights = np.repeat([1.0, 0], 200)
    trees = grow_forest(rank_columns(points), labels, [weights] * 20, 2, rng, greedy)
    assert len(trees.roots) == 20
    assert column_use(trees).argmax() == 4
    assert np.mean(trees.probabilities(points[200:]).argmax(axis=1) == labels[200:]) > 0.95


def test_the_slope_that_made_the_labels_is_found(rng):
    answers = rng.dirichlet(np.ones(3), 3000)
    labels = (5.5 * answers + rng.gumbel(size=answers.shape)).argmax(axis=1)
    assert likely_slope(answers, labels) == pytest.approx(5.5, abs=0.3)
    right, shuffled = evidence(np.array([answers, answers[::-1]]), labels)
    assert right > shuffled + 500


def test_a_class_of_one_row_is_no_evidence():
    answers = np.array([np.eye(2)[[0, 0, 0]], np.eye(2)[[0, 0, 1]]])
    assert np.ptp(evidence(answers, np.array([0, 0, 1]))) == 0


def beliefs_about(labels, rng):
    return softmax(3 * np.eye(2)[labels] + rng.normal(size=(len(labels), 2)))


def test_labels_picked_per_class_do_not_set_the_shares(rng):
    labels, truth = np.repeat([0, 1], 15), np.repeat([0, 1], [900, 100])
    shares = estimate_shares(beliefs_about(labels, rng), labels, beliefs_about(truth, rng))
    assert_allclose(shares, [0.9, 0.1], atol=0.06)


def test_a_model_that_knows_nothing_leaves_the_shares_as_labeled():
    labels = np.repeat([0, 1], [29, 9])
    shares = estimate_shares(np.full((38, 2), 0.5), labels, np.tile([0.1, 0.9], (500, 1)))
    assert_allclose(shares, [29.5 / 39, 9.5 / 39])


def test_beliefs_take_the_shares_and_keep_their_order(rng):
    beliefs = rng.dirichlet(np.ones(2), 200)
    moved = with_shares(beliefs, np.array([0.8, 0.2]))
    assert_allclose(moved.mean(axis=0), [0.8, 0.2], atol=1e-3)
    assert_array_equal(moved[:, 0].argsort(), beliefs[:, 0].argsort())
