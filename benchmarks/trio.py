"""Trio's accuracy beside its peers. The peers' scores can be kept between runs with --cache.

python benchmarks/trio.py {labels,peers,safety,codes,labeling,large} DATA_FOLDER [--cache FOLDER]
"""

import argparse
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from suite import PEERS, load_groups, load_suite, make_split, predict_with_peer, splits, with_codes

from tritrain import TrioClassifier


def trio(split, seed):
    model = TrioClassifier(random_state=seed).fit(split.X, split.y)
    chances = np.full((len(split.X_test), split.truth.max() + 1), 1e-6)  # A class may lack labels.
    chances[:, model.classes_] = model.predict_proba(split.X_test)
    log_loss = -np.log(chances[np.arange(len(chances)), split.truth_test]).mean()
    return split.score(chances.argmax(axis=1)) | {"log loss": log_loss}


def peer(name, split, seed, fingerprint):
    return split.score(predict_with_peer(name, split, seed))


class Scores:
    """One row of accuracy and macro-F1 for each method and split."""

    def __init__(self, cache):
        self.rows = []
        self._peer = joblib.Memory(cache, verbose=0).cache(peer, ignore=["split"])

    def add(self, table, setting, seed, split, methods, shown_as=None):
        fingerprint = (table, split.truth, split.y)
        for method in methods:
            is_ours = method == "trio"
            score = trio(split, seed) if is_ours else self._peer(method, split, seed, fingerprint)
            keys = {"table": table, "setting": setting, "seed": seed, "method": shown_as or method}
            self.rows.append(keys | score)

    def frame(self):
        return pd.DataFrame(self.rows)


def show_means(title, frame):
    """Averaged over seeds, then over tables."""
    by_table = frame.groupby(["method", "setting", "table"], sort=False).mean().drop(columns="seed")
    means = by_table.groupby(["method", "setting"], sort=False).mean().unstack(sort=False)
    print(f"\n{title}\n{means.round(2).to_string()}")


def show_gaps(frame, ours="trio", other="forest"):
    """One method's accuracy less another's, paired by seed, and its standard error."""
    paired = frame.pivot(index=["table", "setting", "seed"], columns="method", values="accuracy")
    gaps = (paired[ours] - paired[other]).groupby(["table", "setting"]).agg(["mean", "sem"])
    print(gaps.unstack().round(2).to_string())


def show_groups(groups, frame):
    for title, tables in groups.items():
        show_means(title, frame[frame.table.isin(tables)])


def labels(data, scores, seeds):
    """The few-label protocol, with forests that get more labels (as many as there are rows)."""
    groups = load_groups(data)
    for name, n, seed, split in splits(groups["suite"] | groups["ranges"], seeds=seeds or 10):
        scores.add(name, n, seed, split, ["trio", "forest"])
        for times in (2, 3):
            scores.add(name, n, seed, split.with_labels(times * n), ["forest"], f"forest x{times}")
    show_groups(groups, scores.frame())


def peers(data, scores, seeds):
    """Every peer, with the same labels."""
    for name, n, seed, split in splits(load_suite(data / "suite"), seeds=seeds or 5):
        scores.add(name, n, seed, split, ["trio", *PEERS])
    show_means("suite", scores.frame())


def safety(data, scores, seeds):
    """Table by table, the gap to a forest with the same labels."""
    groups = load_groups(data)
    for name, n, seed, split in splits(groups["suite"] | groups["ranges"], seeds=seeds or 20):
        scores.add(name, n, seed, split, ["trio", "forest"])
    show_gaps(scores.frame())
    show_groups(groups, scores.frame())


def codes(data, scores, seeds):
    """Tables with categories, as read and with each category as a number."""
    groups = load_groups(data)
    for name, table in (groups["suite"] | groups["ranges"]).items():
        if not table.drop(columns="class").select_dtypes(exclude="number").empty:
            for _, n, seed, split in splits({name: table}, seeds=seeds or 10):
                scores.add(name, n, seed, split, ["trio"], "names")
                coded = make_split(with_codes(table, seed), n, seed)
                scores.add(name, n, seed, coded, ["trio"], "codes")
    show_gaps(scores.frame(), "codes", "names")
    show_means("All these tables", scores.frame())


def labeling(data, scores, seeds):
    """Labels as people give them."""
    for name, table in load_suite(data / "suite").items():
        for seed in range(seeds or 5):
            split = make_split(table, max(50, 2 * table["class"].nunique()), seed)
            for setting, changed in (
                ("10 per class", split.with_labels_per_class(10)),
                ("50, 10% wrong", split.with_wrong_labels(0.1, seed)),
            ):
                scores.add(name, setting, seed, changed, ["trio", *PEERS])
    show_means("All tables", scores.frame())


def large(data, scores, seeds):
    """All rows of the large tables, a quarter of them for testing."""
    tables = load_suite(data / "large")
    for name in ("nsl-kdd-train", "shuttle"):
        for seed in range(seeds or 20):
            split = make_split(tables[name], 100, seed, max_rows=len(tables[name]))
            for n in (100, 1000):
                scores.add(name, n, seed, split.with_labels(n), ["trio", "forest"])
    frame = scores.frame()
    print(frame.groupby(["table", "setting", "method"])[["accuracy", "f1"]].mean().round(2))
    show_gaps(frame)


def main():
    parts = {part.__name__: part for part in (labels, peers, safety, codes, labeling, large)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="the folder that holds suite/, amounts/ and large/")
    parser.add_argument("--seeds", type=int, help="by default from 5 to 20")
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()
    parts[args.part](args.data, Scores(args.cache), args.seeds)


if __name__ == "__main__":
    main()
