"""What Trio learns from a table without its labels: several ways to place a row."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.codes import Codes
from tritrain.learners.compiled import kernel
from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.linear.split_points import Points, SplitPoints, axes_of, blanked, take
from tritrain.learners.mixtures import Mixtures
from tritrain.learners.threads import cached_property
from tritrain.learners.warp import RankWarp

MOST_AXES = 40
RANK_SHARE = 0.65

_MOST_ROWS = 3000
_WIDE, _MOST_ROWS_IF_WIDE = 1000, 1000
_FARTHEST = 4.0  # In deviations.
_RANK_SCALE = 12**0.5  # Gives ranks without ties a deviation of 1.
_WHITENING_FLOOR = 0.015  # Of the mean variance.
_MOST_TREE_AXES = 8

Space = Literal["raw", "rank-scaled", "principal", "whitened", "oblique"]
SCALED_SPACES = "rank-scaled", "oblique"  # They have a column for each number and category.


@dataclass(frozen=True, eq=False)
class RankScaler:
    """Columns on one scale, with each number a blend of its standard score and its rank."""

    scaler: Scaler
    warp: RankWarp
    rank_share: np.ndarray  # Per number. A text's components keep their sizes, and have 0.
    codes: Codes | None  # Their indicators follow the scaler's columns.

    def transform(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The standardized columns without their extremes, and the scaled ones."""
        plain = self.scaler.transform(matrix)
        if self.codes:
            plain = np.hstack([plain, self.codes.indicators(plain)])
        ranks, scaled = self.warp.transform(plain[:, : len(self.rank_share)]), np.empty_like(plain)
        _blend(plain, ranks, self.rank_share, scaled)
        return plain, scaled

    def points(self, matrix: np.ndarray) -> tuple[Points, Points]:
        """What `transform` gives, with very many columns of categories kept sparse."""
        if self.scaler.widths.sum() <= _WIDE:
            return self.transform(matrix)
        plain, scaled = replace(self, scaler=self.scaler.cut_off(0)).transform(matrix)
        rest = self.scaler.one_hot(matrix), len(self.rank_share)
        return SplitPoints(plain, *rest), SplitPoints(scaled, *rest)

    def check(self) -> None:
        if self.rank_share.shape != self.scaler.numbers.shape:
            raise ValueError("the columns and their shares of rank do not fit together")


@kernel
def _blend(plain: np.ndarray, ranks: np.ndarray, shares: np.ndarray, scaled: np.ndarray) -> None:
    for row in range(len(plain)):
        for i in range(len(shares)):
            farthest = _FARTHEST if shares[i] > 0 else 10 * _FARTHEST
            plain[row, i] = number = min(max(plain[row, i], -farthest), farthest)
            scaled[row, i] = number + shares[i] * ((ranks[row, i] - 0.5) * _RANK_SCALE - number)
        for i in range(len(shares), plain.shape[1]):
            scaled[row, np.uint64(i)] = plain[row, np.uint64(i)]


@dataclass(frozen=True, eq=False)
class Projection:
    """A linear map, after which two of the fitted rows are about 1 apart."""

    matrix: np.ndarray
    offset: np.ndarray

    @classmethod
    def fit(cls, points: Points, matrix: np.ndarray) -> Self:
        projected = points @ matrix
        scale = (2 * projected.var(axis=0).sum() + 1e-12) ** -0.5
        return cls(matrix * scale, projected.mean(axis=0) * scale)

    def __call__(self, points: Points) -> np.ndarray:
        return points @ self.matrix - self.offset

    @cached_property
    def narrowed(self) -> tuple[np.ndarray, Self]:
        """The columns that count, and the map for points of those alone."""
        used = np.flatnonzero(self.matrix.any(axis=1))
        return used, replace(self, matrix=self.matrix[used])


