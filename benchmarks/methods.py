"""Every method at its defaults under the few-label protocol, beside two supervised peers.

python benchmarks/methods.py FOLDER/suite
"""

import argparse
from pathlib import Path

import pandas as pd
from suite import SIZES, load_suite, predict_with_peer, splits

from tritrain.methods.registry import METHODS, make_method

PEERS = ["forest", "logistic"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", type=Path, help="a folder of CSV files with a column `class`")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()

    runs = []
    for table, n, seed, split in splits(load_suite(options.suite), seeds=options.seeds):
        for method in [*METHODS, *PEERS]:
            if method in PEERS:
                predicted = predict_with_peer(method, split, seed)
            else:
                predicted = (
                    make_method(method, seed=seed).fit(split.X, split.y).predict(split.X_test)
                )
            runs.append({"method": method, "n": n, "table": table, **split.score(predicted)})
    by_table = pd.DataFrame(runs).groupby(["method", "n", "table"]).mean()
    means = by_table.groupby(["method", "n"]).mean()

    print("| Method |", " | ".join(f"{n} labels" for n in SIZES), "|")
    print("|---" * (1 + len(SIZES)) + "|")
    for method in means["accuracy"].groupby("method").mean().sort_values(ascending=False).index:
        cells = ["{accuracy:.1f} ({f1:.1f})".format(**means.loc[method, n]) for n in SIZES]
        print(f"| `{method}` |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
