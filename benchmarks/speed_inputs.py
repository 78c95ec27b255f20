"""Made-up tables of each size and shape, for the speed benchmarks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_classification


class Input(NamedTuple):
    X: Any
    truth: np.ndarray
    n_labels: int
    redraws: bool = False  # Label other rows for each seed.

    def y(self, seed: int = 0) -> np.ndarray:
        places = np.arange(len(self.truth))
        if self.redraws:
            places = np.random.default_rng(seed).permutation(places)
        return np.where(places < self.n_labels, self.truth, -1)

    def frame(self) -> pd.DataFrame:
        """As a table to save, with the true classes in `target`."""
        table = pd.DataFrame(self.X.toarray() if sparse.issparse(self.X) else self.X)
        return table.rename(columns="x{}".format).assign(target=[f"c{c}" for c in self.truth])


def numbers(n_rows: int, n_columns: int, n_classes: int, n_labels: int, seed: int) -> Input:
    X, truth = make_classification(
        n_rows, n_columns, n_informative=10, n_classes=n_classes, class_sep=1.5, random_state=seed
    )
    return Input(X.round(3), truth, n_labels)


def _words(n_rows: int, n_words: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Documents of 40 words by Zipf's law, a fifth of them from their class's own ranking."""
    rng = np.random.default_rng(seed)
    truth, shares = rng.integers(4, size=n_rows), 1 / np.arange(1, n_words + 1)
    words = rng.choice(n_words, (n_rows, 40), p=shares / shares.sum())
    own = (words + 100 * (1 + truth[:, None])) % n_words
    return np.where(rng.random(words.shape) < 0.2, own, words), truth


def text(seed: int) -> Input:
    words, truth = _words(5_000, 5_000, seed)
    letters = np.random.default_rng(seed).choice(list("abcdefghijklmnopqrstuvwxyz"), (5_000, 6))
    spelled = np.array(["".join(word) for word in letters])
    return Input(pd.DataFrame({"text": [" ".join(row) for row in spelled[words]]}), truth, 200)


def counts(seed: int) -> Input:
    words, truth = _words(5_000, 5_000, seed)
    places = np.arange(5_000).repeat(40), words.ravel()
    return Input(sparse.csr_matrix((np.ones(words.size), places), (5_000, 5_000)), truth, 200)


SHAPES: dict[str, Callable[[int], Input]] = {
    "500": lambda seed: numbers(500, 20, 3, 50, seed),
    "10k": lambda seed: numbers(10_000, 20, 3, 200, seed),
    "1M": lambda seed: numbers(1_000_000, 20, 3, 1_000, seed),
    "wide": lambda seed: numbers(2_000, 2_000, 3, 100, seed),
    "classes": lambda seed: numbers(10_000, 20, 50, 1_000, seed),
    "text": text,
    "sparse": counts,
}
