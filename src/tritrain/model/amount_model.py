"""A table's model whose answer is an amount."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tritrain.features.rows import Rows
from tritrain.model.table_model import TableModel
from tritrain.targets.amounts.notation import AmountNotation
from tritrain.targets.amounts.target import Amounts
from tritrain.targets.base import Score
from tritrain.trust.amounts.errors import error_interval
from tritrain.trust.amounts.outlook import AmountOutlook
from tritrain.trust.amounts.ranges import Ranges
from tritrain.trust.notes import OF_AMOUNTS
from tritrain.trust.outlook import Census


@dataclass(frozen=True, eq=False, repr=False)
class AmountModel(TableModel):
    """The `TableModel` of a target of amounts.

    Attributes
    ----------
    estimator : regressor
        The fitted method. It takes parsed columns, and its answers are not rounded.
    notation : AmountNotation
        How the target's column writes its amounts.
    """

    notation: AmountNotation
    ranges: Ranges
    outlook: AmountOutlook

    @cached_property
    def estimator(self) -> Any:
        return self.fitted.restore()

    def predict(self, frame: Any) -> np.ndarray:
        """Each row's amount, as a number. That of 12% is 0.12."""
        return self.scores(frame)[:, 0]

    def predict_range(self, frame: Any) -> np.ndarray:
        """Each row's low and high end of a range that should hold 90% of the true amounts."""
        return self.scores(frame)[:, 1:]

    def as_target(self) -> Amounts:
        return Amounts(self.target, self.unlabeled, self.notation, self.ranges.decimals)

    def doubts(self, census: Census) -> list[str]:
        return self.outlook.shift.notes(census, OF_AMOUNTS)

    def appraise(self, score: Score, census: Census) -> dict[str, Any]:
        error, expected, n_rows = None, self.outlook.expected_error(census), score.labeled
        if n_rows:
            mean, squared = score.error_sums / n_rows
            error = error_interval(mean, max(squared - mean**2, 0) ** 0.5, n_rows)
        return {
            "notation": vars(self.notation) | {"decimals": self.ranges.decimals},
            "error": error and vars(error),
            "in_range": score.right / n_rows if n_rows else None,
            "expected_error": expected and vars(expected),
            "unlike": census.unlike,
            "notes": self.doubts(census),
        }

    def fits_together(self, scores: np.ndarray) -> bool:
        answer, low, high = scores.T
        return bool(np.all((low <= answer) & (answer <= high)))

    @property
    def width(self) -> int:
        return 3

    def _score(self, rows: Rows) -> tuple[np.ndarray, Census]:
        scores, is_unlike = self.ranges(rows, self.fitted.model.probabilities(rows)[:, 0])
        census = self.outlook.census(rows, scores, is_unlike)
        return scores, self.outlook.shift.with_total(census, rows)

    def __repr__(self) -> str:
        return f"TableModel(target={self.target!r}, estimator={self.estimator!r})"
