import numpy as np
from numpy.testing import assert_allclose

from tritrain.methods.trio.class_weights import caution, correction


def test_caution_needs_few_labels_a_faint_signal_and_a_majority():
    labels = np.repeat([0, 1], [15, 5])
    guess = np.tile([0.75, 0.25], (20, 1))
    common, rare = caution(guess, labels)
    assert common > 2
    assert rare == 1
    assert_allclose(caution(np.eye(2)[labels], labels), 1)
    assert_allclose(caution(guess, np.arange(20) % 2), 1)
    assert_allclose(caution(np.tile(guess, (25, 1)), np.tile(labels, 25)), 1)


def test_correction_raises_a_class_that_is_answered_too_seldom():
    opinion = np.eye(2)[np.repeat([0, 1], [90, 10])]
    common, rare = correction(opinion, np.array([0.7, 0.3]), np.array([30, 20]))
    assert common < 1 < rare
    # The labels were picked, if they have more of the class than the table seems to.
    assert_allclose(correction(opinion, np.array([0.95, 0.05]), np.array([30, 20])), 1)
