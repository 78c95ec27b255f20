"""Member selection: candidates are weighted by their answers for labels that they did not see."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from tritrain.learners.evidence import evidence
from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.softmax import softmax
from tritrain.learners.threads import cached_property
from tritrain.learners.trees.forest import grow_forest
from tritrain.learners.trees.ranks import rank_columns
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Learner, Member, Sample, Task
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import Blend, BlendLearner, FeatureMap

MOST_TESTED = 500
TRUST_IN_MIXTURES = 0.45  # Tempers the evidence, since a blend beats its best part.

_FOLDS = 8
_MIXING_STEPS = 4
_GREEDY_TREES = 24
_NEGLIGIBLE = 0.15  # Of the largest weight.


@dataclass(frozen=True)
class Candidate:
    """A learner, its fit on the given labels, and its held-out answers for the tested rows."""

    learner: Learner
    member: Member
    held_out: np.ndarray


@dataclass(frozen=True)
class Part:
    """All that Trio knows about one kind of member."""

    log_prior: float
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
    def __init__(self, task: Task, geometry: Geometry, diffusion: DiffusionMap) -> None:
        self.task, self.geometry, self.diffusion = task, geometry, diffusion
        self.tested, labels = tested(task), task.labeled.labels
        self.folds = np.argsort(np.argsort(labels, kind="stable")) % _FOLDS
        self.folds[np.bincount(labels)[labels] == 1] = -1  # A class's only row is never left out.
        self.tested_folds = self.folds[:MOST_TESTED]

    def ensemble(self, parts: dict[str, Part]) -> list[Chosen]:
        best = [part.select(self) for part in parts.values()]
        weights = self._mix(best, [part.log_prior for part in parts.values()]).tolist()
        each = zip(best, parts.values(), weights, strict=True)
        return [Chosen(**vars(one), part=part, weight=weight) for one, part, weight in each]

    def weigh(self, answers: np.ndarray, log_priors: np.ndarray, trust: float) -> np.ndarray:
        return softmax(trust * evidence(answers, self.tested.labels) + log_priors)

    def blend(self, candidates: list[Candidate], log_priors: Iterable[float]) -> Candidate:
        weights = without_negligible(self._mix(candidates, list(log_priors)))
        kept = [each for each, weight in zip(candidates, weights, strict=True) if weight]
        shares = tuple((weights[weights > 0] / weights.sum()).tolist())
        return Candidate(
            BlendLearner(tuple(each.learner for each in kept), shares),
            Blend(tuple(each.member for each in kept), shares),
            np.tensordot(shares, [each.held_out for each in kept], 1),
        )

    def _mix(self, candidates: list[Candidate], log_priors: Sequence[float]) -> np.ndarray:
        """Tries whole mixtures, so that a candidate also gains by making up for the others."""
        grid = product(range(_MIXING_STEPS + 1), repeat=len(candidates))
        mixtures = np.array([each for each in grid if sum(each) == _MIXING_STEPS]) / _MIXING_STEPS
        answers = np.tensordot(mixtures, [each.held_out for each in candidates], 1)
        return self.weigh(answers, mixtures @ log_priors, TRUST_IN_MIXTURES) @ mixtures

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


def without_negligible(weights: np.ndarray) -> np.ndarray:
    return np.where(weights < _NEGLIGIBLE * weights.max(), 0, weights)
