"""Labels as people gather them, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import tritrain
from tritrain.targets.calibration import Calibration
from tritrain.trust.sampling.shares import fit_shares


def blobs(shares, seed=0, n=1500, apart=4.0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(shares), n, p=shares)
    X = rng.normal(size=(n, 6)) + apart / 2**0.5 * np.eye(6)[truth]
    return pd.DataFrame(X).rename(columns="x{}".format), np.array(list("abcdef"))[truth]


def label(X, truth, rows, **options):
    given = np.isin(np.arange(len(X)), rows)
    found = tritrain.label(X.assign(y=np.where(given, truth, None)), "y", **options)
    answers = found.table[~given]
    return found, answers.assign(right=answers.y_predicted == truth[~given])


def holds(interval, value):
    return interval["low"] <= value <= interval["high"]


def says(found, words):
    return any(words in note for note in found.summary["notes"])


def test_half_and_half_labels_do_not_make_a_rare_class_common():
    X, truth = blobs([0.96, 0.04], apart=2.5)
    rows = [*np.flatnonzero(truth == "a")[::50][:25], *np.flatnonzero(truth == "b")[:25]]
    found, answers = label(X, truth, rows)
    summary, named = found.summary, answers[answers.y_predicted == "b"]
    # Taking the classes for equally common would name about 11% of the rows.
    assert len(named) < 0.05 * len(X)
    assert not np.any(named.y_confidence >= 0.9)
    assert holds(summary["counts"]["b"], np.sum(truth == "b"))
    assert holds(summary["accuracy"], answers.right.mean())
    assert (summary["sampling"], summary["rare"]) == ("per class", ["b"])
    assert summary["baseline"] == summary["counts"]["a"]["estimate"] / len(X)


def test_a_rare_class_leads_the_summary(command):
    X, truth = blobs([0.94, 0.06])
    X.assign(y=np.where(np.arange(len(X)) < 200, truth, None)).to_csv("t.csv", index=False)
    text = " ".join(command("label t.csv --target y").out.split())
    places = [text.index(words) for words in ("'b' is rare", "(recall)", "should be right")]
    assert places == sorted(places)
    assert "Always answering 'a' would be right for 9" in text


def test_the_obvious_rows_vouch_for_nothing_else():
    X, truth = blobs([0.5, 0.5], apart=1.5)
    margin = np.where(truth == "a", 1, -1) * (X.x0 - X.x1)
    found, answers = label(X, truth, np.flatnonzero(margin > np.quantile(margin, 2 / 3))[::10])
    assert (found.summary["accuracy"], found.summary["counts"]) == (None, {})
    assert answers.right[answers.y_confidence >= 0.9].mean() > 0.87


def test_the_top_of_a_sorted_file_is_doubted_by_predict_too():
    X, truth = blobs([0.5, 0.5])
    order = np.argsort(X.x5.to_numpy())
    found, answers = label(X.iloc[order].reset_index(drop=True), truth[order], np.arange(50))
    assert answers.y_confidence.max() < 0.9
    later = tritrain.predict(found.model, X).summary
    assert later["expected_accuracy"] is None
    assert found.summary["doubts"][0] in later["notes"]


@pytest.mark.parametrize("change", ["date", "noise"])
def test_near_copies_count_once(change):
    X, truth = blobs([0.5, 0.5], apart=1.0)
    X, truth = (
        pd.concat([X, X[:30], X[:30]], ignore_index=True),
        np.r_[truth, truth[:30], truth[:30]],
    )
    rows, rng = np.r_[:30, 1500:1560], np.random.default_rng(1)
    if change == "noise":
        X *= 1 + 0.01 * rng.normal(size=X.shape)
    else:
        X["exported"] = pd.Timestamp("2025-01-31") + pd.to_timedelta(
            rng.integers(90, size=len(X)), "D"
        )
    found, answers = label(X, truth, rows)
    assert says(found, "60 labeled rows are near copies")
    assert holds(found.summary["accuracy"], answers.right.mean())
    assert found.summary["accuracy"]["estimate"] < 0.8  # The best rule has Φ(0.5), 69%.


def test_rows_of_one_person_share_a_fold():
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(100), 3)
    table = pd.DataFrame(rng.normal(size=(100, 8))[person] + 0.3 * rng.normal(size=(300, 8)))
    table["email"] = [f"person{number}@example.org" for number in person]
    table["y"] = rng.choice(["a", "b"], 100)[person]
    assert holds(tritrain.label(table, "y").summary["accuracy"], 0.5)


def test_a_class_that_was_left_out_is_noticed_and_doubted():
    X, truth = blobs([0.4, 0.35, 0.25], apart=6)
    found, answers = label(X, truth, np.flatnonzero(truth != "c")[::22])
    assert says(found, "Part of the table has no label")
    is_left_out = truth[answers.index] == "c"
    assert np.mean(answers.y_confidence[is_left_out] >= 0.9) < 0.05
    assert np.mean(answers.y_confidence[~is_left_out] >= 0.9) > 0.5


def test_an_audit_gives_an_estimate_where_the_other_labels_cannot():
    X, truth = blobs([0.5, 0.5], apart=2)
    order = np.argsort(X.x5.to_numpy())
    X, truth = X.iloc[order].reset_index(drop=True), pd.Series(truth[order])
    labeler = tritrain.Labeler(X.assign(y=truth[:200]), "y")
    labeler.set_labels(truth[labeler.suggest(60, audit=True).index])
    found = labeler.result()
    right = (found.table.y_predicted == truth)[found.table.y.isna()]
    assert holds(found.summary["accuracy"], right.mean())


def test_suggested_labels_give_precision_and_recall_also_without_a_labeler():
    X, truth = blobs([0.7, 0.3], apart=3)
    table = X.assign(y=None)
    for _ in range(5):
        rows = tritrain.suggest(table, "y", 10).index
        table.loc[rows, "y"] = truth[rows]
    found = tritrain.label(table, "y")
    named, scores = (found.table.y_predicted == "b").to_numpy(), found.summary["per_class"]["b"]
    assert scores["precision"] == pytest.approx(np.mean(truth[named] == "b"), abs=0.12)
    assert scores["recall"] == pytest.approx(np.mean(named[truth == "b"]), abs=0.12)
    assert holds(found.summary["counts"]["b"], np.sum(truth == "b"))


def test_labels_that_may_not_vouch_leave_the_tested_ones_as_they_were():
    X, truth = blobs([0.5, 0.5], apart=2)
    labeler = tritrain.Labeler(X.assign(y=pd.Series(truth[:60])), "y")
    labeler.set_labels(
        pd.Series(truth)[X.x0.nlargest(100).index.difference(range(60))], vouch=False
    )
    confusion = labeler.result().summary["confusion"]
    assert sum(sum(answers.values()) for answers in confusion.values()) == 60


def test_predict_notices_a_new_class_and_far_rows_and_nothing_else(caplog):
    X, truth = blobs([0.45, 0.4, 0.15], n=3000)
    old, new = X[:2000][truth[:2000] != "c"], X[2000:]
    found, _ = label(old.reset_index(drop=True), truth[old.index], np.arange(100))
    is_known = truth[2000:] != "c"
    same, grown = (tritrain.predict(found.model, rows) for rows in (new[is_known], new))
    assert same.summary["notes"] == []
    assert holds(
        same.summary["expected_accuracy"], np.mean(same.table.y_predicted == truth[2000:][is_known])
    )
    assert "may hold a new class" in grown.summary["notes"][-1]
    assert holds(
        grown.summary["expected_accuracy"], np.mean(grown.table.y_predicted == truth[2000:])
    )

    far = new[is_known][:50].assign(x3=9, x4=-9, x5=9)
    assert tritrain.predict(found.model, far).summary["unlike"] == 50
    assert found.model.predict_proba(far).max() < 0.75
    assert "unlike anything labeled" in caplog.text


def test_the_confusion_table_keeps_the_worst_of_many_classes():
    rng = np.random.default_rng(0)
    truth = rng.choice(16, 1500, p=np.r_[[1 / 15] * 14, [1 / 30] * 2])
    X = pd.DataFrame(6 * np.eye(16)[np.minimum(truth, 14)] + rng.normal(size=(1500, 16)))
    found, _ = label(X, np.array([f"kind {code:02}" for code in truth]), np.arange(300))
    table = found.report().split('class="confusion')[1].split("</table>")[0]
    assert ("kind 14" in table, "kind 15" in table, table.count("<tr>")) == (True, True, 14)


def test_corrections_of_one_class_do_not_draw_the_others_to_it():
    X, truth = blobs([0.5, 0.5], apart=1.5)
    labeler = tritrain.Labeler(X.assign(y=pd.Series(truth[:40])), "y")
    before = labeler.result().table.y_predicted
    missed = np.flatnonzero((before != truth) & (truth == "b"))[:80]
    labeler.set_labels(dict.fromkeys(missed, "b"), vouch=False)
    is_right = (labeler.result().table.y_predicted == truth).drop(missed)
    assert is_right.mean() > (before == truth).drop(missed).mean() - 0.03


def test_random_rows_among_labels_picked_by_class_speak_of_the_shares():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 30)
    scores = expit(rng.normal(2 * np.append(labels, rng.random(500) < 0.35) - 1))
    held_out, unlabeled = np.split(np.column_stack([1 - scores, scores]), [60])
    picked, drawn = (
        fit_shares(
            held_out, labels, np.arange(60) < n, unlabeled, Calibration.fit(held_out, labels)
        )
        for n in (0, 25)
    )
    # None of 25 random rows is of the class, which rules out a share of 12% or more.
    assert np.median(drawn.draws[:, 1]) < 0.12 < np.median(picked.draws[:, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_labels_of_a_rare_class_in_tight_spots_are_no_copies(seed):
    X, truth = blobs([0.96, 0.04], seed)
    is_rare = truth == "b"
    spots = X[is_rare].to_numpy()[np.arange(is_rare.sum()) % 8]
    X[is_rare] = spots + np.random.default_rng(seed).normal(0, 0.1, spots.shape)
    rows = [*np.flatnonzero(is_rare)[:25], *np.flatnonzero(~is_rare)[:25]]
    summary = label(X, truth, rows)[0].summary
    assert sum(summary["confusion"]["b"].values()) == 25


def test_many_classes_of_one_label_suggest_others_with_none():
    labels = np.append(np.arange(25), np.arange(25) % 5 + 25)
    sure = np.eye(30)[labels]
    # Good and Turing: half of the labels are alone in their class, so half of the rows are new.
    assert 0.4 < Calibration.fit(sure, labels).reserve < 0.55


@pytest.mark.parametrize("seed", [11, 12, 13])
def test_known_positives_that_are_hard_to_tell_give_no_sure_ones(seed):
    X, truth = blobs([0.96, 0.04], seed, apart=1.3)
    labeler, rows = tritrain.Labeler(X, "y"), np.flatnonzero(truth == "b")[:25]
    for _ in range(3):
        labeler.set_labels(dict(zip(rows, truth[rows], strict=True)))
        rows = np.append(rows, labeler.suggest(10).index)
    answers = label(X, truth, rows)[1]
    assert answers.y_confidence[answers.y_predicted == "b"].lt(0.9).all()
