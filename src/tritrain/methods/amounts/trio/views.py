"""What the Gaussian process reads of a text, beyond the topics that the matrix has."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.views import (
    MEANING,
    TERMS,
    column_view,
    fixed_sample,
    sentence_encoder,
    viewed_columns,
)


@dataclass(frozen=True, eq=False)
class View:
    """A column of text as its terms, or as its meaning less the mean."""

    column: int
    center: np.ndarray | None = None

    def __call__(self, rows: Rows) -> np.ndarray:
        if self.center is None:
            return column_view(rows, self.column, TERMS)
        return np.nan_to_num(column_view(rows, self.column, MEANING) - self.center)

    @staticmethod
    def all_of(rows: Rows) -> tuple["View", ...]:
        views, sample = [], rows.take(fixed_sample(len(rows)))
        for column in viewed_columns(rows):
            if column_view(sample.take(slice(1)), column, TERMS) is not None:
                views.append(View(column))
            if sentence_encoder(rows, column):
                points = column_view(sample, column, MEANING)
                filled = np.isfinite(points[:, 0])
                views.append(View(column, points[filled].sum(axis=0) / max(filled.sum(), 1)))
        return tuple(views)
