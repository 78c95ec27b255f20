"""What 50 labels from `suggest` are worth, beside random ones and scikit-activeml's strategies.

python benchmarks/suggest.py DATA_FOLDER [--seeds 5]

Each strategy asks for five batches of ten, starting from no label, and Trio is the model of all.
A fifth of `suggest`'s rows are its random checks. The peers choose every row, and get the columns
imputed, standardized and one-hot. It needs `pip install scikit-activeml`.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from skactiveml import pool
from skactiveml.base import SkactivemlClassifier
from suite import load_groups, predict_with_peer, splits

import tritrain
from tritrain.features.rows import Rows

BATCHES, BATCH = 5, 10

# Each strategy, its settings, and the name under which it takes the model.
STRATEGIES = {
    "margin": (pool.UncertaintySampling, {"method": "margin_sampling"}, "clf"),
    "probabilistic": (pool.ProbabilisticAL, {"metric": "rbf"}, "clf"),
    "BADGE": (pool.Badge, {}, "clf"),
    "CLUE": (pool.Clue, {}, "estimator"),
    "FALCUN": (pool.Falcun, {}, "clf"),
    "TypiClust": (pool.TypiClust, {}, None),
    "MaxHerding": (pool.MaxHerding, {}, None),
}


class Answers(SkactivemlClassifier):
    """Trio's probabilities for the table as read, looked up by the peers' form of each row."""

    def __init__(self, by_row=None, classes=None):
        super().__init__(classes=classes, missing_label=-1)
        self.by_row = by_row

    def fit(self, X, y, sample_weight=None):
        self._validate_data(X, y, sample_weight)
        return self

    def predict_proba(self, X):
        return np.array([self.by_row[row.tobytes()] for row in X])


def trio(rows, y, n_classes, seed):
    return tritrain.TrioClassifier(random_state=seed).learn(rows, y, n_classes).model


def suggested(split, seed):
    labeler, asked = tritrain.Labeler(split.X.assign(answer=None), "answer", seed=seed), []
    for _ in range(BATCHES):
        batch = labeler.suggest(BATCH).index
        labeler.set_labels({row: f"class {split.truth[row]}" for row in batch})
        asked += list(batch)
    return np.array(asked)


def asked_by(name, split, rows, seed):
    kind, settings, keyword = STRATEGIES[name]
    strategy, X = kind(missing_label=-1, random_state=seed, **settings), split.matrices[0]
    y, n_classes = np.full(len(X), -1), split.truth.max() + 1
    for _ in range(BATCHES):
        model = {}
        if keyword:
            chances = np.full((len(X), n_classes), 1 / n_classes)
            if len(set(y) - {-1}) > 1:
                chances = trio(rows, y, n_classes, seed).probabilities(rows)
            by_row = dict(zip((row.tobytes() for row in X), chances, strict=True))
            answers = Answers(by_row, np.arange(n_classes)).fit(X, y)
            model = {keyword: answers, f"fit_{keyword}": False}
        with warnings.catch_warnings(action="ignore"):
            batch = strategy.query(X, y, batch_size=BATCH, **model)
        y[batch] = split.truth[batch]
    return np.flatnonzero(y >= 0)


def accuracies(split, seed):
    rows = Rows.fit(split.X)
    test = Rows.encode(split.X_test, rows.encoder)
    asked = {"random": split.labeled, "suggest": suggested(split, seed)}
    asked |= {name: asked_by(name, split, rows, seed) for name in STRATEGIES}
    predicted = {
        name: trio(rows, split.with_rows_labeled(places).y, split.truth.max() + 1, seed)
        .probabilities(test)
        .argmax(axis=1)
        for name, places in asked.items()
    }
    predicted["forest, 250 random"] = predict_with_peer("forest", split.with_labels(250), seed)
    return {name: split.score(answers)["accuracy"] for name, answers in predicted.items()}


def show(title, frame):
    gains, behind = (frame.sub(frame[name], axis=0) for name in ("random", "suggest"))
    columns = {"accuracy": frame.mean(), "gain": gains.mean(), "error": gains.sem()}
    columns |= {"less suggest": behind.mean(), "its error": behind.sem()}
    columns["worst table's gain"] = gains.groupby(level=0).mean().min()
    print(f"\n{title}\n{pd.DataFrame(columns).round(2).to_string()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds suite/ and amounts/")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    groups = load_groups(args.data)
    runs = splits(groups["suite"] | groups["ranges"], [BATCHES * BATCH], args.seeds)
    frame = pd.DataFrame({(name, seed): accuracies(split, seed) for name, _, seed, split in runs}).T
    for title, tables in groups.items():
        show(title, frame[frame.index.isin(tables, level=0)])


if __name__ == "__main__":
    main()
