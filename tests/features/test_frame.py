from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from tritrain import TriTrainingClassifier, label
from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.errors import InputError
from tritrain.features.frame import FrameEncoder, to_pandas

N = 24


@pytest.fixture(scope="module")
def frame():
    rows = np.arange(N)
    return pd.DataFrame(
        {
            "row": rows,
            "id": [f"K{i * 7}" for i in rows],
            "price": ["$1,200", "$3.50", "?"] * 8,
            "color": ["red", "blue", "blue", None] * 6,
            "size": pd.Categorical(["l", "l", "s"] * 8, ["s", "m", "l"], ordered=True),
            "flag": rows % 2 == 0,
            "maybe": pd.array([1, None] * 12, "Int8"),
            "answer": [True, None, False] * 8,
            "exact": [Decimal("1.5"), None] * 12,
            "day": pd.date_range("1970-01-02", periods=N, freq="D", tz="UTC"),
            "wait": pd.to_timedelta(rows, unit="m"),
            "note": [f"part {i % 5} was {'late' if i % 2 else 'fine'} in box{i}" for i in rows],
        },
        index=rows[::-1],
    )


def test_worked_example(frame):
    encoder, matrix = FrameEncoder.fit(frame)
    nan = np.nan
    assert_array_equal(
        matrix[:4, :11],
        [
            [0, 1200, 1, 1, 1, 1, 1, 1.5, 1, 4, 0],
            [1, 3.5, 0, 1, 0, nan, nan, nan, 2, 5, 60],
            [2, nan, 0, 0, 1, 1, 0, 1.5, 3, 6, 120],
            [3, 1200, nan, 1, 0, nan, 1, nan, 4, 0, 180],
        ],
    )
    assert encoder.source[:12].tolist() == [0, 2, 3, 4, 5, 6, 7, 8, 9, 9, 10, 11]
    assert np.flatnonzero(encoder.levels).tolist() == [2, 3, 6]
    assert_array_equal(encoder.embedded, encoder.source == 11)
    assert matrix.flags.c_contiguous


def test_rows_are_encoded_alone_and_columns_found_by_name(frame):
    encoder, matrix = FrameEncoder.fit(frame)
    changed = frame.iloc[:, ::-1].drop(columns="id").assign(extra="x")
    assert_array_equal(encoder.encode(changed), matrix)
    assert_array_equal(np.vstack([encoder.encode(frame[i : i + 1]) for i in range(4)]), matrix[:4])
    with pytest.raises(InputError, match="'color'"):
        encoder.encode(frame.drop(columns="color"))


def test_new_rows_may_be_stored_otherwise():
    encoder, _ = FrameEncoder.fit(pd.DataFrame({0: [1.5, 2], 1: [7, 8], 2: [3, 4]}), [1])
    new = pd.DataFrame({0: ["2.5", None], 1: ["8.0", "9"], 2: [5, 6]})
    assert_array_equal(encoder.encode(new), [[2.5, 1, 5], [np.nan, np.nan, 6]])
    with pytest.raises(InputError, match="'0' held numbers"):
        encoder.encode(new.replace("2.5", "tall"))


def test_the_matrix_is_no_view_of_the_frame():
    numbers = pd.DataFrame({"a": [1.0, 2.0]})
    FrameEncoder.fit(numbers)[1][:] = 0
    assert numbers["a"].tolist() == [1, 2]


def test_a_parsed_table_is_not_judged_again():
    cells = pd.DataFrame({"a": ["Red", "red", "red"], "b": ["1", "2", "2"]})
    options = ColumnOptions(categorical="b", label_case="keep")
    schema, parsed, _ = infer_and_parse(cells, None, None, options)
    encoder, matrix = FrameEncoder.fit(parsed, schema=schema)
    assert matrix.tolist() == [[1, 1], [0, 0], [0, 0]]
    assert encoder.levels.tolist() == [2, 2]


def test_thousands_of_categories_fall_with_frequency():
    names = [f"c{i % 3000}" for i in range(9000)] + ["c77"]
    encoder, matrix = FrameEncoder.fit(pd.DataFrame({"a": names}))
    assert encoder.levels.tolist() == [3000]
    assert matrix[77, 0] == 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [1, np.inf]}, "infinity, in the column 'a'"),
        ({"a": pd.Series([1, np.inf], dtype=object)}, "infinity"),
        ({"a": [1j, 2]}, "Complex"),
        ({"a": ["01/02/2024", "03/04/2024"]}, "pandas.to_datetime"),
        ({"a": [f"K{i}" for i in range(30)]}, "nothing to learn"),
        ({1: [1, 2], "1": [1, 2]}, "more than one column called '1'"),
    ],
)
def test_bad_frames(columns, message):
    with pytest.raises(InputError, match=message):
        FrameEncoder.fit(pd.DataFrame(columns))


def test_decoding_gives_back_the_frame(frame):
    encoder, matrix = FrameEncoder.fit(frame, [0])
    decoded = encoder.decode(matrix, frame)
    pd.testing.assert_series_equal(decoded.dtypes, frame.dtypes)
    assert_array_equal(encoder.encode(decoded), matrix)


def test_decoding_made_up_rows(frame):
    encoder, matrix = FrameEncoder.fit(frame)
    made_up = matrix[:1].copy()
    made_up[0, [0, 2, 3, 4, 5]] = 6.7, 0, 0, -0.4, 300
    row = encoder.decode(made_up, frame).iloc[0]
    assert row[["row", "color", "size", "flag", "maybe"]].tolist() == [7, "blue", "s", False, 127]
    assert row["note"] == frame["note"].iloc[0]


def test_phrases_that_repeat_are_categories_and_words():
    brands, towns = ["Acme", "Bolt", "Crest", "Dune"], ["Leeds", "York", "Bath", "Hull", "Ely"]
    shops = [f"{brand} {town}" for brand in brands for town in towns]
    encoder, matrix = FrameEncoder.fit(pd.DataFrame({"shop": shops * 4}))
    assert len(set(matrix[:, 0])) == encoder.levels[0] == 20
    assert encoder.embedded[1:].all()
    new = encoder.encode(pd.DataFrame({"shop": ["BOLT Paris"]}))[0]
    assert np.isnan(new[0])
    assert set(np.argsort(matrix[:20, 1:] @ new[1:])[-5:]) == {5, 6, 7, 8, 9}


def test_half_of_a_surrogate_pair():
    names = pd.Index(["a\ud83d", "b"], dtype=object)
    cells = np.array([["x\ud83d" if i % 2 else "y", f"it is {i} \ud83d now"] for i in range(N)])
    frame, y = pd.DataFrame(cells, columns=names, dtype=object), ["p", "q"] * 12
    for X in (frame, cells, cells.astype(object)):
        assert TriTrainingClassifier(random_state=0).fit(X, y).predict(X).tolist() == y
    assert label(frame.assign(y=y), "y").model.predict(frame).tolist() == y


def test_frames_of_other_libraries():
    columns = {"a": [1, None, 3], "b": ["x", None, "y"], "c": [True, None, False]}
    expected = FrameEncoder.fit(pd.DataFrame(columns))[1]
    for other in (pl.DataFrame(columns), pa.table(columns)):
        assert_array_equal(FrameEncoder.fit(to_pandas(other))[1], expected)
    assert to_pandas(np.zeros((2, 2))) is None
    assert to_pandas([[1]]) is None
