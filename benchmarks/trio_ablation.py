"""What each part of Trio is worth: the change in accuracy and macro-F1 when it is taken out.

python benchmarks/trio_ablation.py DATA_FOLDER [--seeds 5]

It uses the tables that are not set aside, the paper's five, and made-up tables in which 46 of 50
columns are noise.
"""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from sklearn.datasets import make_classification
from suite import load_design, load_suite, make_split, splits

from tritrain import TrioClassifier
from tritrain.features.rows import Rows
from tritrain.learners.codes import Codes
from tritrain.methods.trio import class_weights, parts, selection
from tritrain.methods.trio import geometry as trio_geometry
from tritrain.methods.trio import rules as trio_rules

NEVER = selection.HeadStart(-1e4, 0)


def without_member(name):
    part = parts.PARTS[name]
    idle = replace(part, select=lambda chosen: replace(part.select(chosen), merit=NEVER.usual))
    return patch.dict(parts.PARTS, {name: idle})


def without(starts, keys=None):
    return partial(patch.dict, starts, dict.fromkeys(keys or starts, NEVER))


WITHOUT = {
    **{f"the {name} member": partial(without_member, name) for name in parts.PARTS},
    **{f"the {name} trees": without(parts.FORESTS, [name]) for name in parts.FORESTS},
    **{f"the {name} map": without(shapes) for name, shapes in parts.MAPS.items()},
    "the discriminant": partial(patch.object, parts, "DISCRIMINANT", NEVER),
    "the ordinal model": partial(patch.object, parts, "ORDINAL", NEVER),
    "evidence": partial(patch.object, selection, "TRUST", 0),
    "the pull on pseudo-labels' shares": partial(patch.object, trio_rules, "PULL", 0),
    "keeping only the surest": partial(patch.object, trio_rules, "SUREST", 1),
    "the favor for rare classes": partial(patch.object, class_weights, "RARE_FAVOR", 0),
    "caution": partial(patch.object, class_weights, "CAUTION", 0),
    "the correction of shares": partial(patch.object, class_weights, "CORRECTION", 0),
}


def variants(split, seed):
    """Each variant's name and scores."""

    def score(rows, y, change=None, **settings):
        with change or nullcontext():
            model = TrioClassifier(random_state=seed, **settings).fit(rows, y)
        return split.score(model.predict(split.X_test))

    rows = Rows.fit(split.X)  # Shared, with its geometry.
    yield "nothing", score(rows, split.y)
    yield "unlabeled rows", score(split.X.iloc[split.labeled], split.given)
    yield "pseudo-labels", score(rows, split.y, max_iter=0)
    yield "ranks", score(split.X, split.y, patch.object(trio_geometry, "RANK_SHARE", 0))
    yield "codes", score(split.X, split.y, patch.object(Codes, "find", lambda *_: None))
    for name, change in WITHOUT.items():
        yield name, score(rows, split.y, change())


def problems(data, seeds):
    tables = load_design(data) | load_suite(data / "paper")
    for table, n, seed, split in splits(tables, seeds=seeds):
        yield table, n, seed, split
        if n == 20:
            yield table, "10 a class", seed, split.with_labels_per_class(10)
    for seed in range(4 * seeds):  # Real tables often have idle columns, but these have few.
        X, y = make_classification(1200, 50, n_informative=4, n_redundant=0, random_state=seed)
        yield "noise", "noise", seed, make_split(pd.DataFrame(X).assign(**{"class": y}), 100, seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds suite/, amounts/ and paper/")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    scores = {
        (name, setting, table, seed): score
        for table, setting, seed, split in problems(args.data, args.seeds)
        for name, score in variants(split, seed)
    }
    frame = pd.DataFrame(scores).T
    print(frame.loc["nothing"].groupby(level=0, sort=False).mean().round(1).T, end="\n\n")
    changes = {name: frame.loc[name] - frame.loc["nothing"] for name in frame.index.unique(0)[1:]}
    changes = pd.concat(changes)
    report = changes.accuracy.groupby(level=[0, 1], sort=False).mean().unstack(sort=False)
    overall = changes.groupby(level=0, sort=False)
    report["all"], report["error"] = overall.accuracy.mean(), overall.accuracy.sem()
    report["macro-F1"] = overall.f1.mean()
    print(report.round(2).to_string())


if __name__ == "__main__":
    main()
