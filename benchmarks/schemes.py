"""Labels as people gather them. Each scheme turns a table and its truth into a `Case`, or None."""

import argparse
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from suite import load_suite

import tritrain

N_LABELS = 50
RARE_SHARE = 0.04


@dataclass(frozen=True)
class Case:
    """Rows in random order, their true classes as text, and which of them are labeled."""

    X: pd.DataFrame
    truth: np.ndarray
    labeled: np.ndarray

    @property
    def table(self) -> pd.DataFrame:
        return self.X.assign(label=np.where(self.is_labeled, self.truth, None))

    @property
    def is_labeled(self) -> np.ndarray:
        return np.isin(np.arange(len(self.truth)), self.labeled)

    @property
    def is_text(self) -> bool:
        return self.X.shape[1] == 1

    def take(self, rows: np.ndarray) -> "Case":
        return Case(self.X.iloc[rows].reset_index(drop=True), self.truth[rows], self.labeled[:0])

    def labeling(self, rows: Any) -> "Case":
        return replace(self, labeled=np.asarray(rows))


def parse_arguments(description: str, experiments: Collection[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=experiments, default=list(experiments))
    return parser.parse_args()


def tables(data: Path, seeds: range, most: int = 2_000) -> Iterator[tuple[str, int, Case]]:
    """The suite's and the text tables of 800 rows or more, without classes under 10 rows."""
    for name, table in (load_suite(data / "suite") | load_suite(data / "text")).items():
        for seed in seeds if len(table) >= 800 else ():
            rows = table.sample(min(len(table), most), random_state=seed)
            rows = rows[rows.groupby("class")["class"].transform("size") >= 10]
            truth = rows.pop("class").astype(str).to_numpy(object)
            yield name, seed, Case(rows.reset_index(drop=True), truth, np.zeros(0, int))


def random(case: Case, rng: np.random.Generator, n: int = N_LABELS) -> Case | None:
    return case.labeling(rng.permutation(len(case.truth))[:n])


def thinned(case: Case, rng: np.random.Generator) -> Case | None:
    """One class becomes "rare", with 4% of the rows, and the others "no"."""
    counts = pd.Series(case.truth).value_counts()
    wanted = ((len(case.truth) - counts) * RARE_SHARE / (1 - RARE_SHARE)).round().astype(int)
    possible = counts.index[(counts >= wanted) & (wanted >= 35)]
    if not len(possible):
        return None
    chosen = rng.choice(possible)
    is_rare = case.truth == chosen
    kept = rng.permutation(np.flatnonzero(~is_rare | (is_rare.cumsum() <= wanted[chosen])))
    return replace(case, truth=np.where(is_rare, "rare", "no").astype(object)).take(kept)


def rare(case: Case, rng: np.random.Generator) -> Case | None:
    found = thinned(case, rng)
    return found and found.labeling(
        np.concatenate(
            [rng.choice(np.flatnonzero(found.truth == name), 25, False) for name in ("rare", "no")]
        )
    )


def known_positives(case: Case, rng: np.random.Generator) -> Case | None:
    """25 rows of a rare class, and then three batches from `suggest`."""
    found = thinned(case, rng)
    return found and suggested(
        found.labeling(rng.choice(np.flatnonzero(found.truth == "rare"), 25, False)), rng, 3
    )


def obvious(case: Case, rng: np.random.Generator) -> Case | None:
    if case.is_text:
        return None
    forest = RandomForestClassifier(60, oob_score=True, random_state=0)
    forest.fit(pd.get_dummies(case.X), case.truth)
    ease = forest.oob_decision_function_[case.truth[:, None] == forest.classes_]
    rank = pd.Series(ease).groupby(case.truth).rank(method="first", pct=True)
    return case.labeling(rng.permutation(np.flatnonzero(rank > 2 / 3))[:N_LABELS])


def sorted_top(case: Case, rng: np.random.Generator) -> Case | None:
    for name in rng.permutation(case.X.select_dtypes("number").columns):
        found = case.take(np.argsort(case.X[name].to_numpy(), kind="stable"))
        if np.sum(pd.Series(found.truth[:N_LABELS]).value_counts() >= 5) >= 2:
            return found.labeling(np.arange(N_LABELS))
    return None


def near_copies(case: Case, rng: np.random.Generator) -> Case | None:
    found = case.take(np.concatenate([np.arange(len(case.truth)), *[np.arange(25)] * 2]))
    X, numbers = found.X.copy(), found.X.select_dtypes("number").columns
    labeled = np.r_[:25, len(case.truth) : len(X)]
    if len(numbers) and rng.random() < 0.5:
        X[numbers] = X[numbers] * (1 + 0.01 * rng.normal(size=(len(X), len(numbers))))
    else:
        month = rng.integers(3, size=len(X))
        month[labeled] = np.repeat([0, 1, 2], 25)
        X["exported"] = np.array(["2025-01-31", "2025-02-28", "2025-03-31"])[month]
    order = rng.permutation(len(X))
    return replace(found, X=X).take(order).labeling(np.flatnonzero(np.isin(order, labeled)))


def keyword(case: Case, rng: np.random.Generator) -> Case | None:
    """Rows that hold a word of their class's name."""
    if not case.is_text:
        return None
    has_word = [
        any(word in text.lower() for word in re.findall(r"[^\W_]{3,}", name.lower()))
        for text, name in zip(case.X.iloc[:, 0], case.truth, strict=True)
    ]
    rows = rng.permutation(np.flatnonzero(has_word))[:N_LABELS]
    return case.labeling(rows) if len(rows) >= 30 and len(set(case.truth[rows])) > 1 else None


def large_class(case: Case, rng: np.random.Generator) -> str | None:
    """A class with a tenth of the rows or more, where two others are left."""
    shares = pd.Series(case.truth).value_counts(normalize=True)
    large = shares.index[shares >= 0.1]
    return rng.choice(large) if len(large) and len(shares) > 2 else None


def class_left_out(case: Case, rng: np.random.Generator) -> Case | None:
    name = large_class(case, rng)
    return name and case.labeling(rng.permutation(np.flatnonzero(case.truth != name))[:N_LABELS])


def suggested(case: Case, rng: np.random.Generator, batches: int = 5) -> Case | None:
    labeler, labeled = tritrain.Labeler(case.table, "label"), list(case.labeled)
    for _ in range(batches):
        rows = labeler.suggest(10).index
        labeler.set_labels(dict(zip(rows, case.truth[rows], strict=True)))
        labeled += list(rows)
    return case.labeling(labeled)


SCHEMES: dict[str, Callable[[Case, np.random.Generator], Case | None]] = {
    "random": random,
    "suggested": suggested,
    "rare": rare,
    "known positives": known_positives,
    "obvious": obvious,
    "sorted": sorted_top,
    "near copies": near_copies,
    "keyword": keyword,
    "class left out": class_left_out,
}
