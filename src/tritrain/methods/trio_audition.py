"""How Trio finds its members: candidates answer for labels that they were not fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tritrain.learners.forest import grow_forest
from tritrain.learners.kernel_ridge import Shape, leave_one_out
from tritrain.learners.ranks import rank_columns
from tritrain.learners.softmax import softmax
from tritrain.learners.trees import Trees
from tritrain.methods.task import Learner, Member, Task
from tritrain.methods.trio_geometry import Geometry
from tritrain.methods.trio_members import (
    Blend,
    BlendLearner,
    ForestLearner,
    ForestMember,
    KernelLearner,
    LinearLearner,
    Untaught,
    View,
    as_probabilities,
)
from tritrain.methods.trio_views import separating_view, split_view

_MOST_TESTED = 500
_FOLDS = 8
_SLOPES = np.geomspace(1.5, 20, 7)
_USUAL_SLOPE = 4

# Each number beside a choice is its head start, as a logarithm of weight.
_SHAPES = {Shape(1, 0.02): 0.7, Shape(1, 0.2): -0.3, Shape(3, 0.25): -0.5, Shape(5, 0.03): 0.5}
_VIEWS = {"principal": 0.0, "whitened": 1.0, "diffused": 0.8, "split": -1.0, "separating": -0.2}
_FORESTS = {(32, False): 0.0, (24, True): 0.0}
_SHRINKAGES = {0.5: 0.0, 0.05: -0.5}
_MEMBERS = (0.0, 0.0, -0.7)

_KERNEL_TRUST = 0.4
_MEMBER_TRUST = 0.2
_NEGLIGIBLE = 0.15  # Of the largest weight.
_MOST_VIEWS = 2


@dataclass(frozen=True)
class Candidate:
    """A learner, its fit on the given labels, and its held-out answers for the tested rows."""

    learner: Learner
    member: Member
    held_out: np.ndarray


class Audition:
    """The task's labeled rows must be in random order, since only the first ones are tested."""

    def __init__(self, task: Task, geometry: Geometry) -> None:
        self.task, self.geometry = task, geometry
        self.tested = task.labeled[:_MOST_TESTED]
        # Nothing can get the only row of a class right once it is held out.
        self.fair = np.bincount(self.tested.labels)[self.tested.labels] > 1

    def members(self) -> tuple[list[Candidate], np.ndarray]:
        """The forest, the kernel machine and the linear model, and the weight of each."""
        forests = [self._forest(*kind) for kind in _FORESTS]
        linears = [self._linear(shrinkage) for shrinkage in _SHRINKAGES]
        members = [
            self._blend([candidate for candidate, _ in forests], list(_FORESTS.values())),
            self._kernels(forests[-1][1]),
            self._blend(linears, list(_SHRINKAGES.values())),
        ]
        return members, softmax(self._merits(members, _MEMBERS))

    def likelihoods(self, held_out: np.ndarray) -> np.ndarray:
        """The labels' log-likelihood under softmax(slope × answers), per slope and candidate."""
        labels = self.tested.labels[self.fair]
        answers = held_out[:, self.fair].transpose(2, 0, 1)
        gaps = np.ascontiguousarray(answers - answers[labels, :, np.arange(len(labels))].T)
        fits = np.array([-np.log(np.exp(s * gaps).sum(axis=0)).sum(axis=1) for s in _SLOPES])
        return fits - np.log(_SLOPES / _USUAL_SLOPE)[:, None] ** 2

    def slope(self, held_out: np.ndarray) -> float:
        return float(softmax(self.likelihoods(held_out[None])[:, 0]) @ _SLOPES)

    def _evidence(self, held_out: np.ndarray) -> np.ndarray:
        """Tempered, the more so with many labels, because a blend beats its best part."""
        return self.likelihoods(held_out).max(axis=0) * (50 / len(self.tested)) ** 0.3

    def _merits(self, candidates: list[Candidate], head_starts: Sequence[float]) -> np.ndarray:
        held_out = np.array([candidate.held_out for candidate in candidates])
        return _MEMBER_TRUST * self._evidence(held_out) + head_starts

    def _blend(self, candidates: list[Candidate], head_starts: Sequence[float]) -> Candidate:
        weights = _without_negligible(softmax(self._merits(candidates, head_starts)))
        return _blended([candidates[i] for i in np.flatnonzero(weights)], weights[weights > 0])

    def _forest(self, n_trees: int, greedy: bool) -> tuple[Candidate, Trees]:
        """Each tree leaves out one fold, so the forest is its own cross-validation."""
        task, labels = self.task, self.task.labeled.labels
        view = View(self.geometry, "raw" if greedy else "slanted")
        points = view.points(task.rows, task.labeled.index)
        ranked = rank_columns(points)
        folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        folds[np.bincount(labels)[labels] == 1] = -1

        def grow(fold: int, rng: np.random.Generator) -> Trees:
            weightings = [(folds != fold).astype(float)] * (n_trees // _FOLDS)
            return grow_forest(ranked, labels, weightings, task.n_classes, rng, greedy)

        parts = task.map(lambda job: grow(*job), enumerate(task.rng.spawn(_FOLDS)))
        held_out = np.full((len(self.tested), task.n_classes), 1 / task.n_classes)
        for fold, part in enumerate(parts):
            left_out = np.flatnonzero(folds[: len(self.tested)] == fold)
            held_out[left_out] = part.probabilities(points[left_out])
        trees = Trees.join(parts)
        member = ForestMember(view, trees)
        learner = Untaught(member) if greedy else ForestLearner(view, n_trees)
        return Candidate(learner, member, held_out), trees

    def _linear(self, shrinkage: float) -> Candidate:
        task, learner = self.task, LinearLearner(View(self.geometry, "principal"), shrinkage)
        member = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
        points = member.view.points(task.rows, self.tested.index)
        held_out = member.discriminant.leave_one_out(points, self.tested.labels, shrinkage)
        return Candidate(learner, member, held_out)

    def _kernels(self, forest: Trees) -> Candidate:
        """Every shape of kernel is tried in every view."""
        task, geometry = self.task, self.geometry
        every = {
            "principal": View(geometry, "principal"),
            "whitened": View(geometry, "whitened"),
            "diffused": View(geometry, "diffused"),
            "split": split_view(task, geometry, forest),
            "separating": separating_view(task, geometry),
        }
        views = [every[name] for name in _VIEWS]
        targets = np.eye(task.n_classes)[self.tested.labels]
        points = [view.points(task.rows, self.tested.index) for view in views]
        held_out = np.array([leave_one_out(each, targets, list(_SHAPES)) for each in points])
        merits = _KERNEL_TRUST * self._evidence(np.concatenate(held_out))
        merits += np.add.outer(list(_VIEWS.values()), list(_SHAPES.values())).ravel()
        weights = _without_negligible(softmax(merits)).reshape(len(views), -1)
        totals = weights.sum(axis=1)
        best = np.argsort(-totals, kind="stable")[: min(_MOST_VIEWS, np.count_nonzero(totals))]
        candidates = []
        for i in best:
            shares = weights[i] / totals[i]
            learner = KernelLearner(
                views[i], {s: w for s, w in zip(_SHAPES, shares, strict=True) if w}
            )
            member = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
            answers = as_probabilities(np.tensordot(shares, held_out[i], 1))
            candidates.append(Candidate(learner, member, answers))
        return _blended(candidates, totals[best] / totals[best].sum())


def _without_negligible(weights: np.ndarray) -> np.ndarray:
    kept = np.where(weights < _NEGLIGIBLE * weights.max(), 0, weights)
    return kept / kept.sum()


def _blended(candidates: list[Candidate], weights: np.ndarray) -> Candidate:
    shares = tuple(weights.tolist())
    return Candidate(
        BlendLearner(tuple(candidate.learner for candidate in candidates), shares),
        Blend(tuple(candidate.member for candidate in candidates), shares),
        np.tensordot(weights, [candidate.held_out for candidate in candidates], 1),
    )
