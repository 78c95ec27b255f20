import pickle

import numpy as np
import pandas as pd
import pytest

from tritrain.columns import ColumnOptions, Drift, infer_and_parse
from tritrain.errors import InputError


def learn(cells):
    return infer_and_parse(pd.DataFrame(cells), None, None, ColumnOptions())[0]


def sample(n, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "size": rng.lognormal(3, 1, n).round(2).astype(str),
            "count": np.where(rng.random(n) < 0.1, "", rng.poisson(0.5, n).astype(str)),
            "color": rng.choice(["red", "green", "blue"], n),
            "shop": [f"s{i}" for i in rng.zipf(1.3, n)],
            "day": pd.Series(
                np.datetime64("2024-01-01") + 30 * seed + rng.integers(0, 200, n)
            ).dt.strftime("%d/%m/%Y"),
        }
    )


@pytest.fixture(scope="module")
def schema():
    return learn(sample(400, 0).assign(row=range(400)))


def test_columns_are_matched_by_name(schema):
    cells = sample(20, 1)
    changed = cells.iloc[:, ::-1].rename(columns={"size": " Size"}).assign(extra=1)
    pd.testing.assert_frame_equal(schema.parse(changed), schema.parse(cells))
    with pytest.raises(InputError, match="lacks the column 'color'"):
        schema.parse(cells.drop(columns="color"))


def test_a_row_is_read_alone_as_among_others(schema):
    cells = sample(8, 1).assign(color=["RED", "pink", "", "red"] * 2)
    together = schema.parse(cells).astype(object)
    alone = pd.concat([schema.parse(cells[i : i + 1]).astype(object) for i in range(8)])
    pd.testing.assert_frame_equal(alone, together)
    assert together["color"].fillna("-").tolist()[:4] == ["red", "pink", "-", "red"]


def test_no_rows_and_blank_rows(schema):
    assert schema.parse(sample(5, 1)[:0]).shape == (0, 5)
    for blank in ("", None, np.nan):
        assert schema.parse(pd.DataFrame(blank, [0], sample(1, 1).columns)).isna().all(axis=None)


def test_a_category_is_the_same_in_any_format():
    schema = learn({"x": ["1", "2.5", "x", "TRUE", "y"] * 3})
    assert schema.parse(pd.DataFrame({"x": [1.0, 2.5]}))["x"].tolist() == ["1", "2.5"]
    assert schema.parse(pd.DataFrame({"x": [True, 1]}))["x"].tolist() == ["TRUE", "1"]


def test_an_ordered_category_keeps_its_order():
    cells = pd.DataFrame({"x": pd.Categorical(["hi", "hi", "lo"], ["lo", "hi"], ordered=True)})
    assert learn(cells).parse(cells)["x"].cat.codes.tolist() == [1, 1, 0]


def test_another_decimal_mark_is_read_right_or_refused():
    schema = learn({"x": ["1.5", "2"], "z": ["0.5", "3"]})
    assert schema.parse(pd.DataFrame({"x": ["1.234,5"], "z": ["0,5"]})).iloc[0, 0] == 1234.5
    doubtful = pd.DataFrame({"x": ["1.200"], "z": ["0,5"]})
    with pytest.raises(InputError, match=r"'1\.200'.*--decimal"):
        schema.parse(doubtful)
    assert schema.with_options(ColumnOptions(decimal=",")).parse(doubtful).iloc[0, 0] == 1200
    with pytest.raises(InputError, match="did not show"):
        learn({"x": ["1", "5"]}).parse(pd.DataFrame({"x": ["1,200"]}))


def test_another_date_spelling_is_read_right_or_refused():
    schema, march = learn({"x": ["13/01/2024", "02/01/2024"]}), pd.Timestamp("2024-03-01")
    cells = pd.DataFrame({"x": ["01/03/2024", "2024-03-01", "Mar 1, 2024"]})
    assert (schema.parse(cells)["x"] == march).all()
    american = pd.DataFrame({"x": ["03/01/2024", "03/25/2024"]})
    iso = learn({"x": ["2024-01-01", "2024-01-02"]})
    assert iso.parse(american)["x"][0] == march  # Training showed no order, and these rows do.
    for trained, rows in ((schema, american), (iso, american[:1])):
        with pytest.raises(InputError, match="--date-order"):
            trained.parse(rows)
        assert (
            trained.with_options(ColumnOptions(date_order="mdy")).parse(american)["x"][0] == march
        )


def test_a_few_cells_with_another_mark_are_reported():
    cells = pd.DataFrame({"x": ["1,200"] * 50 + ["0,200"]})
    notes = learn({"x": ["1.5", "2000"]}).parse_with_drift(cells)[1].notes()
    assert "do not fit --decimal" in notes[0]


@pytest.mark.parametrize("n", [1, 30, 5000])
def test_no_drift_in_rows_of_the_same_kind(schema, n):
    for seed in range(1, 6):
        assert schema.parse_with_drift(sample(n, seed))[1].notes() == []


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("size", lambda c: c.astype(float) * 100, "lie outside"),
        ("size", lambda c: c.astype(float) / 5, "its cells"),
        ("size", lambda c: c.mask(c.index % 2 == 0, ""), "50% of its cells are blank"),
        ("count", lambda c: c.mask(c.index == 3, "many"), "no readable number, such as 'many'"),
        ("color", lambda c: c.replace("red", "pink"), "new category, such as 'pink'"),
        ("shop", lambda c: c + "x", "new category"),
        (
            "day",
            lambda c: c.str.replace("2024", "1924").str.replace("29/02", "28/02"),
            "years away",
        ),
    ],
)
def test_drift_is_named_and_adds_up_over_blocks(schema, name, change, words):
    cells = sample(200, 1)
    cells[name] = change(cells[name])
    (note,) = schema.parse_with_drift(cells)[1].notes()
    assert repr(name) in note
    assert words in note
    blocks = (schema.parse_with_drift(cells[i : i + 50])[1] for i in range(0, 200, 50))
    assert sum(blocks, Drift()).notes() == [note]


def test_strays_are_named_by_row_over_blocks(schema):
    cells = sample(20, 1).assign(color="pink")
    cells.loc[[2, 11, 12, 19], "size"] = ["x", "y", "x", "z"]
    blocks = [schema.parse_with_drift(cells[i : i + 10], range(i + 2, i + 12))[1] for i in (0, 10)]
    assert sum(blocks, Drift()).strays() == [
        "In 'size', what is no number was read as missing: "
        "'x' in row 4, 'y' in row 13, 'x' in row 14 and 1 more."
    ]


def test_schemas_of_the_same_rows_are_equal_and_pickle():
    assert pickle.loads(pickle.dumps(learn(sample(50, 0)))) == learn(sample(50, 0))
    assert learn(sample(50, 0)) != learn(sample(50, 1))


def test_the_schema_keeps_no_value_of_a_single_row():
    names = [f"n{i % 70}" for i in range(280)] + ["Rumpelstiltskin"]
    stored = repr(learn({"name": names, "pay": np.linspace(31_234.56, 98_765.43, 281)}))
    assert "Rumpel" not in stored
    assert "edges=(32000.0, 65000.0, 98000.0)" in stored
