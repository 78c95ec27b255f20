import pytest

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.tables.names import added_columns, find_column

NAMES = ["Petal Width", "class ", "3", "a", "A"]


@pytest.mark.parametrize(
    ("wanted", "found"),
    [("petal_width", "Petal Width"), ("CLASS", "class "), ("3", "3"), (2, "class "), (" A", "A")],
)
def test_found_by_name_before_number(wanted, found):
    assert find_column(NAMES, wanted) == found


@pytest.mark.parametrize(
    ("wanted", "message"),
    [("petal widht", "Closest: 'Petal Width'"), ("zzz", "The columns are"), ("6", "1 to 5")],
)
def test_unknown_names_get_a_hint(wanted, message):
    with pytest.raises(InputError, match=message):
        find_column(NAMES, wanted)


def test_a_loose_name_must_fit_one_column():
    with pytest.raises(InputError, match="could be 'Age', 'AGE'"):
        find_column(["Age", "AGE"], "age")


def test_added_columns():
    added = ["y_predicted", "Y_confidence", "y_probability_a b", "tritrain_row"]
    assert added_columns(["y", "x_predicted", "y_probability", *added], "y") == added


def test_options_take_a_lone_name_and_check_choices():
    assert ColumnOptions(ignore="notes").ignore == ("notes",)
    with pytest.raises(InputError, match="--date-order takes"):
        ColumnOptions(date_order="dym")
