"""The ranges and the typical error, held against the truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import tritrain
from tritrain.features.rows import Rows
from tritrain.trust.amounts.errors import typical_error
from tritrain.trust.amounts.ranges import span


def curve(seed, n_rows=400, noise=lambda X: 1):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(size=(n_rows, 3)), columns=["a", "b", "c"])
    return X, 50 + 8 * X.a + 4 * np.sin(5 * X.c) + noise(X) * rng.normal(size=n_rows)


def judged(X, truth, is_labeled, **options):
    """The result, and for each unlabeled row its error, its width and whether its range holds."""
    result = tritrain.label(X.assign(y=truth.where(is_labeled)), "y", task="amounts", **options)
    rows, truth = result.table[~is_labeled], truth[~is_labeled]
    holds = truth.between(rows.y_low, rows.y_high)
    return result, (rows.y_predicted - truth).abs(), rows.y_high - rows.y_low, holds


@pytest.mark.parametrize("n", [5, 12, 50])
def test_a_span_holds_nine_in_ten_new_errors(n):
    errors = np.random.default_rng(0).standard_t(5, (1500, n + 50))
    held = [np.mean(np.abs(each[n:]) <= span(each[:n])) for each in errors]
    assert 0.885 < np.mean(held) < 0.94


@pytest.mark.parametrize("n", [15, 200])
def test_the_errors_interval_holds_for_long_tails(n):
    found = [
        typical_error(e, np.arange(n)) for e in np.random.default_rng(0).lognormal(size=(500, n))
    ]
    assert np.mean([each.low < np.exp(0.5) < each.high for each in found]) > 0.92


def test_ranges_hold_nine_in_ten():
    held = [judged(*curve(seed), np.arange(400) < 30)[3].mean() for seed in range(6)]
    assert 0.87 < np.mean(held) < 0.94


def test_ranges_are_wider_where_amounts_are_noisier():
    X, truth = curve(0, 900, noise=lambda X: 0.2 + 3 * X.b)
    _, _, widths, holds = judged(X, truth, np.arange(900) < 200)
    assert widths[X.b > 0.7].mean() > 2 * widths[X.b < 0.3].mean()
    assert holds[X.b > 0.7].mean() > 0.85


def test_the_top_of_a_sorted_file_gives_no_estimate_and_wider_ranges_far_from_it():
    X, truth = curve(0)
    result, _, widths, holds = judged(X, truth, X.c.rank() <= 50)
    assert (result.summary["error"], result.summary["sampling"]) == (None, "apart")
    assert "No typical error can be given" in result.summary["doubts"][0]
    assert widths[X.c > 0.8].mean() > 2 * widths[X.c < 0.2].mean()
    assert holds.mean() > 0.8


def test_copies_of_a_record_do_not_flatter_the_error():
    X, truth = curve(0)
    index = np.r_[np.arange(25).repeat(3), 25:400]
    X, truth = X.iloc[index].reset_index(drop=True), truth.iloc[index].reset_index(drop=True)
    result, errors, _, _ = judged(
        X + np.random.default_rng(0).normal(0, 1e-3, X.shape), truth, X.index < 75
    )
    assert result.summary["error"]["low"] < errors.mean() < result.summary["error"]["high"]


def test_rows_of_a_group_do_not_flatter_the_error():
    X, truth = curve(0, 120, noise=lambda X: 3)
    X, rng = X.assign(person=X.index).loc[X.index.repeat(4)], np.random.default_rng(1)
    truth = pd.Series(truth[X.index].to_numpy() + rng.normal(0, 0.1, 480))
    X = X.reset_index(drop=True).assign(b=lambda X: X.b + rng.normal(0, 0.01, 480))
    result, errors, _, _ = judged(X, truth, X.person < 30, group="person")
    assert result.summary["error"]["low"] < errors.mean() < result.summary["error"]["high"]


def test_a_table_of_a_few_categories_gets_an_estimate():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"plan": rng.choice(["low", "mid", "top"], 400)})
    truth = X.plan.map({"low": 10, "mid": 30, "top": 90}) + rng.normal(size=400)
    result, errors, _, _ = judged(X, truth, X.index < 60)
    assert result.summary["error"]["estimate"] == pytest.approx(errors.mean(), rel=0.25)


def test_suggest_beats_random_rows_and_its_error_is_honest():
    errors = []
    for seed in range(4):
        X, truth = curve(seed, noise=lambda X: 0.3)
        labeler = tritrain.Labeler(X, "y", task="amounts", seed=seed)
        for _ in range(3):
            labeler.set_labels(truth[labeler.suggest(10).index])
        picked = judged(X, truth, labeler.state.labels.is_labeled, seed=seed)
        found = picked[0].summary["error"]["estimate"], picked[1].mean()
        errors.append([*found, judged(X, truth, X.index < 30)[1].mean()])
    stated, real, at_random = np.mean(errors, axis=0)
    assert real < at_random
    assert stated == pytest.approx(real, rel=0.35)


def test_no_anchor_is_a_row():
    X, truth = curve(0, 120)
    remoteness = judged(X, truth, X.index < 60)[0].model.ranges.sizes.remoteness
    assert cdist(remoteness.anchors, Rows.fit(X).scaled @ remoteness.axes).min() > 1e-4
