import pandas as pd
import pytest

from tritrain import Labeler
from tritrain.targets.corrections import differing


@pytest.mark.parametrize(
    ("dtype", "own", "given", "stored", "kept"),
    [
        ("boolean", False, True, True, "boolean"),
        ("boolean", False, "False", False, "boolean"),
        ("Int8", 1, "2", 2, "Int8"),
        ("Int8", 1, 300, 300, "Int64"),
        ("category", 1, "1", 1, "category"),
        ("object", True, "True", True, "object"),
    ],
)
def test_a_label_takes_the_type_of_its_column(dtype, own, given, stored, kept):
    table = pd.DataFrame({"x": [0.3, 2.5, 1.1], "y": pd.Series([own, None, None], dtype=dtype)})
    labeler = Labeler(table, "y", labels=None, classes=None)
    labeler.set_labels({1: given})
    column = labeler.state.table.cells.y
    assert (column[:2].tolist(), column.dtype) == ([own, stored], kept)


def test_no_two_different_answers_pass_for_the_same():
    answers = pd.Series(range(5000))
    assert differing(answers, answers + 5000).all()
    assert not differing(answers, answers.astype(str)).any()
