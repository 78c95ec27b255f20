"""Trio's members, each with its candidates and their priors, as logarithms of weights."""

import numpy as np

from tritrain.learners.linear.kernel_ridge import Shape, leave_one_out
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Sample
from tritrain.methods.trio import members
from tritrain.methods.trio.geometry import Space
from tritrain.methods.trio.members import FeatureMap
from tritrain.methods.trio.scaled_spaces import separating_map, split_map
from tritrain.methods.trio.selection import Candidate, Part, Selection, without_negligible

FORESTS = {"random": 0.0, "greedy": 0.0}
# A map that the labels shaped flatters its own held-out answers, and so has a lower prior.
MAPS = {"principal": 0.0, "whitened": 1.0, "diffused": 0.8, "split": -1.0, "separating": -0.2}
SHAPES = {Shape(1, 0.02): 0.7, Shape(1, 0.2): -0.3, Shape(3, 0.25): -0.5, Shape(5, 0.03): 0.5}
LINEARS: list[tuple[Space, float]] = [("principal", 0.8), ("principal", 0.3), ("whitened", 0.5)]
TRUST_IN_KERNELS = 0.3

_FOREST_ROWS = 150
_RANDOM_TREES = 32
_WIDE = 300
_MOST_MAPS = 3


def forest(selection: Selection) -> Candidate:
    # With more labels there is no refit on pseudo-labels, which leaves time for more trees.
    n_trees = _RANDOM_TREES * (1 if len(selection.tested) < _FOREST_ROWS else 2)
    oblique, raw = FeatureMap(selection.geometry, "oblique"), FeatureMap(selection.geometry, "raw")
    trees, held_out = selection.trees(oblique, n_trees, greedy=False)
    member = members.ForestMember(oblique, Trees.join(trees))
    random = Candidate(members.ForestLearner(oblique, n_trees), member, held_out)
    trees, held_out = selection.greedy_trees
    member = members.ForestMember(raw, Trees.join(trees))
    greedy = Candidate(members.FixedLearner(member), member, held_out)
    return selection.blend([random, greedy], FORESTS.values())


def kernel(selection: Selection) -> Candidate:
    """Every shape of kernel is tried in every feature map, and the best maps are kept."""
    task, geometry, tested = selection.task, selection.geometry, selection.tested
    targets, by_fold = np.eye(task.n_classes)[tested.labels], selection.greedy_trees[0]

    def shaped_by(sample: Sample, trees: Trees) -> list[FeatureMap]:
        return [split_map(task, geometry, trees), separating_map(task, geometry, sample)]

    def answers(feature_map: FeatureMap) -> np.ndarray:
        return leave_one_out(feature_map.points(task.rows, tested.index), targets, list(SHAPES))

    def candidate(feature_map: FeatureMap, shares: np.ndarray, held_out: np.ndarray) -> Candidate:
        shapes = {shape: share for shape, share in zip(SHAPES, shares, strict=True) if share}
        learner = members.KernelLearner(feature_map, shapes)
        fit = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
        return Candidate(learner, fit, members.as_probabilities(np.tensordot(shares, held_out, 1)))

    free = [FeatureMap(geometry, "principal"), FeatureMap(geometry, "whitened")]
    free.append(FeatureMap(geometry, "principal", selection.diffusion))
    maps = free + shaped_by(task.labeled, Trees.join(by_fold))  # In the order of `MAPS`.
    held_out = np.array([answers(feature_map) for feature_map in maps])
    if len(geometry.sources) > max(len(tested), _WIDE):
        # So many columns can fit any labels, so maps are shaped anew without each fold.
        for fold, trees in enumerate(by_fold):
            left_out = selection.tested_folds == fold
            shaped = shaped_by(task.labeled[selection.folds != fold], trees)
            for each, feature_map in zip(held_out[len(free) :], shaped, strict=True):
                each[:, left_out] = answers(feature_map)[:, left_out]
    log_priors = np.add.outer(list(MAPS.values()), list(SHAPES.values()))
    weights = selection.weigh(np.concatenate(held_out), log_priors.ravel(), TRUST_IN_KERNELS)
    weights = without_negligible(weights).reshape(log_priors.shape)
    totals = weights.sum(axis=1)
    best = [i for i in np.argsort(-totals, kind="stable")[:_MOST_MAPS] if totals[i]]
    kept = [candidate(maps[i], weights[i] / totals[i], held_out[i]) for i in best]
    return selection.blend(kept, np.log(totals[best]))


def linear(selection: Selection) -> Candidate:
    task, tested, candidates = selection.task, selection.tested, []
    for space, shrinkage in LINEARS:
        learner = members.LinearLearner(FeatureMap(selection.geometry, space), shrinkage)
        member = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
        points = member.feature_map.points(task.rows, tested.index)
        held_out = member.discriminant.leave_one_out(points, tested.labels, shrinkage)
        candidates.append(Candidate(learner, member, held_out))
    return selection.blend(candidates, np.zeros(len(candidates)))


PARTS = {
    "forest": Part(0.3, forest, most_rows=_FOREST_ROWS, pseudo_weight=60),
    "kernel": Part(0.0, kernel, most_rows=200, pseudo_weight=120),
    "linear": Part(-2.0, linear, most_rows=500, pseudo_weight=300),
}
