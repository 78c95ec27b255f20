"""How far a row lies from the labeled ones, in the columns that the model leans on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.graphs.local_means import local_means
from tritrain.learners.graphs.neighbors import nearest, squared_distances
from tritrain.learners.linear.axes import principal_axes
from tritrain.trust.folds import Folds
from tritrain.trust.sampling.likeness import point_sources

FARTHEST = 20.0  # In deviations.

_MOST_ANCHORS, _MOST_AXES, _MOST_ROWS = 120, 12, 1000
_EVEN_SHARE = 0.3  # Of the weight. A column can matter where the labels could not show it.
_SOFTENING = 0.05  # Of a squared distance, where two rows are about 2 apart.


@dataclass(frozen=True, eq=False)
class Remoteness:
    """Each anchor is a mean of four rows around a labeled one, so that none is a row."""

    scaler: Scaler
    axes: np.ndarray
    anchors: np.ndarray
    usual: float

    @classmethod
    def fit(
        cls, rows: Rows, folds: Folds, influence: dict[int, float], rng: np.random.Generator
    ) -> tuple[Self, np.ndarray]:
        """Also each labeled row's remoteness from the other folds."""
        chosen = rng.permutation(len(folds.labeled))[:_MOST_ANCHORS]
        labeled = rows.scaler.transform(rows.matrix[folds.labeled], FARTHEST)
        others = rows.scaler.transform(rows.matrix[folds.probe], FARTHEST)
        points = np.vstack([labeled[:_MOST_ROWS], others])
        axes = _weighted_axes(points, point_sources(rows, rows.scaler), influence)
        anchors = local_means(labeled[chosen] @ axes, points @ axes, rng)
        squared = squared_distances(labeled @ axes, anchors)
        squared[folds.fold[:, None] == folds.fold[chosen]] = np.inf
        logs = np.log(np.nan_to_num(squared.min(axis=1), posinf=1) + _SOFTENING) / 2
        usual = float(np.median(logs))
        return cls(rows.scaler, axes, anchors, usual), logs - usual

    def __call__(self, scaled: np.ndarray) -> np.ndarray:
        """The logarithm of the distance to the labels, over that which is usual among them."""
        squared = nearest(scaled @ self.axes, self.anchors, 1)[1][:, 0]
        return np.log(squared + _SOFTENING) / 2 - self.usual


def _weighted_axes(
    points: np.ndarray, sources: np.ndarray, influence: dict[int, float]
) -> np.ndarray:
    shares = np.array([influence.get(source, 0.0) for source in sources.tolist()])
    shares = (1 - _EVEN_SHARE) * shares / (sum(influence.values()) or 1)
    shares += _EVEN_SHARE / len(np.unique(sources))
    variances = np.maximum(np.bincount(sources, points.var(axis=0)), 0.5)
    scales = np.sqrt(shares / variances[sources])
    return scales[:, None] * principal_axes((points - points.mean(axis=0)) * scales, _MOST_AXES)[1]
