import numpy as np
import pandas as pd
import pytest

import tritrain
from tritrain.queries.checks import with_check_rows


def with_frauds(seed):
    rng = np.random.default_rng(seed)
    truth = pd.Series(np.where(rng.random(2000) < 0.03, "fraud", "fine"))
    X = pd.DataFrame(rng.normal(size=(2000, 5)) + np.outer(truth == "fraud", [3, 3, 0, 0, 0]))
    return X.assign(y=truth[truth == "fraud"][:5]), truth


@pytest.fixture
def table():
    return with_frauds(0)


def counts_of_a_search(frame, truth):
    labeler, found, counts = tritrain.Labeler(frame, "y"), 5, []
    for _ in range(4):
        rows = labeler.suggest(20, find="Fraud")
        left, remaining = np.sum(truth == "fraud") - found, rows.attrs["remaining"]
        assert remaining["low"] <= left <= remaining["high"]
        labeler.set_labels(truth[rows.index])
        found += np.sum(truth[rows.index] == "fraud")
        counts.append(remaining["estimate"])
    assert found >= 0.8 * np.sum(truth == "fraud")
    return counts


def test_positives_alone_find_the_others_and_the_count_falls():
    counts = np.sum([counts_of_a_search(*with_frauds(seed)) for seed in range(3)], axis=0)
    assert counts[-1] < counts[0] / 2


def test_the_command_says_how_many_remain(command, table):
    table[0].add_prefix("c").to_csv("t.csv", index=False)
    assert (
        "unlabeled rows should be 'fraud'" in command("suggest t.csv --target cy --find fraud").out
    )
    assert "The classes are 'fraud'" in command("suggest t.csv --target cy --find spam").err
    assert "cannot also search" in command("suggest t.csv --target cy --find fraud --audit").err


def test_every_fifth_row_is_the_next_unlabeled_one_of_the_order():
    codes = np.where(np.arange(30) == 29, 0, -1)
    batch = with_check_rows(
        np.array([0, 1, 28, 2, 3, 27, 4, 5, 6, 7]), np.flatnonzero(codes < 0)[::-1]
    )
    assert batch.tolist() == [0, 1, 28, 2, 27, 3, 4, 5, 6, 26]
