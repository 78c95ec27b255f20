import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, read_table
from tritrain.tables.names import find_column
from tritrain.targets.classes import read_classes

N = 120
ROWS = range(N)
SHUFFLED = np.random.default_rng(0).permutation(N).tolist()
LABELED = np.arange(N) % 3 == 0
WORDS = "red green blue fast slow cheap late broken fine loud small".split()  # noqa: SIM905


def infer(columns, declared=None, **options):
    """The schema, rows and notes of these columns, beside one that is always of use."""
    n = len(next(iter(columns.values())))
    cells = pd.DataFrame({**columns, "other": [str(i % 7) for i in range(n)]})
    labeled = LABELED if n == N else None
    return infer_and_parse(
        cells,
        "y",
        labeled,
        ColumnOptions(**options),
        declared=declared,
        row_numbers=range(2, n + 2),
    )


def cycle(*values, dtype=None):
    return pd.Series([values[i % len(values)] for i in ROWS], dtype=dtype)


KINDS = {
    "number": [
        cycle("1", "2", "?", "NA"),
        [str(i * i) for i in SHUFFLED],
        [f"{i / 4} kg" for i in SHUFFLED],
        [str(i * 3) if i % 4 else "unknown" for i in SHUFFLED],
        cycle(Decimal("1.5"), Decimal(2), None, None),
        cycle(1, "2,5", None, 4.5),
        [f"{i}.77" + ("" if i % 5 else f"(refunded {i}.84)") for i in SHUFFLED],
        [("" if i % 5 else "~") + f"{i}.64" for i in SHUFFLED],
        [f"${i}" + ("" if i % 3 else f" less {i % 9} off") for i in SHUFFLED],
        [f"({i},200.50)" for i in range(1, N + 1)],
        cycle(1, 2, dtype="Int64"),
        cycle(datetime.timedelta(1), datetime.timedelta(2)),
    ],
    "category": [
        cycle("a", "b"),
        cycle("x", ""),
        cycle("[0, 10)", "[10, 20)", "[20, 30]"),
        cycle(["a"], ["a", "b"]),
        cycle("[1]", "[2]"),
        cycle("0", "1", "2", "3+"),
        cycle("007", "7", "12"),
        cycle("1.2.10", "1.3.11"),
        cycle(True, False),
        cycle(True, False, None, None),
        cycle(1, 2, dtype="category"),
        [f"Store {i % 40}" for i in ROWS],
        cycle("no credits, all paid back", "some delay in the past"),
    ],
    "date": [
        cycle("2024-01-05", "2024-02-06"),
        cycle("Jan-19", "Feb-19", "Dec-20"),
        cycle("19-Jan", "19-Feb", "20-Dec"),
        cycle("2021/02/19 12:09:45 AM Europe/Paris", "2021/07/19 1:09:45 PM Asia/Tokyo"),
        cycle("Sun Jan 13 00:00:00 2019", "Mon Jan 14 09:00:00 2019"),
        cycle("2021/02/19 12:09:45 AM PST", "2021/07/19 1:09:45 PM PDT"),
        cycle("20240105", "20240206"),
        cycle(datetime.date(2024, 1, 5), "6 Feb 2024"),
        cycle(
            datetime.date(2024, 1, 5), datetime.date(2024, 1, 6), dtype=pd.ArrowDtype(pa.date32())
        ),
        pd.date_range("2024", periods=N, tz="UTC"),
        pd.period_range("2024-01", periods=N, freq="M"),
    ],
    "text": [
        [f"{WORDS[i % 11]} {WORDS[i // 11]}" for i in ROWS],
        pd.Categorical([f"it was {WORDS[i % 11]} and {WORDS[i // 11]}" for i in ROWS]),
        ["这家店的菜" + chr(0x4E00 + i) + "很好吃" for i in ROWS],
    ],
}


