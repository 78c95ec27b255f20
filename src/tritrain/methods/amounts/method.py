"""What a method for amounts is given. This needs no scikit-learn."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.threads import cached_property
from tritrain.methods.core.method import Method
from tritrain.methods.core.task import Member, Result, Task


@dataclass(frozen=True)
class AmountTask(Task):
    """A table whose `codes` are amounts, with NaN for an unlabeled row."""

    probe_rows: ClassVar[int] = 300

    @cached_property
    def is_labeled(self) -> np.ndarray:
        return ~np.isnan(self.codes)

    @cached_property
    def span(self) -> float:
        """The labels' range, or 1 if they are all the same."""
        return float(np.ptp(self.labeled.labels)) or 1.0

    def votes(self, member: Member) -> np.ndarray:
        return self.answers(member)[:, 0]

    def disagreement(self, first: np.ndarray, second: np.ndarray) -> float:
        """The mean gap, as a share of the labels' range."""
        return float(np.abs(first - second).sum() / (len(first) * self.span))


@dataclass(eq=False, repr=False, kw_only=True)
class RegressionMethod(Method, ABC):
    """A method that learns amounts."""

    @abstractmethod
    def _learn(self, task: AmountTask) -> Result:
        """The method itself."""

    def learn(self, rows: Rows, amounts: np.ndarray) -> Result:
        """Run the method on encoded rows and leave it as it is. NaN marks an unlabeled row."""

        def learn(read: Rows, rng: np.random.Generator) -> Result:
            task = AmountTask(read, amounts, 1, rng, self.n_jobs)
            result = self._learn(task)
            return result if len(task.unlabeled) else replace(result, termination="all_labeled")

        return self._run(rows, learn)
