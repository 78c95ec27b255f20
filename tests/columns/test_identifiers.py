import numpy as np
import pandas as pd
import pytest

from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.features.rows import Rows

RNG = np.random.default_rng(0)


def made(form):
    """Forty values, three times each. Each # is a digit other than 0."""
    values = ["".join(str(RNG.integers(1, 10)) if c == "#" else c for c in form) for _ in range(40)]
    return values * 3


def with_check_digit(number):
    doubled = [int(digit) * (2 - i % 2) for i, digit in enumerate(number[::-1])]
    return number + str(-sum(n // 10 + n % 10 for n in doubled) % 10)


def learn(name, cells, **options):
    table = pd.DataFrame({name: cells, "other": np.arange(120) % 7})
    return infer_and_parse(table, None, None, ColumnOptions(**options))[0]


@pytest.mark.parametrize(
    ("name", "cells", "what"),
    [
        ("x", made("a####@example.org"), "email"),
        ("x", made("Ann Lee <a####@mail.example.org>"), "email"),
        *(("x", made(form), "phone") for form in ("(4##) ###-####", "+44 20 #### ####")),
        *(("x", made(form), "phone") for form in ("+1##########", "06 ## ## ## ##", "07#########")),
        ("x", list(map(int, made("138########"))), "phone"),
        ("homePhone", list(map(float, made("4#########"))), "phone"),
        ("x", [with_check_digit(n) for n in made("4##############")], "card"),
        ("x", [int(with_check_digit(n)) for n in made("37############")], "card"),
        *(("x", made(form), "card") for form in ("**** **** **** ####", "DE" + "#" * 20)),
        *(("x", made(form), "national") for form in ("###-##-####", "QQ ## ## ## C")),
        ("x", made("11010519##0#1####X"), "national"),
        ("id_number", made("#########"), "national"),
    ],
)
def test_identifiers_are_listed_and_used_only_on_request(name, cells, what):
    schema = learn(name, cells)
    assert (schema.identifiers, schema.kinds[name]) == ([name], "ignored")
    assert schema.columns[0].reason.startswith(what)
    used = learn(name, cells, use=name)
    assert (used.identifiers, used.kinds[name]) == ([name], "category")


@pytest.mark.parametrize(
    ("name", "form"),
    [
        *(("x", form) for form in ("#########", "16###########", "1#########", "+#######.##")),
        *(("x", form) for form in ("### ### ###", "###.###.###", "15######000", "4" + "#" * 14)),
        *(("x", form) for form in ("202#-0#-1#", "0#-1#-202#", "202#0#1#", "0#/2#/202# 1#:30")),
        *(("x", form) for form in ("0####", "#####-####", "SKU-###-####", "978-#-###-#####-#")),
        *(("x", form) for form in ("19#.16#.#.##", "# @ #.##", "write to a###@example.org now")),
        *((name, "########") for name in ("mobile_revenue", "hotel", "cell count")),
        ("phone", "###.##"),
        ("card", "#######.##"),
    ],
)
def test_amounts_dates_and_codes_are_none(name, form):
    assert learn(name, made(form), decimal=".", date_order="dmy").identifiers == []


def test_an_estimator_skips_them_unless_they_are_named_as_categories():
    frame = pd.DataFrame({"mail": made("a####@example.org"), "x": np.arange(120.0)})
    assert Rows.fit(frame).source.tolist() == [1]
    assert Rows.fit(frame, ["mail"]).source.tolist() == [0, 1]
