"""Whether more amounts still pay."""

import numpy as np

from tritrain.learners.blas import one_blas_thread
from tritrain.targets import UNLABELED
from tritrain.trust.amounts.fit import AmountFit
from tritrain.trust.payoff import PROBED_ROWS


@one_blas_thread()
def error_saved_by_doubling(fit: AmountFit) -> float:
    """The share of the error that would go.

    What the last doubling changed is the variance that is left, and the next one halves that.
    """
    labeled = np.flatnonzero(fit.codes != UNLABELED)
    halves = [labeled[np.argsort(fit.codes[labeled], kind="stable")][start::2] for start in (0, 1)]
    probe = fit.rows.take(np.random.default_rng(0).permutation(len(fit.rows))[:PROBED_ROWS])
    answers, changed, missed = fit.probabilities(probe), 0.0, 0.0
    for half in halves:
        other = fit.hiding(half)
        changed += np.abs(other.probabilities(probe) - answers).mean()
        missed += np.abs(other.probabilities(fit.rows.take(half))[:, 0] - fit.amounts[half]).mean()
    share = min(changed**2 / max(missed**2 - changed**2, changed**2, 1e-300), 1)
    return float(1 - np.sqrt(1 - share / 2))
