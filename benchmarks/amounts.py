"""Amounts: accuracy beside forests, ranges beside MAPIE, and the classic regressors beside sslearn.

    python benchmarks/amounts.py labels DATA/amounts
    python benchmarks/amounts.py ranges DATA/amounts  # Needs mapie.
    python benchmarks/amounts.py gathered DATA/amounts --sizes 50
    python benchmarks/amounts.py classic DATA/amounts --peer-python peers/bin/python

Per table: at most 2,000 random rows, of which a quarter is the test set. Of the rest, n random rows
are labeled. The target is the column `amount`. R² is in percent, and floored at 0.
"""

import argparse
import logging
import time
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sslearn_peers import Peers
from suite import SIZES, Split, load_suite

import tritrain
from tritrain.methods.registry import REGRESSORS, make_method

HELD_OUT = ("concrete", "fish-toxicity", "power-plant")


def splits(options: argparse.Namespace) -> Iterator[tuple[dict, int, Split]]:
    tables = load_suite(options.folder)
    for name, n, seed in product(options.tables or tables, options.sizes, range(options.seeds)):
        table = tables[name]
        table = table.iloc[np.random.default_rng(seed).permutation(len(table))[:2000]]
        if n <= 0.375 * len(table):
            X, truth = table.drop(columns="amount"), table["amount"].to_numpy(float)
            cut, labeled = len(table) - len(table) // 4, np.arange(n)
            split = Split(X[:cut], truth[:cut], X[cut:], truth[cut:], labeled, truth[:n])
            yield {"table": name, "labels": n}, seed, split


def given(split: Split) -> np.ndarray:
    return np.where(np.isin(np.arange(len(split.X)), split.labeled), split.truth, np.nan)


def r2(split: Split, predicted: np.ndarray) -> float:
    return 100 * max(0, 1 - np.mean((predicted - split.truth_test) ** 2) / split.truth_test.var())


def labels(options: argparse.Namespace) -> Iterator[dict]:
    for case, seed, split in splits(options):
        (train, test), y, n = split.matrices, given(split), len(split.labeled)
        start = time.process_time()
        model = tritrain.TrioRegressor(random_state=seed).fit(split.X, y)
        case |= {"fit ms": 1000 * (time.process_time() - start)}
        case["Trio"] = r2(split, model.predict(split.X_test))
        case["no rounds"] = r2(
            split, model.set_params(max_iter=0).fit(split.X, y).predict(split.X_test)
        )
        for name, size in ("forest", n), ("forest 2x", 2 * n):
            forest = RandomForestRegressor(random_state=seed).fit(train[:size], split.truth[:size])
            case[name] = r2(split, forest.predict(test))
        yield case | {"over forest": case["Trio"] - case["forest"]}


def appraised(split: Split, result: tritrain.LabelResult) -> dict[str, float]:
    """Widths are in percent of the amounts' deviation."""
    answer, low, high = result.model.scores(split.X_test).T
    truth, error = split.truth_test, result.summary["error"]
    filled = result.table["amount"].isna().to_numpy()  # The error is about these rows.
    missed = np.abs(result.table["amount_predicted"].to_numpy(float) - split.truth)[filled].mean()
    return {
        "R²": r2(split, answer),
        "held": 100 * np.mean((low <= truth) & (truth <= high)),
        "width": 100 * np.mean(high - low) / truth.std(),
        "error given": 100.0 * bool(error),
        "error held": 100.0 * (error["low"] <= missed <= error["high"]) if error else np.nan,
    }


def labeled(split: Split, seed: int) -> tritrain.LabelResult:
    table = split.X.assign(amount=given(split))
    return tritrain.label(table, "amount", task="amounts", seed=seed)


def ranges(options: argparse.Namespace) -> Iterator[dict]:
    """The peer is CV+, with MAPIE's default of five folds."""
    from mapie.regression import CrossConformalRegressor

    for case, seed, split in splits(options):
        (train, test), truth = split.matrices, split.truth_test
        peer = CrossConformalRegressor(
            RandomForestRegressor(random_state=seed), 0.9, random_state=seed
        )
        peer.fit_conformalize(train[split.labeled], split.given)
        low, high = peer.predict_interval(test)[1][:, :, 0].T
        yield (
            case
            | appraised(split, labeled(split, seed))
            | {
                "MAPIE held": 100 * np.mean((low <= truth) & (truth <= high)),
                "MAPIE width": 100 * np.mean(high - low) / truth.std(),
            }
        )


def gathered(options: argparse.Namespace) -> Iterator[dict]:
    """Labels from batches of ten from `suggest`, and from the top of a file sorted by a column."""
    for case, seed, split in splits(options):
        labeler = tritrain.Labeler(split.X, "amount", task="amounts", seed=seed)
        for _ in range(case["labels"] // 10):
            labeler.set_labels(pd.Series(split.truth, split.X.index)[labeler.suggest(10).index])
        numbers = split.X.select_dtypes("number")
        top = np.argsort(numbers.iloc[:, seed % numbers.shape[1]].to_numpy(), kind="stable")
        results = {
            "random": labeled(split, seed),
            "suggest": labeler.result(),
            "sorted": labeled(split.with_rows_labeled(top[: case["labels"]]), seed),
        }
        for name, result in results.items():
            yield case | {"labels": f"{case['labels']} {name}"} | appraised(split, result)


def classic(options: argparse.Namespace) -> Iterator[dict]:
    """Both sides get standardized, one-hot columns. sslearn's CoReg needs NumPy before 2.4."""
    with Peers(options.peer_python) as peers:
        for (case, seed, split), name in product(splits(options), options.methods):
            (train, test), y = split.matrices, given(split)
            model = make_method(name, seed=seed, among=REGRESSORS).fit(train, y)
            start = time.process_time()
            model.fit(train, y)
            seconds = time.process_time() - start
            theirs = peers.fit(f"{name} regressor", train, y, test, seed, limit=600)
            if theirs.predicted is None:
                raise SystemExit(f"sslearn's {name} gave no answer: {theirs.outcome}")
            yield case | {
                f"{name} R²": r2(split, model.predict(test)),
                f"{name} sslearn": r2(split, theirs.predicted),
                f"{name} ms": 1000 * seconds,
                f"{name} faster": theirs.seconds / seconds,
            }


if __name__ == "__main__":
    studies = {study.__name__: study for study in (labels, ranges, gathered, classic)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", choices=studies)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES)
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--methods", nargs="+", default=["tri", "coreg"])
    parser.add_argument("--peer-python")
    options = parser.parse_args()
    logging.getLogger("tritrain").setLevel(logging.ERROR)
    found = pd.DataFrame(studies[options.study](options)).groupby(["labels", "table"]).mean()
    held_out = found[found.index.isin(HELD_OUT, level="table")]
    print(found.round(1).to_string())
    for title, part in [("All tables", found), ("Held out of the design", held_out)][
        : 1 + bool(len(held_out))
    ]:
        print(f"\n{title}\n{part.groupby('labels').mean().round(1).to_string()}")
