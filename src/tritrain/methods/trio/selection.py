"""How Trio finds its members: candidates answer for labels that they were not fitted on."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

import numpy as np

from tritrain.learners.evidence import evidence
from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.linear.kernel_ridge import Shape, leave_one_out
from tritrain.learners.softmax import softmax
from tritrain.learners.trees.forest import grow_forest
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Learner, Member, Sample, Task
from tritrain.methods.trio.geometry import Geometry, Space
from tritrain.methods.trio.members import (
    Blend,
    BlendLearner,
    FeatureMap,
    ForestLearner,
    ForestMember,
    KernelLearner,
    LinearLearner,
    Untaught,
    as_probabilities,
)
from tritrain.methods.trio.scaled_spaces import separating_view, split_view

# Each choice and its head start, as the logarithm of a weight. A feature_map that the labels shaped
# flatters its own held-out answers, and so starts behind. `docs/trio.md` says what each is worth.
MEMBERS = {"forest": 0.3, "kernel": 0.0, "linear": -2.0}
FORESTS = {"random": 0.0, "greedy": 0.0}
VIEWS = {"principal": 0.0, "whitened": 1.0, "diffused": 0.8, "split": -1.0, "separating": -0.2}
SHAPES = {Shape(1, 0.02): 0.7, Shape(1, 0.2): -0.3, Shape(3, 0.25): -0.5, Shape(5, 0.03): 0.5}
LINEARS: dict[tuple[Space, float], float] = {
    ("principal", 0.8): 0.0,
    ("principal", 0.3): 0.0,
    ("whitened", 0.5): 0.0,
}

# What a unit of evidence adds to a head start: less than 1, since a blend beats its best part.
TRUST_IN_MIXTURES, TRUST_IN_KERNELS = 0.45, 0.3

FOREST_IS_FULL = 150  # With this many labels it takes no pseudo-labels.

_WIDE = 300
_MOST_TESTED = 500
_FOLDS = 8
_MIXING_STEPS = 4
_RANDOM_TREES, _GREEDY_TREES = 32, 24
_NEGLIGIBLE = 0.15  # Of the largest weight.
_MOST_VIEWS = 3


@dataclass(frozen=True)
class Candidate:
    """A learner, its fit on the given labels, and its held-out answers for the tested rows."""

    learner: Learner
    member: Member
    held_out: np.ndarray


@dataclass(frozen=True)
class Cast:
    """The three members, their weights, and the labels that their held-out answers are for."""

    members: list[Candidate]
    weights: np.ndarray
    labels: np.ndarray

    def held_out(self, seats: Iterable[int] = range(3)) -> np.ndarray:
        """The weighted sum of some members' held-out answers."""
        return np.sum([self.weights[s] * self.members[s].held_out for s in seats], axis=0)


