"""The tables on which the commands are timed, each with its true labels in the column `target`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from speed_inputs import SHAPES

TEXTS = ["banking", "headlines-zh", "news", "questions", "reviews", "sms", "stackoverflow"]


class Table(NamedTuple):
    read: Callable[[Path], pd.DataFrame]  # From the data folder.
    features: str = "columns"  # As `speed_script.py` names them.
    task: str = "classes"
    n_labels: int = 200
    n_rows: int = 5_000  # At most, in a small file.

    def small(self, data: Path) -> pd.DataFrame:
        return _with_few_labels(_shuffled(self.read(data))[: self.n_rows], self.n_labels)

    def repeated(self, data: Path, n_rows: int) -> pd.DataFrame:
        """With 1,000 labels, of which no two are on copies of one row."""
        rows = _shuffled(self.read(data))
        copies = rows.iloc[np.arange(n_rows) % len(rows)].reset_index(drop=True)
        rng = np.random.default_rng(0)
        for name in rows.columns.drop("target"):
            copies[name] = copies[name].where(copies.index < len(rows), _varied(copies[name], rng))
        return _with_few_labels(copies, min(1_000, len(rows) // 2))


def _varied(cells: pd.Series, rng: np.random.Generator) -> pd.Series:
    """Exact copies would flatter caches and Parquet's dictionaries."""
    if cells.name == "text":  # It gains another text's first word.
        words = cells.str.replace(r"(?s) .*", "", regex=True)
        return cells + " " + words.array[rng.permutation(len(cells))]
    if cells.dtype.kind not in "if" or cells[:10_000].nunique() <= 20:
        return cells
    varied = cells * rng.uniform(0.98, 1.02, len(cells))
    return varied.round(0 if cells.dtype.kind == "i" else 3).astype(cells.dtype)


def _shuffled(table: pd.DataFrame) -> pd.DataFrame:
    return table.sample(frac=1, random_state=0, ignore_index=True)


def _with_few_labels(table: pd.DataFrame, n_labels: int) -> pd.DataFrame:
    return _shuffled(table.assign(target=table.target.where(np.arange(len(table)) < n_labels)))


def _public(name: str) -> Callable[[Path], pd.DataFrame]:
    def read(data: Path) -> pd.DataFrame:
        table = pd.read_csv(data / name)
        return table.rename(columns={table.columns[-1]: "target"})

    return read


def _vectors(data: Path) -> pd.DataFrame:
    """Titles as 384 numbers each, the length of a common sentence embedding."""
    titles = _public("text/stackoverflow.csv")(data)
    words = TfidfVectorizer().fit_transform(titles.pop("text"))
    vectors = TruncatedSVD(384, n_iter=1, random_state=0).fit_transform(words).round(5)
    return titles.assign(vector=[json.dumps(vector) for vector in vectors.tolist()])


def _made_up(shape: str, n_labels: int) -> Table:
    return Table(lambda data: SHAPES[shape](0).frame(), n_labels=n_labels, n_rows=10_000)


TABLES = {
    "shuttle": Table(_public("large/shuttle.csv.gz")),
    "nsl-kdd": Table(_public("large/nsl-kdd-train.csv.gz")),
    "optdigits": Table(_public("suite/optdigits.csv")),
    "adult": Table(_public("suite/adult-sample.csv")),
    **{name: Table(_public(f"text/{name}.csv"), "words") for name in TEXTS},
    **{f"{name}-meaning": Table(_public(f"text/{name}.csv"), "meaning") for name in TEXTS},
    "vectors": Table(_vectors, "vector"),
    "power-plant": Table(_public("amounts/power-plant.csv"), task="amounts"),
    "insurance": Table(_public("amounts/insurance.csv"), task="amounts"),
    "music-moods": Table(_public("tags/music-moods.csv"), task="tags"),
    "bank-requests": Table(_public("tags/bank-requests.csv"), "words", "tags"),
    "letter": Table(_public("suite/letter.csv"), n_labels=500),
    "classes": _made_up("classes", 1_000),
    "wide": _made_up("wide", 100),
    "sparse": _made_up("sparse", 200),
}
