import numpy as np
import pandas as pd
import pytest

from tritrain.evaluation.friedman import holm, rank_methods


def ladder(n_tables):
    """a beats b, and b beats c, on every table, by margins that never tie."""
    step = np.arange(1, n_tables + 1) / 100
    return pd.DataFrame({"c": 0.5 - step, "a": 0.5 + step, "b": 0.5})


def test_holm_as_worked_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])
    assert holm(np.array([0.7, 0.8])).tolist() == [1, 1]


def test_a_clean_ladder_as_worked_by_hand():
    ranking = rank_methods(ladder(8))
    assert list(ranking["mean_ranks"].items()) == [("a", 1), ("b", 2), ("c", 3)]
    # 12 N / (k (k + 1)) × (1 + 4 + 9 - 12), on two degrees of freedom.
    assert ranking["friedman"] == pytest.approx({"statistic": 16, "p": np.exp(-8)})
    assert [test["p"] for test in ranking["wilcoxon"]] == pytest.approx([2 / 2**8] * 3)
    assert [test["p_holm"] for test in ranking["wilcoxon"]] == pytest.approx([6 / 2**8] * 3)
    assert ranking["groups"] == []


def test_the_stated_number_of_tables_is_the_first_that_tells_methods_apart():
    needed = rank_methods(ladder(2))["tables_needed"]
    assert rank_methods(ladder(needed - 1))["groups"] == [["a", "b", "c"]]
    assert rank_methods(ladder(needed))["groups"] == []


def test_methods_that_trade_wins_share_a_group():
    scores = ladder(10)
    scores["b"] = scores["a"] + np.arange(1, 11) * np.tile([1e-4, -1e-4], 5)
    assert [set(group) for group in rank_methods(scores)["groups"]] == [{"a", "b"}]


def test_equal_scores_tie_despite_rounding():
    ranking = rank_methods(pd.DataFrame({"a": [0.1 + 0.2] * 3, "b": 0.3, "c": 0.3}))
    assert set(ranking["mean_ranks"].values()) == {2}
    assert ranking["friedman"]["p"] == 1
    assert ranking["groups"] == [["a", "b", "c"]]


def test_two_methods_have_a_wilcoxon_test_alone():
    ranking = rank_methods(ladder(6)[["a", "b"]])
    assert ranking["friedman"] is None
    assert ranking["wilcoxon"][0]["differ"]
