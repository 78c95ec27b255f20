"""Check the estimate, the confidences, the verdict, the suspects and `suggest` against the truth.

    python benchmarks/trust.py FOLDER [--method trio] [--seeds 5] [--only random suggested ...]

FOLDER holds fully labeled CSV files whose target is the column `class`.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from suite import HELD_OUT, Split, load_suite, predict_with_peer, splits

from tritrain.features.rows import Rows
from tritrain.methods.registry import DEFAULT_METHOD, make_method
from tritrain.queries.informative import choose_queries
from tritrain.trust.assessment import Assessment, fit_and_assess
from tritrain.trust.folds import predict_rows

Figures = dict[str, float]


def assess(split: Split, method: str, seed: int) -> tuple[Assessment, np.ndarray, Figures]:
    """The assessment, the classes that it knows, and how its claims turned out."""
    classes, given = np.unique(split.given, return_inverse=True)
    codes = replace(split, given=given).y
    found = fit_and_assess(make_method(method, seed=seed), split.X, codes, classes, seed=seed)
    unlabeled = codes < 0
    right = classes[found.probabilities[unlabeled].argmax(axis=1)] == split.truth[unlabeled]
    confidence, accuracy = found.probabilities[unlabeled].max(axis=1), right.mean()
    figures = {
        "true accuracy": accuracy,
        "mean confidence - truth": confidence.mean() - accuracy,
        "plain cross-validation - truth": found.confusion.trace() / len(given) - accuracy,
        "rows at 0.9 or more": np.mean(confidence >= 0.9),
        "right and at 0.9 or more": np.mean(right & (confidence >= 0.9)),
        "called no random sample": found.sampling != "random",
        "estimate given": found.accuracy is not None,
        "labels listed as suspect": len(found.suspects) / len(given),
    }
    if found.accuracy:
        figures |= {
            "estimate - truth": found.accuracy.estimate - accuracy,
            "|estimate - truth|": abs(found.accuracy.estimate - accuracy),
            "interval holds the truth": found.accuracy.low <= accuracy <= found.accuracy.high,
            "interval width": found.accuracy.high - found.accuracy.low,
        }
    return found, classes, figures


def random_labels(split: Split, method: str, seed: int) -> Figures:
    found, _, figures = assess(split, method, seed)
    unlabeled = split.y < 0
    alone = make_method(method, seed=seed).fit(split.X.iloc[split.labeled], split.given)
    gap = figures["true accuracy"] - alone.score(split.X[unlabeled], split.truth[unlabeled])
    sign = {"helped": 1, "hurt": -1, "cannot tell": 0}[found.verdict.word]
    figures |= {
        "test accuracy": found.estimator.score(split.X_test, split.truth_test),
        "verdict given": sign != 0,
        "verdict has the wrong sign": sign * gap < 0,
        "true gap over 5 points": abs(gap) > 0.05,
    }
    if abs(gap) > 0.05:
        figures["verdict given in those"] = sign * gap > 0
    if found.verdict.gap is not None:
        figures["gap's interval holds the truth"] = found.verdict.low <= gap <= found.verdict.high
    return figures


def suggested_labels(split: Split, method: str, seed: int) -> Figures:
    """As many labels, picked in batches of 10 from a start with none."""
    n, rows = len(split.labeled), Rows.fit(split.X)
    picked = split.with_rows_labeled(np.empty(0, int))
    while len(picked.labeled) < n:
        probabilities = None
        if len(set(picked.given)) > 1:
            model = make_method(method, seed=seed).fit(rows, picked.y).model_
            probabilities = predict_rows(model, rows)
        batch = choose_queries(rows, picked.y, probabilities, 10, np.random.default_rng(seed))
        picked = split.with_rows_labeled(np.union1d(picked.labeled, batch))
    found, classes, figures = assess(picked, method, seed)
    forest = predict_with_peer("forest", split.with_labels(3 * n), seed)
    return figures | {
        "test accuracy": np.mean(
            classes[found.estimator.predict(split.X_test)] == split.truth_test
        ),
        "forest with 3x the labels": np.mean(forest == split.truth_test),
    }


def labels_per_class(split: Split, method: str, seed: int) -> Figures:
    each = len(split.labeled) // (split.truth.max() + 1)
    return assess(split.with_labels_per_class(each), method, seed)[2]


def top_of_sorted_file(split: Split, method: str, seed: int) -> Figures:
    """Sorted by a random column, and labeled from the top until there are two classes."""
    column = split.X.iloc[:, np.random.default_rng(seed).integers(split.X.shape[1])]
    order = column.reset_index(drop=True).sort_values(kind="stable").index.to_numpy()
    split = replace(split, X=split.X.iloc[order], truth=split.truth[order])
    n = max(len(split.labeled), np.argmax(split.truth != split.truth[0]) + 1)
    return assess(split.with_rows_labeled(np.arange(n)), method, seed)[2]


def flipped_labels(split: Split, method: str, seed: int) -> Figures:
    split = split.with_wrong_labels(0.1, seed)
    found, _, figures = assess(split, method, seed)
    flipped = split.labeled[split.given != split.truth[split.labeled]]
    listed = [suspect.row for suspect in found.suspects]
    figures["flipped labels listed"] = np.isin(flipped, listed).mean()
    if listed:
        figures["listed labels flipped"] = np.isin(listed, flipped).mean()
    return figures


# Name: (labels, experiment).
EXPERIMENTS: dict[str, tuple[int, Callable[[Split, str, int], Figures]]] = {
    "random": (50, random_labels),
    "suggested": (50, suggested_labels),
    "per-class": (50, labels_per_class),
    "sorted": (50, top_of_sorted_file),
    "flipped": (200, flipped_labels),
    "random-20": (20, random_labels),
    "random-200": (200, random_labels),
}


def averages(runs: pd.DataFrame) -> Any:
    means = runs.mean()
    means["right among those"] = (
        means.pop("right and at 0.9 or more") / means["rows at 0.9 or more"]
    )
    return 100 * means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--method", default=DEFAULT_METHOD)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    arguments = parser.parse_args()
    tables = load_suite(arguments.folder)
    for title in arguments.only:
        n, experiment = EXPERIMENTS[title]
        found = {
            (name, seed): experiment(split, arguments.method, seed)
            for name, _, seed, split in splits(tables, [n], arguments.seeds)
        }
        runs = pd.DataFrame.from_dict(found, orient="index").astype(float)
        unseen = runs[runs.index.get_level_values(0).isin(HELD_OUT)]
        table = pd.DataFrame({"all tables": averages(runs), "not tuned on": averages(unseen)})
        print(f"\n{title}: {n} labels, {len(runs)} runs, in percent")
        print(table.round(1).to_string(), flush=True)


if __name__ == "__main__":
    main()