class Audition:
    """The task's labeled rows must be in random order, since only the first ones are tested."""

    def __init__(self, task: Task, geometry: Geometry, diffusion: DiffusionMap) -> None:
        self.task, self.geometry, self.diffusion = task, geometry, diffusion
        self.tested = task.labeled[:_MOST_TESTED]
        labels = task.labeled.labels
        self.folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        self.folds[np.bincount(labels)[labels] == 1] = -1  # A class's only row is never left out.
        self.tested_folds = self.folds[:_MOST_TESTED]

    def cast(self) -> Cast:
        # With more labels there are fewer lessons to fit, which leaves time for more trees.
        n_trees = _RANDOM_TREES * (1 if len(self.tested) < FOREST_IS_FULL else 2)
        random, _ = self._forest(FeatureMap(self.geometry, "oblique"), n_trees, greedy=False)
        n_trees = _GREEDY_TREES * (1 if len(self.tested) < _MOST_TESTED else 4)
        greedy, trees = self._forest(FeatureMap(self.geometry, "raw"), n_trees, greedy=True)
        members = [
            self._blend([random, greedy], FORESTS.values()),
            self._kernels(trees),
            self._blend([self._linear(*each) for each in LINEARS], LINEARS.values()),
        ]
        return Cast(members, self._mix(members, MEMBERS.values()), self.tested.labels)

    def _weigh(
        self, held_out: Iterable[np.ndarray], head_starts: Iterable[float], trust: float
    ) -> np.ndarray:
        merits = trust * evidence(np.array(list(held_out)), self.tested.labels)
        return softmax(merits + list(head_starts))

    def _mix(self, candidates: list[Candidate], head_starts: Iterable[float]) -> np.ndarray:
        """Tries whole mixtures, so that a candidate also gains by making up for the others."""
        grid = product(range(_MIXING_STEPS + 1), repeat=len(candidates))
        mixtures = (
            np.array([parts for parts in grid if sum(parts) == _MIXING_STEPS]) / _MIXING_STEPS
        )
        held_out = np.tensordot(mixtures, [each.held_out for each in candidates], 1)
        return self._weigh(held_out, mixtures @ list(head_starts), TRUST_IN_MIXTURES) @ mixtures

    def _blend(self, candidates: list[Candidate], head_starts: Iterable[float]) -> Candidate:
        weights = _without_negligible(self._mix(candidates, head_starts))
        kept = [each for each, weight in zip(candidates, weights, strict=True) if weight]
        shares = tuple((weights[weights > 0] / weights.sum()).tolist())
        return Candidate(
            BlendLearner(tuple(each.learner for each in kept), shares),
            Blend(tuple(each.member for each in kept), shares),
            np.tensordot(shares, [each.held_out for each in kept], 1),
        )

    def _forest(
        self, feature_map: FeatureMap, n_trees: int, greedy: bool
    ) -> tuple[Candidate, list[Trees]]:
        """Each tree leaves out one fold, so the forest is its own cross-validation."""
        task, labels = self.task, self.task.labeled.labels
        points = feature_map.points(task.rows, task.labeled.index)
        ranked = rank_columns(points)

        def grow(fold: int, rng: np.random.Generator) -> Trees:
            weightings = [(self.folds != fold).astype(float)] * (n_trees // _FOLDS)
            return grow_forest(ranked, labels, weightings, task.n_classes, rng, greedy)

        parts = task.map(lambda job: grow(*job), enumerate(task.rng.spawn(_FOLDS)))
        held_out = np.full((len(self.tested), task.n_classes), 1 / task.n_classes)
        for fold, part in enumerate(parts):
            left_out = np.flatnonzero(self.tested_folds == fold)
            held_out[left_out] = part.probabilities(points[left_out])
        member = ForestMember(feature_map, Trees.join(parts))
        learner = Untaught(member) if greedy else ForestLearner(feature_map, n_trees)
        return Candidate(learner, member, held_out), parts

    def _linear(self, space: Space, shrinkage: float) -> Candidate:
        task, learner = self.task, LinearLearner(FeatureMap(self.geometry, space), shrinkage)
        member = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
        points = member.feature_map.points(task.rows, self.tested.index)
        held_out = member.discriminant.leave_one_out(points, self.tested.labels, shrinkage)
        return Candidate(learner, member, held_out)

    def _kernels(self, fold_trees: list[Trees]) -> Candidate:
        """Every shape of kernel is tried in every feature_map, and the best views are kept."""
        free = [
            FeatureMap(self.geometry, "principal"),
            FeatureMap(self.geometry, "whitened"),
            FeatureMap(self.geometry, "principal", self.diffusion),
        ]
        views = free + self._shaped_views(self.task.labeled, Trees.join(fold_trees))  # As `VIEWS`.
        held_out = np.array([self._leave_one_out(feature_map) for feature_map in views])
        if len(self.geometry.sources) > max(len(self.tested), _WIDE):
            # So many columns can fit any labels, so views are shaped anew without each fold.
            for fold, trees in enumerate(fold_trees):
                left_out = self.tested_folds == fold
                shaped = self._shaped_views(self.task.labeled[self.folds != fold], trees)
                for answers, feature_map in zip(held_out[len(free) :], shaped, strict=True):
                    answers[:, left_out] = self._leave_one_out(feature_map)[:, left_out]
        head_starts = (start + shape for start in VIEWS.values() for shape in SHAPES.values())
        weights = self._weigh(np.concatenate(held_out), head_starts, TRUST_IN_KERNELS)
        weights = _without_negligible(weights).reshape(len(VIEWS), len(SHAPES))
        totals = weights.sum(axis=1)
        best = [i for i in np.argsort(-totals, kind="stable")[:_MOST_VIEWS] if totals[i]]
        kernels = [self._kernel(views[i], weights[i] / totals[i], held_out[i]) for i in best]
        return self._blend(kernels, np.log(totals[best]))

    def _shaped_views(self, sample: Sample, trees: Trees) -> list[FeatureMap]:
        return [
            split_view(self.task, self.geometry, trees),
            separating_view(self.task, self.geometry, sample),
        ]

    def _leave_one_out(self, feature_map: FeatureMap) -> np.ndarray:
        targets = np.eye(self.task.n_classes)[self.tested.labels]
        return leave_one_out(
            feature_map.points(self.task.rows, self.tested.index), targets, list(SHAPES)
        )

    def _kernel(
        self, feature_map: FeatureMap, shares: np.ndarray, held_out: np.ndarray
    ) -> Candidate:
        task = self.task
        learner = KernelLearner(
            feature_map, {s: w for s, w in zip(SHAPES, shares, strict=True) if w}
        )
        member = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
        return Candidate(learner, member, as_probabilities(np.tensordot(shares, held_out, 1)))


def _without_negligible(weights: np.ndarray) -> np.ndarray:
    return np.where(weights < _NEGLIGIBLE * weights.max(), 0, weights)
