import numpy as np
import pytest

from tritrain.learners.linear import cholesky


@pytest.mark.parametrize("size", [1, 7, 300])
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_factor_and_its_inverse_are_those_of_numpy(size, order):
    points = np.random.default_rng(0).normal(size=(size, 5))
    symmetric = points @ points.T + np.eye(size)
    expected = np.linalg.cholesky(symmetric)
    lower = cholesky.factor(symmetric.copy(order))
    np.testing.assert_allclose(lower, expected, atol=1e-10)
    np.testing.assert_allclose(cholesky.invert_lower(lower), np.linalg.inv(expected), atol=1e-10)
