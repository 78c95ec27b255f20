"""DECORATE, the credibility check, and TDDC's switches."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_moons
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from tritrain import (
    DecorateClassifier,
    LabelPropagationClassifier,
    TDDCClassifier,
    TriTrainingClassifier,
)
from tritrain.features.rows import Rows
from tritrain.methods.artificial import RowInventor, contrary_labels
from tritrain.methods.core.members import TreeLearner
from tritrain.methods.core.task import Sample, Task
from tritrain.methods.decorate import Decorator, decorate
from tritrain.methods.tri_training.credibility import Credibility
from tritrain.methods.tri_training.tddc import TDDCRules

X, TRUTH = load_wine(return_X_y=True)
Y = np.where(np.arange(len(X)) % 6 == 0, TRUTH, -1)


def wine_task(seed=0):
    return Task(Rows.fit(X), Y, 3, np.random.default_rng(seed))


def test_artificial_rows_follow_each_columns_distribution():
    kinds = pd.Categorical(["a", "a", "a", "b", "c"])
    rows = Rows.fit(pd.DataFrame({"x": [1.0, 5.0, 1.0, 5.0, 0.0], "kind": kinds})).take(slice(4))
    drawn = RowInventor(rows).draw(40_000, np.random.default_rng(0))
    assert_allclose([drawn[:, 0].mean(), drawn[:, 0].std()], [3, 2], atol=0.03)
    assert_allclose(np.bincount(drawn[:, 1].astype(int)) / 40_000, [4 / 7, 2 / 7, 1 / 7], atol=0.01)


@pytest.mark.parametrize(
    ("probabilities", "expected"),
    [([0.5, 0.25, 0.25], [0.2, 0.4, 0.4]), ([1, 0, 0], [0, 0.5, 0.5]), ([0.9, 0.1, 0], [0, 0, 1])],
)
def test_artificial_labels_are_drawn_by_inverse_probability(probabilities, expected):
    labels = contrary_labels(np.tile(probabilities, (20_000, 1)), np.random.default_rng(0))
    assert_allclose(np.bincount(labels, minlength=3) / 20_000, expected, atol=0.01)


@pytest.mark.parametrize(("share", "expected"), [(0.2, 6), (0.25, 7), (0.01, 1)])
def test_the_number_of_artificial_rows(share, expected):
    task = wine_task()
    assert Decorator(task, task.labeled_rows, task.labeled.labels, share).n_artificial == expected


def test_algorithm_1_keeps_a_candidate_unless_the_error_rises():
    stump = DecisionTreeClassifier(max_depth=1)
    history = DecorateClassifier(stump, random_state=0).fit(X, Y).history_
    error = 1 - DecorateClassifier(stump, max_iter=1, random_state=0).fit(X, Y).score(X, Y)
    for step in history:
        assert ("kept" in step["outcome"]) == (step["error"] <= error + 1e-12)
        error = min(error, step["error"])
    assert len({step["outcome"] for step in history}) == 2


def test_algorithm_2_also_needs_diversity_not_to_fall():
    ensemble, trials = decorate(wine_task(), [TreeLearner()] * 15, 50, 0.2, True, "rows")
    assert len(trials) == 49
    assert len(ensemble) == 1 + sum(trial.kept for trial in trials) < 15
    bar = 0
    for trial in trials:
        assert trial.kept == (trial.diversity >= bar)
        bar = max(bar, trial.diversity)


@pytest.mark.parametrize("n_rows", [60, 900], ids=["complete graph", "neighbor graph"])
def test_credibility_tells_right_pseudo_labels_from_wrong(n_rows):
    truth = np.arange(n_rows) % 2
    points = np.random.default_rng(0).normal(size=(n_rows, 2)) + 20 * truth[:, None]
    task = Task(
        Rows.fit(points), np.where(np.arange(n_rows) < 12, truth, -1), 2, np.random.default_rng(0)
    )
    check = Credibility(task)
    assert check.score(Sample(task.unlabeled, truth[12:])) == 1
    assert check.score(Sample(task.unlabeled, 1 - truth[12:])) == 0


def beliefs_and_the_papers(n_labels):
    """Ours, and those of the paper's steps on the complete graph, for as many drawn rows."""
    points, truth = make_moons(2 * n_labels, noise=0.3, random_state=0)
    codes = np.where(np.arange(len(truth)) < n_labels, truth, -1)
    task = Task(Rows.fit(points), codes, 2, np.random.default_rng(0))
    check, drawn = Credibility(task), Sample(task.unlabeled, truth[n_labels:])
    nodes = np.vstack([check._points, task.rows.scaled[n_labels:]])
    weights = np.exp(-cdist(nodes, nodes, "sqeuclidean") / check._width)
    flows = (weights / weights.sum(axis=0))[: n_labels // 2]
    flows /= flows.sum(axis=1, keepdims=True)
    seeds = np.eye(2)[np.concatenate([check._seed_labels, drawn.labels])]
    steps = np.eye(len(nodes))
    steps[: len(flows)] = flows
    limit = np.linalg.matrix_power(steps, 2**40)[: len(flows), len(flows) :] @ seeds
    return check.beliefs(drawn), limit


@pytest.mark.parametrize("n_labels", [20, 110])
def test_credibility_is_exact_at_the_papers_sizes(n_labels):
    assert_allclose(*beliefs_and_the_papers(n_labels), atol=1e-3)


def test_credibility_on_the_sparse_graph_stays_near_the_complete_one():
    ours, expected = beliefs_and_the_papers(320)
    assert np.mean(ours.argmax(axis=1) == expected.argmax(axis=1)) > 0.97


def test_a_draw_must_match_the_best_score_so_far(monkeypatch):
    scores = iter([0.6, 0.5, 0.4, 0.6, 0.8] + [0.7] * 10)
    monkeypatch.setattr(Credibility, "score", lambda self, drawn: next(scores))
    task = wine_task()
    rules, offer = TDDCRules(task, True, True), Sample(task.unlabeled, TRUTH[task.unlabeled])
    decisions = [rules.vet(offer, len(offer)) for _ in range(4)]
    assert [(d.credibility, len(d.pseudo_labels)) for d in decisions] == [
        (0.6, 30),
        (0.6, 30),
        (0.8, 30),
        (0.7, 0),
    ]
    assert next(scores, None) is None


def test_the_cap_and_the_credibility_check_can_be_switched_off():
    history = pd.DataFrame(TDDCClassifier(random_state=0).fit(X, Y).history_)
    assert set(history.taken) == {0, 30}
    assert history.credibility.notna().any()
    model = TDDCClassifier(cap=False, credibility=False, random_state=0).fit(X, Y)
    first = pd.DataFrame(model.history_[:3])
    assert_array_equal(first.taken, first.offered)
    assert first.credibility.isna().all()


def test_the_rebuild_changes_only_members_that_have_grown_alike():
    def members(**switches):
        model = TDDCClassifier(random_state=0, credibility=False, **switches).fit(X, Y)
        return [member.probabilities(Rows.fit(X)).tolist() for member in model.model_.members]

    assert members(cap=False) != members(cap=False, rebuild=False)
    assert members(max_iter=0, max_trials=1) == members(max_iter=0, max_trials=1, rebuild=False)


def test_members_are_rebuilt_though_no_candidate_was_accepted():
    def predictions(seed, rebuild):
        model = TDDCClassifier(max_trials=1, cap=False, rebuild=rebuild, random_state=seed)
        return model.fit(X, Y).predict_proba(X).tolist()

    assert any(predictions(seed, True) != predictions(seed, False) for seed in range(5))


def test_a_full_tree_takes_rows_once_and_later_if_its_draws_failed(monkeypatch):
    scores = iter([0.6] + [0.5] * 10 + [0.6, 0.6])
    monkeypatch.setattr(Credibility, "score", lambda self, drawn: next(scores))
    history = TDDCClassifier(random_state=0).fit(X, Y).history_
    assert [step["taken"] for step in history] == [30, 0, 30, 0, 30, 0, 0, 0, 0]


@pytest.mark.parametrize("max_trials", [1, 2, 3])
def test_every_member_comes_from_its_own_learner_when_trials_run_out(max_trials):
    given = [DecisionTreeClassifier(), GaussianNB(), KNeighborsClassifier(3)]
    model = TDDCClassifier(given, max_trials=max_trials, random_state=0).fit(X, Y)
    assert [type(member.classifier) for member in model.model_.members] == list(map(type, given))


def test_tddc_beats_tri_training_with_few_labels():
    def mean_score(kind):
        few = [np.where(np.arange(len(X)) % 15 == seed % 15, TRUTH, -1) for seed in range(90)]
        return np.mean(
            [kind(random_state=seed).fit(X, y).score(X, TRUTH) for seed, y in enumerate(few)]
        )

    assert mean_score(TDDCClassifier) > mean_score(TriTrainingClassifier) + 0.015


def test_propagation_follows_the_moons_from_one_label_each():
    points, truth = make_moons(400, noise=0.05, random_state=0)
    y = np.full(400, -1)
    y[[truth.argmin(), truth.argmax()]] = 0, 1
    assert_array_equal(LabelPropagationClassifier().fit(points, y).transduction_, truth)
