import numpy as np
import pytest
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from tritrain.learners.linear.axes import leading_axes


@pytest.mark.parametrize("shape", [(80, 30), (30, 80), (40, 3), (3, 40)])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_leading_axes_are_those_of_scikit_learn(shape, form):
    matrix = form(np.random.default_rng(0).normal(size=shape))
    _, sizes, axes = randomized_svd(matrix, 3, n_iter=3, random_state=0)
    found = leading_axes(matrix, 3, n_passes=3)
    np.testing.assert_allclose(found[0], sizes)
    np.testing.assert_allclose(found[1], axes, atol=1e-9)
