"""The few-label protocol and the peers, for the other benchmarks to import.

Per table: at most 2,000 random rows, without the classes that have under 10 of them. A random
quarter is the test set. Of the rest, n random rows are labeled, each class at least once.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

SIZES = (20, 50, 200)
# The quantiles at which an amount is cut into classes. The tables take these in turn.
CUTS = ([(1 / 2,), (0.2, 0.7)], [(3 / 4,), (1 / 3, 2 / 3)])


def load_suite(folder: Path | str) -> dict[str, pd.DataFrame]:
    """Every CSV file of a folder, by name. The target is the column `class`."""
    paths = sorted(Path(folder).glob("*.csv*"))
    if not paths:
        raise SystemExit(f"There is no CSV file in {folder}.")
    return {path.name.split(".")[0]: pd.read_csv(path) for path in paths}


def load_ranges(folder: Path | str) -> dict[str, pd.DataFrame]:
    """Every table of amounts twice, with its column `amount` cut into two and three classes."""
    tables = {}
    for (name, table), cuts in zip(load_suite(folder).items(), cycle(CUTS)):
        amount = table.pop("amount")
        for quantiles in cuts:
            place = np.searchsorted(amount.quantile(list(quantiles)), amount)
            classes = np.array([*("low", "middle")[: len(quantiles)], "high"])[place]
            tables[f"{name}/{len(quantiles) + 1}"] = table.assign(**{"class": classes})
    return tables


def load_groups(data: Path) -> dict[str, dict[str, pd.DataFrame]]:
    """The suite and the ranges, and those of both that are set aside: every third file by name."""
    suite, ranges = load_suite(data / "suite"), load_ranges(data / "amounts")
    both = suite | ranges
    files = list(dict.fromkeys(name.split("/")[0] for name in both))
    aside = {name: table for name, table in both.items() if name.split("/")[0] in files[2::3]}
    return {"suite": suite, "ranges": ranges, "set aside": aside}


def load_design(data: Path) -> dict[str, pd.DataFrame]:
    """The tables on which a change may be tried."""
    groups = load_groups(data)
    both = groups["suite"] | groups["ranges"]
    return {name: table for name, table in both.items() if name not in groups["set aside"]}


def with_codes(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The table with each column's categories numbered from 1, in a random order."""
    rng, coded = np.random.default_rng(seed), table.copy()
    for name, cells in table.drop(columns="class").select_dtypes(exclude="number").items():
        levels = rng.permutation(cells.dropna().unique().tolist())
        coded[name] = cells.map({level: code for code, level in enumerate(levels, 1)})
    return coded


@dataclass(frozen=True)
class Split:
    """Training and test rows as read, with their true classes as codes from 0.

    The training rows are shuffled, and `labeled` holds the places of those whose label is given.
    """

    X: pd.DataFrame
    truth: np.ndarray
    X_test: pd.DataFrame
    truth_test: np.ndarray
    labeled: np.ndarray
    given: np.ndarray

    @property
    def y(self) -> np.ndarray:
        """The given labels, and -1 for every other training row."""
        y = np.full(len(self.truth), -1)
        y[self.labeled] = self.given
        return y

    @cached_property
    def matrices(self) -> tuple[np.ndarray, np.ndarray]:
        """The training and test rows as peers get them: imputed, standardized and one-hot."""
        both, n = pd.concat([self.X, self.X_test], ignore_index=True), len(self.X)
        numbers = both.select_dtypes("number")
        numbers = numbers.fillna(numbers[:n].median()).fillna(0)
        parts = [(numbers - numbers[:n].mean()) / numbers[:n].std(ddof=0).replace(0, 1)]
        for _, cells in both.drop(columns=numbers.columns).items():
            one_hot = pd.get_dummies(cells, dummy_na=True)
            parts.append(one_hot.loc[:, one_hot[:n].any().to_numpy()])
        matrix = np.hstack([part.to_numpy(float) for part in parts])
        return matrix[:n], matrix[n:]

    def with_rows_labeled(self, places: np.ndarray) -> Self:
        return replace(self, labeled=places, given=self.truth[places])

    def with_labels(self, n: int) -> Self:
        """n random labels, each class at least once. A larger n keeps those of a smaller."""
        firsts = np.unique(self.truth, return_index=True)[1]
        others = np.setdiff1d(np.arange(len(self.truth)), firsts)
        return self.with_rows_labeled(np.sort(np.concatenate([firsts, others])[:n]))

    def with_labels_per_class(self, n: int) -> Self:
        place_in_class = pd.Series(self.truth).groupby(self.truth).cumcount()
        return self.with_rows_labeled(np.flatnonzero(place_in_class < n))

    def with_wrong_labels(self, share: float, seed: int) -> Self:
        """That share of the given labels, each changed to a random other class."""
        rng, given, n_classes = np.random.default_rng(seed), self.given.copy(), self.truth.max() + 1
        wrong = rng.choice(len(given), round(share * len(given)), replace=False)
        given[wrong] = (given[wrong] + rng.integers(1, n_classes, len(wrong))) % n_classes
        return replace(self, given=given)

    def score(self, predicted: np.ndarray) -> dict[str, float]:
        """Accuracy and macro-F1 on the test rows, in percent."""
        return {
            "accuracy": 100 * float(np.mean(predicted == self.truth_test)),
            "f1": 100 * f1_score(self.truth_test, predicted, average="macro", zero_division=0),
        }


