"""Trio's members, each with its candidates and their head starts."""

import numpy as np

from tritrain.learners.linear.kernel_ridge import Shape, leave_one_out
from tritrain.learners.linear.ordinal import fit_ordinal
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Sample
from tritrain.methods.trio import members
from tritrain.methods.trio.geometry import Projection
from tritrain.methods.trio.members import FeatureMap, as_probabilities
from tritrain.methods.trio.scaled_spaces import separating_map, split_map
from tritrain.methods.trio.selection import (
    MOST_TESTED,
    Candidate,
    HeadStart,
    Part,
    Selection,
    blend,
    leading_shares,
)

_BROAD, _MIDDLING, _NARROW = Shape(1, 0.02), Shape(3, 0.25), Shape(5, 0.03)

FORESTS = {"random": HeadStart(1.0, 0.7), "greedy": HeadStart(0.2, 1.0)}
MAPS = {
    "whitened": {_BROAD: HeadStart(0.9, -0.8), _NARROW: HeadStart(-0.1, -0.1)},
    "diffused": {_BROAD: HeadStart(0.2, -1.0), _NARROW: HeadStart(-0.4, 0.2)},
    "clustered": {_MIDDLING: HeadStart(0.4, -1.3)},
    "split": {_NARROW: HeadStart(-0.3, 0.9)},
    "separating": {_MIDDLING: HeadStart(0.6, 0.2), _NARROW: HeadStart(-0.7, 0.3)},
}
DISCRIMINANT = HeadStart(-1.0, 0.0)
ORDINAL = HeadStart(0.9, 0.2)

_FOREST_ROWS = 150
_RANDOM_TREES = 32
_MOST_MAPS = 3
_SHRINKAGE = 0.5


def forest(selection: Selection) -> Candidate:
    # With more labels there is no refit on pseudo-labels, which leaves time for more trees.
    n_trees = _RANDOM_TREES * (1 if len(selection.tested) < _FOREST_ROWS else 2)
    oblique, raw = FeatureMap(selection.geometry, "oblique"), FeatureMap(selection.geometry, "raw")
    trees, held_out = selection.trees(oblique, n_trees, greedy=False)
    member = members.ForestMember(oblique, Trees.join(trees))
    merit = selection.merit(held_out, FORESTS["random"])
    random = Candidate(members.ForestLearner(oblique, n_trees), member, held_out, merit)
    trees, held_out = selection.greedy_trees
    member = members.ForestMember(raw, Trees.join(trees))
    merit = selection.merit(held_out, FORESTS["greedy"])
    return blend([random, Candidate(members.FixedLearner(member), member, held_out, merit)])


def kernel(selection: Selection) -> Candidate:
    """Each feature map is tried with its shapes of kernel, and the best maps are kept."""
    task, geometry, by_fold = selection.task, selection.geometry, selection.greedy_trees[0]

    def shaped_by(sample: Sample, trees: Trees) -> dict[str, FeatureMap]:
        return {
            "split": split_map(task, geometry, trees),
            "separating": separating_map(task, geometry, sample),
        }

    def answers(name: str, feature_map: FeatureMap) -> np.ndarray:
        points = feature_map.points(task.rows, selection.tested.index)
        return as_probabilities(leave_one_out(points, selection.targets, list(MAPS[name])))

    maps = {
        "whitened": FeatureMap(geometry, "whitened"),
        "diffused": FeatureMap(geometry, "principal", selection.diffusion),
        "clustered": FeatureMap(geometry, "principal", selection.mixtures),
        **shaped_by(task.labeled, Trees.join(by_fold)),
    }
    held_out = {name: answers(name, feature_map) for name, feature_map in maps.items()}
    for left_out, trees in zip(selection.left_out_if_wide, by_fold, strict=False):
        tested = left_out[:MOST_TESTED]
        for name, feature_map in shaped_by(task.labeled[~left_out], trees).items():
            held_out[name][:, tested] = answers(name, feature_map)[:, tested]
    merits = {
        name: np.array(list(map(selection.merit, held_out[name], MAPS[name].values())))
        for name in maps
    }
    totals = {name: float(np.logaddexp.reduce(merits[name])) for name in maps}

    def candidate(name: str) -> Candidate:
        shares = leading_shares(merits[name])
        shapes = {shape: share for shape, share in zip(MAPS[name], shares, strict=True) if share}
        learner = members.KernelLearner(maps[name], shapes)
        fit = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
        return Candidate(learner, fit, np.tensordot(shares, held_out[name], 1), totals[name])

    best = sorted(maps, key=lambda name: -totals[name])[:_MOST_MAPS]
    return blend([candidate(name) for name in best])


def linear(selection: Selection) -> Candidate:
    return blend([_ordinal(selection), _discriminant(selection)])


def _discriminant(selection: Selection) -> Candidate:
    task, tested = selection.task, selection.tested
    learner = members.LinearLearner(FeatureMap(selection.geometry, "whitened"), _SHRINKAGE)
    member = learner.fit(task.rows, task.labeled, task.n_classes, task.rng)
    points = member.feature_map.points(task.rows, tested.index)
    held_out = member.discriminant.leave_one_out(points, tested.labels, _SHRINKAGE)
    return Candidate(learner, member, held_out, selection.merit(held_out, DISCRIMINANT))


def _ordinal(selection: Selection) -> Candidate:
    task, geometry, labels = selection.task, selection.geometry, selection.task.labeled.labels
    points = FeatureMap(geometry, "rank-scaled").points(task.rows, task.labeled.index)
    axes, ordinal, held_out = fit_ordinal(points, labels, task.n_classes)
    for left_out in selection.left_out_if_wide:
        without = fit_ordinal(points[~left_out], labels[~left_out], task.n_classes)
        held_out[left_out] = without.ordinal.probabilities(points[left_out] @ without.axes)
    feature_map = FeatureMap(geometry, "rank-scaled", Projection(axes, np.zeros(axes.shape[1])))
    member, held_out = members.OrdinalMember(feature_map, ordinal), held_out[:MOST_TESTED]
    merit = selection.merit(held_out, ORDINAL)
    return Candidate(members.FixedLearner(member), member, held_out, merit)


PARTS = {
    "forest": Part(forest, most_rows=_FOREST_ROWS, pseudo_weight=60),
    "kernel": Part(kernel, most_rows=200, pseudo_weight=120),
    "linear": Part(linear, most_rows=500, pseudo_weight=300),
}
