import numpy as np
import pandas as pd
import pytest

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.targets.classes import Classes, read_classes


def read(cells, dtype="str", **options):
    return read_classes(pd.Series(cells, dtype=dtype, name="y"), ColumnOptions(**options))


def test_marks_of_unlabeled_rows():
    labels = read(["b", "", "?", " ", "unlabeled", None, "a"])
    assert labels.target.classes == ("a", "b")
    assert labels.codes.tolist() == [1, -1, -1, -1, -1, -1, 0]
    assert read(["TBD", "tbd", "u", ""], unlabeled="TBD").codes.tolist() == [-1, -1, 0, -1]
    assert read(["U", "u"], unlabeled="u").target.classes == ("U",)


@pytest.mark.parametrize(
    "spellings",
    [
        ["Spam", "spam", "SPAM", " Spam "],
        ["no", "No", "NO", "no"],
        ["1.0", "1", "1.0", "+1"],
        ["Not spam", "NOT  SPAM", "Not Spam", "Not spam"],
        ["good", "good.", "ｇｏｏｄ", "good"],
    ],
)
def test_spellings_are_one_class_named_as_most_often_typed(spellings):
    labels = read(spellings)
    assert labels.target.classes == (spellings[0],)
    assert "one class" in labels.notes[0]


def test_unusual_labels_stay_apart_and_as_typed():
    cells = ["007", "7", "1.1", "1.10", "None", "NA", "0", "+", "10", "imL", "imS", "im"]
    labels = read(cells * 2)
    assert [labels.target.classes[code] for code in labels.codes] == cells * 2
    assert labels.target.classes[:6] == ("0", "1.1", "1.10", "007", "7", "10")
    assert "--unlabeled 'NA'" in labels.notes[0]


@pytest.mark.parametrize("pair", [["a", "A"], ["aa", "Aa"], ["hid", "hId"]])
def test_case_that_may_mean_something_is_asked_about(pair):
    with pytest.raises(InputError, match=r"rows 9, 8.*--label-case"):
        read_classes(pd.Series(pair), ColumnOptions(), row_numbers=[8, 9])
    assert len(read(pair, label_case="keep").target.classes) == 2
    assert len(read(pair, label_case="merge").target.classes) == 1


@pytest.mark.parametrize(
    ("cells", "dtype", "classes"),
    [
        ([2.0, np.nan, 1.0], float, (1, 2)),
        ([2, None, 1], "Int64", (1, 2)),
        ([2, None, 1], "category", (1, 2)),
        ([2.0, "?", 1], object, (1, 2)),
        ([1.5, None, 1], float, (1.0, 1.5)),
        ([True, None, False], "boolean", (False, True)),
        (["x", None, 1.0], object, ("1", "x")),
    ],
)
def test_classes_keep_the_columns_type(cells, dtype, classes):
    labels = read(cells, dtype)
    assert repr(labels.target.classes) == repr(classes)
    assert labels.codes.tolist() == [1, -1, 0]


def test_minus_one():
    cells = ["-1", "-1.0", "1", "0", ""]
    with pytest.raises(InputError, match=r'--unlabeled -1 .* --unlabeled ""'):
        read(cells)
    assert read(cells, unlabeled="-1").target.classes == ("0", "1")
    assert read(cells, unlabeled="").target.classes == ("-1", "0", "1")
    assert read([*cells, "", ""]).target.classes == ("-1", "0", "1")
    stated = read_classes(pd.Series(["-1", "+1"]), ColumnOptions(), minus_one_is_class=True)
    assert stated.target.classes == ("-1", "+1")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([str(i) for i in range(60)], "an id"),
        ([f"C{i}" for i in range(60)], "an id"),
    ],
)
def test_a_target_that_holds_no_classes_stops(cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)
    assert len(read(cells, categorical="y").target.classes) == len(set(cells))


def test_many_or_few_classes_are_fine_up_to_the_limit():
    assert len(read([str(i % 100) for i in range(150)]).target.classes) == 100
    assert len(read([str(i) for i in range(10)]).target.classes) == 10
    assert len(read([str(i % 9 / 2) for i in range(40)]).target.classes) == 9
    assert read(["", ""]).target.classes == ()
    with pytest.raises(InputError, match="limit of 1,000 classes"):
        read([f"c{i % 1001}" for i in range(5000)])


def test_matching_known_classes_across_formats():
    text = pd.Series(["1.0", " 2", "", "3", "?"])
    assert Classes("y", (1, 2)).codes(text).tolist() == [0, 1, -1, -2, -1]
    assert Classes("y", ("x", "007")).codes(pd.Series([7.0, np.nan])).tolist() == [1, -1]
    assert Classes("y", ("x", "007")).codes(pd.Series(["7", "X"])).tolist() == [-2, 0]
    assert Classes("y", (False, True)).codes(pd.Series(["TRUE"])).tolist() == [1]