@pytest.mark.parametrize(("kind", "cells"), [(k, c) for k, cases in KINDS.items() for c in cases])
def test_kinds(kind, cells):
    schema, parsed, _ = infer({"x": cells})
    assert schema.kinds["x"] == kind
    dtypes = {"number": "float64", "category": "category", "date": "datetime64[us]", "text": "str"}
    assert parsed["x"].dtype == dtypes[kind]
    pd.testing.assert_frame_equal(schema.parse(parsed.assign(x=cells)), parsed)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", [str(i + 5) for i in ROWS], "a row number"),
        ("x", SHUFFLED, "a row number"),
        ("x", [f"A-{i * 7}" for i in SHUFFLED], "an id"),
        ("x", [f"{i * 7:05}" for i in SHUFFLED], "an id"),
        ("CustomerID", [i * 7 for i in SHUFFLED], "an id"),
        ("order no.", [str(10**19 + i * 7) for i in SHUFFLED], "an id"),
        ("x", cycle("5", "5.0"), "the same in every row"),
        ("x", cycle("Yes", "yes"), "the same in every row"),
        ("x", cycle("", "NA"), "empty"),
        ("x", np.where(LABELED, cycle("ok", "odd"), ""), "filled only on labeled rows"),
    ],
)
def test_ignored_unless_the_user_says_use(name, cells, reason):
    schema, parsed, notes = infer({name: cells})
    assert (schema.columns[0].kind, schema.columns[0].reason) == ("ignored", reason)
    assert list(parsed) == ["other"]
    assert repr(name) in notes[0]
    assert name in infer({name: cells}, use=name)[1]


def test_row_numbers_are_known_in_a_sample_of_the_rows():
    rows = np.arange(40) ** 2
    cells = pd.DataFrame({"x": rows + 7, "z": rows % 5})
    assert infer_and_parse(cells, None, None, ColumnOptions(), row_numbers=rows)[0].kinds == {
        "x": "ignored",
        "z": "number",
    }


def test_shuffled_row_numbers_are_known_in_a_sample_and_amounts_in_their_range_are_not():
    rng, n_rows = np.random.default_rng(0), 50_000
    rows = np.sort(rng.choice(n_rows, 2000, replace=False))
    cells = pd.DataFrame({"x": rng.permutation(n_rows)[rows], "z": rng.integers(n_rows, size=2000)})
    schema = infer_and_parse(cells, None, None, ColumnOptions(), row_numbers=rows, n_rows=n_rows)[0]
    assert schema.kinds == {"x": "ignored", "z": "number"}


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("x", [i * 3 for i in ROWS], "rises with every row"),
        ("x", [10**6 + i * 977 for i in SHUFFLED], "as an id does"),
        ("shop_id", cycle(4, 9, 11, 12, 15), "named like an id"),
        ("x", cycle("p", "q"), "copy of them"),
        ("x", np.where(LABELED | (np.arange(N) == 1), "seen", ""), "but the labeled ones"),
    ],
)
def test_other_suspects_are_used_and_flagged(name, cells, words):
    columns = {name: cells, "y": np.where(LABELED, cycle("a", "b"), "")}
    _, parsed, notes = infer(columns)
    assert name in parsed
    assert words in notes[0]


def test_columns_of_an_earlier_run_are_never_used():
    schema, _, notes = infer({"y_predicted": cycle("a", "b")}, use="y_predicted")
    assert schema.kinds["y_predicted"] == "ignored"
    assert notes == []


def test_a_column_that_the_file_does_not_offer_is_used_only_on_request():
    columns, declared = {"x": cycle("a", "b")}, {"x": "unused"}
    assert "x" not in infer(columns, declared)[1]
    assert "x" in infer(columns, declared, use="x")[1]


def test_a_stray_word_is_reported_by_row():
    _, parsed, notes = infer({"x": ["1", "2", "oops", "2"]})
    np.testing.assert_array_equal(parsed["x"], [1, 2, np.nan, 2])
    assert "'oops' in row 4" in notes[0]


def test_amounts_with_a_remark_are_reported():
    cells = [f"{i}.77" + ("" if i % 5 else f"(refunded {i}.84)") for i in ROWS]
    _, parsed, notes = infer({"x": cells})
    np.testing.assert_array_equal(parsed["x"][:3], [np.nan, 1.77, 2.77])
    assert "'0.77(refunded 0.84)' in row 2" in notes[0]
    assert "and 21 more" in notes[0]


