"""Several tags a row: micro-F1 beside logistic regression, and whether the stated figures hold.

python benchmarks/tags.py {f1,trust,suggest} DATA_FOLDER [--seeds 5] [--tables a,b] [--labels 100]

A quarter of each table is the test set. The peer is one logistic regression for each tag, on
all-MiniLM-L6-v2's vectors in full precision or on standardized columns. Of its default and
C=30 with balanced class weights, the one that scores better on the table is shown.
"""

import argparse
import logging
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from suite import Split
from tag_tables import load_tables
from text import full_precision_vectors

from tritrain import Labeler

PEERS = {"default": {}, "balanced": {"C": 30, "class_weight": "balanced"}}
_BATCH = 20


def micro_f1(said, truth):
    return 2 * np.sum(said & truth) / (said.sum() + truth.sum())


class Case:
    """One table, shuffled by a seed, with a `Labeler` of its training rows."""

    def __init__(self, name, X, tags, seed, encoder):
        rng, cut = np.random.default_rng(seed), len(X) * 3 // 4
        is_split = name.startswith("joined")  # Its last quarter shares no text with the rest.
        order = rng.permutation(cut if is_split else len(X))
        self.train, self.test = order[:cut], np.setdiff1d(np.arange(len(X)), order[:cut])
        self.X, self.names, self.has = X, tags.columns.to_numpy(), tags.to_numpy()
        self.options = {
            "task": "tags",
            "seed": seed,
            "encoder": "words" if "zh" in name else encoder,
        }
        self.random = rng.permutation(self.train)

    def labeler(self, rows=()):
        labeler = Labeler(self.X.iloc[self.train], "tags", **self.options)
        self.label(labeler, rows)
        return labeler

    def suggested(self, n):
        labeler = self.labeler()
        for _ in range(n // _BATCH):
            self.label(labeler, labeler.suggest(_BATCH).index)
        return labeler

    def label(self, labeler, rows):
        labeler.set_labels({row: self.names[self.has[row]].tolist() for row in rows})

    def matrix(self, answers):
        return np.array([np.isin(self.names, tags) for tags in answers])

    def f1(self, labeler):
        said = self.matrix(labeler.result().model.predict(self.X.iloc[self.test]))
        return 100 * micro_f1(said, self.has[self.test])

    def peer_f1(self, vectors, n, settings):
        if vectors is None:
            parts = Split(self.X.iloc[self.train], None, self.X.iloc[self.test], None, None, None)
            vectors = np.vstack(parts.matrices)[np.argsort(np.append(self.train, self.test))]
        rows, said = self.random[:n], np.zeros_like(self.has[self.test])
        for tag, y in enumerate(self.has[rows].T):
            if y.any() and not y.all():
                with warnings.catch_warnings(action="ignore"):
                    peer = LogisticRegression(**settings).fit(vectors[rows], y)
                said[:, tag] = peer.predict(vectors[self.test])
        return 100 * micro_f1(said, self.has[self.test])


def f1(name, cases, n):
    X, vectors = cases[0].X, None
    if "zh" in name:
        vectors = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit_transform(X.text)
    elif "text" in X:
        vectors = full_precision_vectors(X.text)
    found = {"tritrain": np.array([case.f1(case.labeler(case.random[:n])) for case in cases])}
    for size in n, 2 * n:
        each = [[case.peer_f1(vectors, size, peer) for case in cases] for peer in PEERS.values()]
        found[f"peer, {size}"] = np.array(max(each, key=np.mean))
    gains = found["tritrain"] - found[f"peer, {n}"]
    return {key: each.mean() for key, each in found.items()} | {"least gain": gains.min()}


def trust(name, cases, n):
    each = {
        "random": [_checks(case, case.labeler(case.random[:n])) for case in cases],
        "suggest": [_checks(case, case.suggested(n)) for case in cases],
    }
    return {
        (key, scheme): 100 * np.mean(np.hstack([found[key] for found in checks]))
        for scheme, checks in each.items()
        for key in checks[0]
    }


def _checks(case, labeler):
    """Which intervals hold, and how far stated chances are from what happened."""
    result = labeler.result(probabilities=True)
    summary, answers = result.summary, result.table[result.table.tags.isna()]
    said, truth = case.matrix(answers.tags_predicted), case.has[answers.index]
    right, known = (said == truth).all(axis=1), np.isin(case.names, list(summary["classes"]))
    chances = answers[[f"tags_probability_{name}" for name in case.names[known]]].to_numpy()

    def holds(ends, value):
        return [ends["low"] <= value <= ends["high"]] if ends else []

    found = {
        "rows": holds(summary["accuracy"], right.mean()),
        "F1": holds(summary["f1"], micro_f1(said, truth)),
        "count": [],
        "precision": [],
        "recall": [],
        "row bias": [answers.tags_confidence.mean() - right.mean()],
        "row error": [_calibration_error(answers.tags_confidence.to_numpy(), right)],
        "tag bias": [np.mean((chances - truth[:, known])[said[:, known]])],
        "tag error": [_calibration_error(chances[chances > 0.1], truth[:, known][chances > 0.1])],
    }
    for tag in np.flatnonzero(known):
        name, mine, true = case.names[tag], said[:, tag], truth[:, tag]
        rates = summary["per_class"][name]
        found["count"] += holds(summary["counts"].get(name), case.has[case.train, tag].sum())
        found["precision"] += (
            holds(rates["precision_interval"], true[mine].mean()) if mine.any() else []
        )
        found["recall"] += holds(rates["recall_interval"], mine[true].mean()) if true.any() else []
    return found


def _calibration_error(stated, happened):
    bins = np.minimum(stated * 5, 4).astype(int)
    return np.abs(np.bincount(bins, stated - happened)).sum() / len(stated)


def suggest(name, cases, n):
    found = []
    for case in cases:
        labeler = case.labeler(case.random[:n])
        counts = case.has[case.random[:n]].sum(axis=0)
        rarest = np.argmin(np.where(counts, counts, n + 1))
        hits = case.has[labeler.suggest(_BATCH, find=case.names[rarest]).index, rarest]
        shares = 100 * hits.mean(), 100 * case.has[case.train, rarest].mean()
        found.append([case.f1(labeler), case.f1(case.suggested(n)), *shares])
    return dict(
        zip(["random", "suggest", "find", "by chance"], np.mean(found, axis=0), strict=True)
    )


def main():
    studies = {study.__name__: study for study in (f1, trust, suggest)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("study", choices=studies)
    parser.add_argument("data", type=Path, help="the folder that holds tags/, text/ and suite/")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--labels", type=int, default=100)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--tables", type=lambda names: names.split(","))
    args = parser.parse_args()

    logging.disable()  # The joined tables' test texts are rightly said to be new.
    found = {}
    for name, make in load_tables(args.data).items():
        if name in (args.tables or [name]):
            X, tags = make()
            cases = [Case(name, X, tags, seed, args.encoder) for seed in range(args.seeds)]
            found[name] = studies[args.study](name, cases, args.labels)
    frame = pd.DataFrame(found)
    frame = frame.assign(mean=frame.mean(axis=1)).round(1)
    print((frame.sort_index() if args.study == "trust" else frame.T).to_string())


if __name__ == "__main__":
    main()
