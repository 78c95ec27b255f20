import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from tritrain import InputError
from tritrain.features.rows import Rows


def test_scaled_is_imputed_standardized_and_one_hot():
    frame = pd.DataFrame({"x": [1, np.nan, 5, 3], "same": 0.1, "kind": ["a", "a", None, "b"]})
    spread = np.sqrt(8 / 3)
    expected = [[-2 / spread, 0, 1, 0], [0, 0, 1, 0], [2 / spread, 0, 0, 0], [0, 0, 0, 1]]
    assert_allclose(Rows.fit(frame).scaled, expected)


def test_taken_rows_keep_the_whole_tables_scale():
    rows = Rows.fit([[0.0], [2.0], [4.0], [6.0]])
    assert_array_equal(rows.take(np.array([3, 0])).scaled, rows.scaled[[3, 0]])


@pytest.mark.parametrize("named", [["code"], [1], [False, True], "code"])
def test_categorical_features_name_the_original_columns(named):
    frame = pd.DataFrame({"x": [1.5, 2, 3], "code": [30, 10, 30]})
    rows = Rows.fit(frame, named)
    assert rows.levels.tolist() == [0, 2]
    assert rows.matrix[:, 1].tolist() == [0, 1, 0]


def test_an_unknown_categorical_feature_is_named():
    with pytest.raises(InputError, match="no column 'colour'"):
        Rows.fit(pd.DataFrame({"color": [1, 2]}), ["colour"])


def test_a_wide_sparse_matrix_is_folded_but_keeps_its_fullest_columns():
    wide = sparse.random_array((500, 40_000), density=0.001, format="lil", rng=0)
    wide[:, 777] = np.arange(1.0, 501.0)[:, None]
    rows = Rows.fit(wide)
    assert rows.matrix.shape == (500, 192)
    assert_array_equal(rows.matrix[:, rows.source == 777].ravel(), np.arange(1, 501))


def test_infinity_is_refused():
    with pytest.raises(InputError, match="infinity"):
        Rows.fit(np.array([[1.0], [np.inf]]))


def test_a_code_out_of_range_sets_no_column():
    rows = Rows.fit(pd.DataFrame({"kind": ["a", "a", "b"]}))
    assert_array_equal(
        rows.scaler.transform(np.array([[-9.0], [2.0], [1.0]])), [[0, 0], [0, 0], [0, 1]]
    )


@pytest.mark.parametrize("kind", ["array", "number", "category", "text"])
def test_a_column_that_no_labeled_row_has_is_left_out(kind):
    labeled, numbers = np.arange(40) < 10, np.arange(40.0)
    words = {"category": ["a", "b"] * 20, "text": [f"it is {i % 7} or {i}" for i in range(40)]}
    X = pd.DataFrame({"late": pd.Series(words.get(kind, numbers)).mask(labeled), "x": numbers})
    X = X.to_numpy() if kind == "array" else X
    rows = Rows.fit(X).known_on(labeled)
    assert rows.source.tolist() == [1]
    assert_array_equal(rows.matrix[:, 0], numbers)
    assert_array_equal(rows.encoder.encode(X), rows.matrix)
    assert_array_equal(rows.encoder.encode(rows.like(np.array([[7.5]])).original), [[7.5]])
