import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tritrain.columns.options import ColumnOptions
from tritrain.errors import InputError
from tritrain.targets.corrections import differing
from tritrain.targets.reading import read_labels
from tritrain.targets.tags.splitting import listed

SETS = [["late", "rude staff"], ["rude staff", "late"], ["cost"], ["cost", "late"], ["late"]]


def read(cells, named=(), task="tags", blanks=3, **options):
    column = cells if isinstance(cells, pd.Series) else pd.Series([*cells, *[None] * blanks])
    return read_labels(column.rename("t"), ColumnOptions(task=task, **options), named=named)


def tags_of(labels):
    return [set(labels.target.having(labels.sets[c])) if c >= 0 else None for c in labels.codes]


NOTATIONS = [
    *(
        mark.join
        for mark in ("; ", ";", ", ", ",", "|", " | ", "/", " / ", "\n", "\r\n", *"；，、／")
    ),
    lambda tags: " ".join("#" + tag for tag in tags),
    lambda tags: ", ".join("#" + tag for tag in tags),
    repr,
    json.dumps,
]


@pytest.mark.parametrize("write", NOTATIONS)
def test_each_notation_is_read_in_any_order_and_written_back(write):
    labels = read(map(write, SETS))
    assert labels.target.tags == ("cost", "late", "rude staff")
    assert tags_of(labels) == [*map(set, SETS), None, None, None]
    assert labels.codes[0] == labels.codes[1]
    assert labels.target.join(["cost", "late"]) == write(["cost", "late"])
    assert labels.target.split(write(["late", "new one"])) == ["late", "new one"]


@pytest.mark.parametrize("kind", [list, tuple, set, np.array, lambda tags: str(np.array(tags))])
def test_collections_are_read_and_an_empty_one_is_a_label(kind):
    assert tags_of(read([kind(["a, b", "c"]), kind([]), kind(["c"])], blanks=1)) == [
        *({"a, b", "c"}, set(), {"c"}, None)
    ]


def test_lists_of_whole_numbers_keep_their_type():
    cells = pd.Series([[10, 2], [], None, [2]], dtype=pd.ArrowDtype(pa.list_(pa.int8())))
    assert tags_of(read(cells)) == [{2, 10}, set(), None, {2}]


@pytest.mark.parametrize(
    ("cells", "tags"),
    [
        (["Food, drink; I/O", "I/O", "Food, drink", "cost"], ["cost", "Food, drink", "I/O"]),
        (["TCP/IP, dns", "dns", "N/A"], ["dns", "N/A", "TCP/IP"]),
        (["a; b", "b, a", "a|c", "c/b", "#a #c", "[a, b]"], ["a", "b", "c"]),
        (["a, b", "b, c", "a, once", "a; c"], ["a", "b", "c", "once"]),
        (["late/cost", "I/O", "late"], ["cost", "I/O", "late"]),
        (["#c# #java", "#java"], ["c#", "java"]),
        (["C#; F#", "C++"], ["C#", "C++", "F#"]),
        (["Late; cost;", "late ;COST", " late; late", "cost"], ["cost", "late"]),
        (["1,2", "2,10", "3"], ["1", "2", "3", "10"]),
    ],
)
def test_a_comma_or_a_slash_separates_only_where_the_column_says_so(cells, tags):
    labels = read(cells)
    assert labels.target.names == tags
    # A saved model, which knows only the tags, reads each cell in the same way.
    is_labeled, has, n_unknown = labels.target.read(pd.Series(cells))
    assert is_labeled.all()
    assert not n_unknown.any()
    assert (has == labels.sets[labels.codes[: len(cells)]]).all()


def test_a_named_tag_is_never_cut():
    assert read(["Food, drink", "a, b"], named=["Food, drink", "c"]).target.names == [
        *("a", "b", "c", "Food, drink")
    ]


def test_no_tag_is_never_taken_for_no_label():
    labels = read(["a; b", "None", "no tags", "[]", "None", "", "?", " ; ", "unlabeled"], blanks=0)
    assert tags_of(labels) == [{"a", "b"}, *[set()] * 4, *[None] * 4]
    assert labels.target.join([]) == "None"
    assert list(labels.target.read(pd.Series(["none", "", ";", "?"]))[0]) == [True, *[False] * 3]


