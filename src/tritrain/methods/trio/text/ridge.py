"""The fit to the given labels: ridge regression on the views that the evidence favors."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.views import MEANING, TERMS, TOPICS
from tritrain.learners.evidence import evidence
from tritrain.learners.softmax import softmax
from tritrain.methods.trio.text.member import Scorer, Views
from tritrain.methods.trio.text.pool import Mix, primal, products

# Each candidate's kernel is the mean of those of its views that the column has.
CANDIDATES = [(MEANING, TOPICS, TERMS), (MEANING, TERMS), (MEANING,), (TOPICS,), (TERMS,)]
NAME_WEIGHTS = {0.0: 0.0, 0.5: -0.5, 1.0: -0.5, 2.0: -0.5}  # Each with its prior's logarithm.

_TRUST = 0.35
_DOUBT_PER_LONE_LABEL = 0.25
_INTERCEPT = 0.1


@dataclass(frozen=True)
class Ridge:
    scorer: Scorer
    held_out: np.ndarray
    terms_alone: float  # How far the labels hang on particular words, and not on topics.


def fit_ridge(views: Views, targets: np.ndarray, names: Scorer | None, n_tested: int) -> Ridge:
    """The labels correct what the names say. The first rows get held-out answers."""
    noise = 0.3 + targets.shape[1] / 50  # Many classes have few labels each.
    kernels = {name: products(view[:n_tested]) for name, view in views.items()}
    name_weights = {0.0: 0.0} if names is None else NAME_WEIGHTS
    prior_mean = np.zeros_like(targets) if names is None else names(views)

    def inverse(mix: Mix) -> np.ndarray:
        kernel = sum(share * kernels[name] for name, share in mix.items())
        return np.linalg.inv(kernel + _INTERCEPT + noise * np.eye(n_tested))

    def leave_one_out(inverse: np.ndarray, name_weight: float) -> np.ndarray:
        residuals = (targets - name_weight * prior_mean)[:n_tested]
        coefficients = inverse @ (residuals - residuals.mean(axis=0))
        return targets[:n_tested] - coefficients / inverse.diagonal()[:, None]

    present = dict.fromkeys(tuple(n for n in each if n in views) for each in CANDIDATES)
    mixes = [dict.fromkeys(each, 1 / len(each)) for each in present if each]
    answers = [leave_one_out(each, w) for each in map(inverse, mixes) for w in name_weights]
    merits = _TRUST * evidence(np.array(answers), targets[:n_tested].argmax(axis=1))
    # The evidence is silent on classes of one label, which words serve far worse than meaning.
    n_lone = np.count_nonzero(targets.sum(axis=0) == 1)
    priors = [
        0 if set(each) == {MEANING} else (set(each) == {TOPICS}) - _DOUBT_PER_LONE_LABEL * n_lone
        for each in mixes
    ]
    log_priors = np.add.outer(priors, list(name_weights.values()))
    weights = softmax(merits + log_priors.ravel()).reshape(log_priors.shape)
    shares, name_weight = weights.sum(axis=1), float(weights.sum(axis=0) @ list(name_weights))
    mix = {name: float(shares @ [each.get(name, 0) for each in mixes]) for name in views}

    residuals, solver = targets - name_weight * prior_mean, inverse(mix)
    mean = residuals.mean(axis=0)
    if len(targets) == n_tested:
        coefficients = solver @ (residuals - mean)
    else:
        coefficients = _solve_by_steps(views, mix, noise, residuals - mean)
    scorer = primal(views, mix, coefficients, mean + _INTERCEPT * coefficients.sum(axis=0))
    if names is not None:
        scorer = names.scaled(name_weight) + scorer
    terms_alone = float(shares @ [set(each) == {TERMS} for each in mixes])
    return Ridge(scorer, leave_one_out(solver, name_weight), terms_alone)


def _solve_by_steps(views: Views, mix: Mix, noise: float, targets: np.ndarray) -> np.ndarray:
    """Conjugate gradients, which need no kernel matrix, for any number of labels."""
    from scipy.sparse.linalg import LinearOperator, cg

    def apply(flat: np.ndarray) -> np.ndarray:
        values = flat.reshape(targets.shape)
        fitted = primal(views, mix, values, _INTERCEPT * values.sum(axis=0))(views)
        return (fitted + noise * values).ravel()

    operator = LinearOperator((targets.size, targets.size), apply, dtype=float)
    return cg(operator, targets.ravel(), rtol=1e-3, maxiter=200)[0].reshape(targets.shape)
