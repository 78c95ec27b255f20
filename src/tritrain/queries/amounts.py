"""Which amounts to ask for: those that would tell a Gaussian process most about the others."""

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.linear.gaussian_process import likeliest_variances, smooth_kernel
from tritrain.methods.amounts.trio.basis import Basis
from tritrain.methods.amounts.trio.outliers import fenced
from tritrain.methods.amounts.trio.scale import Scale
from tritrain.methods.core.task import Sample
from tritrain.queries.informative import NOISE, choose_queries
from tritrain.trust.amounts.fit import AmountFit

_FEWEST_LABELS, _MOST_LABELS = 5, 300
_LEAST_NOISE = 0.05


def choose_amount_queries(fit: AmountFit, n: int, rng: np.random.Generator) -> np.ndarray:
    """Positions of up to `n` unlabeled rows, best first."""
    labeled = rng.permutation(np.flatnonzero(~np.isnan(fit.amounts)))[:_MOST_LABELS]
    if len(labeled) < _FEWEST_LABELS:
        return choose_queries(fit, n, rng, lambda answers, _: np.ones(len(answers)))
    amounts = fenced(fit.amounts[labeled])
    basis, scale = Basis.fit(fit.rows, Sample(labeled, amounts)), Scale.candidates(amounts)[-1]
    inputs, prior = basis(fit.rows.take(labeled)), basis.prior(fit.rows)
    sizes = likeliest_variances(inputs, scale.scores(amounts), prior)[0]

    def kernel_of(rows: Rows, n_first: int) -> np.ndarray:
        every = basis(rows)
        first = every.take(slice(n_first))
        kernel = sizes.smooth * smooth_kernel(sizes.stretched(first), sizes.stretched(every))
        kernel += sizes.linear_kernel(first, every)
        return kernel * (NOISE / max(sizes.noise, _LEAST_NOISE))

    def doubt_of(answers: np.ndarray, _: int) -> np.ndarray:
        """Where amounts are skewed, the large ones have the large errors."""
        if scale.pole is None:
            return np.ones(len(answers))
        return answers[:, 0].clip(amounts.min(), amounts.max()) - scale.pole

    return choose_queries(fit, n, rng, doubt_of, kernel_of)
