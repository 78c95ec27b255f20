"""Label propagation (Zhu and Ghahramani, 2002) on a dense graph, or on each node's neighbors.

Equation numbers are those of Wang and Chen (2022).
"""

import numpy as np

from tritrain.learners.compiled import kernel


def neighborhood_width(squared: np.ndarray) -> float:
    """σ² from neighbors' squared distances: their median, leaving out twins so it is positive."""
    apart = squared[squared > 1e-9]
    return float(np.partition(apart, len(apart) // 2)[len(apart) // 2]) if len(apart) else 1.0


def similarities(squared: np.ndarray, width: float) -> np.ndarray:
    """Equation 5: exp(-d² / σ²)."""
    return np.exp(squared * (-1 / width))


def transitions(neighbors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equation 6: each edge's weight over the sum of the weights that reach the same neighbor."""
    totals = np.bincount(neighbors.ravel(), weights.ravel())
    return weights / np.maximum(totals, 1e-300)[neighbors]


def settle(flows: np.ndarray, seed_labels: np.ndarray, n_classes: int) -> np.ndarray:
    """The free nodes' Y in the limit of `propagate`, solved exactly on a small dense graph.

    `flows` has a row for each free node, and a column for each free node and then each seed.
    """
    n_free = len(flows)
    from_seeds = flows[:, n_free:] @ np.eye(n_classes)[seed_labels]
    return _eliminate(np.hstack([flows[:, :n_free], from_seeds]))[:, n_free:]


@kernel
def _eliminate(flows: np.ndarray) -> np.ndarray:
    """Route the flows around one free node after another, until all of them come from classes.

    Nothing is subtracted, so rows that are barely tied to a seed come out as exact as any.
    """
    n_free, width = flows.shape
    for node in range(n_free):
        onward, total = flows[node, node + 1 :], 0.0
        for place in range(len(onward)):
            total += onward[place]
        for place in range(len(onward) if total > 0 else 0):
            onward[place] /= total
        for later in range(node + 1, n_free):
            share, own = flows[later, node], flows[later, node + 1 :]
            for place in range(len(onward)):
                own[place] += share * onward[place]
    for node in range(n_free - 1, -1, -1):
        for later in range(node + 1, n_free):
            for label in range(n_free, width):
                flows[node, label] += flows[node, later] * flows[later, label]
    return flows


def propagate(
    neighbors: np.ndarray,
    flows: np.ndarray,
    seed_labels: np.ndarray,
    n_classes: int,
    *,
    max_iter: int = 100,
    tol: float = 1e-3,
) -> tuple[np.ndarray, int]:
    """Repeat Y = PY with rows renormalized until no entry moves by `tol`.

    The first nodes are free, one per row of `neighbors` and `flows`; the seeds follow and stay
    clamped. Returns Y, zero for a node that no seed reaches, and the number of sweeps.
    """
    n_free = len(neighbors)
    beliefs = np.zeros((n_free + len(seed_labels), n_classes))
    beliefs[np.arange(n_free, len(beliefs)), seed_labels] = 1
    sweeps = _sweep(neighbors.copy(), flows.copy(), beliefs, int(max_iter), float(tol))
    return beliefs, sweeps


@kernel
def _sweep(
    neighbors: np.ndarray, flows: np.ndarray, beliefs: np.ndarray, max_iter: int, tol: float
) -> int:
    """Update in place, which settles on the same Y as whole steps do, in fewer sweeps."""
    n_free, n_classes = len(neighbors), beliefs.shape[1]
    from_seeds, n_edges = np.zeros((n_free, n_classes)), np.zeros(n_free, np.int64)
    for node in range(n_free):  # What the seeds send never changes: sum it, and drop those edges.
        for edge in range(neighbors.shape[1]):
            other, flow = neighbors[node, edge], flows[node, edge]
            if other >= n_free:
                for label in range(n_classes):
                    from_seeds[node, label] += flow * beliefs[other, label]
            elif other != node:
                neighbors[node, n_edges[node]], flows[node, n_edges[node]] = other, flow
                n_edges[node] += 1

    received = np.empty(n_classes)
    for sweep in range(max_iter):
        largest_move = 0.0
        for node in range(n_free):
            total = 0.0
            for label in range(n_classes):
                amount = from_seeds[node, label]
                for edge in range(n_edges[node]):
                    amount += flows[node, edge] * beliefs[np.uint64(neighbors[node, edge]), label]
                received[label] = amount
                total += amount
            for label in range(n_classes if total > 0 else 0):
                belief = received[label] / total
                largest_move = max(largest_move, abs(belief - beliefs[node, label]))
                beliefs[node, label] = belief
        if largest_move < tol:
            return sweep + 1
    return max_iter
