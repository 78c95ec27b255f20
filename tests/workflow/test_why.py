import numpy as np
import pandas as pd
import pytest

from tritrain import InputError, Labeler


def test_the_column_that_decides_comes_first_and_similar_rows_are_near():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 4)), [f"r{i}" for i in range(200)], list("abcd"))
    table.loc["r199"] = table.loc["r3"] + 0.01
    table.loc[["r3", "r199"], "c"] = 1.5
    labeler = Labeler(table, "side")
    labeler.set_labels((table.c[:80] > 0).map({True: "high", False: "low"}))
    found, result = labeler.why("r199"), labeler.result().table
    assert (found.predicted, next(iter(found.columns)), found.words) == ("high", "c", {})
    assert found.columns["c"] > 0.25
    assert found.confidence == pytest.approx(result.side_confidence["r199"], abs=1e-3)
    assert (found.similar.index[0], found.similar.side.count()) == ("r3", 5)
    assert "r3" not in labeler.why("r3").similar.index
    with pytest.raises(InputError, match="no row 'r200'"):
        labeler.why("r200")


def test_the_word_that_decides_comes_first():
    rng, subjects = np.random.default_rng(0), np.array(["Invoice", "Parcel"] * 100)
    filler = rng.choice(
        ["we", "saw", "it", "again", "today", "after", "some", "long", "hours"], (200, 5)
    )
    table = pd.DataFrame(
        {"note": [" ".join([*f, s]) for f, s in zip(filler, subjects, strict=True)]}
    )
    labeler = Labeler(table.assign(topic=pd.Series(subjects[:40])), "topic")
    assert [next(iter(labeler.why(row).words)) for row in (100, 101)] == ["Invoice", "Parcel"]
