"""What is stored for one column. It is weights and means, and holds no row."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.views import TERMS, column_view
from tritrain.learners.softmax import softmax

Views = dict[str, Any]  # By name, a dense or a sparse matrix with a row for each row.


@dataclass(frozen=True, eq=False)
class Scorer:
    """A score for each class: the views times their weights, plus what the names' scorer says."""

    weights: dict[str, np.ndarray]
    bias: np.ndarray
    names: "Scorer | None" = None
    name_weights: np.ndarray | float = 0.0

    def __call__(self, views: Views) -> np.ndarray:
        scores = sum(views[name] @ weights for name, weights in self.weights.items()) + self.bias
        if self.names is not None:
            scores = scores + self.name_weights * softmax(self.names(views))
        return scores

    def __add__(self, other: Self) -> Self:
        """Only this one may have names."""
        added = {name: each + self.weights.get(name, 0) for name, each in other.weights.items()}
        weights = self.weights | added
        return replace(self, weights=weights, bias=self.bias + other.bias)

    def scaled(self, factor: float | np.ndarray, shift: float | np.ndarray = 0.0) -> Self:
        weights = {name: each * factor for name, each in self.weights.items()}
        bias, name_weights = self.bias * factor + shift, self.name_weights * factor
        return replace(self, weights=weights, bias=bias, name_weights=name_weights)


@dataclass(frozen=True, eq=False)
class Shortcut:
    """A model of the terms alone. It answers where its best class leads by more than `margin`."""

    scorer: Scorer
    margin: float
    slope: float
    bias: np.ndarray

    def __call__(self, terms: Any) -> tuple[np.ndarray, np.ndarray]:
        """Its scores, and the rows of which it is sure."""
        estimates = self.scorer({TERMS: terms})
        return self.slope * estimates + self.bias, leads(estimates, terms) > self.margin


@dataclass(frozen=True, eq=False)
class TextMember:
    """How much likelier one column makes each class, as the logarithm of a ratio."""

    column: int
    centers: dict[str, np.ndarray]
    scorer: Scorer
    shortcut: Shortcut | None = None

    def scores(self, rows: Rows) -> np.ndarray:
        if self.shortcut is None:
            return self.scorer(read_views(rows, self.column, self.centers))
        terms = column_view(rows, self.column, TERMS)
        scores, is_sure = self.shortcut(terms)
        if len(unsure := np.flatnonzero(~is_sure)):  # Only these rows' texts are encoded.
            scores[unsure] = self.scorer(read_views(rows.take(unsure), self.column, self.centers))
        return scores


def read_views(rows: Rows, column: int, centers: dict[str, np.ndarray]) -> Views:
    """The dense views centered and of length 1, with zeros for a blank, and any terms."""
    views = {name: unit(column_view(rows, column, name) - mean) for name, mean in centers.items()}
    terms = column_view(rows, column, TERMS)
    return views if terms is None else views | {TERMS: terms}


def unit(points: np.ndarray) -> np.ndarray:
    points = np.nan_to_num(points, copy=False)
    return points / np.maximum(np.sqrt(np.einsum("ij,ij->i", points, points)), 1e-100)[:, None]


def leads(estimates: np.ndarray, terms: Any) -> np.ndarray:
    """How far each row's best class is ahead. A row without a known term shows nothing."""
    best = np.partition(estimates, -2, axis=1)
    return (best[:, -1] - best[:, -2]) * (np.diff(terms.indptr) > 0)