def test_empty_lists_that_fill_the_table_are_asked_about():
    cells = [["a"], ["b"], *[[]] * 8]
    with pytest.raises(InputError, match=r"--unlabeled '\[\]' if that marks"):
        read(cells, blanks=0)
    assert read(cells, blanks=0, unlabeled="[]").is_labeled.sum() == 2
    assert read(cells, blanks=0, unlabeled="").is_labeled.all()


def test_a_slip_leaves_its_row_out_and_is_named():
    labels = read([*["billing; late"] * 5, "late; biling"])
    assert labels.target.tags == ("billing", "late")
    assert labels.is_labeled.sum() == 5
    assert "'biling' (row 6) looks like a slip for 'billing'" in labels.notes[0]


def test_case_that_may_carry_meaning_is_asked_about():
    with pytest.raises(InputError, match=r"'IT', 'it' \(rows 1, 2\).*one tag"):
        read(["hr; IT", "it"])


def test_a_column_with_no_label_can_split_and_join():
    target = read([]).target
    assert target.split("b, a") == target.split("b; a") == ["b", "a"]
    assert (target.join(["a", "b"]), target.join([]), target.split("none")) == ("a; b", "none", [])


@pytest.mark.parametrize(
    "cells",
    [
        *([*map(write, SETS)] for write in (*NOTATIONS, list, tuple, set)),
        ["a; b", "b; a"],
        ["a; b", "a; c", "b; c"],
        ["a", "b", "a, b"],
        ["1;2", "2"],
        ["a, b", "c, d", "b", "d"],
    ],
)
def test_labels_that_look_like_tags_are_asked_about(cells):
    with pytest.raises(InputError, match=r"--task tags .* --task classes"):
        read(cells, task=None)
    assert read(cells, task="classes").target.task == "classes"


@pytest.mark.parametrize(
    "cells",
    [
        ["Smith, John", "Smith, Jane", "Doe, John", "Doe"],
        ["N/A", "yes", "no", "I/O", "I", "O"],
        ["Food, drink & tobacco", "Food", "Clothing, shoes"],
        ["1,200", "200", "1", "200,1"],
        ["Hardware/Printer", "Hardware/Other", "Software/Other", "Hardware", "Other"],
        ["(0, 5)", "(5, 10)", "[10, 20]", "(20, 30]"],
        ["Paris, France", "Paris, Texas", "Lyon, France"],
        ["#1", "#2", "C#"],
        ["Yes; definitely", "No; never"],
        ["Yes", "Yes, but late", "No", "No, never"],
    ],
)
def test_ordinary_classes_are_not_asked_about(cells):
    assert len(read(cells, task=None).target.classes) == len(cells)


def test_named_classes_are_asked_about_only_if_a_label_joins_them():
    assert len(read(["a; b", "a"], ["a; b", "a"], task=None).target.classes) == 2
    with pytest.raises(InputError, match="--task tags"):
        read(["a, b"], ["a", "b"], task=None)


def test_the_same_tags_do_not_differ_but_numbers_do():
    mine = pd.Series(["b; a", ["a", "b"], "[]", "a; b", "1,5"])
    theirs = pd.Series(["a, B", np.array(["b", "a"]), "none", "a", "5,1"])
    assert differing(mine, theirs).tolist() == [False, False, False, True, True]


@given(st.lists(st.text(min_size=1).filter(lambda text: text == text.strip()), max_size=4))
def test_a_lists_text_gives_its_items_back(items):
    assert listed(repr(items)) == listed(json.dumps(items)) == items


@given(st.lists(st.text("ab ,;/#[]'|", max_size=8), max_size=6))
def test_spelled_labels_read_back_as_themselves(cells):
    labels = read(cells, unlabeled="")
    is_labeled, has, _ = labels.target.read(pd.Series(labels.spelled()))
    assert (is_labeled == labels.is_labeled).all()
    assert (has == labels.sets[labels.codes[is_labeled]]).all()
