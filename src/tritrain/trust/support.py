"""Where the labels vouch for an answer, and whether new rows lie where the table's did."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.learners.graphs.neighbors import nearest
from tritrain.learners.linear.axes import principal_axes

_FEWEST_ROWS, _MOST_ROWS = 100, 6_000
_MOST_AXES, _MOST_CLUSTERS = 20, 40
_FEWEST_IN_CLUSTER = 5  # So that no center gives a row away.
_FARTHEST = 5.0  # In deviations.
_OUTER = 0.85  # The share of a cluster that is not its fringe.
_REACH = 0.99  # The share of the table within which a row is no outlier.
_PAST_FRINGE = 3  # In a tight cluster, a row is one at this multiple of the fringe.
_LEAST_VOUCHED = 0.3
UNLIKE = 0.8  # A row that is vouched for less than this is unlike anything labeled.


@dataclass(frozen=True, eq=False)
class Support:
    """Clusters of the table's rows. Each has a core and a fringe: two zones, numbered in a row."""

    scaler: Scaler
    mean: np.ndarray
    axes: np.ndarray
    centers: np.ndarray
    fringes: np.ndarray  # For each cluster, the squared distance at which its fringe starts.
    reach: float  # The squared distance past which a row is an outlier.
    vouched: np.ndarray  # For each cluster, from 0 to 1.

    @classmethod
    def fit(cls, rows: Rows, order: np.ndarray) -> Self | None:
        """From the first half of these rows, so that the others can stand for new ones."""
        if len(order) < _FEWEST_ROWS:
            return None
        shaping, others = (rows.take(half) for half in halves(order))
        points = rows.rough_scaler.transform(shaping.matrix, _FARTHEST)
        mean = points.mean(axis=0)
        axes = principal_axes(points - mean, _MOST_AXES)[1]
        centers = _cluster((points - mean) @ axes)
        self = cls(rows.rough_scaler, mean, axes, centers, np.zeros(0), 0.0, np.ones(len(centers)))
        cluster, squared = self.nearest(others)
        fringes = [
            np.quantile(
                squared[cluster == each] if np.sum(cluster == each) > 9 else squared, _OUTER
            )
            for each in range(len(centers))
        ]
        reach = max(np.quantile(squared, _REACH), 0.05 * points.var(axis=0).sum(), 1e-6)
        return replace(self, fringes=np.array(fringes) * 1.001 + 1e-9, reach=float(reach))

    def doubting(self, rows: Rows, doubt: np.ndarray) -> Self:
        """With each cluster vouched for as little as these rows in it are."""
        cluster, n_clusters = self.nearest(rows)[0], len(self.centers)
        sizes = np.maximum(np.bincount(cluster, minlength=n_clusters), 1)
        vouched = 1 - np.bincount(cluster, doubt, n_clusters) / sizes
        return replace(self, vouched=np.maximum(vouched, _LEAST_VOUCHED))

    def check(self) -> None:
        shapes = self.fringes.shape, self.vouched.shape, self.centers.shape[:1]
        if len(set(shapes)) > 1 or not (self.reach > 0 and np.all(self.vouched <= 1)):
            raise ValueError("the clusters do not fit together")

    def nearest(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        found = [self._nearest(rows.matrix[part]) for part in rows.small_blocks()]
        clusters, squared = zip(*found, strict=True)
        return np.concatenate(clusters), np.concatenate(squared)

    def _nearest(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        points = self.scaler.transform(matrix, _FARTHEST)
        points -= self.mean
        placed = points @ self.axes
        cluster, squared = nearest(placed, self.centers, 1)
        off_axes = np.einsum("ij,ij->i", points, points) - np.einsum("ij,ij->i", placed, placed)
        return cluster[:, 0], squared[:, 0] + off_axes


class Placed(NamedTuple):
    vouched: np.ndarray  # For each row, from 0 to 1.
    zones: np.ndarray
    n_zones: int

    def take(self, index: np.ndarray) -> "Placed":
        return Placed(self.vouched[index], self.zones[index], self.n_zones)


def place(rows: Rows, support: Support | None) -> Placed:
    """How far each row's answer is vouched for, and its zone. A tiny table has one cluster."""
    if support is None:
        return Placed(np.ones(len(rows)), np.zeros(len(rows), int), 2)
    cluster, squared = support.nearest(rows)
    reach = np.clip(_PAST_FRINGE * support.fringes, support.reach / 20, support.reach)[cluster]
    nearness = reach / np.maximum(squared, reach)
    vouched = np.maximum(support.vouched[cluster] * nearness, _LEAST_VOUCHED)
    zones = 2 * cluster + (squared > support.fringes[cluster])
    return Placed(vouched, zones, 2 * len(support.centers))


def halves(order: np.ndarray) -> list[np.ndarray]:
    return np.array_split(order[:_MOST_ROWS], 2)


def _cluster(points: np.ndarray) -> np.ndarray:
    """A few of Lloyd's steps from the first points, which drop the clusters that get too small."""
    centers = points[: min(_MOST_CLUSTERS, len(points) // 20)]
    for _ in range(6):
        members = np.eye(len(centers))[nearest(points, centers, 1)[0][:, 0]]
        members = members[:, members.sum(axis=0) >= _FEWEST_IN_CLUSTER]
        centers = members.T @ points / members.sum(axis=0)[:, None]
    return centers


def excess_share(new: np.ndarray, old: np.ndarray, level: float) -> float:
    """The share of new rows that crowd into some bins, or 0 if chance explains the counts."""
    used = (new + old) * min(new.sum(), old.sum()) >= 3 * (new.sum() + old.sum())
    table = np.array([[*each[used], each[~used].sum()] for each in (new, old)], float)
    table = table[:, table.sum(axis=0) > 0]
    if table.shape[1] < 2 or not table.sum(axis=1).all():
        return 0.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if chdtrc(table.shape[1] - 1, np.sum((table - expected) ** 2 / expected)) >= level:  # Pearson.
        return 0.0
    now, before = table / table.sum(axis=1, keepdims=True)
    noise = np.sqrt(before * (1 / new.sum() + 1 / old.sum()))
    return float((now - before)[now - before > noise].sum())
