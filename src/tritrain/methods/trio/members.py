"""Trio's three kinds of member, and weighted blends of them.

In a `Sample` here, a given label has the weight 1 and a pseudo-label less.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.graphs.local_means import widened
from tritrain.learners.linear.discriminant import Discriminant
from tritrain.learners.linear.kernel_ridge import KernelRidge, Shape
from tritrain.learners.linear.ordinal import Ordinal
from tritrain.learners.mixtures import Mixtures
from tritrain.learners.trees.forest import grow_forest
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Learner, Member, Sample
from tritrain.methods.trio.geometry import SCALED_SPACES, Geometry, Projection, Space

_PSEUDO_LABELS_PER_TREE = 0.4
_PSEUDO_NOISE = 0.1
_CENTERS_PER_CLASS, _MOST_CENTERS = 12, 600


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """One of the geometry's spaces, as it is or mapped once more."""

    geometry: Geometry
    space: Space
    projection: Projection | DiffusionMap | Mixtures | None = None

    def points(self, rows: Rows, index: np.ndarray | slice = slice(None)) -> np.ndarray:
        geometry, projection = self.geometry, self.projection
        if not self.is_wide:
            points = geometry.place(rows, self.space)[index]
        elif isinstance(projection, Projection):
            used, projection = projection.narrowed
            points = geometry.columns(rows, used, index)
        else:
            points = geometry.columns(rows, np.arange(geometry.width(rows, self.space)), index)
        return points if projection is None else projection(points)

    @property
    def is_wide(self) -> bool:
        return self.space in SCALED_SPACES and self.geometry.is_wide


@dataclass(frozen=True, eq=False)
class ForestMember:
    feature_map: FeatureMap
    trees: Trees

    def probabilities(self, rows: Rows) -> np.ndarray:
        if self.feature_map.is_wide:
            used, trees = self.trees.narrowed
            return trees.probabilities(self.feature_map.geometry.columns(rows, used))
        return self.trees.probabilities(self.feature_map.points(rows))


@dataclass(frozen=True)
class ForestLearner:
    """Trees with random cuts. Each sees all given labels and some of the pseudo-labels."""

    feature_map: FeatureMap
    n_trees: int

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        weights = sample.weights_or_ones()
        chance = np.where(weights < 1, _PSEUDO_LABELS_PER_TREE, 1)
        weightings = (rng.random((self.n_trees, len(sample))) < chance) * (weights / chance)
        ranked = rank_columns(self.feature_map.points(rows, sample.index))
        trees = grow_forest(ranked, sample.labels, weightings, n_classes, rng, greedy=False)
        return ForestMember(self.feature_map, trees)


@dataclass(frozen=True)
class FixedLearner:
    """Keeps its fit on the given labels, where pseudo-labels would only blur it."""

    member: Member

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        return self.member


@dataclass(frozen=True, eq=False)
class KernelMember:
    feature_map: FeatureMap
    ridge: KernelRidge

    def probabilities(self, rows: Rows) -> np.ndarray:
        return as_probabilities(self.ridge.predict(self.feature_map.points(rows)))

    def summarized(self, rows: Rows, rng: np.random.Generator) -> Self:
        fewest = min(_CENTERS_PER_CLASS * len(self.ridge.intercept), _MOST_CENTERS)
        ridge = self.ridge.summarized(self.feature_map.points(rows), rng, fewest)
        return replace(self, ridge=ridge)


@dataclass(frozen=True)
class KernelLearner:
    feature_map: FeatureMap
    shares: dict[Shape, float]

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        doubts = _PSEUDO_NOISE * (1 / sample.weights_or_ones() - 1)
        points, targets = (
            self.feature_map.points(rows, sample.index),
            np.eye(n_classes)[sample.labels],
        )
        return KernelMember(self.feature_map, KernelRidge.fit(points, targets, doubts, self.shares))


@dataclass(frozen=True, eq=False)
class LinearMember:
    feature_map: FeatureMap
    discriminant: Discriminant

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.discriminant.probabilities(self.feature_map.points(rows))

    def summarized(self, rows: Rows, rng: np.random.Generator) -> Self:
        fit = self.discriminant
        centers = widened(
            fit.centers, fit.masses, self.feature_map.points(rows) @ fit.whitener, rng
        )
        return replace(self, discriminant=replace(fit, centers=centers))


@dataclass(frozen=True)
class LinearLearner:
    feature_map: FeatureMap
    shrinkage: float

    def fit(
        self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator
    ) -> LinearMember:
        memberships = np.eye(n_classes)[sample.labels] * sample.weights_or_ones()[:, None]
        points = self.feature_map.points(rows, sample.index)
        return LinearMember(self.feature_map, Discriminant.fit(points, memberships, self.shrinkage))


@dataclass(frozen=True, eq=False)
class OrdinalMember:
    feature_map: FeatureMap
    ordinal: Ordinal

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.ordinal.probabilities(self.feature_map.points(rows))


@dataclass(frozen=True, eq=False)
class Blend:
    """The weighted mean of its parts' probabilities."""

    parts: tuple[Member, ...]
    weights: tuple[float, ...]

    def probabilities(self, rows: Rows) -> np.ndarray:
        each = [w * p.probabilities(rows) for p, w in zip(self.parts, self.weights, strict=True)]
        return sum(each[1:], each[0])

    def summarized(self, rows: Rows, rng: np.random.Generator) -> Self:
        """With means of several of these rows wherever a part held one."""
        parts = (p.summarized(rows, rng) if hasattr(p, "summarized") else p for p in self.parts)
        return replace(self, parts=tuple(parts))


@dataclass(frozen=True)
class BlendLearner:
    parts: tuple[Learner, ...]
    weights: tuple[float, ...]

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        return Blend(tuple(p.fit(rows, sample, n_classes, rng) for p in self.parts), self.weights)


def as_probabilities(estimates: np.ndarray) -> np.ndarray:
    """Regression's estimates of one-hot labels sum to 1, but some may be negative."""
    positive = np.maximum(estimates, 0)
    return positive / np.einsum("...j->...", positive)[..., None]
