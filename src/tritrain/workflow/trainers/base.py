"""What the workflow asks of every kind of target."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.model.table_model import TableModel
from tritrain.report.sentences import Summary
from tritrain.targets.base import Labels, Score
from tritrain.trust.estimates.accuracy import Interval
from tritrain.trust.estimates.promise import Promise, make_promise
from tritrain.trust.sampling.drawn import drawn_run
from tritrain.workflow.table.dataset import Dataset
from tritrain.workflow.table.recipe import Recipe

NAMES_ALONE = (
    " Names alone do only if there are two or more, they are words rather than codes, and a text "
    "is read by its meaning."
)

Locate = Callable[[int], dict[str, Any]]  # Where a row of the fit is in the user's files.
Steps = Callable[[int, int], None]  # Is told the fits done, and their total.


@dataclass(frozen=True, eq=False)
class Outcome(ABC):
    """A model that can be delivered, and what its checks found. Rows are those of the fit."""

    model: TableModel
    rows: Rows  # Encoded for the model.
    scores: np.ndarray
    promise: Promise | None

    @abstractmethod
    def summarize(self, about: Summary, score: Score, locate: Locate, seed: int) -> Summary:
        """This kind's part of the summary, with its `notes`, `doubts` and `suspects`."""

    @abstractmethod
    def legend(self, places: np.ndarray) -> list[str]:
        """What colors each of these rows on the map: its label, or else the model's answer."""

    def _by_name(self, by_column: dict[int, float]) -> dict[str, float]:
        return {self.rows.original.columns[column]: value for column, value in by_column.items()}


@dataclass(frozen=True, eq=False)
class Trainer(ABC):
    """The rows of a fit and their labels. Rows go by their place, and nothing runs until asked."""

    labels: Labels
    dataset: Dataset
    recipe: Recipe
    order: np.ndarray  # The one from which random rows are drawn.
    n_rows: int  # In the whole table.
    untested: np.ndarray | None  # Rows whose labels are corrections, or came from a search.

    @cached_property
    def rows(self) -> Rows:
        with one_blas_thread():
            return self.dataset.rows.known_on(self.labels.is_labeled)

    @abstractmethod
    def shortage(self, hidden: np.ndarray | None = None) -> str | None:
        """Why there is nothing to learn from, without the labels of `hidden`, if there is not."""

    @abstractmethod
    def teach(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """Up to `n` unlabeled rows whose labels would teach most, best first."""

    @abstractmethod
    def find(
        self, label: Any, n: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, Interval | None]:
        """The unlabeled rows likeliest to have this label, and how many such rows remain."""

    @abstractmethod
    def check(self, groups: np.ndarray | None, max_error: float | None, progress: Steps) -> Outcome:
        """Rows with the same value in `groups` belong together."""

    @abstractmethod
    def gain_from_doubling(self) -> float:
        """The share of the rows that as many labels again would put right, or of the error cut."""

    @abstractmethod
    def describe(self) -> Summary:
        """This kind's part of the summary that needs no fit."""

    def _audit(self) -> np.ndarray:
        """The rows at the head of the random order, as far as the model can spare their labels."""
        audit = drawn_run(self.order, self.labels.is_labeled, self.untested)[0]
        if not self.shortage(audit):
            return audit
        later = audit[len(audit) // 3 :]  # Some of them must teach, then: the first third.
        return audit[:0] if self.shortage(later) else later

    def _promise(
        self, audit: np.ndarray, is_wrong: np.ndarray, confidence: np.ndarray, max_error: float
    ) -> Promise:
        """`is_wrong` is about the audit's rows, and `confidence` about all."""
        is_labeled = self.labels.is_labeled
        others = np.delete(confidence, np.union1d(audit, np.flatnonzero(is_labeled)))
        scale = (self.n_rows - is_labeled.sum()) / max(np.sum(~is_labeled), 1)
        promise = make_promise(confidence[audit], is_wrong, others, scale, max_error)
        audited = int(is_labeled[audit].sum())
        return replace(promise, audited=audited, skipped=len(audit) - audited)
