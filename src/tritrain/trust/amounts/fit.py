"""A method, some rows and their amounts."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.threads import cached_property
from tritrain.methods.core.task import Result
from tritrain.targets import UNLABELED
from tritrain.trust.fit import Fit


@dataclass(frozen=True, eq=False)
class AmountFit(Fit):
    """`codes` are places in `values`, which rise. The one column of an answer is the amount."""

    method: Any
    values: np.ndarray = field(kw_only=True)

    @classmethod
    def of(
        cls, method: Any, rows: Rows, amounts: np.ndarray, untested: np.ndarray | None = None
    ) -> Self:
        values = np.unique(amounts[~np.isnan(amounts)])
        codes = np.where(np.isnan(amounts), UNLABELED, values.searchsorted(amounts))
        return cls(method, rows, codes, ("amount",), untested=untested, values=values)

    @cached_property
    def result(self) -> Result:
        return self.method.learn(self.rows, self.amounts)

    @property
    def amounts(self) -> np.ndarray:
        """For each row, with NaN for an unlabeled one."""
        return np.append(self.values, np.nan)[self.codes]

    @property
    def can_learn(self) -> bool:
        return bool(np.any(self.codes != UNLABELED))
