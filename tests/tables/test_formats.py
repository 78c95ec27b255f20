import datetime
import json
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from pyarrow import parquet

from tritrain import limits
from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_table

LABEL = ReadOptions(target="label")


def rows_of(table):
    return table.cells.to_numpy().tolist()


def saved(folder, text, name="table"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def copied(table, folder, cells=None, **how):
    path = folder / ("copy" + table.layout.converted(how.get("format")).suffix)
    with open_writer(path, table.layout, **how) as writer:
        writer.write(table.cells if cells is None else cells)
    return path


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def test_public_files_have_their_known_shapes_and_classes(public_data):
    truths = json.loads((public_data / "raw" / "TRUTH.json").read_text())
    for name, truth in truths.items():
        for target in (None, truth["target"] or str(truth["target_index"] + 1)):
            cells = read_table(public_data / "raw" / name, ReadOptions(target=target)).cells
            assert cells.shape == (truth["rows"], truth["columns"]), name
            counts = cells.iloc[:, truth["target_index"]].value_counts().to_dict()
            assert counts == truth["class_counts"], name


ARFF = r"""% a comment
@RELATION 'a test'
@attribute 'net size' NUMERIC % in meters
@attribute note string
@attribute seen date "dd/MM/yyyy 'at' HH:mm"
@attribute label {'not sure', yes}
@data
1.50,'it\'s, 5%\nmore',"01/02/2024 at 10:30",yes % why
?, 12%, ?, ?

{0 7, 1 "a, }"}
"""


def test_arff(tmp_path):
    table = read_table(saved(tmp_path, ARFF))
    assert table.declared == {
        "net size": "number",
        "note": "text",
        "seen": "date",
        "label": "category",
    }
    assert rows_of(table) == [
        ["1.50", "it's, 5%\nmore", "2024-02-01 10:30:00", "yes"],
        ["?", "12%", "?", "?"],
        ["7", "a, }", "?", "not sure"],
    ]
    assert list(table.row_numbers) == [8, 9, 11]
    assert rows_of(read_table(copied(table, tmp_path), LABEL)) == rows_of(table)


def test_keel(tmp_path):
    text = (
        "@relation k\n@attribute A real [0.0, 1.0]\n@attribute B integer[1,3]\n"
        "@attribute C{-1,1}\n@inputs A, B\n@outputs C\n@data\n0.5, 1, -1\n<null>, 2, unlabeled\n"
    )
    table = read_table(saved(tmp_path, text, "fold.dat"))
    assert (table.layout.format, table.layout.suffix) == ("keel", ".csv")
    assert rows_of(table) == [["0.5", "1", "-1"], ["?", "2", "unlabeled"]]


def test_keel_uses_only_its_inputs(tmp_path):
    attributes = "".join(f"@attribute {name} real\n" for name in ("A", "'B b'", "C", "D"))
    text = f"@relation k\n{attributes}@inputs A, 'B b'\n@outputs D\n@data\n1,2,3,4\n"
    declared = read_table(saved(tmp_path, text)).declared
    assert declared == {"A": "number", "B b": "number", "C": "unused", "D": "unused"}


@pytest.mark.parametrize("zone", ["PST", "Z", "+01", "-0800", "+05:30", "GMT+01:00"])
@pytest.mark.parametrize(
    ("pattern", "typed"),
    [
        ("dd/MM/yyyy hh:mm a z", "01/02/2024 10:30 PM {}"),
        ("dd-MM'T'HH:mmXXX yyyy", "01-02T22:30{} 2024"),
    ],
)
def test_an_arff_date_keeps_its_zone(tmp_path, pattern, typed, zone):
    text = f'@relation r\n@attribute d date "{pattern}"\n@data\n"{typed.format(zone)}"\n'
    assert rows_of(read_table(saved(tmp_path, text))) == [[f"2024-02-01 22:30:00 {zone}"]]


def test_libsvm_with_several_labels_a_row(tmp_path):
    table = read_table(saved(tmp_path, "1,3 1:0.5 2:1\n2 2:4\n 1:1\n"))
    assert rows_of(table) == [["1,3", "0.5", "1"], ["2", "0", "4"], ["", "1", "0"]]


def test_libsvm_keeps_labels_as_typed_and_features_that_a_model_expects(tmp_path):
    path = saved(tmp_path, "+1 1:0.5 3:1e3 # note\n-1 2:1\n3:2\n")
    table = read_table(path, ReadOptions(expected=("feature_4",)))
    assert list(table.cells) == ["label", "feature_1", "feature_2", "feature_3", "feature_4"]
    assert rows_of(table) == [
        ["+1", "0.5", "0", "1e3", "0"],
        ["-1", "0", "1", "0", "0"],
        ["", "0", "0", "2", "0"],
    ]


def test_times_of_day_are_not_libsvm(tmp_path):
    table = read_table(saved(tmp_path, "1 10:30 12:15\n0 10:45 12:00\n", "a.csv"))
    assert rows_of(table)[0] == ["1", "10:30", "12:15"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a", ARFF + "1,2\n", "line 12 has 2 values"),
        ("a", ARFF + "1,'open,?,yes\n", "quote on line 12"),
        ("a", ARFF + "{9 1}\n", "index 9"),
        ("a", ARFF + "{0 1\n", "line 12 should look like"),
        ("a", ARFF + "1,a,yesterday,yes\n", "'yesterday' on line 12"),
        ("a", ARFF.replace("string", "relational"), "line 4"),
        ("a", ARFF.partition("@data")[0], "no @data"),
        ("a.svm", "1 1:2 1:3\n", "Line 1 has '1:3'"),
        ("a", '{"a": 1}\n{"a": \n', "Line 2"),
        ("a", '{"a": 1, "a": 2}\n', "twice"),
        ("a", '{"a": "\\ud800"}\n', "Line 1"),
        ("a", '[{"a": 1},\n{"a": }]', "line 2 column 7"),
        ("a.json", "[[1, 2]]", "record 1 does not start with {"),
        ("a.json", '{\n"a": 1\n}', "one array of records"),
        ("a", "[ ]", "no rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_lines_are_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(tmp_path, text, name))


def test_json_lines_come_back_as_they_were(tmp_path):
    text = (
        '{"id": 123456789012345678901234, "x": 1.0, "label": null}\n'
        '{"id": "007", "label": "=é", "tags": [1, {"a": true}]}\n'
    )
    table = read_table(saved(tmp_path, text))
    assert list(table.cells) == ["id", "x", "label", "tags"]
    assert copied(table, tmp_path).read_text(encoding="utf-8") == text
    lines = copied(table, tmp_path, table.cells.assign(sure=[0.5, None])).read_bytes().splitlines()
    assert [json.loads(line)["sure"] for line in lines] == [0.5, None]


def test_parquet_keeps_types_and_values(tmp_path):
    original = pa.table(
        {
            "id": pa.array([2**62 + 1, None]),
            "x": pa.array([float("nan"), None], pa.float32()),
            "price": [Decimal("1.10"), None],
            "when": pa.array([1, None], pa.timestamp("ns", "Europe/Oslo")),
            "tags": [[1, 2], None],
            "kind": pa.array(["a", None]).dictionary_encode(),
            "label": ["", None],
        }
    )
    parquet.write_table(original, tmp_path / "no-suffix")
    table = read_table(tmp_path / "no-suffix")
    back = parquet.read_table(copied(table, tmp_path))
    assert back.schema == original.schema
    assert repr(back.to_pylist()) == repr(original.to_pylist())
    first = rows_of(read_table(copied(table, tmp_path, format="csv"), LABEL))[0]
    assert first[:3] == ["4611686018427387905", "", "1.10"]
    assert rows_of(read_table(copied(table, tmp_path, format="xlsx"), LABEL))[0][0] == first[0]


def test_parquet_keeps_categories_and_required_columns(tmp_path):
    levels = pa.array(["low", "unused", "high"])
    columns = {
        "level": pa.DictionaryArray.from_arrays(
            pa.array([2, None, 0], pa.int8()), levels, ordered=True
        ),
        "kind": pa.DictionaryArray.from_arrays(pa.array([2, 2, 0], pa.int16()), levels),
        "n": pa.array([1, 2, 3]),
        "vector": pa.array([[0.5, 1]] * 3, pa.list_(pa.float32(), 2)),
    }
    schema = pa.table(columns).schema.set(2, pa.field("n", pa.int64(), False, {"unit": "kg"}))
    parquet.write_table(pa.table(columns, schema), tmp_path / "in")
    table = read_table(tmp_path / "in")
    assert table.cells["vector"][0] == [0.5, 1]
    back = parquet.read_table(copied(table, tmp_path))
    assert back.equals(parquet.read_table(tmp_path / "in"), check_metadata=True)
    assert back["level"].chunk(0).dictionary == levels


@pytest.mark.parametrize(
    ("unit", "times"),
    [
        ("us", ["9999-12-31 23:59:59.999999", "0001-01-01", "1900-01-01 10:30"]),
        ("ns", ["2024-02-01 10:30:00.123456789"]),
    ],
)
def test_parquet_keeps_int96_times(tmp_path, unit, times):
    original = pa.table({"until": pa.array([*times, None]).cast(pa.timestamp(unit))})
    parquet.write_table(original, tmp_path / "in", flavor="spark", store_schema=False)
    table = read_table(tmp_path / "in")
    assert pa.array(table.cells["until"]) == original["until"].chunk(0)
    path = copied(table, tmp_path)
    assert parquet.read_table(path, coerce_int96_timestamp_unit=unit).equals(original)
    assert parquet.read_metadata(path).schema.column(0).physical_type == "INT96"


def test_a_workbook_keeps_each_cells_type(tmp_path):
    day, moment = datetime.date(2024, 2, 1), datetime.datetime(2024, 2, 1, 10, 30)
    rows = [["007", 1, day, "a"], [True, 2.5, moment, ""], ["#N/A", "", datetime.time(9), 1]]
    margin = [[None, *(cell or None for cell in row)] for row in rows]
    path = workbook(tmp_path, Data=[["A title"], [], [None, "id", 2024, "when", "label"], *margin])
    table = read_table(path, LABEL)
    assert list(table.cells) == ["id", "2024", "when", "label"]
    assert repr(rows_of(table)) == repr(rows)
    assert list(table.row_numbers) == [4, 5, 6]
    again = read_table(copied(table, tmp_path), LABEL)
    assert repr(rows_of(again)) == repr(rows)
    assert (list(again.row_numbers), again.layout.sheet) == ([4, 5, 6], "Data")
    mixed = parquet.read_table(copied(table, tmp_path, format="parquet")).to_pydict()
    assert (mixed["id"], mixed["2024"]) == (["007", "True", "#N/A"], [1, 2.5, None])


def test_xls_and_ods(tmp_path):
    rows = [["x", "label"], [1, "a"], [2.5, "b"]]
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows):
        for position, cell in enumerate(row):
            sheet.write(number, position, cell)
    book.save(str(tmp_path / "a.xls"))
    pd.DataFrame(rows[1:], columns=rows[0]).to_excel(tmp_path / "a.ods", index=False, engine="odf")
    for format in ("xls", "ods"):
        table = read_table((tmp_path / f"a.{format}").rename(tmp_path / "misnamed.csv"))
        assert rows_of(table) == rows[1:]
        assert (table.layout.format, table.layout.suffix) == (format, ".xlsx")


def test_the_sheet_is_the_one_with_the_target(tmp_path):
    data = [["x", "label"], [1, "a"], [2, "b"]]
    glossary = [["name", "meaning"], ["x", "a size"], ["label", "a class"], ["y", "unused"]]
    path = workbook(tmp_path, About=glossary, Empty=[], Data=data)
    assert read_table(path, LABEL).layout.sheet == "Data"
    path = workbook(tmp_path, May=data, June=data[:2])
    with pytest.raises(InputError, match=r"'May', 'June'\. Choose with --sheet"):
        read_table(path, LABEL)
    for sheet in ("june", "2"):
        assert len(read_table(path, ReadOptions(sheet=sheet)).cells) == 1
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_table(path, ReadOptions(sheet="July"))


def test_workbooks_that_would_exhaust_memory_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_WORKBOOK", limits.Limit(1_000, "unpacked bytes"))
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2_000)
    with pytest.raises(InputError, match="1,000 unpacked bytes"):
        read_table(tmp_path / "big.xlsx")


@pytest.mark.parametrize("format", ["xlsx", "parquet"])
def test_a_truncated_file_is_refused(tmp_path, format):
    path = copied(read_table(saved(tmp_path, ARFF)), tmp_path, format=format)
    whole = path.read_bytes()
    for size in range(10, len(whole), len(whole) // 10):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="cut short"):
            read_table(path)
