"""How often TCE and safe tri-training fall below a supervised model, on the few-label protocol.

python benchmarks/safety.py FOLDER/suite
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from suite import load_suite, splits

from tritrain.methods.registry import make_method

MEMBERS = {
    "tree": None,
    "logistic": LogisticRegression(max_iter=1000),
    "naive Bayes": GaussianNB(),
    "3 neighbors": KNeighborsClassifier(3),
}
# Column of the table: (method, its settings, what is added to the seed).
MODELS = {
    "supervised": ("safe-tri", {"max_iter": 0}, 0),
    "another seed": ("safe-tri", {"max_iter": 0}, 1000),
    "tce": ("tce", {}, 0),
    "safe-tri": ("safe-tri", {}, 0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", type=Path, help="a folder of CSV files with a column `class`")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--members", nargs="+", default=list(MEMBERS), choices=MEMBERS)
    options = parser.parse_args()

    tables = load_suite(options.suite)
    for member in options.members:
        runs = []
        for _, _, seed, split in splits(tables, seeds=options.seeds):
            runs.append({})
            for name, (method, settings, shift) in MODELS.items():
                model = make_method(
                    method, {"estimator": MEMBERS[member], **settings}, seed + shift
                )
                predicted = model.fit(split.X, split.y).predict(split.X_test)
                runs[-1][name] = split.score(predicted)["accuracy"]
        accuracy = pd.DataFrame(runs)
        gain = accuracy.sub(accuracy["supervised"], axis=0)
        summary = {
            "accuracy": accuracy.mean(),
            "fits below, %": 100 * (gain < 0).mean(),
            "worst loss": -gain.min(),
            "below another seed, %": 100 * accuracy.lt(accuracy["another seed"], axis=0).mean(),
        }
        print(f"{member}, {len(runs)} fits\n{pd.DataFrame(summary).round(1)}\n", flush=True)


if __name__ == "__main__":
    main()
