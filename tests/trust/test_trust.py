"""The whole assessment, on tables that the tests make."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.features.rows import Rows
from tritrain.learners import threads
from tritrain.methods.core.base import SemiSupervisedClassifier
from tritrain.methods.core.task import Result
from tritrain.methods.registry import DEFAULT_METHOD, METHODS, make_method
from tritrain.trust.assessment import assess as assess_fit
from tritrain.trust.fit import Fit
from tritrain.trust.support import place


@dataclass(frozen=True)
class Centroids:
    centers: np.ndarray

    def probabilities(self, rows):
        squared = ((rows.matrix[:, None] - self.centers) ** 2).sum(axis=2)
        odds = np.exp(-np.minimum(squared - squared.min(axis=1, keepdims=True), 50))
        return odds / odds.sum(axis=1, keepdims=True)


class NearestMean(SemiSupervisedClassifier):
    """Quick enough to run hundreds of times. `blind` names the fit that ignores column 0."""

    def __init__(self, blind=None, unlabeled="auto", random_state=None):
        self.blind, self.unlabeled, self.random_state = blind, unlabeled, random_state
        self.categorical_features, self.max_iter, self.n_jobs = None, 0, None

    def _learn(self, task):
        members = np.eye(task.n_classes)[task.labeled.labels]
        centers = members.T @ task.labeled_rows.matrix / np.maximum(members.sum(axis=0), 1)[:, None]
        if self.blind == ("with" if len(task.unlabeled) else "without"):
            centers[:, 0] = 0
        return Result(Centroids(centers), 0, "max_iter")


def blobs(seed, n=600, apart=2.0, share=0.5):
    rng = np.random.default_rng(seed)
    truth = (rng.random(n) < share).astype(int)
    X = rng.normal(size=(n, 4))
    X[:, 0] += apart * (truth - 0.5)
    return X, truth


def fit_and_assess(method, X, codes, classes, schema=None, **options):
    return assess_fit(
        Fit(method, Rows.fit(X, None, schema), codes, tuple(classes), schema), **options
    )


def assess(X, truth, labeled, estimator=None, **options):
    codes = np.full(len(truth), -1)
    codes[labeled] = truth[labeled]
    classes = [f"class {code}" for code in range(codes.max() + 1)]
    found = fit_and_assess(estimator or NearestMean(), X, codes, classes, **options)
    right = (found.probabilities.argmax(axis=1) == truth)[codes < 0]
    return found, right.mean() if len(right) else None


def says(found, words):
    return any(words in note for note in found.notes)


def test_the_interval_and_the_confidence_are_honest_on_random_labels():
    tables = [blobs(seed, apart=1 + seed % 3) for seed in range(60)]
    runs = [assess(X, truth, np.arange(0, 600, 12)) for X, truth in tables]
    runs = [(found, true) for found, true in runs if found.figures.accuracy]
    assert len(runs) >= 0.95 * len(tables)
    assert (
        np.mean([f.figures.accuracy.low <= true <= f.figures.accuracy.high for f, true in runs])
        >= 0.9
    )
    assert np.mean([f.figures.accuracy.high - f.figures.accuracy.low for f, _ in runs]) < 0.27
    assert abs(np.mean([f.probabilities.max(axis=1).mean() - true for f, true in runs])) < 0.03
    assert np.mean([f.sampling == "random" for f, _ in runs]) >= 0.95
    assert all(f.verdict.word == "cannot tell" for f, _ in runs)  # The two fits are the same.


def test_labels_near_the_boundary_are_corrected_for():
    errors, plain_errors = [], []
    for seed in range(15):
        X, truth = blobs(seed, apart=3)
        found, true = assess(X, truth, np.r_[:600:30, np.argsort(abs(X[:, 0]))[:120:3]])
        assert found.sampling == "selected"
        assert says(found, "no random sample")
        assert found.figures.per_class[0].recall == pytest.approx(0.93, abs=0.07)  # Φ(1.5)
        errors.append(found.figures.accuracy.estimate - true)
        plain_errors.append(found.figures.confusion.trace() / found.figures.confusion.sum() - true)
    assert np.mean(plain_errors) < -0.1
    assert abs(np.mean(errors)) < 0.05


def test_equal_numbers_of_labels_for_unequal_classes_are_noticed():
    X, truth = blobs(0, apart=3, share=0.1)
    labeled = np.concatenate([np.flatnonzero(truth == code)[:20] for code in (0, 1)])
    found, true = assess(X, truth, labeled)
    assert found.sampling == "per class"
    assert found.figures.accuracy.low < true < found.figures.accuracy.high
    rows = found.figures.counts[1]
    assert rows.low <= truth.sum() <= rows.high < 150  # The labels' shares would make it 300.
    assert found.figures.per_class[1].recall == found.figures.confusion[1, 1] / 20


@pytest.mark.parametrize(("sorted_by", "sampling"), [("column", "apart"), ("class", "block")])
def test_the_top_of_a_sorted_file_gets_no_estimate(sorted_by, sampling):
    X, truth = blobs(1, share=0.85)
    order = np.argsort(X[:, 1] if sorted_by == "column" else truth, kind="stable")
    found, _ = assess(X[order], truth[order], np.arange(np.sum(truth == 0) + 30))
    assert (found.sampling, found.figures.accuracy, found.figures.coverage) == (sampling, None, ())
    assert found.verdict.gap is None
    assert says(found, "sorted file")


def test_the_top_of_a_shuffled_file_is_a_random_sample():
    assert assess(*blobs(2), np.arange(60))[0].sampling == "random"


@pytest.mark.parametrize("has_label", [True, False])
def test_one_row_that_fills_much_of_the_table_is_doubted_only_if_it_has_no_label(has_label):
    X, truth = blobs(0, n=900)
    is_copy = np.arange(900) % 3 == 0
    X[is_copy], truth[is_copy] = 1.5, 1
    labeled = np.random.default_rng(0).permutation(np.flatnonzero(has_label | ~is_copy))[:90]
    assert (assess(X, truth, labeled)[0].sampling == "random") == has_label


def test_a_table_of_many_duplicates_is_still_a_random_sample():
    X, truth = blobs(3, n=80)
    copies = np.random.default_rng(0).integers(80, size=800)
    found, _ = assess(X[copies], truth[copies], np.arange(100), make_method("propagation"))
    assert found.sampling == "random"


@pytest.mark.parametrize("tie", ["duplicates", "near copies", "groups"])
def test_rows_that_belong_together_cannot_vouch_for_each_other(tie):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    X, truth = rng.normal(size=(60, 4))[groups], rng.integers(2, size=60)[groups]
    tree, everything = make_method("tri"), np.arange(300)
    if tie == "groups":
        X = X + rng.normal(scale=0.2, size=X.shape)
        assert assess(X, truth, everything, tree)[0].figures.accuracy.estimate > 0.7
    if tie == "near copies":
        X = X + rng.normal(scale=1e-3, size=X.shape)
    found, _ = assess(X, truth, everything, tree, groups=groups if tie == "groups" else None)
    assert found.figures.accuracy.low < 0.5 < found.figures.accuracy.high
    assert (
        found.figures.accuracy.high - found.figures.accuracy.low > 0.22
    )  # That of 60 rows, not of 300.


def test_no_fit_sees_a_held_out_label_and_a_supervised_fit_sees_no_other_row():
    fits = []

    class Spy(NearestMean):
        def _learn(self, task):
            kinds = task.rows.levels[-1]
            fits.append((len(task.rows), len(task.labeled), kinds))
            return super()._learn(task)

    X, truth = blobs(0, n=200)
    frame = pd.DataFrame(X).assign(kind=["a", "b"] * 98 + ["c"] * 4)
    options = ColumnOptions(categorical=("kind",))
    schema, frame, _ = infer_and_parse(frame.rename(columns=str), None, None, options)
    assess(frame, truth, np.arange(40), Spy(blind="without"), schema=schema)
    assert fits == [*[(200, 36, 3)] * 10, (200, 40, 3), (40, 40, 2), *[(36, 36, 2)] * 10]


@pytest.mark.parametrize(("apart", "n_fits"), [(20, 5), (1, 5 + 2)])
def test_the_fit_without_unlabeled_rows_is_tested_no_more_than_it_needs(apart, n_fits):
    X, truth = blobs(1, n=3000, apart=apart)
    done = []
    method = make_method("tri") if apart == 1 else NearestMean()
    found, _ = assess(X, truth, np.arange(1000), method, progress=lambda *steps: done.append(steps))
    assert len(done) - 1 == n_fits
    assert found.verdict.low < found.verdict.gap < found.verdict.high


def test_unlabeled_rows_that_help_are_credited():
    found, _ = assess(*blobs(0, apart=4), np.arange(60), NearestMean("without"), fall_back=True)
    assert found.verdict.word == "helped"
    assert 0.25 < found.verdict.gap < 0.6


def test_unlabeled_rows_that_hurt_are_left_out_only_on_request():
    X, truth = blobs(0, apart=4)
    kept, kept_true = assess(X, truth, np.arange(60), NearestMean("with"))
    found, true = assess(X, truth, np.arange(60), NearestMean("with"), fall_back=True)
    assert kept.verdict.word == found.verdict.word == "hurt"
    assert kept_true < 0.6 < 0.95 < true
    assert found.figures.accuracy.low < true < found.figures.accuracy.high
    assert says(found, "left out")
    assert not says(kept, "left out")
    vouched = place(found.rows, found.outlook.support).vouched
    for raw in (
        found.fit.probabilities(Rows.fit(X)),
        found.fit.result.model.probabilities(found.rows),
    ):
        np.testing.assert_array_equal(found.calibration.apply(raw, vouched), found.probabilities)


def test_flipped_labels_are_listed_by_their_row():
    X, truth = blobs(0, apart=4)
    given, flipped = truth.copy(), np.arange(0, 600, 30)
    given[flipped] ^= 1
    suspects = assess(X, given, np.arange(0, 600, 3))[0].suspects
    caught = [suspect for suspect in suspects if suspect.row in flipped]
    assert len(caught) >= max(10, 0.8 * len(suspects))
    assert all((s.given, s.likelier) == (given[s.row], truth[s.row]) for s in caught)


def test_a_class_that_is_never_predicted_is_named():
    X, truth = blobs(0, apart=0, share=0.15)
    found, _ = assess(X, truth, np.arange(60), make_method("tri", {"estimator": DummyClassifier()}))
    assert says(found, 'vanished from the predictions: "class 1"')
    assert not says(assess(*blobs(0), np.arange(60))[0], "vanished")


@pytest.mark.parametrize(
    ("method", "settings", "reason"),
    [("tri", {"max_iter": 0}, "no round"), ("decorate", {"max_iter": 3}, "never does")],
)
def test_it_says_why_no_pseudo_label_was_taken(method, settings, reason):
    found, _ = assess(*blobs(0, n=100), np.arange(20), make_method(method, settings))
    assert says(found, "No pseudo-label was taken")
    assert says(found, reason)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("codes", [[0, -1, 1, -1], [0, 0, 1, -1]])
def test_four_rows_get_labels_and_modest_confidence_but_no_estimate(method, codes):
    X = pd.DataFrame({"x": [0, 0.1, 1, 1.1]})
    found = fit_and_assess(make_method(method), X, np.array(codes), ["a", "b"])
    assert (found.figures.accuracy, found.verdict.word, found.suspects) == (None, "cannot tell", ())
    assert says(found, "too few labels")
    assert found.probabilities.max() < 0.9
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("n_groups", [1, 3])
def test_a_few_groups_are_too_few(n_groups):
    found, _ = assess(*blobs(0), np.arange(60), groups=np.arange(600) % n_groups)
    assert found.figures.accuracy is None
    assert says(found, f"which leaves {n_groups}")


def test_a_fully_labeled_table_gets_an_estimate_for_new_rows():
    found, _ = assess(*blobs(0, n=3000), np.arange(3000))
    assert (
        found.figures.accuracy.low < 0.841 < found.figures.accuracy.high
    )  # The best possible, Φ(1).
    assert found.figures.accuracy.high - found.figures.accuracy.low < 0.04
    assert found.verdict.gap is None
    assert says(found, "No row is unlabeled")


def test_a_hundred_classes_some_with_one_label():
    rng = np.random.default_rng(0)
    truth = np.concatenate([np.arange(100), rng.integers(100, size=700)])
    X = 3 * rng.normal(size=(100, 6))[truth] + rng.normal(size=(800, 6))
    found, true = assess(X, truth, np.arange(300))
    assert min(score.labels for score in found.figures.per_class) == 1
    assert found.figures.accuracy.estimate == pytest.approx(true, abs=0.1)


def test_the_default_method_is_repeatable_and_reports_its_progress():
    X, truth = blobs(0, n=200)
    estimator, steps = make_method(DEFAULT_METHOD), []
    first, true = assess(X, truth, np.arange(30), estimator, progress=lambda *s: steps.append(s))
    again, _ = assess(X, truth, np.arange(30), estimator)
    np.testing.assert_array_equal(first.probabilities, again.probabilities)
    assert (first.figures.accuracy, first.verdict) == (again.figures.accuracy, again.verdict)
    assert first.figures.accuracy.low < true < first.figures.accuracy.high
    assert steps == [(done, 20) for done in [*range(1, 21), 20]]
    assert not hasattr(estimator, "model_")


@pytest.mark.parametrize("method", ["trio", "tri"])
def test_the_number_of_cores_changes_no_figure(monkeypatch, method):
    X, truth = blobs(0, apart=2)
    found = []
    for n_cores in (1, 4):
        monkeypatch.setattr(threads, "usable_cores", lambda n=n_cores: n)
        found.append(assess(X, truth, np.arange(0, len(X), 10), make_method(method))[0])
    np.testing.assert_array_equal(found[0].probabilities, found[1].probabilities)
    assert found[0].figures.accuracy == found[1].figures.accuracy
    assert found[0].verdict == found[1].verdict
