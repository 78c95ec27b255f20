import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tritrain
from tritrain import InputError
from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.features.rows import Rows

TRUTH = np.arange(60) % 2
POINTS = (np.random.default_rng(0).normal(size=(60, 20)) + 2 * TRUTH[:, None]).round(3)
FORMS = {
    "lists": lambda: [row.tolist() for row in POINTS],
    "arrays": lambda: list(POINTS.astype(np.float32)),
    "arrow": lambda: pd.array(POINTS.tolist(), pd.ArrowDtype(pa.list_(pa.float32()))),
    "json": lambda: [str(row.tolist()) for row in POINTS],
    "numpy": lambda: [str(row) for row in POINTS],
    "repr": lambda: [repr(row) for row in POINTS.astype(np.float32)],
    "scalars": lambda: [str(list(row)) for row in POINTS],
    "tuples": lambda: [str(tuple(row.tolist())) for row in POINTS],
    "postgres": lambda: ["{" + ",".join(map(str, row)) + "}" for row in POINTS],
}


def learn(cells):
    return infer_and_parse(pd.DataFrame({"v": cells}), None, None, ColumnOptions())


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_numbers(form):
    cells, expected = pd.Series(FORMS[form]()), POINTS.copy()
    cells[3], expected[3] = None, np.nan
    schema, parsed, notes = learn(cells)
    assert (schema.kinds, notes) == ({"v": "vector"}, [])
    for rows in (Rows.fit(parsed, None, schema), Rows.fit(cells.to_frame("v"))):
        assert_allclose(rows.matrix, expected, 1e-6)
        assert rows.embedded.all()
    assert schema.parse(cells.to_frame("v")[3:4])["v"].isna().all()
    assert schema.parse(cells.to_frame("v")[:0]).shape == (0, 1)


def test_the_components_share_one_scale():
    scaled = Rows.fit(pl.DataFrame({"v": np.array([[0.0, 0], [2, 14]])})).scaled
    assert_allclose(scaled, [[-0.2, -1.4], [0.2, 1.4]])


def test_a_stray_is_reported_by_row():
    _, parsed, notes = learn([[1.5, 2], "failed", "[3, 4]", [], [5, np.inf], [6, 7], [8, 9]])
    assert parsed["v"].isna().tolist() == [False, True, False, True, True, False, False]
    assert "no vector was read as missing: 'failed' in row 2, '[5, inf]' in row 5" in notes[0]


def test_lists_that_are_cut_short_or_of_another_length_are_refused():
    with pytest.raises(InputError, match=r"'v' were cut short with '\.\.\.'"):
        learn([str(row) for row in np.random.default_rng(0).normal(size=(3, 1536))])
    with pytest.raises(InputError, match="1 of them do not have 2 numbers: the first has 3"):
        learn([[1.5, 2], [3, 4], [5, 6, 7]])
    with pytest.raises(InputError, match="do not have 20 numbers"):
        learn(FORMS["json"]())[0].parse(pd.DataFrame({"v": ["[1, 2]"]}))


def test_lists_of_codes_are_no_vectors():
    assert learn([str(list(range(i % 4 + 1))) for i in range(40)])[0].kinds == {"v": "category"}


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_a_file_is_labeled_and_its_model_predicts(suffix, command, tmp_path):
    names = np.array(["cat", "dog"])[TRUTH]
    table = pd.DataFrame({"v": list(POINTS), "y": np.where(np.arange(60) < 10, names, None)})
    path = tmp_path / f"table.{suffix}"
    if suffix == "jsonl":
        table.to_json(path, orient="records", lines=True)
    else:
        getattr(table, f"to_{suffix}")(path, index=False)
    run = command(f"label {path} --target y --out {tmp_path / 'out'}")
    assert run.status == 0, run.err
    assert_array_equal(tritrain.load(tmp_path / "out/model.tritrain").predict(table), names)


def test_long_columns_of_lists_are_read_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr("tritrain.columns.kinds.vector._BYTES_AT_ONCE", 30)
    cells = pd.DataFrame({"v": ["[1, 2]", "", "[3,4]", "[5 6]", "NA", "[7.5, -8]"] * 3})
    schema = infer_and_parse(cells, None, None, ColumnOptions())[0]
    expected = [[1, 2], None, [3, 4], [5, 6], None, [7.5, -8]] * 3
    assert pa.array(schema.parse(cells)["v"]).to_pylist() == expected
