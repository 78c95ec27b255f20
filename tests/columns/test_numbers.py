import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tritrain.columns.numbers import parse_numbers
from tritrain.tables.cells import Cells


def read(cells, decimal=".", dtype="str", missing=()):
    return parse_numbers(Cells(pd.Series(cells, dtype=dtype), missing), decimal)


SPELLINGS = {
    "12": 12,
    " -3.5 ": -3.5,
    "+.5": 0.5,
    "1e3": 1000,
    "1,5E-1": 0.15,
    "1,5": 1.5,
    "0,125": 0.125,
    "1,234.5": 1234.5,
    "1.234,5": 1234.5,
    "1.234.567": 1234567,
    "1 234,567": 1234.567,
    "1\u202f234": 1234,
    "1’234.50": 1234.5,
    "12,34,567": 1234567,
    "12%": 0.12,
    "12,5 %": 0.125,
    "-$1,200.50": -1200.5,
    "R$ 7,25": 7.25,
    "3,50 €": 3.5,
    "USD 40": 40,
    "(1,200.00)": -1200,
    "$(5)": -5,
    "5-": -5,
    "−2": -2,
    "１２": 12,
    "123456789012345678901234": 123456789012345678901234.0,
}


@pytest.mark.parametrize("decimal", ".,")
def test_unambiguous_spellings_have_one_value_under_either_mark(decimal):
    assert read(list(SPELLINGS), decimal).values.tolist() == list(SPELLINGS.values())
    for cell, value in SPELLINGS.items():
        assert read([cell], decimal).values[0] == value


def test_the_mark_decides_only_doubtful_cells():
    assert read(["1,200", "1.200"], ".").values.tolist() == [1200, 1.2]
    assert read(["1,200", "1.200"], ",").values.tolist() == [1.2, 1200]
    assert read(["7", "1,200"]).doubtful == "1,200"


@pytest.mark.parametrize("mark", ["", " ", "?", "NA", "n/a", "NULL", "NaN", "-", "#DIV/0!"])
def test_marks_are_blank(mark):
    parsed = read(["1", mark, "3"])
    np.testing.assert_array_equal(parsed.values, [1, np.nan, 3])
    assert parsed.blank.tolist() == [False, True, False]
    assert not parsed.odd.any()


@pytest.mark.parametrize(
    "cell",
    ["1.2.3", "12,34,5", "1,234 567", "1-2", "0x1F", "10²", "inf", "1e999", "--5", "(5", "e"],
)
def test_what_is_no_number_is_odd(cell):
    parsed = read(["1"] * 20 + [cell] + ["1"] * 80)
    assert np.flatnonzero(parsed.odd).tolist() == [20]
    assert np.isnan(parsed.values[20])


def test_stored_numbers_ignore_the_decimal_mark():
    cells = [1.234, "1.234", Decimal("2.5"), None, "x", datetime.timedelta(minutes=1), np.inf]
    parsed = read(cells, ",", object)
    np.testing.assert_array_equal(parsed.values, [1.234, 1234, 2.5, np.nan, np.nan, 60, np.nan])
    assert np.flatnonzero(parsed.odd).tolist() == [4, 6]


def test_the_users_marks_match_by_text_or_value():
    parsed = read(["-999.0", "Unknown", "4"], missing=("-999", "unknown"))
    assert parsed.blank.tolist() == [True, True, False]


def test_slices_and_chunks_of_a_column():
    column = pd.concat([pd.Series(["9.5", "1", ""], dtype="str")] * 2)
    for part, values in ((column[1:3], [1, np.nan]), (column[2:5], [np.nan, 9.5, 1])):
        np.testing.assert_array_equal(parse_numbers(Cells(part), ".").values, values)


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1), st.sampled_from(".,")
)
def test_floats_are_read_exactly(values, decimal):
    cells = [repr(value).replace(".", decimal) for value in values]
    assert read(cells, decimal).values.tolist() == values


@given(st.lists(st.text("0123456789.,-e ", max_size=6), min_size=1, max_size=5))
def test_a_value_does_not_depend_on_other_cells(cells):
    np.testing.assert_array_equal(read(cells).values, [read([cell]).values[0] for cell in cells])
