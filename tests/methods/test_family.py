"""The rule that sets each relative of tri-training apart, on cases worked by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from tritrain import (
    CoBaggingClassifier,
    CoForestClassifier,
    CoTrainingClassifier,
    DemocraticClassifier,
    InputError,
    RascoClassifier,
    SetredClassifier,
)
from tritrain.features.rows import Rows
from tritrain.methods.co_training.classic import Product
from tritrain.methods.co_training.co_forest import Bound, decide, out_of_bag_error
from tritrain.methods.co_training.democratic import (
    GroupVote,
    Voter,
    accuracy_interval,
    weighty_majority,
)
from tritrain.methods.co_training.views import deal_evenly, information_shares
from tritrain.methods.core.pools import Pool, class_quotas, most_confident
from tritrain.methods.core.rounds import MemberState
from tritrain.methods.core.task import Sample, Task
from tritrain.methods.registry import make_method
from tritrain.methods.setred import has_few_cut_edges
from tritrain.methods.tri_training.edited import EditingRules


def task_of(codes, X=None):
    rows = Rows.fit(np.arange(len(codes), dtype=float)[:, None] if X is None else X)
    return Task(rows, np.array(codes), max(codes) + 1, np.random.default_rng(0))


def saying(*probabilities):
    """A member that gives every row these probabilities."""
    return SimpleNamespace(probabilities=lambda rows: np.tile(probabilities, (len(rows), 1)))


class Reader(ClassifierMixin, BaseEstimator):
    """Reads the probability of class 1 from a column, and remembers what it was fitted on."""

    steps = ()  # Like a Pipeline, it gets the original columns.

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.taught_ = dict(zip(X[:, self.column].tolist(), y.tolist(), strict=True))
        return self

    def predict_proba(self, X):
        return np.column_stack([1 - X[:, self.column], X[:, self.column]])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def test_quotas_follow_the_smallest_class():
    assert class_quotas(np.repeat([0, 1, 2, 3], [2, 5, 9, 2]), 5).tolist() == [1, 3, 5, 1, 1]


def test_each_class_gets_its_surest_rows():
    ones = np.array([0.1, 0.4, 0.2, 0.7, 0.9, 0.9])
    probabilities, quotas = np.column_stack([1 - ones, ones]), np.array([2, 1])
    picked = most_confident(probabilities, quotas)
    assert (picked.index.tolist(), picked.labels.tolist()) == ([0, 2, 4], [0, 0, 1])
    assert most_confident(probabilities, quotas, np.eye(2)[[1, 0, 1, 1, 0, 1]]).index[-1] == 5


@pytest.mark.parametrize("renew", [Pool.refill, Pool.redraw])
def test_a_pool_gives_every_unlabeled_row_once(renew):
    pool, given = Pool(task_of([0, 1] + [-1] * 11), 4), []
    for left in range(11, 0, -1):
        before = set(pool.shown)
        renew(pool)
        assert (len(pool), len(set(pool.shown))) == (left, min(left, 4))
        assert renew is Pool.redraw or before <= set(pool.shown)
        picked = pool.pick(saying(1.0, 0.0))
        pool.remove(picked)
        given += picked.index.tolist()
    assert sorted(given) == list(range(2, 13))


def test_co_training_views_label_for_each_other():
    X = np.array([[0, 0], [1, 1], [0.1, 0.51], [0.9, 0.52], [0.53, 0.2], [0.48, 0.8], [0.4, 0.6]])
    model = CoTrainingClassifier(Reader(), views=[[0], [1]], max_iter=1).fit(X, [0, 1] + [-1] * 5)
    first, second = (view.member.classifier for view in (model.model_.first, model.model_.second))
    # The first view picks rows 2 and 3, the second 4 and 5, and both learn from all four.
    assert first.taught_ == {0: 0, 1: 1, 0.1: 0, 0.9: 1, 0.53: 0, 0.48: 1}
    assert second.taught_ == {0: 0, 1: 1, 0.51: 0, 0.52: 1, 0.2: 0, 0.8: 1}
    assert_allclose(model.predict_proba([[0.8, 0.4]]), [[0.12 / 0.44, 0.32 / 0.44]])


@pytest.mark.parametrize("first", [0, 1])
def test_sure_views_that_disagree_favor_no_class(first):
    product = Product(saying(*np.eye(2)[first]), saying(*np.eye(2)[1 - first])).probabilities([0])
    assert product.argmax() == first
    assert_allclose(product, 0.5, atol=0.01)


def test_vertical_co_training_averages_every_round():
    X, y = make_classification(80, 6, random_state=0)
    y[20:] = -1
    each = [CoTrainingClassifier(max_iter=n, random_state=0).fit(X, y) for n in range(4)]
    vertical = CoTrainingClassifier(vertical=True, max_iter=3, random_state=0).fit(X, y)
    assert_allclose(vertical.predict_proba(X), np.mean([m.predict_proba(X) for m in each], axis=0))


def test_columns_are_dealt_to_the_view_that_has_less():
    views = deal_evenly(np.array([2, 3, 5, 7, 8]), np.array([0.1, 0.4, 0.25, 0.2, 0.05]))
    assert [view.tolist() for view in views] == [[2, 3], [5, 7, 8]]


def test_views_by_entropy_have_equal_information():
    # Of four classes, the first column tells all (ln 4), and the others a half each (ln 2).
    truth = np.arange(48) % 4
    X = np.column_stack([truth, truth // 2, truth % 2]).astype(float)
    y = np.where(np.arange(48) < 40, truth, -1)
    model = CoTrainingClassifier(GaussianNB(), views="entropy", max_iter=1).fit(X, y)
    views = model.model_.first, model.model_.second
    assert [view.columns.tolist() for view in views] == [[0], [1, 2]]
    assert_array_equal(model.transduction_, truth)


@pytest.mark.parametrize("n_columns", [1, 30_000])
def test_views_by_entropy_of_one_column_and_of_a_wide_sparse_matrix(n_columns):
    truth = np.arange(400) % 2
    X = sparse.csr_array(np.tile(truth[:, None], min(n_columns, 4)).astype(float))
    X.resize(400, n_columns)
    model = CoTrainingClassifier(views="entropy", max_iter=1, random_state=0)
    assert model.fit(X, np.where(np.arange(400) < 20, truth, -1)).score(X, truth) == 1


def shop():
    truth = np.arange(60) % 2
    frame = pd.DataFrame({"id": [f"k{i}" for i in range(60)], "size": truth + np.arange(60) / 100})
    frame["color"], frame["weight"] = np.array(["red", "blue"])[truth], 5.0 * truth
    return frame, np.where(np.arange(60) < 20, truth, -1), truth


@pytest.mark.parametrize("estimator", [None, GaussianNB()])
def test_a_view_sees_no_other_column(estimator):
    frame, y, truth = shop()
    model = CoTrainingClassifier(estimator, views=[["color"], ["weight", 1]]).fit(frame, y)
    flipped = Rows.encode(frame.assign(color=frame.color[::-1].to_numpy()), model.encoder_)
    assert_array_equal(model.model_.first.probabilities(flipped).argmax(axis=1), 1 - truth)
    assert_array_equal(model.model_.second.probabilities(flipped).argmax(axis=1), truth)


def test_a_pipeline_gets_its_view_by_name():
    frame, y, truth = shop()
    colors = make_pipeline(make_column_transformer((OneHotEncoder(), [0])), LogisticRegression())
    model = CoTrainingClassifier([colors, None], views=[["color"], ["size"]], max_iter=2)
    model.fit(frame, y)
    assert model.model_.first.member.classifier.feature_names_in_.tolist() == ["color"]
    assert_array_equal(model.predict(frame[["weight", "color", "size"]]), truth)


def test_views_of_a_wide_sparse_matrix_stay_apart():
    truth = np.arange(400) % 2
    cells = (np.tile(np.arange(400), 2), np.concatenate([truth, 20_000 + truth]))
    X = sparse.csr_array((np.ones(800), cells), (400, 30_000))
    model = CoTrainingClassifier(views=[range(15_000), range(15_000, 30_000)], max_iter=1)
    model.fit(X, np.where(np.arange(400) < 20, truth, -1))
    rows = Rows.encode(sparse.hstack([X[::-1, :15_000], X[:, 15_000:]], "csr"), model.encoder_)
    assert rows.is_folded
    assert_array_equal(model.model_.first.probabilities(rows).argmax(axis=1), 1 - truth)
    assert_array_equal(model.model_.second.probabilities(rows).argmax(axis=1), truth)


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (["size", "color"], "two lists of columns"),
        ("random", '"entropy" or two lists'),
        ([["size"]], "two lists of columns"),
        ([["size"], ["colour"]], "no column 'colour'"),
        ([["size"], []], "View 2 has no column"),
        ([["id"], ["size"]], "View 1 has no column"),
    ],
)
def test_bad_views_are_named(views, message):
    with pytest.raises(InputError, match=message):
        CoTrainingClassifier(views=views).fit(*shop()[:2])


def test_co_bagging_teaches_each_member_what_the_others_are_sure_of():
    unlabeled = [[0.51, 0.1], [0.52, 0.9], [0.2, 0.47], [0.8, 0.58], [0.4, 0.6]]
    X, y = np.array([[0, 0], [1, 1]] * 10 + unlabeled), [0, 1] * 10 + [-1] * 5
    model = CoBaggingClassifier([Reader(0), Reader(1)], n_estimators=2, max_iter=1, random_state=0)
    first, second = (member.classifier for member in model.fit(X, y).model_.members)
    assert first.taught_ == {0: 0, 1: 1, 0.51: 0, 0.52: 1}
    assert second.taught_ == {0: 0, 1: 1, 0.47: 0, 0.58: 1}


def test_co_bagging_drops_a_row_on_which_the_first_committee_disagrees():
    # The second member picks both rows for the first, but their mean puts the last in class 0.
    X, y = np.array([[0, 0], [1, 1]] * 10 + [[0.3, 0.2], [0.1, 0.7]]), [0, 1] * 10 + [-1] * 2
    model = CoBaggingClassifier([Reader(0), Reader(1)], n_estimators=2, random_state=0).fit(X, y)
    assert [(step["offered"], step["taken"]) for step in model.history_] == [(2, 1), (0, 0)]
    assert model.model_.members[0].classifier.taught_ == {0: 0, 1: 1, 0.3: 0}


def test_co_forest_counts_errors_on_confident_out_of_bag_rows():
    # Sure and right, sure and wrong, exactly at the threshold, in every bag, sure and right.
    votes = np.array([[2, 0], [0, 1], [1, 3], [0, 0], [4, 1.0]])
    assert out_of_bag_error(votes, np.zeros(5, int), 0.75) == pytest.approx(1 / 3)
    assert out_of_bag_error(votes[2:4], np.zeros(2, int), 0.75) is None


@pytest.mark.parametrize(
    ("error", "confidence", "taken"),
    [
        pytest.param(0.1, 0.8, 19, id="ceil(0.2 * 10 / 0.1 - 1)"),
        pytest.param(0.0, 0.8, 50, id="no error: all"),
        pytest.param(0.19, 0.8, 0, id="10 rows do not exceed the last weight"),
        pytest.param(0.2, 0.8, 0, id="the error did not fall"),
        pytest.param(0.1, 0.75, 0, id="not above the threshold"),
    ],
)
def test_co_forest_takes_more_rows_only_as_the_error_falls(error, confidence, taken):
    task, peers = task_of([0, 1] + [-1] * 50), saying(1 - confidence, confidence)
    taken_rows = decide(task, peers, error, Bound(0.2, 10), 0.75).pseudo_labels
    assert taken_rows.labels.tolist() == [1] * taken
    assert_allclose(taken_rows.weights_or_ones(), confidence)


def test_co_forest_starts_from_a_tenth_of_the_unlabeled_rows():
    X, y = make_classification(440, 6, random_state=0)
    y[40:] = -1
    steps = pd.DataFrame(CoForestClassifier(threshold=0, random_state=0).fit(X, y).history_)
    first = steps[steps["round"] == 1]
    assert_array_equal(first.taken, np.minimum(np.ceil(0.5 * 40 / first.error - 1.000001), 400))


def test_wilson_interval():
    assert_allclose(accuracy_interval(np.arange(10) < 8), [0.4902, 0.7167], atol=1e-4)


def test_a_majority_must_also_outweigh_the_rest():
    votes = np.array([[0, 0, 0], [1, 1, 0], [0, 1, 1], [0, 1, 2]]).T
    assert weighty_majority(votes, np.array([0.9, 0.4, 0.4])).tolist() == [0, 1, -1, -1]


@pytest.mark.parametrize(("bounds", "size", "noise"), [((0.9, 1), 20, 0.5), ((0.6, 0.8), 10, 0)])
def test_a_learner_takes_an_offer_that_raises_its_quality(bounds, size, noise):
    # 10 clean rows are worth 10. With 10 more: 20 (1 - 1/20)² = 18.05, or 20 (1 - 6/20)² = 9.8.
    ten = Sample(np.arange(10), np.zeros(10, int))
    voter = Voter(None, ten)
    voter.consider(ten, [SimpleNamespace(lower_bound=bound) for bound in bounds])
    assert (len(voter.sample), voter.noise) == (size, pytest.approx(noise))


def test_groups_are_scored_by_size_and_mean_weight():
    vote = GroupVote(
        (saying(1.0, 0, 0), saying(1.0, 0, 0), saying(0, 1.0, 0)), np.array([0.5, 0.7, 0.8])
    )
    assert_allclose(
        vote.probabilities([0]), [[0.5 / 1.1, 0.6 / 1.1, 0]]
    )  # 2.5/3 × 0.6, 1.5/2 × 0.8


def test_only_the_dissenter_is_taught_and_only_once():
    X = np.array([[0, 0, 0], [1, 1, 1]] * 10 + [[0.9, 0.8, 0.3], [0.7, 0.7, 0.7]])
    model = DemocraticClassifier([Reader(0), Reader(1), Reader(2)]).fit(X, [0, 1] * 10 + [-1, -1])
    assert [step["taken"] for step in model.history_] == [0, 0, 1, 0, 0, 0]
    assert model.model_.members[2].classifier.taught_ == {0: 0, 1: 1, 0.3: 1}
    assert model.termination_condition_ == "no_change"


def test_built_in_bayes_and_neighbors_learn_as_scikit_learns_do():
    X, y = load_wine(return_X_y=True)
    y = np.where((np.arange(len(y)) % 4 == 0) & (y < 2), y, -1)
    built_in = DemocraticClassifier(random_state=0).fit(X, y)
    outside = DemocraticClassifier([None, GaussianNB(), KNeighborsClassifier(3)], random_state=0)
    assert built_in.history_ == outside.fit(X, y).history_
    assert built_in.n_iter_ > 2
    assert_allclose(built_in.predict_proba(X), outside.predict_proba(X))


def test_rasco_moves_the_committees_surest_rows():
    ones = np.array([0, 0, 1, 0.1, 0.2, 0.3, 0.8, 0.9])
    model = RascoClassifier(Reader(), n_estimators=3, max_iter=1)
    for view in model.fit(np.tile(ones[:, None], 5), [0, 0, 1] + [-1] * 5).model_.members:
        assert len(set(view.columns)) == 2
        assert view.member.classifier.taught_ == {0: 0, 1: 1, 0.1: 0, 0.2: 0, 0.9: 1}


def test_rel_rasco_favors_columns_that_tell_the_label():
    X, y = np.array([[0, 0.0], [0, 1], [1, 0], [1, 1]]), [0, 0, 1, 1]
    chances = information_shares(task_of(y, X), np.arange(2))
    assert_allclose(chances, np.array([np.log(2), 0.001]) / (np.log(2) + 0.001))
    for relevance, expected in [(True, {0}), (False, {0, 1})]:
        model = RascoClassifier(Reader(), relevance=relevance, random_state=0).fit(X, y)
        assert {view.columns[0] for view in model.model_.members} == expected


@pytest.mark.parametrize(
    ("labels", "prior", "kept"),
    [
        pytest.param([0, 0, 1], 0.99, True, id="no cut edge"),
        pytest.param([0, 1, 1], 0.5, False, id="0.25 is above 0.375 - 1.28 * 0.280"),
        pytest.param([0, 1, 1], 0.1, True, id="0.25 is below 0.675 - 1.28 * 0.168"),
        pytest.param([1, 0, 1], 0.1, False, id="0.5 is not"),
    ],
)
def test_setred_weighs_the_edges_to_other_labels(labels, prior, kept):
    # The candidate at 0 has edges to -1 (weight 1/2) and 3 (1/4), and none to 4.
    points, priors = np.array([[-1.0], [3], [4], [0]]), np.array([prior, 1 - prior])
    assert has_few_cut_edges(points, np.array([*labels, 0]), 1, priors, 0.1).tolist() == [kept]


@pytest.mark.parametrize(("significance", "taken"), [(0.1, 1), (0.05, 0)])
def test_setred_cuts_at_its_significance(significance, taken):
    # Two edges of one weight, one of them cut, and a prior of 1/7: 1.44 deviations below the
    # mean, which passes 10% (1.28) and not 5% (1.64).
    X = np.array([[0.1], [0.3], [0.6], [0.7], [0.8], [0.9], [1.0], [0.2]])
    model = SetredClassifier(Reader(), significance=significance).fit(X, [0] + [1] * 6 + [-1])
    assert [step["taken"] for step in model.history_] == [taken]


def test_setred_drops_a_candidate_among_other_labels_for_good():
    X = np.array([[0, 0], [0.1, 0], [0.9, 9], [1, 9], [0.05, -1], [0.6, 0]])
    model = SetredClassifier(Reader()).fit(X, [0, 0, 1, 1, -1, -1])
    assert [(step["offered"], step["taken"]) for step in model.history_] == [(2, 1)]
    assert model.model_.classifier.taught_ == {0: 0, 0.1: 0, 0.9: 1, 1: 1, 0.05: 0}


def test_editing_relabels_or_drops_each_offered_row():
    X = np.array([[0.0], [1], [10], [11], [12], [20], [21], [0.4], [11.4], [19]])
    rules = EditingRules(task_of([0, 0, 0, 1, 2, 1, 1, -1, -1, -1], X))
    decision = rules.vet(Sample(np.array([7, 8, 9]), np.array([0, 1, 2])), 3)
    assert (decision.pseudo_labels.index.tolist(), decision.pseudo_labels.labels.tolist()) == (
        [7, 9],
        [0, 1],
    )
    assert "no offered row" in rules.vet(Sample(np.array([8]), np.array([1])), 1).outcome


def test_editing_remembers_how_many_rows_it_drew():
    X = np.array([[0.0], [1], [10], [11], [12], [20], [21], [0.4], [11.4], [19]])
    task = task_of([0, 0, 0, 1, 2, 1, 1, -1, -1, -1], X)
    rules, peers = EditingRules(task), [SimpleNamespace(votes=np.zeros(3, int))] * 2
    taken = rules.decide(MemberState(task, None, None), peers, 0.1).pseudo_labels
    assert len(taken) == 2
    # The same three rows are no larger an offer, though editing kept only two of them.
    again = rules.decide(MemberState(task, None, None, taken, 0.1), peers, 0.0)
    assert "too few rows" in again.outcome


@pytest.mark.parametrize(
    "name",
    [
        "co-training",
        "co-forest",
        "co-bagging",
        "democratic",
        "rasco",
        "setred",
        "de-tri",
        "safe-tri",
        "mt-tri",
    ],
)
def test_a_rare_class_stays_near_its_share(name):
    shares = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        truth = np.concatenate([np.arange(60) < 5, rng.random(540) < 0.12]).astype(int)
        X = rng.normal(size=(600, 6)) + 2 * truth[:, None]
        model = make_method(name, seed=seed).fit(X, np.where(np.arange(600) < 60, truth, -1))
        shares.append(model.transduction_[60:].mean())
    assert 0.06 < np.mean(shares) < 0.18
