import numpy as np
from numpy.testing import assert_array_equal

from tritrain.learners.codes import Codes


def find(*columns):
    points = np.column_stack(columns).astype(float)
    return Codes.find(points / points.std(axis=0), np.ones(len(columns), bool))


def test_the_same_groups_are_a_scale_in_one_order_and_codes_in_another():
    rng = np.random.default_rng(0)
    grade = rng.integers(5, size=600)
    score = grade + rng.normal(size=600)
    assert find(grade, score) is None
    assert find(np.array([2, 4, 0, 3, 1])[grade], score).columns.tolist() == [0] * 5


def test_scales_do_not_hide_a_column_of_codes():
    rng = np.random.default_rng(0)
    grades = (rng.normal(size=(4, 600)) + 2 * rng.normal(size=600)).round().clip(-2, 2)
    assert set(find(*grades, rng.integers(4, size=600)).columns) == {4}


def test_a_count_is_a_scale_though_no_column_moves_with_it():
    rng = np.random.default_rng(0)
    assert find(rng.poisson(2, size=600), rng.normal(size=600)) is None


def test_flags_and_columns_of_many_values_are_left_alone():
    rng = np.random.default_rng(0)
    assert find(rng.integers(2, size=600), rng.integers(40, size=600)) is None


def test_a_value_that_under_three_rows_have_is_not_kept():
    points = np.repeat([1.0, 2, 3, 4], [30, 2, 30, 3])[:, None]
    codes = Codes.find(points, np.array([True]))
    assert codes.values.tolist() == [1, 3, 4]
    asked = np.array([[3 + 1e-7], [2], [4], [9]])
    assert_array_equal(codes.indicators(asked), [[0, 1, 0], [0, 0, 0], [0, 0, 1], [0, 0, 0]])
