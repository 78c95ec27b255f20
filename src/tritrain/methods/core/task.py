"""What every method is given, and what it gives back."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import ClassVar, Literal, Protocol, TypeVar

import numpy as np

from tritrain.features.rows import Rows, blocks
from tritrain.learners.divergence import divergence
from tritrain.targets import UNLABELED

T = TypeVar("T")
R = TypeVar("R")

_CELLS_WORTH_THREADS = 400_000
_FIT_OVER_PREDICTION = 4  # Fitting on a row counts as this many rows of lighter work.


def map_in_threads(function: Callable[[T], R], items: Iterable[T], n_jobs: int | None) -> list[R]:
    items = list(items)
    if n_jobs in (None, 1) or len(items) < 2:
        return [function(item) for item in items]
    from joblib import effective_n_jobs

    with ThreadPoolExecutor(effective_n_jobs(n_jobs)) as pool:
        return list(pool.map(function, items))


class Member(Protocol):
    """Anything fitted. Built-in members are frozen dataclasses of plain arrays."""

    def probabilities(self, rows: Rows) -> np.ndarray:
        """One column for every class, seen in training or not. For amounts, the one column."""


def predict_rows(model: Member, rows: Rows, n_jobs: int | None = None) -> np.ndarray:
    """The model's probabilities, in blocks so that memory stays small."""
    each = map_in_threads(lambda block: model.probabilities(block()), _blocks(rows), n_jobs)
    return np.concatenate(each)


def _blocks(rows: Rows) -> list[Callable[[], Rows]]:
    """Each is made when asked for. A lone one is the rows themselves, with all cached on them."""
    parts = list(blocks(*rows.matrix.shape))
    return [lambda: rows] if len(parts) == 1 else [partial(rows.take, part) for part in parts]


@dataclass(frozen=True)
class Sample:
    """Rows to learn from: their places (which may repeat), class codes and optional weights."""

    index: np.ndarray
    labels: np.ndarray
    weights: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Sample":
        weights = None if self.weights is None else self.weights[chosen]
        return Sample(self.index[chosen], self.labels[chosen], weights)

    def __add__(self, other: "Sample") -> "Sample":
        weights = None
        if self.weights is not None or other.weights is not None:
            weights = np.concatenate([self.weights_or_ones(), other.weights_or_ones()])
        return Sample(
            np.concatenate([self.index, other.index]),
            np.concatenate([self.labels, other.labels]),
            weights,
        )

    def weights_or_ones(self) -> np.ndarray:
        return np.ones(len(self)) if self.weights is None else self.weights

    def bootstrap(self, rng: np.random.Generator) -> "Sample":
        return self[rng.integers(len(self), size=len(self))]

    def draw(self, size: int, rng: np.random.Generator) -> "Sample":
        """`size` rows without replacement, or all of them if there are no more."""
        if size >= len(self):
            return self
        return self[rng.choice(len(self), size, replace=False, shuffle=False)]


NO_ROWS = Sample(np.empty(0, int), np.empty(0, int))


class Learner(Protocol):
    def fit(self, rows: Rows, sample: Sample, n_classes: int, rng: np.random.Generator) -> Member:
        """Learn from the sample's rows of `rows`."""


@dataclass(frozen=True)
class Task:
    """A table whose rows have a class code or `UNLABELED`."""

    probe_rows: ClassVar[int] = 2_000

    rows: Rows
    codes: np.ndarray
    n_classes: int
    rng: np.random.Generator
    n_jobs: int | None = None
    names: np.ndarray | None = None  # The user's label for each code, if they differ.

    @cached_property
    def is_labeled(self) -> np.ndarray:
        return self.codes != UNLABELED

    @cached_property
    def labeled(self) -> Sample:
        index = np.flatnonzero(self.is_labeled)
        return Sample(index, self.codes[index])

    @cached_property
    def unlabeled(self) -> np.ndarray:
        return np.flatnonzero(~self.is_labeled)

    @cached_property
    def labeled_rows(self) -> Rows:
        return self.rows.take(self.labeled.index)

    @cached_property
    def probe(self) -> Rows:
        """Where members are compared: unlabeled rows, evenly spaced if there are very many."""
        index = self.unlabeled if len(self.unlabeled) else self.labeled.index
        return self.rows.take(index[:: -(-len(index) // self.probe_rows)])

    def map(
        self, function: Callable[[T], R], items: Iterable[T], n_rows: int | None = None
    ) -> list[R]:
        """Apply a function that uses no shared generator, in threads if it works on many rows."""
        n_cells = (n_rows or len(self.rows)) * self.rows.matrix.shape[1]
        worth_threads = n_cells >= _CELLS_WORTH_THREADS
        return map_in_threads(function, items, self.n_jobs if worth_threads else None)

    def fit_each(self, learners: Iterable[Learner], samples: Iterable[Sample]) -> list[Member]:
        """Fit each learner on its sample. Each has its own generator, so threads change nothing."""
        pairs = list(zip(learners, samples, strict=True))
        return self.map(
            lambda job: job[0][0].fit(self.rows, job[0][1], self.n_classes, job[1]),
            zip(pairs, self.rng.spawn(len(pairs)), strict=True),
            _FIT_OVER_PREDICTION * sum(len(sample) for _, sample in pairs),
        )

    def votes(self, member: Member) -> np.ndarray:
        """The member's most probable class for every row of the table."""
        return self.answers(member).argmax(axis=1)

    def answers(self, member: Member) -> np.ndarray:
        return np.concatenate(self.map(member.probabilities, self._kept_blocks))

    def disagreement(self, first: np.ndarray, second: np.ndarray) -> float:
        """How far apart two members' answers for the same rows are, from 0 to 1."""
        return divergence(first, second)

    @cached_property
    def _kept_blocks(self) -> list[Rows]:
        return [block() for block in _blocks(self.rows)]


@dataclass(frozen=True)
class Step:
    """What one round did for one member. `history_` holds these as dicts."""

    round: int
    member: int
    outcome: str  # TAKEN, or in plain words why no row was.
    error: float | None = None
    offered: int = 0
    taken: int = 0
    credibility: float | None = None
    diversity: float | None = None


TAKEN = "taken"

Termination = Literal["no_change", "max_iter", "all_labeled"]


@dataclass(frozen=True)
class Result:
    """A method's fitted model, and its account of the fit."""

    model: Member
    n_iter: int
    termination: Termination
    history: list[Step] = field(default_factory=list)
    votes: np.ndarray | None = None  # The model's class for every row, if that is known already.
