"""The relatives of tri-training beside sslearn's, on the few-label protocol with 50 labels.

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/family.py DATA --peer-python PATH

DATA is a folder of CSV files. `sslearn_peers.py` says how to set up the peers' Python.
"""

import argparse
import time
from collections.abc import Callable, Iterator

import pandas as pd
from joblib import Memory
from sklearn.tree import DecisionTreeClassifier
from sslearn_peers import PeerFit, Peers
from suite import Split, load_suite, splits

from tritrain.methods.registry import make_method

PLAIN_TREE = DecisionTreeClassifier()

# Row of the table: (tritrain's method, its settings, sslearn's counterpart).
CONTESTS = {
    "co-training": ("co-training", {}, "co-training"),
    "co-training, vertical": ("co-training", {"vertical": True}, "co-training"),
    "co-training, entropy": ("co-training", {"views": "entropy"}, "co-training"),
    "co-training, plain tree": ("co-training", {"estimator": PLAIN_TREE}, "co-training"),
    "co-forest": ("co-forest", {}, "co-forest"),
    "co-bagging": ("co-bagging", {}, "co-bagging"),
    "democratic": ("democratic", {}, "democratic"),
    "rasco": ("rasco", {}, "rasco"),
    "rasco, relevance": ("rasco", {"relevance": True}, "rel-rasco"),
    "setred": ("setred", {}, "setred"),
    "de-tri": ("de-tri", {}, "de-tri"),
}


def contests(split: Split, seed: int, fit_peer: Callable[..., PeerFit]) -> Iterator[dict]:
    train, test = split.matrices
    for name, (method, settings, peer) in CONTESTS.items():
        theirs = fit_peer(peer, train, split.y, test, seed)
        if theirs.outcome != "ok":
            print(f"Left out, because sslearn's {peer} failed: {theirs.outcome}")
            continue
        start = time.process_time()
        ours = make_method(method, settings, seed).fit(split.X, split.y)
        seconds = time.process_time() - start
        supervised = make_method(method, {**settings, "max_iter": 0}, seed).fit(split.X, split.y)
        yield {
            "method": name,
            "no rounds": split.score(supervised.predict(split.X_test))["accuracy"],
            "accuracy": split.score(ours.predict(split.X_test))["accuracy"],
            "sslearn": split.score(theirs.predicted)["accuracy"],
            "ms": 1000 * seconds,
            "sslearn ms": 1000 * theirs.seconds,
        }


def summarize(runs: pd.DataFrame) -> pd.DataFrame:
    """Means over seeds, then over tables. The standard error is that of the gap between tables."""
    runs = runs.assign(gap=runs["accuracy"] - runs["sslearn"])
    tables = runs.groupby(["method", "table"], sort=False).mean()
    by_method = tables.groupby("method", sort=False)
    summary = by_method.mean().assign(gap_error=by_method["gap"].sem())
    summary["times faster"] = summary["sslearn ms"] / summary["ms"]
    summary["at worst"] = (tables["sslearn ms"] / tables["ms"]).groupby("method").min()
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--peer-python", help="a Python that has sslearn (default: this one)")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--cache", help="a folder that keeps sslearn's results between runs")
    arguments = parser.parse_args()

    runs = []
    with Peers(arguments.peer_python) as peers:
        fit_peer = Memory(arguments.cache, verbose=0).cache(Peers.fit, ignore=["self"])
        for table, _, seed, split in splits(load_suite(arguments.data), [50], arguments.seeds):
            if not runs:  # Load the compiled code before anything is timed.
                for method, settings, _ in CONTESTS.values():
                    make_method(method, settings).fit(split.X, split.y)
            found = contests(split, seed, lambda *job: fit_peer(peers, *job))
            runs += [{"table": table, **run} for run in found]
    print(summarize(pd.DataFrame(runs)).round(1).to_string())


if __name__ == "__main__":
    main()
