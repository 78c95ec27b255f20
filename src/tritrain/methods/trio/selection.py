"""Member selection: candidates are weighted by their answers for labels that they did not see."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.mixtures import Mixtures
from tritrain.learners.softmax import softmax
from tritrain.learners.threads import cached_property
from tritrain.learners.trees.forest import grow_forest
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Learner, Member, Sample, Task
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import Blend, BlendLearner, FeatureMap

MOST_TESTED = 500
TRUST = 2.65  # In held-out answers, against head starts.

_FOLDS = 8
_GREEDY_TREES = 24
_USUAL_LABELS = 50
_WIDE = 300
_NEGLIGIBLE = 0.15  # Of the largest weight.


class HeadStart(NamedTuple):
    """The logarithm of a prior weight with 50 labels, and its rise with the logarithm of theirs."""

    usual: float
    rise: float


@dataclass(frozen=True)
class Candidate:
    """A learner, its fit on the given labels, and its held-out answers for the tested rows."""

    learner: Learner
    member: Member
    held_out: np.ndarray
    merit: float  # The logarithm of its weight, before the weights are made to sum to 1.


@dataclass(frozen=True)
class Part:
    """All that Trio knows about one kind of member."""

    select: Callable[["Selection"], Candidate]
    most_rows: int  # Pseudo-labels top the given labels up to this many.
    pseudo_weight: float  # Of all its pseudo-labels together, in given labels.


@dataclass(frozen=True)
class Chosen(Candidate):
    part: Part
    weight: float


def held_out(members: Iterable[Chosen]) -> np.ndarray:
    return np.sum([each.weight * each.held_out for each in members], axis=0)


def tested(task: Task) -> Sample:
    """The rows that held-out answers are for. The labeled rows must be in random order."""
    return task.labeled[:MOST_TESTED]


class Selection:
    def __init__(
        self, task: Task, geometry: Geometry, diffusion: DiffusionMap, mixtures: Mixtures
    ) -> None:
        self.task = task
        self.geometry = geometry
        self.diffusion = diffusion
        self.mixtures = mixtures
        self.tested, labels = tested(task), task.labeled.labels
        self.targets = np.eye(task.n_classes)[self.tested.labels]
        self.folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        self.folds[np.bincount(labels)[labels] == 1] = -1  # A class's only row is never left out.
        self.tested_folds = self.folds[:MOST_TESTED]

    @property
    def left_out_if_wide(self) -> list[np.ndarray]:
        """Very many columns can fit any labels, so they are then chosen anew without each fold."""
        is_wide = len(self.geometry.sources) > max(len(self.tested), _WIDE)
        return [self.folds == fold for fold in range(_FOLDS * is_wide)]

    def ensemble(self, parts: dict[str, Part]) -> list[Chosen]:
        best = [part.select(self) for part in parts.values()]
        weights = softmax(np.array([each.merit for each in best])).tolist()
        each = zip(best, parts.values(), weights, strict=True)
        return [Chosen(**vars(one), part=part, weight=weight) for one, part, weight in each]

    def merit(self, answers: np.ndarray, start: HeadStart) -> float:
        """A head start, less the held-out answers' squared error in units of its usual noise."""
        n_labels = len(self.tested)
        error = np.sum((answers - self.targets)[self.tested_folds >= 0] ** 2)
        prior = start.usual + start.rise * np.log(max(n_labels, 10) / _USUAL_LABELS)
        return float(prior - TRUST * error / np.sqrt(n_labels))

    @cached_property
    def greedy_trees(self) -> tuple[list[Trees], np.ndarray]:
        """Shared, since their splits also shape one of the kernels' feature maps."""
        n_trees = _GREEDY_TREES * (1 if len(self.tested) < MOST_TESTED else 4)
        return self.trees(FeatureMap(self.geometry, "raw"), n_trees, greedy=True)

    def trees(self, where: FeatureMap, count: int, greedy: bool) -> tuple[list[Trees], np.ndarray]:
        """Per fold, trees that leave it out, and their held-out answers."""
        task, labels = self.task, self.task.labeled.labels
        points = where.points(task.rows, task.labeled.index)
        ranked = rank_columns(points)

        def grow(fold: int, rng: np.random.Generator) -> Trees:
            weightings = [(self.folds != fold).astype(float)] * (count // _FOLDS)
            return grow_forest(ranked, labels, weightings, task.n_classes, rng, greedy)

        by_fold = task.map(lambda job: grow(*job), enumerate(task.rng.spawn(_FOLDS)))
        answers = np.full((len(self.tested), task.n_classes), 1 / task.n_classes)
        for fold, trees in enumerate(by_fold):
            left_out = np.flatnonzero(self.tested_folds == fold)
            answers[left_out] = trees.probabilities(points[left_out])
        return by_fold, answers


def blend(candidates: list[Candidate]) -> Candidate:
    merits = np.array([each.merit for each in candidates])
    weights = leading_shares(merits)
    kept = [each for each, weight in zip(candidates, weights, strict=True) if weight]
    shares = tuple(weights[weights > 0].tolist())
    return Candidate(
        BlendLearner(tuple(each.learner for each in kept), shares),
        Blend(tuple(each.member for each in kept), shares),
        np.tensordot(shares, [each.held_out for each in kept], 1),
        float(np.logaddexp.reduce(merits)),
    )


def leading_shares(merits: np.ndarray) -> np.ndarray:
    """Weights that sum to 1, with 0 for those that would cost time and change little."""
    return softmax(np.where(merits < merits.max() + np.log(_NEGLIGIBLE), -np.inf, merits))
