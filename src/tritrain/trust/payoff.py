"""Whether more labels still pay: what the next as many would add to the accuracy.

The accuracy of a few labels is too uncertain for its own trend to tell. Steadier is how many
answers still change between half of the labels and all of them.
"""

from collections.abc import Callable

import numpy as np

from tritrain.learners.blas import one_blas_thread
from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit

PROBED_ROWS = 1_000
_GAIN_PER_CHANGE = 0.3  # As `benchmarks/page.py payoff` measures it.


def _likeliest(probabilities: np.ndarray) -> np.ndarray:
    return probabilities.argmax(axis=1, keepdims=True)


@one_blas_thread()
def gain_from_doubling(fit: Fit, decide: Callable[[np.ndarray], np.ndarray] = _likeliest) -> float:
    """`decide` turns probabilities into a row of answers for each row."""
    rng = np.random.default_rng(0)
    probe = fit.rows.take(rng.permutation(np.flatnonzero(fit.codes == UNLABELED))[:PROBED_ROWS])
    if not len(probe):
        return 0.0
    labeled = rng.permutation(np.flatnonzero(fit.codes != UNLABELED))
    by_class = labeled[np.argsort(fit.codes[labeled], kind="stable")]
    answers = decide(fit.probabilities(probe))
    changed = [
        (decide(fit.hiding(by_class[start::2]).probabilities(probe)) != answers).any(axis=1)
        for start in (0, 1)
    ]
    return _GAIN_PER_CHANGE * float(np.mean(changed))
