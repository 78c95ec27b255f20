"""What each part of Trio is worth: the change in accuracy and macro-F1 when it is taken out.

python benchmarks/trio_ablation.py DATA_FOLDER [--seeds 5]

It uses the tables of suite/ and paper/ that Trio was designed on, and made-up tables in which
46 of 50 columns are noise.
"""

import argparse
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from sklearn.datasets import make_classification
from suite import HELD_OUT, load_suite, make_split, splits

from tritrain import TrioClassifier
from tritrain.features.rows import Rows
from tritrain.methods.trio import ensemble as trio
from tritrain.methods.trio import geometry as trio_geometry
from tritrain.methods.trio import parts, selection
from tritrain.methods.trio import rules as trio_rules

NEVER = -1e4  # As the logarithm of a prior weight.


@contextmanager
def fixed_weights():
    with (
        patch.object(selection, "TRUST_IN_MIXTURES", 0),
        patch.object(parts, "TRUST_IN_KERNELS", 0),
    ):
        yield


WITHOUT = {
    **{
        f"the {name} member": partial(
            patch.dict, parts.PARTS, {name: replace(part, log_prior=NEVER)}
        )
        for name, part in parts.PARTS.items()
    },
    **{
        f"the {name} {kind}": partial(patch.dict, priors, {name: NEVER})
        for kind, priors in [("trees", parts.FORESTS), ("map", parts.MAPS)]
        for name in priors
    },
    "evidence": fixed_weights,
    "class shares": partial(patch.object, trio_rules, "PULL", 0),
    "keeping only the surest": partial(patch.object, trio_rules, "SUREST", 1),
    "the favor for rare classes": partial(patch.object, trio, "RARE_FAVOR", 0),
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
    for name, change in WITHOUT.items():
        yield name, score(rows, split.y, change())


def problems(data, seeds):
    tables = load_suite(data / "suite") | load_suite(data / "paper")
    tables = {name: table for name, table in tables.items() if name not in HELD_OUT}
    for table, n, seed, split in splits(tables, seeds=seeds):
        yield table, n, seed, split
        if n == 20:
            yield table, "10 a class", seed, split.with_labels_per_class(10)
    for seed in range(4 * seeds):  # Real tables often have idle columns, but these have few.
        X, y = make_classification(1200, 50, n_informative=4, n_redundant=0, random_state=seed)
        yield "noise", "noise", seed, make_split(pd.DataFrame(X).assign(**{"class": y}), 100, seed)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and paper/")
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
