import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tritrain import InputError
from tritrain.evaluation import LabeledKFold


@given(st.lists(st.sampled_from(["a", "b", "c", None]), max_size=60), st.integers(2, 5))
def test_each_labeled_row_is_tested_once_and_classes_are_spread(y, n_splits):
    y = np.array(y + ["a"] * n_splits, dtype=object)
    folds = list(LabeledKFold(n_splits).split(y[:, None], y))
    tested = np.concatenate([test for _, test in folds])
    assert sorted(tested) == [row for row, label in enumerate(y) if label]
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in folds)
    for label in "abc":
        assert np.ptp([np.sum(y[test] == label) for _, test in folds]) <= 1


def test_a_group_stays_in_one_fold():
    y, groups = np.arange(30) % 2, np.arange(30) // 3
    for train, test in LabeledKFold(4).split(y[:, None], y, groups):
        assert not set(groups[train]) & set(groups[test])


def test_too_few_labels():
    with pytest.raises(InputError, match="2 labeled rows are too few"):
        list(LabeledKFold(3).split([[0]] * 4, [0, 1, -1, -1]))
