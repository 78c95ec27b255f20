"""Amounts as people type them, and answers that look the same."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from tritrain import InputError
from tritrain.columns import ColumnOptions
from tritrain.targets.amounts.rounding import choose_decimals, is_intact, rounded
from tritrain.targets.reading import read_labels

NAN = np.nan


def read(cells, name="price", **options):
    return read_labels(pd.Series(cells, name=name), ColumnOptions(**{"task": "amounts", **options}))


@pytest.mark.parametrize(
    ("cells", "amounts", "shown"),
    [
        (["$1,200", "$950", "800"], [1200, 950, 800], "-$12,346"),
        (["$1,200.50", "($3.00)", ""], [1200.5, -3, NAN], "($12,345.67)"),
        (["1.200,50 €", "3,10 €", "?"], [1200.5, 3.1, NAN], "-12.345,67 €"),
        (["1 200,5", "7", "NA"], [1200.5, 7, NAN], "-12 345,7"),
        (["CHF 1'200", "CHF 90", "TBD"], [1200, 90, NAN], "-CHF 12'346"),
        (["12 kg", "7.5 kg", "3 lb", "9"], [12, 7.5, NAN, 9], "-12345.7 kg"),
        (["40 m²", "55 m²", "-"], [40, 55, NAN], "-12346 m²"),
        (["40 m2", "55 m2", "9 ft2"], [40, 55, NAN], "-12346 m2"),
        (["Rs. 1,20,000", "Rs. 900"], [120000, 900], "-Rs. 12,346"),
        (["12%", "7.5%", "9%", "15", "0.11"], [0.12, 0.075, 0.09, 0.15, 0.11], "-1234567.0%"),
        (["12", "7", "9", "15%"], [12, 7, 9, 15], "-12346"),
        (["$5", "$7", "€6"], [5, 7, NAN], "-$12346"),
        (["1.2k", "3k", "950"], [1.2, 3, NAN], "-12345.7k"),
        (["1e3", "2.5e-1", "1e999"], [1000, 0.25, NAN], "-12345.67"),
        ([12.5, "7", None], [12.5, 7, NAN], "-12345.7"),
    ],
)
def test_reading_and_writing(cells, amounts, shown):
    labels = read(cells)
    assert_allclose(labels.amounts, amounts)
    assert labels.target.shown(-12345.67) == shown
    assert_allclose(labels.target.values(pd.Series(labels.spelled(), dtype=object)), amounts)


def test_a_stray_word_is_reported_by_row_and_a_mark_is_not():
    (note,) = read(["5", "ask Ann", "7", "unknown", "n/a"]).notes
    assert note.endswith("row 2 ('ask Ann').")
    with pytest.raises(InputError, match=r"Most labels.*--task classes"):
        read(["red", "green", "blue", "7"])


def test_a_doubtful_comma_is_settled_or_asked_about():
    with pytest.raises(InputError, match="--decimal"):
        read(["1,200", "950"])
    assert read(["1,200", "950"], decimal=",").amounts[0] == 1.2
    assert read(["1,200", "9,5"]).amounts[0] == 1.2


@pytest.mark.parametrize("mark", [-1, -999, 9999])
def test_a_number_that_may_mark_unlabeled_rows(mark):
    cells = [3.5, 8.0, 4.1, *[float(mark)] * 5]
    with pytest.raises(InputError, match=f"--unlabeled {mark}"):
        read(cells)
    assert read(cells, unlabeled=str(mark)).is_labeled.sum() == 3
    assert read(cells, unlabeled="").is_labeled.all()


def test_minus_one_among_other_negatives_is_an_amount():
    assert read([-2, -1, -1, -1, 0, 3]).is_labeled.all()


@pytest.mark.parametrize(
    ("cells", "task"),
    [
        (np.arange(12) * 1.37, "amounts"),
        ([f"${n * 137:,}" for n in range(1, 13)] + ["ask"], "amounts"),
        ([f"{n * 3} kg" for n in range(12)], "amounts"),
        ([0] * 80 + [n * n + 100 for n in range(15)], "amounts"),
        ([1234.56 + n for n in range(9)] * 3, "amounts"),
        ([1, 2, 3, 4, 5] * 20, "classes"),
        ([0.5, 1, 1.5, 2, 2.5] * 20, "classes"),
        (list(range(77)) * 2, "classes"),
        ([f"{n}A" for n in range(3, 15)], "classes"),
        ([f"{n}th" for n in range(4, 15)], "classes"),
        ([f"{h}:{m}" for h in range(8, 18) for m in ("00", "30")], "classes"),
        ([f"{n}:{n * n * 15 % 60:02}" for n in range(3, 40, 3)], "amounts"),
        ([f"{n}:{n * 7 % 60:02}" for n in range(3, 15)], "amounts"),
        ([f"C{n}" for n in range(3, 15)], "classes"),
        ([f"type {n}" for n in range(3, 15)], "classes"),
    ],
)
def test_what_looks_like_a_measurement(cells, task):
    labels = read(cells, task=None)
    assert labels.target.task == task
    assert any("--task classes" in note for note in labels.notes) == (task == "amounts")
    assert read(cells, task="classes").target.task == "classes"


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer_id", [n * n + 50 for n in range(30)]),
        ("x", list(range(1001, 1031))),
        ("x", [f"{n * 737:05}" for n in range(30)]),
        ("x", [5550100000 + n * 7919 for n in range(30)]),
    ],
)
def test_an_id_stops(name, cells):
    with pytest.raises(InputError, match="looks like an id"):
        read(cells, name, task=None)


@given(st.integers(-12, 16), st.integers(0, 4), st.sampled_from([-np.inf, 0.0]), st.integers(0, 99))
def test_rounding_moves_little_and_any_change_of_an_answer_shows(power, own, floor, seed):
    rng, unit = np.random.default_rng(seed), 10.0**power
    answers, reach = rng.lognormal(1, 1, 200) * unit, rng.uniform(0.5, 3, 200) * unit
    decimals = choose_decimals(own, 2 * np.median(reach), answers.max())
    exact = np.column_stack([answers, answers - reach, answers + reach])
    answer, low, high = rounded(exact, decimals, floor, np.inf).T
    assert np.all((floor <= low) & (low <= answer) & (answer <= high))
    assert np.all(np.abs(answer - answers) < 0.25 * reach)
    assert np.mean(high - low) == pytest.approx(
        np.mean(np.ptp(exact.clip(floor), axis=1)), rel=0.05
    )
    saved = [np.array([float(f"{value:.15g}") for value in each]) for each in (answer, low, high)]
    assert is_intact(*saved)[0].all()
    steps = rng.choice([-7, -1, 1, 2, 100], 200) * 10.0**-decimals
    assert not is_intact(answer + steps, low, high)[0].any()


def test_an_end_at_a_limit_stays_there():
    exact = np.array([[0, -0.2, 0.2], [0.03, -0.1, 0.16], [0.97, 0.8, 1.14], [0.5, -3, 4]])
    scores = rounded(exact, 3, 0.0, 1.0)
    assert_array_equal(scores[:2, 1], 0)
    assert scores[2, 2] == 1
    assert scores[3, 1] >= 0
    assert 0.9 < scores[3, 2] <= 1
    assert is_intact(*scores.T)[0].all()


@pytest.mark.parametrize(
    ("cells", "seconds", "shown"),
    [
        (["1:02:03", "0:00:59.5", "-0:10:00", "90", ""], [3723, 59.5, -600, NAN, NAN], "3:25:45.7"),
        (["2:30", "59:10", "1:02:03", "n/a"], [150, 3550, 3723, NAN], "205:46"),
        (["5:30", "25:58:00", "3:01"], [330, 1558, 181], "205:46"),
        (["1 day, 2:00:00", "0 days 00:46:43"], [93600, 2803], "3:25:46"),
        (
            ["2h 5m", "45 min", "1.5 hours", "30s", "5 kg"],
            [7500, 2700, 5400, 30, NAN],
            "3h 25m 46s",
        ),
        (pd.to_timedelta([90, 3600, None], "s"), [90, 3600, NAN], "3:25:46"),
    ],
)
def test_durations(cells, seconds, shown):
    labels = read(cells)
    assert_allclose(labels.amounts, seconds)
    assert labels.target.shown(12345.67) == shown
    assert_allclose(labels.target.values(pd.Series(labels.spelled(), dtype=object)), seconds)


@pytest.mark.parametrize("name", ["zip", "ZIP code", "postcode", "icd_code", "GL account"])
@pytest.mark.parametrize("step", [1, 0.1])
def test_numbers_that_are_named_as_codes_stop(name, step):
    cells = [step * (10001 + 37 * n * n) for n in range(15)]
    with pytest.raises(InputError, match="an id or a code"):
        read(cells, name, task=None)
    assert (
        read(cells[:5] * 9 if step == 1 else [1.5, 2.5] * 9, name, task=None).target.task
        == "classes"
    )


@pytest.mark.parametrize(
    ("cells", "is_noted"),
    [([565, 1214, 2803, 940], True), ([1, 2, 3, 4], False), ([10, 200, 3000] * 4, False)],
)
def test_a_few_scattered_numbers_are_classes_with_a_note(cells, is_noted):
    labels = read(cells, task=None)
    assert labels.target.task == "classes"
    assert any("--task amounts" in note for note in labels.notes) == is_noted
