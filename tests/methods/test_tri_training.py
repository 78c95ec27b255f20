"""The rules of tri-training and its forms, on cases worked by hand."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier

from tritrain import InputError, TriTrainingClassifier
from tritrain.features.rows import Rows
from tritrain.methods.core.adapter import Adapter
from tritrain.methods.core.members import Vote
from tritrain.methods.core.rounds import MemberState, run_rounds
from tritrain.methods.core.task import Sample, Task
from tritrain.methods.tri_training.classic import TriTrainingRules, rows_to_take
from tritrain.methods.tri_training.cross_entropy import CrossEntropyRules
from tritrain.methods.tri_training.disagreement import DisagreementRules


def task_of(codes):
    rows = Rows.fit(np.arange(len(codes), dtype=float)[:, None])
    return Task(rows, np.array(codes), 2, np.random.default_rng(0))


def answering(answers):
    """A member that gives row i the class answers[i]."""
    table = np.eye(2)[answers]
    return SimpleNamespace(probabilities=lambda rows: table[rows.matrix[:, 0].astype(int)])


def states(task, *answers):
    return [MemberState(task, None, answering(each)) for each in answers]


@pytest.mark.parametrize(
    ("error", "last_error", "last_size", "offered", "expected"),
    [
        pytest.param(0.2, 0.2, 10, 100, 0, id="the error did not fall"),
        pytest.param(0.1, 0.2, 10, 10, 0, id="the offer did not grow"),
        pytest.param(0.1, 0.2, 10, 19, 19, id="1.9 < 2: all"),
        pytest.param(0.1, 0.2, 10, 20, 19, id="2 is not below 2: ceil(2 / 0.1 - 1)"),
        pytest.param(0.15, 0.2, 10, 100, 13, id="ceil(2 / 0.15 - 1)"),
        pytest.param(0.15, 0.2, 3, 100, 0, id="3 is not above 0.15 / 0.05"),
        pytest.param(0.0, 0.5, 0, 100, 100, id="no error: all"),
        pytest.param(0.0, 0.5, 0, 1, 0, id="the first size is 1, so one row is too few"),
        pytest.param(0.4, 0.5, 0, 100, 6, id="the first size is 5: ceil(2.5 / 0.4 - 1)"),
    ],
)
def test_each_branch_of_the_acceptance_rule(error, last_error, last_size, offered, expected):
    assert rows_to_take(error, last_error, last_size, offered) == expected


@given(
    *[st.fractions(0, Fraction(1, 2), max_denominator=40)] * 2,
    st.integers(1, 60),
    st.integers(0, 300),
)
def test_it_takes_the_most_rows_that_equation_2_allows(error, last_error, last_size, offered):
    allowed = [n for n in range(last_size + 1, offered + 1) if error * n < last_error * last_size]
    assert rows_to_take(float(error), float(last_error), last_size, offered) == max(
        allowed, default=0
    )


def test_equation_7():
    task = task_of([0, 0, 1, 1, 1])
    # They agree on four rows, and are wrong on one of them.
    pair = states(task, [0, 1, 1, 1, 0], [0, 1, 1, 1, 1])
    assert TriTrainingRules(task).pair_error(pair) == 0.25
    assert TriTrainingRules(task).pair_error(states(task, [0] * 5, [1] * 5)) is None


def test_cross_entropy():
    task = task_of([0, 1])
    rules = CrossEntropyRules(task)
    assert rules.pair_error(states(task, [0, 1], [1, 0])) == pytest.approx(0.5)
    # (-ln 0.995 - ln 0.005) / 2 / (2 ln 2)
    assert rules.pair_error(states(task, [0, 0], [0, 0])) == pytest.approx(1.912772, abs=1e-6)


def test_offers():
    task = task_of([0, 1, -1, -1, -1])
    state, *pair = states(task, [0, 1, 0, 0, 0], [0, 1, 0, 1, 1], [0, 1, 0, 1, 0])
    assert TriTrainingRules(task).offer(state, pair).tolist() == [True, True, False]
    assert DisagreementRules(task).offer(state, pair).tolist() == [False, True, False]


def test_all_are_examined_before_any_is_refitted():
    task = task_of([0, 1, -1, -1, -1])
    team = states(task, [0, 1, 0, 0, 0], [0, 1, 1, 1, 0], [0, 1, 1, 1, 1])
    seen = []
    for state in team:
        state.learner = SimpleNamespace(
            fit=lambda rows, sample, *_: seen.append(sample) or answering([0, 1, 1, 1, 1])
        )
    rounds = run_rounds(task, team, TriTrainingRules(task), 5).result(None)
    # Only the first has peers that agree on two rows. The others' turn comes a round later.
    assert [step.taken for step in rounds.history] == [2, 0, 0, 0, 3, 2, 0, 0, 0]
    assert (seen[0].index.tolist(), seen[0].labels.tolist()) == ([0, 1, 2, 3], [0, 1, 1, 1])
    assert (rounds.n_iter, rounds.termination) == (3, "no_change")


def test_two_unsure_votes_beat_one_sure_one():
    members = [
        SimpleNamespace(probabilities=lambda rows, p=p: np.array([p]))
        for p in ([0.6, 0.4], [0.6, 0.4], [0.0, 1.0])
    ]
    assert_allclose(Vote(tuple(members)).probabilities(None), [[2.4 / 4, 1.6 / 4]])


def test_three_different_members():
    X, truth = load_wine(return_X_y=True)
    y = np.where(np.arange(len(X)) % 5 == 0, truth, -1)
    members = [LogisticRegression(), GaussianNB(), KNeighborsClassifier(3)]
    model = TriTrainingClassifier(members, random_state=0).fit(X, y)
    assert [type(m.classifier) for m in model.model_.members] == [type(m) for m in members]
    assert model.score(X, truth) > 0.9
    with pytest.raises(InputError, match="list of 3"):
        TriTrainingClassifier(members[:2]).fit(X, y)


def test_a_member_that_missed_a_class_has_its_column():
    rows, rng = task_of([0] * 4).rows, np.random.default_rng(0)
    learner = Adapter(KNeighborsClassifier(1))
    two = learner.fit(rows, Sample(np.array([0, 3]), np.array([0, 2])), 3, rng)
    assert_array_equal(two.probabilities(rows), np.eye(3)[[0, 0, 2, 2]])
    one = learner.fit(rows, Sample(np.array([0]), np.array([1])), 3, rng)
    assert_array_equal(one.probabilities(rows), np.eye(3)[[1] * 4])


def test_weights_become_a_resample_for_a_member_that_takes_none():
    rows = task_of([0] * 3).rows
    sample = Sample(np.arange(3), np.array([0, 1, 1]), np.array([1.0, 3.0, 0.0]))
    member = Adapter(KNeighborsClassifier(4)).fit(rows, sample, 2, np.random.default_rng(0))
    assert_allclose(member.probabilities(rows)[0], [0.25, 0.75])


def test_counts_reach_a_member_that_needs_them_unscaled():
    X, y = [[5, 0], [4, 1], [0, 5], [1, 4]] * 5, [0, 0, 1, 1] * 4 + [-1] * 4
    assert TriTrainingClassifier(MultinomialNB(), random_state=0).fit(X, y).score(X, y) == 1


def test_class_weights_name_the_users_labels():
    X, y = np.zeros((40, 1)), ["common"] * 25 + ["rare"] * 10 + [None] * 5
    member = LogisticRegression(class_weight={"rare": 50})
    assert TriTrainingClassifier(member, random_state=0).fit(X, y).predict([[0]]) == ["rare"]


@pytest.mark.parametrize("member", [LinearRegression(), LogisticRegression, "tree"])
def test_what_is_no_classifier(member):
    with pytest.raises(InputError, match="must be a scikit-learn classifier"):
        TriTrainingClassifier(member).fit([[0], [1]], [0, 1])
