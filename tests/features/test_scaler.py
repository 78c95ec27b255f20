from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler

NAN = np.nan


@pytest.fixture
def scaler():
    matrix = np.array([[0, 1, 5, 0], [1, 3, 5, 1], [2, NAN, 5, 0]])
    return Scaler.fit(matrix, np.array([3, 0, 0, 2]), np.arange(4), np.zeros(4, bool))


def test_numbers_are_standardized_and_bounded_and_categories_follow_them(scaler):
    new = np.array([[2, 4, 9, 0], [NAN, NAN, 5, 1], [3, -50, np.inf, -1]])
    expected = [[2, 0, 0, 0, 1, 1, 0], [0, 0, 0, 0, 0, 0, 1], [-5, 0, 0, 0, 0, 0, 0]]
    assert_allclose(scaler.transform(new, farthest=5), expected)
    assert scaler.width == 7


def test_columns_that_are_not_there_are_refused(scaler):
    scaler.check()
    with pytest.raises(ValueError, match="different columns"):
        scaler.transform(np.zeros((1, 3)))
    for damage in {"numbers": np.array([1, 9])}, {"center": np.zeros(1)}:
        with pytest.raises(ValueError, match="do not fit together"):
            replace(scaler, **damage).check()


@pytest.mark.parametrize(("width", "step"), [(9, 14_336), (300, 2_048), (1_000, 512), (9_000, 128)])
def test_small_blocks_shrink_with_the_width(width, step):
    rows = replace(Rows.fit(np.ones((2, width))), matrix=np.zeros((20_000, 0)))
    assert list(rows.small_blocks()) == [slice(i, i + step) for i in range(0, 20_000, step)]
