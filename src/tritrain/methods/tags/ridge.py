"""Ridge regression for all tags in one solve, with leave-one-out answers in closed form."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from tritrain.methods.tags.task import TagTask


def fit_ridge(
    task: TagTask, view: Any, center: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights for the labeled rows' `view` less its `center`, and the tested rows' answers."""
    tested, targets = view[: task.n_tested], task.targets[: task.n_tested]
    kernel, along = tested @ tested.T, tested @ center
    kernel = kernel.toarray() if sparse.issparse(kernel) else kernel
    kernel = kernel - along - along[:, None] + center @ center
    inverse = np.linalg.inv(kernel + noise * np.eye(len(kernel)))
    coefficients = inverse @ targets
    held_out = targets - coefficients / inverse.diagonal()[:, None]

    def primal(coefficients: np.ndarray) -> np.ndarray:
        return view.T @ coefficients - np.outer(center, coefficients.sum(axis=0))

    def apply(flat: np.ndarray) -> np.ndarray:
        weights = primal(flat.reshape(task.targets.shape))
        return (view @ weights - center @ weights).ravel() + noise * flat

    if len(task.targets) > len(targets):  # Conjugate gradients need no kernel of all the labels.
        operator = LinearOperator((task.targets.size,) * 2, apply, dtype=float)
        solved = cg(operator, task.targets.ravel(), rtol=1e-2, maxiter=100)[0]
        coefficients = solved.reshape(task.targets.shape)
    return primal(coefficients), held_out
