"""Multi-task tri-training: its offers, its third head, and its network's gradients."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.special import log_softmax
from sklearn.datasets import load_wine, make_circles

from tritrain import MultiTaskTriTrainingClassifier
from tritrain.learners.network import Layers, gradients
from tritrain.methods.tri_training.multi_task import offers, round_labels

X, TRUTH = load_wine(return_X_y=True)
Y = np.where(np.arange(len(X)) % 6 == 0, TRUTH, -1)


def test_a_head_is_offered_what_the_others_agree_on_if_one_is_sure():
    # Each head's probability of class 1, for four rows.
    ones = np.array([[0.95, 0.2, 0.9, 0.95], [0.6, 0.05, 0.9, 0.05], [0.7, 0.99, 0.9, 0.6]])
    found = offers(np.stack([1 - ones, ones], axis=2), 0.9)
    assert found.tolist() == [[-1, -1, -1, -1], [1, -1, -1, 1], [1, 0, -1, -1]]


def test_the_third_head_learns_from_its_offer_alone_if_it_has_one():
    given = np.array([0, 1])
    assert round_labels(given, np.array([[1], [-1], [1]])).tolist() == [
        [0, 1, 1],
        [0, 1, -1],
        [-1, -1, 1],
    ]
    assert round_labels(given, np.array([[1], [-1], [-1]]))[2].tolist() == [0, 1, -1]


def test_the_gradients_are_those_of_the_loss():
    rng = np.random.default_rng(0)
    points, flat = rng.normal(size=(7, 2)), rng.normal(size=3 * 4 + 3 * 5 * 3)
    targets = (rng.integers(-1, 3, (3, 7, 1)) == np.arange(3)) / 7

    def layers(flat):
        return Layers(flat[:12].reshape(3, 4), flat[12:].reshape(3, 5, 3))

    def loss(flat):
        hidden, heads = layers(flat)
        scores = np.maximum(points @ hidden[:2] + hidden[2], 0) @ heads[:, :4] + heads[:, 4:]
        overlap = np.sum((heads[0, :4].T @ heads[1, :4]) ** 2)
        decay = (np.sum(hidden[:2] ** 2) + np.sum(heads[:, :4] ** 2)) / 2
        return -np.sum(targets * log_softmax(scores, axis=2)) + 0.3 * overlap + 0.01 * decay

    found = np.concatenate([part.ravel() for part in gradients(layers(flat), points, targets, 0.3)])
    assert_allclose(found, approx_fprime(flat, loss), atol=1e-5)


def test_the_penalty_keeps_the_first_two_heads_apart():
    def overlap(**settings):
        model = MultiTaskTriTrainingClassifier(random_state=0, **settings).fit(X, Y)
        first, second, _ = model.model_.members
        assert first.hidden is second.hidden
        return np.sum((first.head[:-1].T @ second.head[:-1]) ** 2)

    assert overlap() < overlap(orthogonality=0) / 4


def test_heads_that_are_never_sure_stay_as_the_labels_left_them():
    model = MultiTaskTriTrainingClassifier(threshold=1, random_state=0).fit(X, Y)
    supervised = MultiTaskTriTrainingClassifier(max_iter=0, random_state=0).fit(X, Y)
    assert (model.n_iter_, model.termination_condition_) == (1, "no_change")
    assert_allclose(model.predict_proba(X), supervised.predict_proba(X))


def test_it_learns_a_ring_from_more_labels_than_a_batch_holds():
    points, truth = make_circles(900, noise=0.08, factor=0.4, random_state=0)
    y = np.where(np.arange(900) < 300, truth, -1)
    assert MultiTaskTriTrainingClassifier(random_state=0).fit(points, y).score(points, truth) > 0.98
