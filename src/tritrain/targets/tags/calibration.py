"""From a method's probabilities to each tag's chance, a row's tags, and the chance of those."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from tritrain.learners.linear.pooled import Spread, fit_pooled
from tritrain.targets.tags.target import TagScores

_FLOOR = 0.002  # So that a vote of 0 or 1 can be softened too.
_MOST_ROWS, _MOST_CELLS = 3000, 100_000
_RIVALRY, _FEWEST_RIVALS = 0.15, 0.1
_SLOPE, _RIVALS, _INTERCEPT = Spread(0.3, 0.1), Spread(1.2, 0.3), Spread(0.3, 0.15)
_ROW_SLOPE, _ROW_INTERCEPT = Spread(0.25, 0.01), Spread(0.5, 0.01)
_THRESHOLDS = 0.15, 0.5


@dataclass(frozen=True, eq=False)
class TagCalibration:
    """A tag's log-odds are linear in its own, and in how many other tags the row seems to have.

    A row gets the tags whose chance reaches `threshold`. If no labeled row is without a tag, it
    `needs_tag`, and gets at least its likeliest. The log-odds that it has just those are linear
    in what they would be if tags were independent. Few labels cannot vouch for certainty, so a
    confidence keeps only the share `kept`.
    """

    slopes: np.ndarray
    rivalry: np.ndarray
    intercepts: np.ndarray
    needs_tag: bool
    threshold: float = 0.5
    row_slope: float = 1.0
    row_intercept: float = 0.0
    kept: float = 1.0

    @classmethod
    def fit(
        cls, held_out: np.ndarray, has: np.ndarray, others: np.ndarray, needs_tag: bool
    ) -> Self:
        """From held-out probabilities and their rows' tags. `others` are of the rows to answer."""
        step = max(len(has) // min(_MOST_ROWS, _MOST_CELLS // has.shape[1]), 1)
        kept, held_out, has = 1 - 1 / (len(has) + 2), held_out[::step], has[::step]
        inputs, usual = _inputs(held_out), _inputs(others).mean(axis=1)
        weights, intercepts = fit_pooled(
            inputs - usual[:, None],
            has,
            np.array([1, _RIVALRY]),
            usual[0],
            [_SLOPE, _RIVALS, _INTERCEPT],
        )
        self = cls(weights[0], weights[1], intercepts - (weights * usual).sum(axis=0), needs_tag)
        self = replace(self, threshold=best_threshold(self._chances(others)))
        tested = TagScores.of(self.apply(held_out))
        middle = np.median(logit(TagScores.of(self.apply(others)).confidence))
        slope, intercept = fit_pooled(
            (logit(tested.confidence) - middle)[None, :, None],
            (tested.chosen == has).all(axis=1, keepdims=True),
            np.ones(1),
            np.array([middle]),
            [_ROW_SLOPE, _ROW_INTERCEPT],
        )
        row_intercept = (intercept - slope * middle).item()
        return replace(self, row_slope=slope.item(), row_intercept=row_intercept, kept=kept)

    def apply(self, probabilities: np.ndarray, vouched: np.ndarray | float = 1.0) -> np.ndarray:
        """Each row's scores, as `TagScores` reads them."""
        chances = self._chances(probabilities)
        threshold = np.full(len(chances), self.threshold)
        if self.needs_tag:
            threshold = np.minimum(threshold, chances.max(axis=1))
        alone = np.where(chances >= threshold[:, None], chances, 1 - chances).prod(axis=1)
        if self.needs_tag:
            alone /= np.maximum(1 - (1 - chances).prod(axis=1), 0.5)
        odds = self.row_slope * logit(alone.clip(1e-9, 1 - 1e-9)) + self.row_intercept
        return np.column_stack([chances, threshold, expit(odds) * self.kept * vouched])

    def check(self) -> None:
        shapes = {each.shape for each in (self.slopes, self.rivalry, self.intercepts)}
        if (
            len(shapes) > 1
            or self.slopes.ndim != 1
            or not (0 < self.threshold < 1 and 0 < self.kept <= 1)
        ):
            raise ValueError("the calibration is out of range")

    def _chances(self, probabilities: np.ndarray) -> np.ndarray:
        own, rivals = _inputs(probabilities)
        return expit(self.slopes * own + self.rivalry * rivals + self.intercepts)


def _inputs(probabilities: np.ndarray) -> np.ndarray:
    others = probabilities.sum(axis=1, keepdims=True) - probabilities
    floor = _FLOOR / probabilities.shape[1]
    own = logit(floor + (1 - floor - _FLOOR) * probabilities)
    return np.array([own, -np.log(others + _FEWEST_RIVALS)])


def best_threshold(chances: np.ndarray) -> float:
    """The one with the highest expected F1 over all tags, which is half of that F1."""
    ranked = np.sort(chances, axis=None)[::-1]
    found = ranked.cumsum()
    expected = 2 * found / (np.arange(len(ranked)) + 1 + found[-1])
    return float(np.clip(expected.max() / 2, *_THRESHOLDS))
