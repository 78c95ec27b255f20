"""A network of one hidden layer and three softmax heads (Ruder and Plank, 2018)."""

from typing import NamedTuple

import numpy as np

from tritrain.learners.softmax import softmax

N_HEADS = 3

_LEARNING_RATE = 0.02
_DECAY = 0.01  # Of the squared weights. Without it, a few labels make every head sure of all.
_MOMENTUM, _MEMORY = 0.9, 0.999  # Adam's usual rates.


class Layers(NamedTuple):
    """Each layer's weights, with its biases as the last row."""

    hidden: np.ndarray  # (columns + 1) × units
    heads: np.ndarray  # heads × (units + 1) × classes


def activations(points: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return np.maximum(points @ hidden[:-1] + hidden[-1], 0)


def head_probabilities(active: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """Rows × classes for one head, and heads × rows × classes for several."""
    return softmax(active @ heads[..., :-1, :] + heads[..., -1:, :])


def gradients(layers: Layers, points: np.ndarray, targets: np.ndarray, apart: float) -> Layers:
    """Of cross entropy + `apart` × |W₁ᵀW₂|² + decay, where W are the first two heads' weights.

    `targets` is heads × rows × classes: a row's weight at its class, or zeros if it is not
    that head's row.
    """
    active, weights = activations(points, layers.hidden), layers.heads[:, :-1]
    errors = head_probabilities(active, layers.heads) * np.einsum("hrc->hr", targets)[..., None]
    errors -= targets
    back = (errors @ weights.transpose(0, 2, 1)).sum(axis=0) * (active > 0)

    hidden, heads = _DECAY * layers.hidden, _DECAY * layers.heads
    hidden[:-1] += points.T @ back
    hidden[-1] = back.sum(axis=0)
    heads[:, :-1] += active.T @ errors
    heads[:, -1] = np.einsum("hrc->hc", errors)
    overlap = 2 * apart * weights[0].T @ weights[1]
    heads[0, :-1] += weights[1] @ overlap.T
    heads[1, :-1] += weights[0] @ overlap
    return Layers(hidden, heads)


class Network:
    """The layers while they are trained, by Adam."""

    def __init__(
        self, n_columns: int, n_units: int, n_classes: int, apart: float, rng: np.random.Generator
    ) -> None:
        self.layers = Layers(
            rng.normal(0, (n_columns + n_units) ** -0.5, (n_columns + 1, n_units)),
            rng.normal(0, n_units**-0.5, (N_HEADS, n_units + 1, n_classes)),
        )
        self._apart, self._n_steps = apart, 0
        self._moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in self.layers]

    def probabilities(self, points: np.ndarray) -> np.ndarray:
        return head_probabilities(activations(points, self.layers.hidden), self.layers.heads)

    def step(self, points: np.ndarray, targets: np.ndarray) -> None:
        self._n_steps += 1
        unbias = (1 - _MEMORY**self._n_steps) ** 0.5 / (1 - _MOMENTUM**self._n_steps)
        slopes = gradients(self.layers, points, targets, self._apart)
        for layer, slope, (mean, square) in zip(self.layers, slopes, self._moments, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope * slope - square)
            layer -= _LEARNING_RATE * unbias * mean / (np.sqrt(square) + 1e-8)
