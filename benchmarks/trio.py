"""Trio's accuracy beside its peers. The peers' scores can be kept between runs with --cache.

python benchmarks/trio.py {labels,safety,labeling,large} DATA_FOLDER [--cache FOLDER]
"""

import argparse
from pathlib import Path

import joblib
import pandas as pd
from suite import HELD_OUT, PEERS, load_suite, make_split, predict_with_peer, splits

from tritrain import TrioClassifier


def trio(split, seed):
    model = TrioClassifier(random_state=seed).fit(split.X, split.y)
    return split.score(model.predict(split.X_test))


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
    by_table = frame.groupby(["method", "setting", "table"], sort=False)[["accuracy", "f1"]].mean()
    means = by_table.groupby(["method", "setting"], sort=False).mean().unstack(sort=False)
    print(f"\n{title}\n{means.round(1).to_string()}")


def show_gaps(frame):
    """Trio's accuracy less the forest's, paired by seed, and its standard error."""
    paired = frame.pivot(index=["table", "setting", "seed"], columns="method", values="accuracy")
    gaps = (paired.trio - paired.forest).groupby(["table", "setting"]).agg(["mean", "sem"])
    print(gaps.unstack().round(2).to_string())


def labels(data, scores, seeds):
    """The few-label protocol, with forests that get more labels (as many as there are rows)."""
    for name, n, seed, split in splits(load_suite(data / "suite"), seeds=seeds or 5):
        scores.add(name, n, seed, split, ["trio", *PEERS])
        for times in (2, 3):
            scores.add(name, n, seed, split.with_labels(times * n), ["forest"], f"forest x{times}")
    frame = scores.frame()
    show_means("All tables", frame)
    show_means("The tables held out of the design", frame[frame.table.isin(HELD_OUT)])


def safety(data, scores, seeds):
    """Table by table, the gap to a forest with the same labels."""
    for name, n, seed, split in splits(load_suite(data / "suite"), seeds=seeds or 20):
        scores.add(name, n, seed, split, ["trio", "forest"])
    frame = scores.frame()
    show_gaps(frame)
    show_means("All tables", frame)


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
    parts = {part.__name__: part for part in (labels, safety, labeling, large)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and large/")
    parser.add_argument("--seeds", type=int, help="by default 20 for safety and large, otherwise 5")
    parser.add_argument("--cache", type=Path)
    args = parser.parse_args()
    parts[args.part](args.data, Scores(args.cache), args.seeds)


if __name__ == "__main__":
    main()