@dataclass(frozen=True, eq=False)
class Geometry:
    """The maps from a row of the matrix to each `Space`."""

    scaling: RankScaler
    principal: Projection
    whitening: Projection

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """Found once per table. It depends on no label and no seed, so all fits can share it."""
        return rows.cached("geometry", lambda: cls._fit(rows))

    @classmethod
    def _fit(cls, rows: Rows) -> Self:
        scaler = rows.scaler
        matrix = rows.matrix[_sample(rows)]
        standardized = scaler.cut_off(_WIDE).transform(matrix)
        warp = RankWarp.fit(standardized[:, : len(scaler.numbers)])
        is_own = ~rows.embedded[scaler.numbers]
        scaling = RankScaler(scaler, warp, RANK_SHARE * is_own, Codes.find(standardized, is_own))
        del standardized
        plain, scaled = scaling.points(matrix)

        principal = Projection.fit(scaled, axes_of(scaled, MOST_AXES)[1])
        # The codes' indicators span the same directions as their columns.
        varying = blanked(plain, scaling.codes.columns) if scaling.codes else plain
        variances, axes = axes_of(varying, MOST_AXES)
        deviations = np.sqrt(variances + _WHITENING_FLOOR * variances.mean())
        whitening = Projection.fit(plain, axes / deviations)
        return cls(scaling, principal, whitening)

    def clusters(self, rows: Rows) -> tuple[DiffusionMap, Mixtures]:
        """Kept apart, since their centers resemble rows and few models need to hold them."""

        def fit() -> tuple[DiffusionMap, Mixtures]:
            if self.is_wide and len(rows) <= _MOST_ROWS_IF_WIDE:  # Then all folds can share these.
                self.place(rows, "principal"), self.place(rows, "whitened")
            points = self.place(rows.take(_sample(rows)), "principal")
            return DiffusionMap.fit(points), Mixtures.fit(points)

        return rows.cached("clusters", fit)

    def place(self, rows: Rows, space: Space) -> np.ndarray:
        """The rows' coordinates in one space. The members that need them share one copy."""
        if space == "raw":  # With its blanks and category codes.
            return rows.matrix
        if not self.is_wide:
            return rows.cached((self, space), lambda: self._place(rows, space))
        points, places = rows.inherited((self, space), lambda: self._place(rows, space))
        return points[places]

    def columns(
        self, rows: Rows, columns: np.ndarray, index: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Some columns of the oblique space, in rising order. The rank-scaled ones come first."""
        own, axes = np.split(columns, [columns.searchsorted(len(self.sources))])
        (_, scaled), places = rows.inherited(self, lambda: self.scaling.points(rows.matrix))
        points = take(scaled, places[index], own)
        if not len(axes):
            return points
        principal = self.place(rows, "principal")[index]
        return np.hstack([points, principal[:, axes - len(self.sources)]])

    def width(self, rows: Rows, space: Space) -> int:
        """Of the rank-scaled space, or of the oblique one with its few principal axes."""
        n_axes = min(rows.matrix.shape[1] // 3 or 1, _MOST_TREE_AXES, len(self.principal.offset))
        return len(self.sources) + n_axes * (space == "oblique")

    def _place(self, rows: Rows, space: Space) -> np.ndarray:
        if self.is_wide and space in SCALED_SPACES:
            return self.columns(rows, np.arange(self.width(rows, space)))
        plain, scaled = rows.cached(self, lambda: self.scaling.points(rows.matrix))
        match space:
            case "principal":
                return self.principal(scaled)
            case "whitened":
                return self.whitening(plain)
            case "oblique":  # A tree can cut along its axes as well.
                n_axes = self.width(rows, space) - len(self.sources)
                return np.hstack([np.asarray(scaled), self.place(rows, "principal")[:, :n_axes]])
        return np.asarray(scaled)

    @property
    def is_wide(self) -> bool:
        """Then it pays to scale each row once, and to spell out only the cells that are needed."""
        return len(self.sources) > _WIDE

    @cached_property
    def sources(self) -> np.ndarray:
        """For each scaled column, the column of the matrix that it comes from."""
        scaler, codes = self.scaling.scaler, self.scaling.codes
        own = np.concatenate([scaler.numbers, np.repeat(scaler.categories, scaler.widths)])
        return np.append(own, own[codes.columns]) if codes else own


def _sample(rows: Rows) -> np.ndarray:
    """The places of the rows that the geometry is learned from, in a fixed random order."""
    most = _MOST_ROWS if rows.scaler.width < _WIDE else _MOST_ROWS_IF_WIDE
    return np.random.default_rng(0).permutation(len(rows))[:most]
