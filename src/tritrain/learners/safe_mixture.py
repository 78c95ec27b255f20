"""The mixture of members that is safest against a baseline (Li, Guo and Zhou, 2021).

Suppose that some unknown mixture of the members is right. In squared error, the answer with the
best worst-case gain over the baseline is then the mixture that lies nearest to the baseline.
"""

import numpy as np

from tritrain.learners.compiled import kernel

_MAX_STEPS = 200
_TOLERANCE = 1e-8


def nearest_mixture(members: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Row by row. `members` is rows × members × classes, and `baseline` rows × classes."""
    offsets = np.ascontiguousarray(members - baseline[:, None], dtype=float)
    return np.einsum("rm,rmc->rc", _shortest_weights(offsets), members)


@kernel
def _shortest_weights(offsets: np.ndarray) -> np.ndarray:
    """Pairwise Frank-Wolfe: move weight from the member that helps least to the one that most."""
    n_rows, n_members, n_classes = offsets.shape
    weights, mixed = np.zeros((n_rows, n_members)), np.empty(n_classes)
    for row in range(n_rows):
        weights[row, 0] = 1
        for label in range(n_classes):
            mixed[label] = offsets[row, 0, label]
        for _ in range(_MAX_STEPS):
            best, worst, lowest, highest = 0, 0, np.inf, -np.inf
            for member in range(n_members):
                slope = 0.0
                for label in range(n_classes):
                    slope += mixed[label] * offsets[row, member, label]
                if slope < lowest:
                    best, lowest = member, slope
                if slope > highest and weights[row, member] > 0:
                    worst, highest = member, slope
            if highest - lowest < _TOLERANCE:
                break
            apart = 0.0
            for label in range(n_classes):
                apart += (offsets[row, best, label] - offsets[row, worst, label]) ** 2
            step = min((highest - lowest) / apart, weights[row, worst])
            weights[row, best] += step
            weights[row, worst] -= step
            for label in range(n_classes):
                mixed[label] += step * (offsets[row, best, label] - offsets[row, worst, label])
    return weights
