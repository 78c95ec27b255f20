import numpy as np
import pandas as pd
import polars as pl
import pytest

from tritrain import InputError
from tritrain.targets.arrays import encode_target

NAN = np.nan


@pytest.mark.parametrize(
    ("y", "unlabeled", "classes", "codes"),
    [
        ([2, -1, 1], "auto", [1, 2], [1, -1, 0]),
        (np.array([2.0, -1.0, 1.0]), "auto", [1, 2], [1, -1, 0]),
        ([-1, 1, NAN, NAN], "auto", [-1, 1], [0, 1, -1, -1]),
        (["-1", "+1", None, None], "auto", ["+1", "-1"], [1, 0, -1, -1]),
        ([-1, 1, -1], None, [-1, 1], [0, 1, 0]),
        ([-1, 1, 0, None], 0, [-1, 1], [0, 1, -1, -1]),
        (["b", "?", "a"], "?", ["a", "b"], [1, -1, 0]),
        ([0, -1, 1, None], -1, [0, 1], [0, -1, 1, -1]),
        ([True, None, False], "auto", [False, True], [1, -1, 0]),
    ],
)
def test_which_rows_are_unlabeled(y, unlabeled, classes, codes):
    target = encode_target(y, unlabeled)
    assert (target.classes.tolist(), target.codes.tolist()) == (classes, codes)


@pytest.mark.parametrize(
    "y",
    [
        [0, 1, -1, -1, NAN],
        [1, -1, 1, -1],
        ["a", "-1", "b"],
        np.array(["a", -1, "b"]),
        ["a", 0, "b"],
    ],
)
def test_an_ambiguous_target_names_the_parameter(y):
    with pytest.raises(InputError, match="unlabeled="):
        encode_target(y, "auto")


@pytest.mark.parametrize("y", [pd.Series([1, None, 2], dtype="Int64"), pl.Series([1, None, 2])])
def test_integers_with_blanks_stay_integers(y):
    assert encode_target(y, "auto").classes.dtype.kind == "i"


def test_measurements_are_refused():
    with pytest.raises(InputError, match="continuous"):
        encode_target([0.5, 1.7, NAN], "auto")
