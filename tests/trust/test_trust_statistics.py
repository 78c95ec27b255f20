"""The parts of an assessment, against worked examples and known distributions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax

from tritrain.targets.calibration import Calibration
from tritrain.trust.estimates.accuracy import Evidence, effective_size
from tritrain.trust.estimates.classes import (
    ClassScore,
    confusion_counts,
    counted_rates,
    score_classes,
)
from tritrain.trust.estimates.suspects import Suspect, find_suspects
from tritrain.trust.estimates.verdict import Answers, judge
from tritrain.trust.sampling.likeness import connected, distinct_rows


@pytest.mark.parametrize("distortion", [0.4, 1, 2])
def test_the_true_chances_are_recovered_from_distorted_ones(distortion):
    rng = np.random.default_rng(0)
    scores = 1.5 * rng.normal(size=(2000, 3))
    chances, distorted = softmax(scores, axis=1), softmax(distortion * scores, axis=1)
    labels = rng.multinomial(1, chances).argmax(axis=1)
    calibrated = Calibration.fit(distorted, labels).apply(distorted)
    assert abs(calibrated - chances).max(axis=1).mean() < 0.04  # Distorted, over 0.1.


@pytest.mark.parametrize("n_classes", [2, 10])
def test_hard_votes_get_their_accuracy_as_confidence(n_classes):
    labels = np.arange(60) % n_classes
    votes = np.eye(n_classes)[np.where(np.arange(60) < 45, labels, labels - 1)]
    confidence = Calibration.fit(votes, labels).apply(votes).max(axis=1)
    np.testing.assert_allclose(confidence, 0.75, atol=0.03)


@given(arrays(float, (5, 3), elements=st.floats(1e-300, 1)), st.floats(0.05, 55))
def test_calibration_keeps_the_class_and_treats_each_row_alone(odds, temperature):
    odds[0] = [0.4, np.nextafter(0.4, 1), 0.2]
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    calibration = Calibration(temperature, 0.02)
    calibrated = calibration.apply(probabilities)
    np.testing.assert_array_equal(calibrated.argmax(axis=1), probabilities.argmax(axis=1))
    np.testing.assert_array_equal(calibrated[2:3], calibration.apply(probabilities[2:3]))
    np.testing.assert_allclose(calibrated.sum(axis=1), 1)


@pytest.mark.parametrize("fields", [(0.0, 0.1), (np.nan, 0.1), (1.0, -0.1)])
def test_an_impossible_calibration_is_refused(fields):
    with pytest.raises(ValueError, match="out of range"):
        Calibration(*fields).check()


def test_duplicates_and_groups_chain_into_one_unit():
    matrix = np.array([[np.nan, 0.0], [-np.nan, -0.0], [1, 1], [2, 2], [3, 3]])
    units = connected([distinct_rows(matrix), np.array([7, 8, 8, 9, 5])])
    assert units[0] == units[1] == units[2]
    assert len(set(units)) == 3


def test_a_group_is_worth_one_row_if_its_rows_agree_and_all_of_them_if_they_do_not():
    units = np.repeat(np.arange(100), 4)
    assert effective_size(units % 2, units) == pytest.approx(100, rel=0.02)
    assert effective_size(np.ones(400), units) == pytest.approx(100)
    assert effective_size(np.arange(400) % 2, units) == 400


def test_the_estimate_and_its_interval_by_hand():
    # 100 answers promised 0.9 and delivered 0.8. Half of that surprise moves 0.85 to 0.8.
    held_out = np.full(100, 0.9), np.arange(100) < 80, np.arange(100)
    unlabeled = np.repeat([0.75, 0.95], 500)
    found = Evidence(unlabeled, *held_out, np.ones(len(held_out[0]), bool)).accuracy()
    # 1.25 / 100 + 1 / 1000 is one in 74.1. Adding 1.96² rows, half right, gives 0.7852 of 77.9.
    assert (found.estimate, found.low, found.high) == pytest.approx((0.8, 0.694, 0.8764), abs=1e-3)
    corrected = Evidence(unlabeled, *held_out, np.zeros(100, bool))
    assert corrected.accuracy().estimate == pytest.approx(0.85)
    curve = [(point.threshold, point.share, point.accuracy) for point in corrected.coverage()]
    np.testing.assert_allclose(curve, [(0, 1, 0.85), (0.95, 0.5, 0.95)])


def test_thousands_of_held_out_answers_outweigh_an_overconfident_final_model():
    held_out = np.full(27_000, 0.9), np.arange(27_000) % 10 > 0, np.arange(27_000)
    found = Evidence(np.full(20_000, 0.95), *held_out, np.ones(len(held_out[0]), bool)).accuracy()
    assert found.estimate == pytest.approx(0.905)
    assert found.low <= 0.9 < 0.949 < found.high


def test_precision_and_recall_are_given_only_with_enough_rows():
    labels, answers = [0] * 8 + [1] * 3, [0] * 6 + [1] * 2 + [1] * 3
    confusion = confusion_counts(np.array(labels), np.eye(2)[answers])
    assert confusion.tolist() == [[6, 2], [0, 3]]
    assert score_classes(confusion.sum(axis=1), counted_rates(confusion)) == (
        ClassScore(8, 1, 0.75),
        ClassScore(3, 0.6, None),
    )


def test_suspects_come_most_doubtful_first():
    second = np.array([0.1, 0.9, 0.2, 0.98, 0.1, 0.6, 0.1, 0.1, 0.9, 0.9, 0.9])
    labels = np.repeat([0, 1], [8, 3])
    found = find_suspects(np.arange(10, 21), labels, np.column_stack([1 - second, second]))
    assert found == (Suspect(13, 0, 1, 0.98), Suspect(11, 0, 1, 0.9))


def test_a_rare_label_is_not_doubted_for_its_rarity_alone():
    # At 8 labels to 92, odds of 9 to 1 against the rare class are what its prior gives.
    rare = np.array([0.9] * 5 + [0.1, 0.1, 0.005] + [0.02] * 92)
    labels = np.repeat([1, 0], [8, 92])
    found = find_suspects(np.arange(100), labels, np.column_stack([1 - rare, rare]))
    assert [suspect.row for suspect in found] == [7]


def verdicts(noises, n_labels):
    """Two calibrated fits that each see the true score through noise of their own."""
    for seed in range(100):
        rng = np.random.default_rng(seed)
        score = 2.5 * rng.normal(size=n_labels + 1000)
        labels = (score + rng.logistic(size=len(score)) > 0).astype(int)
        fits = []
        for noise in noises:
            seen = score + noise * rng.normal(size=len(score))
            raw = softmax(np.outer(seen, [0, 1]), axis=1)
            calibrated = Calibration.fit(raw[:n_labels], labels[:n_labels]).apply(raw)
            fits.append(Answers(calibrated[:n_labels], calibrated[n_labels:]))
        yield judge(*fits, labels[:n_labels], np.arange(n_labels)).word


def test_the_verdict_finds_a_real_gap_and_seldom_invents_one():
    real, none = list(verdicts((0.5, 2.5), 50)), list(verdicts((1, 1), 50))
    assert real.count("helped") > 50
    assert real.count("hurt") <= 1
    assert none.count("cannot tell") >= 85


def test_distinct_rows_are_numbered_across_blocks(monkeypatch):
    monkeypatch.setattr("tritrain.trust.sampling.likeness._CELLS_AT_ONCE", 10)
    picks = np.random.default_rng(0).integers(4, size=(200, 3))
    numbers = distinct_rows(np.array([0.0, -0.0, np.nan, 2.0])[picks])
    same = picks.clip(1)
    assert np.array_equal(numbers[:, None] == numbers, (same[:, None] == same).all(axis=2))
    assert np.array_equal(np.unique(numbers), np.arange(len(np.unique(same, axis=0))))