def test_the_decimal_mark_comes_from_the_column_the_table_or_the_user():
    def first(columns, **options):
        return infer(columns, **options)[1]["x"][0]

    doubtful = {"x": ["1,200", "950"]}
    assert first({"x": ["1,200", "2,5"]}) == 1.2
    assert first({"x": ["1,200", "1,200,000"]}) == 1200
    assert first({"x": ["$1,200", "$950"]}) == 1200
    assert first({"x": ["1.200", "2.750"]}) == 1.2
    assert first(doubtful | {"z": ["0.5", "1"]}) == 1200
    assert first({"x": ["1.200", "950"], "z": ["0,5", "1"]}) == 1200
    assert first(doubtful, decimal=",") == 1.2
    assert first({"x": ["1.200", "950"]}, declared={"x": "number"}) == 1.2
    assert infer({"x": ["0,5", "1"]})[0].decimal == ","
    for columns in (doubtful, {"x": ["1.200", "950"]}):
        with pytest.raises(InputError, match=r"'x', '1.200'.*--decimal"):
            infer(columns)


def test_the_date_order_comes_from_the_column_the_table_or_the_user():
    doubtful, february = {"x": ["01/02/2024", "03/02/2024"]}, pd.Timestamp("2024-02-01")
    with pytest.raises(InputError, match="--date-order"):
        infer(doubtful)
    assert infer(doubtful, date_order="dmy")[1]["x"][0] == february
    assert infer(doubtful | {"z": ["25/12/2023", ""]})[1]["x"][0] == february
    assert infer({"x": ["02/01/2024", "02/13/2024"]})[1]["x"][0] == february
    with pytest.raises(InputError, match="--date-order"):
        infer({"x": cycle("01/02/2024", "13/02/2024", "02/13/2024")})


def test_spellings_of_a_category():
    cells = ["Red", "red ", "Red", "1", "1.0", "M", "m", "None", "N/A", "?"]
    _, parsed, notes = infer({"x": cells * 2})
    assert parsed["x"][:8].tolist() == ["Red", "Red", "Red", "1", "1", "M", "m", "None"]
    assert parsed["x"][8:10].isna().all()
    assert len(notes) == 2
    assert infer({"x": ["EU", "NA", "EU"]})[1]["x"].tolist() == ["EU", "NA", "EU"]


def test_overrides():
    columns = {name: cycle("1", "2", "x") for name in "abcd"}
    forced = infer({"a": cycle(4, None, 6, dtype="category")}, number="a")[1]
    np.testing.assert_array_equal(forced["a"][:3], [4, np.nan, 6])
    schema, parsed, _ = infer(columns, ignore="A", number=2, text="c", missing="2")
    assert list(schema.kinds.values())[:4] == ["ignored", "number", "text", "category"]
    assert parsed.iloc[1, :3].isna().all()
    with pytest.raises(InputError, match="both --use and --ignore"):
        infer(columns, ignore="a", use="a")
    with pytest.raises(InputError, match="No cell of 'a' is a date"):
        infer(columns, date="a")
    with pytest.raises(InputError, match="Every column is ignored"):
        infer({"a": cycle("")}, ignore="other")


def test_a_large_table_is_judged_by_all_its_rows():
    n = 60_000
    columns = {name: np.full(n, "", object) for name in ("late", "day")}
    columns["late"][100:5000], columns["late"][7000] = "1,200", "2,5"
    columns["day"][100:5000], columns["day"][7000] = "01/02/2024", "01/13/2024"
    _, parsed, _ = infer(columns)
    assert parsed.iloc[100, :2].tolist() == [1.2, pd.Timestamp("2024-01-02")]


def test_public_files(public_data):
    truths = json.loads((public_data / "raw" / "TRUTH.json").read_text())
    ignored = []
    for name, truth in truths.items():
        wanted = truth["target"] or str(truth["target_index"] + 1)
        table = read_table(public_data / "raw" / name, ReadOptions(target=wanted))
        target, options = find_column(table.cells.columns, wanted), ColumnOptions()
        labels = read_classes(table.cells[target], options, minus_one_is_class=bool(table.declared))
        named = np.array([*map(str, labels.target.classes), "unlabeled"])[labels.codes]
        assert pd.Series(named).value_counts().to_dict() == truth["class_counts"]
        schema, parsed, _ = infer_and_parse(
            table.cells, target, labels.codes >= 0, options, declared=table.declared
        )
        assert parsed.isna().sum().sum() == truth["missing_cells"]
        ignored += [(name, i) for i, kind in enumerate(schema.kinds.values()) if kind == "ignored"]
    assert ignored == [("ecoli.data", 0), ("titanic.csv", 0)]
