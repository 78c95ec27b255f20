"""How a comparison splits a table: the rows that it tests on, and the labels that it shows."""

from dataclasses import dataclass, field
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np

from tritrain.columns import Schema
from tritrain.errors import InputError
from tritrain.evaluation.contests import ClassContest, Contest
from tritrain.features.encoders import CheckedX
from tritrain.targets import UNLABELED
from tritrain.trust.folds import assign_folds

DEFAULT_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Problem:
    """A table and its labels. Those of a fixed `test` table, all labeled, follow its own.

    Splits are stratified by the `codes`. For classes, they are the labels too.
    """

    name: str
    table: CheckedX
    codes: np.ndarray
    test: CheckedX | None = None
    categorical_features: Any = None
    schema: Schema | None = None
    fill_with_medians: bool = False  # For arrays only. The medians are the training rows'.
    contest: Contest = field(default_factory=ClassContest)
    answers: np.ndarray | None = None  # Each row's tags or amount.

    @property
    def truth(self) -> np.ndarray:
        return self.codes if self.answers is None else self.answers

    @property
    def n_rows(self) -> int:
        return self.table.shape[0]

    @cached_property
    def labeled(self) -> np.ndarray:
        return np.flatnonzero(self.codes[: self.n_rows] != UNLABELED)

    @property
    def n_classes(self) -> int:
        return len(np.unique(self.codes[self.labeled]))


@dataclass(frozen=True)
class Size:
    """How many labels a method sees: a share of the training labels, a count, or all of them."""

    rate: float | None = None
    count: int | None = None

    def __str__(self) -> str:
        if self.rate is not None:
            return f"{100 * self.rate:g}%"
        return "given" if self.count is None else str(self.count)

    def of(self, available: int) -> int:
        if self.rate is not None:
            return round(self.rate * available)
        return available if self.count is None else self.count


DEFAULT_SIZES = tuple(Size(rate) for rate in (0.05, 0.1, 0.15, 0.2))


@dataclass(frozen=True)
class Protocol:
    """Splits that follow from the seed, the repeat and the labels, and from nothing else.

    Left open, `sizes` and `folds` suit the table: a fully labeled one has labels hidden and a
    share of rows held out, and a partly labeled one is cross-validated with all its labels.
    """

    sizes: tuple[Size, ...] = ()
    folds: int | None = None
    test_share: float = 0.2
    seed: int = 0

    def sizes_for(self, problem: Problem) -> tuple[Size, ...]:
        is_full = len(problem.labeled) == problem.n_rows
        return self.sizes or (DEFAULT_SIZES if is_full else (Size(),))

    def kind(self, problem: Problem) -> str:
        if problem.test is not None:
            return "fixed test"
        shows_all = self.sizes_for(problem) == (Size(),)
        return "cross-validation" if self.folds or shows_all else "holdout"

    def splits(self, problem: Problem, repeat: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Training and test rows. Only labeled rows are tested, and the others always train."""
        everything = np.arange(len(problem.codes))
        tests = self._tests(problem, np.random.default_rng([self.seed, repeat, 0]))
        return [(np.delete(everything, test), test) for test in tests]

    def show(self, codes: np.ndarray, size: Size, repeat: int) -> np.ndarray:
        """Training codes with all but a stratified few hidden. Every class keeps a label."""
        labeled = np.flatnonzero(codes != UNLABELED)
        n_shown = size.of(len(labeled))
        rng = np.random.default_rng([self.seed, repeat, 1, n_shown])
        kept = labeled[_stratified(codes[labeled], n_shown, rng, least=1, spare=0)]
        shown = np.full(len(codes), UNLABELED)
        shown[kept] = codes[kept]
        return shown

    def method_seed(self, repeat: int) -> int:
        return int(np.random.default_rng([self.seed, repeat, 2]).integers(2**31))

    def _tests(self, problem: Problem, rng: np.random.Generator) -> list[np.ndarray]:
        kind, labeled = self.kind(problem), problem.labeled
        labels = problem.codes[labeled]
        if kind == "fixed test":
            return [np.arange(problem.n_rows, len(problem.codes))]
        if len(labeled) == problem.n_classes:
            raise InputError(
                f"{problem.name} has one label in each class, so none is left to test on. "
                "Label more rows."
            )
        if kind == "holdout":
            n_test = ceil(round(self.test_share * len(labeled), 6))
            return [labeled[_stratified(labels, n_test, rng, least=0, spare=1)]]
        n_folds = self.folds or min(DEFAULT_FOLDS, len(labeled))
        if n_folds > len(labeled):
            raise InputError(
                f"{problem.name} has {len(labeled)} labeled rows, too few for {n_folds} folds."
            )
        fold_of = assign_folds(labels, n_folds, rng)
        return [labeled[fold_of == fold] for fold in range(n_folds)]


def _stratified(
    labels: np.ndarray, size: int, rng: np.random.Generator, least: int, spare: int
) -> np.ndarray:
    """Places of `size` random rows in the classes' proportions, as nearly as whole rows allow.

    Each class gives at least `least` rows, and keeps at least `spare`.
    """
    counts = np.unique(labels, return_counts=True)[1]
    starts = np.repeat(np.cumsum(counts) - counts, counts)
    by_class = np.lexsort((rng.random(len(labels)), labels))
    place, count = np.arange(len(labels)) - starts, np.repeat(counts, counts)
    # Rows queue by how far their class would be past its quota: the largest remainder rule.
    excess = np.where(place < least, -np.inf, place - count * size / len(labels))
    queue = np.lexsort((rng.random(len(labels)), excess))
    return np.sort(by_class[queue[(place < count - spare)[queue]][:size]])
