from types import SimpleNamespace

import numpy as np
import pytest

from tritrain.features.rows import Rows
from tritrain.trust.insight import column_influence, map_positions


@pytest.mark.parametrize("n_columns", [3, 300])
def test_only_the_column_that_decides_has_influence(n_columns):
    rng = np.random.default_rng(0)
    rows = Rows.fit(rng.normal(size=(400, n_columns)))
    model = SimpleNamespace(probabilities=lambda rows: np.eye(2)[(rows.matrix[:, -1] > 0) * 1])
    (first, moved), *others = column_influence(model, rows, rng).items()
    assert (first, moved) == (n_columns - 1, pytest.approx(0.5, abs=0.1))
    assert all(moved == 0 for _, moved in others)


def test_the_map_parts_two_clusters_along_its_first_axis():
    X = np.random.default_rng(0).normal(size=(100, 6)) + 9 * (np.arange(100) % 2)[:, None]
    x = map_positions(Rows.fit(X))[:, 0]
    assert (x.min(), x.max()) == (0, 1)
    assert abs(x[::2].mean() - x[1::2].mean()) > 0.7


def test_the_map_of_one_column_is_a_line():
    assert map_positions(Rows.fit([[0], [1], [2]]))[:, 1].tolist() == [0.5] * 3