def make_split(
    table: pd.DataFrame, n: int, seed: int, max_rows: int = 2000, fewest_in_class: int = 10
) -> Split | None:
    """None if n is under twice the number of classes, or over 37.5% of the rows."""
    table = table.iloc[np.random.default_rng(seed).permutation(len(table))[:max_rows]]
    table = table[table.groupby("class")["class"].transform("size") >= fewest_in_class].reset_index(
        drop=True
    )
    classes, truth = np.unique(table["class"].to_numpy(), return_inverse=True)
    if n < 2 * len(classes) or n > 0.375 * len(table):
        return None
    X, cut, none = table.drop(columns="class"), len(table) - len(table) // 4, np.empty(0, int)
    return Split(X[:cut], truth[:cut], X[cut:], truth[cut:], none, none).with_labels(n)


def splits(
    tables: dict[str, pd.DataFrame], sizes: Iterable[int] = SIZES, seeds: int = 5
) -> Iterator[tuple[str, int, int, Split]]:
    """Every (table's name, n, seed, split) of the protocol."""
    for n in sizes:
        for name, table in tables.items():
            for seed in range(seeds):
                if split := make_split(table, n, seed):
                    yield name, n, seed, split


def _tri_training(member: Any, seed: int) -> Any:
    from sslearn.wrapper import TriTraining

    return TriTraining(member, random_state=seed)


SUPERVISED_PEERS: dict[str, Callable[[int], Any]] = {
    "forest": lambda seed: RandomForestClassifier(random_state=seed),
    "extra trees": lambda seed: ExtraTreesClassifier(random_state=seed),
    "logistic": lambda seed: LogisticRegression(),
}
PEERS: dict[str, Callable[[int], Any]] = {
    **SUPERVISED_PEERS,
    "self-training": lambda seed: SelfTrainingClassifier(LogisticRegression()),
    "label spreading": lambda seed: LabelSpreading(kernel="knn"),
    "sslearn tree": lambda seed: _tri_training(DecisionTreeClassifier(random_state=seed), seed),
    "sslearn logistic": lambda seed: _tri_training(LogisticRegression(), seed),
    "sslearn forest": lambda seed: _tri_training(
        RandomForestClassifier(30, random_state=seed), seed
    ),
}


def predict_with_peer(name: str, split: Split, seed: int) -> np.ndarray:
    """Fit one of `PEERS` at its defaults, and predict the test rows."""
    train, test = split.matrices
    rows = split.labeled if name in SUPERVISED_PEERS else slice(None)
    with warnings.catch_warnings(action="ignore"):
        return PEERS[name](seed).fit(train[rows], split.y[rows]).predict(test)
