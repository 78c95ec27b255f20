import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tritrain.columns.dates import parse_dates
from tritrain.tables.cells import Cells


def read(cells, order=None, dtype="str"):
    return parse_dates(Cells(pd.Series(cells, dtype=dtype)), order)


SPELLINGS = {
    "2024-01-25": "2024-01-25",
    "2024/1/25": "2024-01-25",
    "25.1.2024": "2024-01-25",
    "1/25/2024": "2024-01-25",
    "25-Jan-24": "2024-01-25",
    "25JAN2024": "2024-01-25",
    "Thursday, January 25th, 2024": "2024-01-25",
    "5. März 2024": "2024-03-05",
    "5 de enero de 2024": "2024-01-05",
    "1er août 1999": "1999-08-01",
    "2024年1月25日": "2024-01-25",
    "20240125": "2024-01-25",
    "45316": "2024-01-25",
    "2024-03": "2024-03-01",
    "Mar 2024": "2024-03-01",
    "2024-01-25T09:30:15.25": "2024-01-25T09:30:15.25",
    "2024-01-25 00:30:00+02:00": "2024-01-24T22:30",
    "Thu, 25 Jan 2024 09:30:00 GMT": "2024-01-25T09:30",
    "1/25/24 12:05 AM": "2024-01-25T00:05",
    "Jan 25, 2024 at 1:05 p.m.": "2024-01-25T13:05",
    "2021/02/19 12:09:45 AM PST": "2021-02-19T08:09:45",
    "Sun Jan 13 00:00:00 2019": "2019-01-13",
    "Sun Jan 13 10:00:00 CET 2019": "2019-01-13T09:00",
    "Wed Oct 10 20:19:24 +0000 2018": "2018-10-10T20:19:24",
    "Tue Feb 20 2024 10:00:00 GMT+0530 (India Standard Time)": "2024-02-20T04:30",
    "2001-04-03T12:12:12.123456789-0700": "2001-04-03T19:12:12.123456",
    "2024-01-25 09:30 UTC+8": "2024-01-25T01:30",
    "05Jan2019:12:09:45": "2019-01-05T12:09:45",
    "05/Jan/2019:12:09:45 +0100": "2019-01-05T11:09:45",
    "Jan-19": "2019-01-01",
    "19-Jan": "2019-01-01",
    "2021/02/19 12:09:45 AM Pacific Standard Time": "2021-02-19T08:09:45",
    "5-Mar": "2005-03-01",
    "2021/02/19 12:09:45 AM Europe/Paris": "2021-02-18T23:09:45",
    "2021-07-19 12:00 America/Port-au-Prince": "2021-07-19T16:00",
    "2021-10-31 02:30:00 Europe/Berlin": "2021-10-31T00:30",
    "2021-03-28 02:30:00 Europe/Berlin": "2021-03-28T01:00",
    "2021-07-19T12:00:00+02:00[Europe/Paris]": "2021-07-19T10:00",
    "2021-07-19 12:00 Etc/GMT+5": "2021-07-19T17:00",
    "Sept '19": "2019-09-01",
    "2024년 1월 25일": "2024-01-25",
    "13:45": "1970-01-01T13:45",
}


@pytest.mark.parametrize("order", ["dmy", "mdy", "ymd"])
def test_unambiguous_spellings_have_one_value_in_any_order(order):
    expected = np.array(list(SPELLINGS.values()), "M8[us]")
    np.testing.assert_array_equal(read(list(SPELLINGS), order).values, expected)


@pytest.mark.parametrize(
    ("order", "day"), [("dmy", "2003-02-01"), ("mdy", "2003-01-02"), ("ymd", "2001-02-03")]
)
def test_the_order_decides_doubtful_cells(order, day):
    assert read(["01/02/03"], order).values[0] == np.datetime64(day)


def test_cells_prove_an_order():
    assert read(["01/02/2024", "13/02/2024"]).proven == "dmy"
    assert read(["01/02/2024", "02/13/2024"]).proven == "mdy"
    assert read(["01/02/2024", "03/02/2024"]).proven is None
    assert read(["01/02/24", "28/02/24"]).proven == "dmy"  # Not 2001 and 2028.
    assert read(["24-02-01", "24-02-28"]).proven is None


@pytest.mark.parametrize(
    "cell", ["2023-02-29", "31/04/2024", "1.2.10", "2024-01-05 25:00", "May", "0001-01-01", "7"]
)
def test_what_is_no_date_is_odd(cell):
    assert read([cell, "2024-01-05", ""]).odd.tolist() == [True, False, False]


def test_stored_moments_agree_with_their_text():
    zoned = pd.Series(pd.to_datetime(["2024-01-05 10:00", None])).dt.tz_localize("Asia/Tokyo")
    expected = np.array(["2024-01-05T01:00", "NaT"], "M8[us]")
    np.testing.assert_array_equal(parse_dates(Cells(zoned), None).values, expected)
    np.testing.assert_array_equal(parse_dates(Cells(zoned.astype(object)), None).values, expected)


@given(
    st.lists(st.datetimes(datetime.datetime(1900, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%Y-%m-%d %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d %B %Y"]),
)
def test_agrees_with_strptime(moments, form):
    cells = [moment.strftime(form) for moment in moments]
    expected = [datetime.datetime.strptime(cell, form) for cell in cells]
    assert read(cells, "mdy").values.tolist() == expected
