import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tritrain.errors import InputError
from tritrain.evaluation.protocol import Problem, Protocol, Size

class_counts = st.lists(st.integers(1, 40), min_size=2, max_size=6).filter(lambda c: max(c) > 1)


def problem_with(counts, unlabeled=0):
    codes = np.concatenate([np.repeat(np.arange(len(counts)), counts), np.full(unlabeled, -1)])
    return Problem("t", np.zeros((len(codes), 1)), np.random.default_rng(0).permutation(codes))


def test_wine_is_split_as_worked_by_hand():
    problem, protocol = problem_with([59, 71, 48]), Protocol()
    [(train, test)] = protocol.splits(problem, 0)
    assert np.bincount(problem.codes[test]).tolist() == [12, 14, 10]  # 11.9, 14.4 and 9.7 of 36
    shown = protocol.show(problem.codes[train], Size(0.05), 0)
    assert np.bincount(shown[shown >= 0]).tolist() == [2, 3, 2]  # 2.3, 2.8 and 1.9 of 7


@given(class_counts, st.floats(0.05, 0.95), st.integers(0, 9))
def test_a_holdout_leaves_every_class_in_training(counts, share, repeat):
    problem = problem_with(counts)
    [(train, test)] = Protocol(test_share=share).splits(problem, repeat)
    assert sorted([*train, *test]) == list(range(sum(counts)))
    assert len(test) > 0
    assert len(set(problem.codes[train])) == len(counts)


@given(class_counts, st.data())
def test_shown_labels_are_true_exact_in_number_and_cover_the_classes(counts, data):
    codes = problem_with(counts, unlabeled=5).codes
    n = data.draw(st.integers(len(counts), sum(counts)))
    shown = Protocol().show(codes, Size(count=n), 0)
    seen = shown >= 0
    assert seen.sum() == n
    assert (shown[seen] == codes[seen]).all()
    assert len(set(shown[seen])) == len(counts)
    quotas = np.array(counts) * n / sum(counts)
    if quotas.min() >= 1:
        assert np.abs(np.bincount(shown[seen]) - quotas).max() < 1


def test_a_partly_labeled_table_tests_each_label_once_and_always_trains_on_the_rest():
    problem = problem_with([7, 8], unlabeled=20)
    splits = Protocol().splits(problem, 0)
    assert len(splits) == 5
    assert sorted(np.concatenate([test for _, test in splits])) == problem.labeled.tolist()
    assert all((problem.codes[train] == -1).sum() == 20 for train, _ in splits)


def test_splits_follow_the_seed_and_the_repeat():
    problem = problem_with([30, 30])
    tests = [
        tuple(Protocol(seed=seed).splits(problem, repeat)[0][1])
        for seed, repeat in [(0, 0), (0, 0), (0, 1), (1, 0)]
    ]
    assert tests[0] == tests[1]
    assert len(set(tests)) == 3


def test_too_few_labels_to_test_on_are_refused():
    with pytest.raises(InputError, match="one label in each class"):
        Protocol().splits(problem_with([1, 1], unlabeled=9), 0)
    with pytest.raises(InputError, match="4 labeled rows, too few for 5 folds"):
        Protocol(folds=5).splits(problem_with([2, 2], unlabeled=9), 0)
