"""Trio's time beside its peers', on one thread, and its time and memory on large tables.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/trio_speed.py DATA_FOLDER
"""

import argparse
import resource
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs, make_classification
from suite import PEERS, load_suite, make_split

from tritrain import TrioClassifier
from tritrain.features.rows import Rows


def seconds(function, *arguments, repeats=3):
    """The least processor time of a few runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def fit_and_predict(model, X, y, asked):
    return model.fit(X, y).predict(asked)


def side_by_side(table):
    """Milliseconds to fit on 2,000 rows with 100 labels and to predict them all."""
    split = make_split(table, 100, seed=0)
    frame, matrix = pd.concat([split.X, split.X_test]), np.vstack(split.matrices)
    y = np.concatenate([split.y, np.full(len(split.X_test), -1)])
    runs = {
        "trio": (TrioClassifier(random_state=0), frame, y, frame),
        "forest": (PEERS["forest"](0), matrix[split.labeled], split.given, matrix),
        "sslearn, 30 trees": (PEERS["sslearn forest"](0), matrix, y, matrix),
        "sslearn, 100 trees": (
            PEERS["sslearn forest"](0).set_params(base_estimator__n_estimators=100),
            *(matrix, y, matrix),
        ),
    }
    return {name: 1000 * seconds(fit_and_predict, *run) for name, run in runs.items()}


def keep_first(truth, n):
    return np.where(np.arange(len(truth)) < n, truth, -1)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and large/")
    data = parser.parse_args().data
    method = TrioClassifier(random_state=0)

    traffic = pd.read_csv(data / "large" / "nsl-kdd-train.csv.gz")
    truth = pd.factorize(traffic.pop("class"))[0]
    method.fit(traffic[:2000], keep_first(truth[:2000], 100))  # Loads the compiled loops.
    fit = seconds(method.fit, traffic, keep_first(truth, 200), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(traffic):,} rows, 200 labels: fit {fit:.1f} s, peak {peak:.0f} MB")
    predict = seconds(method.model_.probabilities, Rows.encode(traffic, method.encoder_))
    print(f"  predicting encoded rows: {1e6 * predict / len(traffic):.1f} microseconds a row")
    refit = seconds(method.learn, Rows.fit(traffic[:5000]), keep_first(truth[:5000], 100), 2)
    print(f"5,000 rows, 100 labels: a refit that shares the geometry takes {1000 * refit:.0f} ms")
    for name, (X, classes), n in [
        (f"{len(traffic):,} rows", (traffic, truth), 20_000),
        ("3,000 rows, 2,000 columns", make_classification(3000, 2000, random_state=0), 200),
        ("10,000 rows, 100 classes", make_blobs(10_000, 30, centers=100, random_state=0), 500),
    ]:
        fit = seconds(method.fit, X, keep_first(classes, n), repeats=1)
        print(f"{name}, {n:,} labels: fit {fit:.1f} s")

    tables = {name: t for name, t in load_suite(data / "suite").items() if len(t) >= 2000}
    times = pd.DataFrame({name: side_by_side(table) for name, table in tables.items()}).T
    times.loc["mean"] = times.mean()
    print(f"\n{side_by_side.__doc__}\n{times.round().to_string()}")


if __name__ == "__main__":
    main()
