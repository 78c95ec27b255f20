"""The three members, and their blend."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.graphs.local_means import local_means
from tritrain.learners.linear.gaussian_process import Surface, Variances, fit_surface
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees, grow_tree
from tritrain.methods.amounts.trio.basis import Basis
from tritrain.methods.amounts.trio.scale import Scale
from tritrain.methods.core.members import TreeMember
from tritrain.methods.core.stored_rows import FEWEST_TO_SUMMARIZE
from tritrain.methods.core.task import Member, Sample

_FEWEST_CENTERS, _MOST_CENTERS = 120, 500
_MOST_NEIGHBORS = 3000
_FOLDS, _TREES_PER_FOLD = 8, 3
_MOST_LEAVES = 4000
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class ProcessMember:
    """A Gaussian process on one scale."""

    basis: Basis
    scale: Scale
    surface: Surface

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.scale.amounts(self.surface(self.basis(rows)))[:, None]


@dataclass(frozen=True, eq=False)
class ProcessLearner:
    basis: Basis
    scale: Scale
    variances: Variances

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        return self.fit_and_test(rows, sample, rng)[0]

    def fit_and_test(
        self, rows: Rows, sample: Sample, rng: np.random.Generator
    ) -> tuple[Member, np.ndarray]:
        """The member, and its held-out answers. The labeled rows come first in `rows`."""
        inputs, scores = self.basis(rows), self.scale.scores(sample.labels)
        points = self.variances.stretched(inputs.take(slice(_MOST_NEIGHBORS)))
        centers = points[: np.clip(len(sample), _FEWEST_CENTERS, _MOST_CENTERS)]
        if len(rows) >= FEWEST_TO_SUMMARIZE:
            centers = local_means(centers, points, rng)
        weights = sample.weights_or_ones()
        fitted = inputs.take(sample.index), scores, weights, self.variances, centers
        surface, held_out = fit_surface(*fitted)
        return ProcessMember(self.basis, self.scale, surface), self.scale.amounts(held_out)


@dataclass(frozen=True)
class ForestLearner:
    """Trees with greedy cuts on bootstraps, or with random cuts. Each leaves one fold out."""

    greedy: bool

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        return TreeMember(Trees.join(self._grow(rows.matrix[sample.index], sample, rng)))

    def fit_and_test(
        self, rows: Rows, sample: Sample, rng: np.random.Generator
    ) -> tuple[Member, np.ndarray]:
        matrix, held_out = rows.matrix[sample.index], np.empty(len(sample))
        by_fold = self._grow(matrix, sample, rng)
        for fold, trees in enumerate(by_fold):
            held_out[fold::_FOLDS] = trees.probabilities(matrix[fold::_FOLDS])[:, 0]
        return TreeMember(Trees.join(by_fold)), held_out

    def _grow(self, matrix: np.ndarray, sample: Sample, rng: np.random.Generator) -> list[Trees]:
        ranked, n_columns = rank_columns(matrix), matrix.shape[1]
        share = 0.6 if self.greedy else 0.9
        tried = max(2, min(round(share * n_columns), 5 * round(n_columns**0.5)))

        def grow(fold: int) -> Trees:
            weights = sample.weights_or_ones().copy()
            if len(sample) > 1:
                weights[fold::_FOLDS] = 0
            if self.greedy and (drawn := weights * rng.poisson(1.3, len(sample))).any():
                weights = drawn
            least = len(sample) // _MOST_LEAVES
            return grow_tree(
                ranked, sample.labels, weights, None, rng,
                max_columns=tried, random_cuts=not self.greedy, min_leaf_weight=least,
            )  # fmt: skip

        return [Trees.join([grow(f) for _ in range(_TREES_PER_FOLD)]) for f in range(_FOLDS)]


@dataclass(frozen=True, eq=False)
class AmountBlend:
    """The weighted mean of its parts' amounts, each kept between `low` and `high`."""

    parts: tuple[Member, ...]
    weights: tuple[float, ...]
    low: float
    high: float
    stores_rows: bool = False

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        amounts = np.zeros((len(rows), 1))
        for start in range(0, len(rows), _ROWS_AT_ONCE):  # Fresh blocks, whose forms are let go.
            part = slice(start, start + _ROWS_AT_ONCE)
            block = rows.take(part)
            for member, weight in zip(self.parts, self.weights, strict=True):
                amounts[part] += weight * member.probabilities(block).clip(self.low, self.high)
        return amounts.clip(self.low, self.high)


@dataclass(frozen=True, eq=False)
class BlendLearner:
    """Refits each part of a blend, and keeps their weights."""

    learners: tuple[ProcessLearner | ForestLearner, ...]
    blend: AmountBlend

    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        parts = (learner.fit(rows, sample, n_classes, rng) for learner in self.learners)
        return replace(self.blend, parts=tuple(parts))
