import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tritrain
from tritrain.trust.estimates.counts import prediction_powered
from tritrain.trust.estimates.promise import make_promise
from tritrain.trust.sampling.drawn import drawn_run


def promise(n_audited, n_wrong=0):
    return make_promise(
        np.full(n_audited, 0.99), np.arange(n_audited) < n_wrong, np.full(1000, 0.99), 1e4, 0.05
    )


@pytest.mark.parametrize(("n_audited", "n_wrong"), [(59, 0), (93, 1), (124, 2), (181, 4)])
def test_the_smallest_audits_that_pass_are_clopper_and_pearsons(n_audited, n_wrong):
    for size in n_audited, n_audited - 1:
        bound = stats.binomtest(n_wrong, size, alternative="less").proportion_ci().high
        assert (
            (promise(size, n_wrong).threshold is not None) == (bound <= 0.05) == (size == n_audited)
        )


def test_it_asks_for_enough_more_labels():
    assert promise(20 + promise(20).more_needed).threshold == 0


@pytest.mark.parametrize("n_rows", [300, 5000])
def test_a_model_that_is_barely_too_poor_seldom_gets_the_promise(n_rows):
    broken = []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        confidence, is_wrong = rng.uniform(0.9, 1, n_rows), rng.random(n_rows) < 0.055
        threshold = make_promise(
            confidence[:200], is_wrong[:200], confidence[200:], 1, 0.05
        ).threshold
        broken.append(
            threshold is not None and is_wrong[200:][confidence[200:] >= threshold].mean() > 0.05
        )
    assert np.mean(broken) <= 0.05


def test_drawn_rows_are_found_past_a_skipped_one_and_not_among_random_labels():
    rng = np.random.default_rng(0)
    order = rng.permutation(2000)
    is_labeled = np.isin(np.arange(2000), order[[*range(12), *range(13, 40), *range(500, 600)]])
    run, is_marked = drawn_run(order, is_labeled)
    assert (run.tolist(), is_marked) == (order[:40].tolist(), True)
    assert sum(drawn_run(order, rng.random(2000) < 0.05)[1] for _ in range(300)) <= 2


def test_counts_undo_a_models_lean_to_the_common_class():
    holds, widths = [], []
    for seed in range(200):
        rng = np.random.default_rng(seed)
        truth = rng.random(3000) < 0.3
        chance = 1 / (1 + np.exp(2.5 - 3 * truth - rng.normal(size=3000)))
        answers = np.column_stack([1 - chance, chance])
        _, low, high = prediction_powered(
            answers[:100], truth[:100] * 1, answers[100:1100], 100, 2900
        )[:, 1]
        holds.append(low <= truth[100:].mean() <= high)
        widths.append(
            (high - low)
            / np.ptp(stats.binomtest(truth[:100].sum(), 100).proportion_ci(method="wilson"))
        )
    assert np.mean(holds) >= 0.93
    assert np.mean(widths) <= 0.75


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    truth = pd.Series(rng.choice(["a", "b"], 2000))
    X = pd.DataFrame(
        {"x": (4 * (truth == "a") + rng.normal(size=2000)).round(3), "z": rng.random(2000).round(3)}
    )
    return X.assign(y=truth[:60]), truth


def test_the_promise_through_files(command, table):
    frame, truth = table
    frame.to_csv("t.csv", index=False)
    label = "label t.csv --target y --max-error 0.05 --force"
    refused = command(f"{label} --json").summary
    assert (sum(refused["predicted"].values()), refused["promise"]["threshold"]) == (0, None)
    assert f"suggest --audit -n {refused['promise']['more_needed']}" in " ".join(
        command(label).out.split()
    )

    command("suggest t.csv --target y --audit -n 200 --out audit.csv")
    audit = pd.read_csv("audit.csv")
    audit.assign(y=truth[audit.tritrain_row - 2].tolist()).to_csv("audit.csv", index=False)
    assert command(f"{label} --labels audit.csv --json").summary["promise"]["audited"] >= 200
    written = pd.read_csv("t-labeled/labeled.csv")
    filled = written[written.y.isna() & written.y_predicted.notna()]
    assert len(filled) > 1200
    assert np.mean(filled.y_predicted != truth[filled.index]) <= 0.05


def test_the_vouched_model_does_not_learn_from_the_audit(table):
    frame, truth = table
    models = []
    for answers in truth, truth.map({"a": "b", "b": "a"}):
        labeler = tritrain.Labeler(frame, "y")
        labeler.set_labels(answers[labeler.suggest(100, audit=True).index])
        models.append(labeler.result(max_error=0.05))
    np.testing.assert_array_equal(*(each.model.predict_proba(frame[:20]) for each in models))
    assert [each.summary["promise"]["threshold"] is None for each in models] == [False, True]


@pytest.mark.parametrize("share", [0, 1, 5, "low"])
def test_an_impossible_max_error_is_refused(table, share):
    with pytest.raises(tritrain.InputError, match="between 0 and 1"):
        tritrain.label(table[0], "y", max_error=share)


def test_a_search_is_no_audit(table):
    frame, truth = table
    labeler = tritrain.Labeler(frame, "y")
    rows = labeler.suggest(200, audit=True).index
    labeler.set_labels(dict(zip(rows, truth[rows], strict=True)), vouch=False)
    found = labeler.result(max_error=0.05).summary["promise"]
    assert found["threshold"] is None
    assert found["audited"] < 5
