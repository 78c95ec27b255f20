"""How the Gaussian process sees a row, and how large it expects each term to be."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.features.views import SHORTEST_EMBEDDING
from tritrain.learners.codes import Codes
from tritrain.learners.linear.gaussian_process import Inputs, Prior
from tritrain.learners.warp import RankWarp
from tritrain.methods.amounts.trio.views import View
from tritrain.methods.core.task import Sample
from tritrain.methods.trio.geometry import Geometry

# Each term's usual share of the amounts' variance, and the deviation of that share's logarithm.
_TERMS = {
    "lines": (0.15, 1.5),
    "logarithms": (0.18, 1.5),
    "ramps": (0.08, 1.5),
    "codes": (0.1, 1.5),
    "view": (0.5, 1.5),
    "closeness": (0.8, 0.8),
    "smooth": (0.7, 1.3),
    "noise": (0.25, 1.2),
}
_RELEVANCE = 1.25  # The same deviation for a column, which scales it in every term.

_RAMPS = 8
_RANK_SHARE = 0.85
_FARTHEST = 8.0  # In deviations.
_MOST_BENT, _BENT_IF_WIDE = 48, 24


@dataclass(frozen=True, eq=False)
class Basis:
    """Every column is a line. The `bent` ones also curve, and say which rows are close.

    Ranks, logarithms and principal axes come from all rows, labeled or not.
    """

    scaler: Scaler
    bent_numbers: np.ndarray  # Places among the scaled columns.
    bent_categories: np.ndarray
    warp: RankWarp  # Of the bent numbers, as are the next two.
    poles: np.ndarray  # Where a logarithm would be infinite, just below the lowest values.
    logarithms: np.ndarray  # Their means and their deviations.
    codes: Codes | None  # Numbers that may stand for categories.
    geometry: Geometry | None  # Its principal axes stand in for the columns that are not bent.
    views: tuple[View, ...]

    @classmethod
    def fit(cls, rows: Rows, labeled: Sample) -> Self:
        geometry, scaler = Geometry.of(rows), rows.scaler
        bent = _bent_columns(rows, labeled)
        numbers, categories = np.split(bent, [bent.searchsorted(len(scaler.numbers))])
        whole = geometry.scaling.warp
        warp = RankWarp(whole.knots[:, numbers], whole.heights[:, numbers])
        poles = _poles(warp.knots, -(scaler.center * scaler.factor)[numbers])
        logs = np.log(warp.knots[1:-1] - poles)
        spread = np.maximum(logs.std(axis=0) * 1.2, np.ptp(np.log(warp.knots - poles), axis=0) / 8)
        logarithms = np.array([logs.mean(axis=0), np.where(spread > 0, spread, 1)])
        axes = geometry if len(bent) < scaler.width else None
        views = rows.cached("amount views", lambda: View.all_of(rows))
        return cls(
            scaler,
            numbers,
            categories,
            warp,
            poles,
            logarithms,
            geometry.scaling.codes,
            axes,
            views,
        )

    def __call__(self, rows: Rows) -> Inputs:
        return rows.cached(self, lambda: self._inputs(rows))

    def _inputs(self, rows: Rows) -> Inputs:
        scaled = self.scaler.transform(rows.matrix)
        numbers, width, n_bent = scaled[:, self.bent_numbers], scaled.shape[1], len(self.poles)
        ranks = self.warp.transform(numbers)
        features = np.empty((len(rows), width + (1 + _RAMPS) * n_bent), order="F")
        np.clip(scaled, -_FARTHEST, _FARTHEST, out=features[:, :width])
        logs = np.log(np.maximum(numbers, (self.warp.knots[0] + self.poles) / 2) - self.poles)
        logs = (logs - self.logarithms[0]) / self.logarithms[1]
        np.clip(logs, -_FARTHEST, _FARTHEST, out=features[:, width : width + n_bent])
        steps = np.asfortranarray(ranks * _RAMPS)
        for step in range(_RAMPS):
            ramp = features[:, width + (1 + step) * n_bent :][:, :n_bent]
            np.subtract(steps.clip(step, step + 1), step + 1 - (step + 0.5) / _RAMPS, out=ramp)
        if self.codes:
            features = np.hstack([features, self.codes.indicators(scaled)])
        evened = _RANK_SHARE * 12**0.5 * (ranks - 0.5) + (1 - _RANK_SHARE) * numbers.clip(-4, 4)
        points = [evened, scaled[:, self.bent_categories]]
        if self.geometry is not None:
            points.append(self.geometry.place(rows, "principal") * 2**0.5)
        return Inputs(features, tuple(view(rows) for view in self.views), np.hstack(points))

    def prior(self, rows: Rows) -> Prior:
        """A term's share is divided evenly among the columns. Each column has one relevance."""
        columns, shares = _columns(rows)
        n_columns, numbers = columns.max() + 1, self.bent_numbers
        bent = np.concatenate([numbers, self.bent_categories])
        n_axes = self(rows.take(slice(1))).points.shape[1] - len(bent)
        rest = 1 - len(np.unique(columns[bent])) / n_columns
        each, none = 1 / n_columns, np.full(1, -1)
        blocks = [
            ("lines", shares * each, columns),
            ("logarithms", each, columns[numbers]),
            ("ramps", each * 6 / _RAMPS, np.tile(columns[numbers], _RAMPS)),
            ("codes", each, columns[self.codes.columns if self.codes else []]),
            *(("view", max(each, 0.3), none) for _ in self.views),
            ("closeness", each, columns[bent]),
            ("closeness", rest, none.repeat(n_axes)),
            ("smooth", 1.0, none),
            ("noise", 1.0, none),
        ]
        sizes = [len(owners) for *_, owners in blocks]
        usual = np.concatenate([np.full(len(o), _TERMS[t][0]) * share for t, share, o in blocks])
        owners = np.concatenate([owners for *_, owners in blocks])
        owned, terms = np.flatnonzero(owners >= 0), np.repeat(np.arange(len(blocks)), sizes)
        doubts = np.array([_TERMS[term][1] for term, *_ in blocks])[terms]
        places = np.r_[np.arange(len(usual)), owned], np.r_[terms, len(blocks) + owners[owned]]
        loadings = scipy.sparse.csr_array((np.r_[doubts, np.full(len(owned), _RELEVANCE)], places))
        return Prior(usual, loadings.toarray() if n_columns <= _MOST_BENT else loadings)


def _columns(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """For each scaled column, the column that it counts as, and its share of that column.

    A category is one column, and so is an embedding. A short vector is so many columns.
    """
    sources = Geometry.of(rows).sources[: rows.scaler.width]
    originals = np.where(rows.embedded, rows.source + 2, 0)
    sizes = np.where(rows.embedded, np.bincount(originals)[originals], 1)
    is_long = (sizes >= SHORTEST_EMBEDDING)[sources]
    columns = np.unique(np.where(is_long, -originals[sources], sources), return_inverse=True)[1]
    return columns, np.where(is_long, 1 / sizes[sources], 1)


def _bent_columns(rows: Rows, labeled: Sample) -> np.ndarray:
    """All but embeddings. In a wide table, those that go most with the amounts' ranks."""
    columns, shares = _columns(rows)
    plain = np.unique(columns[shares == 1])
    if len(plain) > _MOST_BENT:
        points = Geometry.of(rows).place(rows.take(labeled.index), "rank-scaled")
        points = (points - points.mean(axis=0))[:, : len(columns)]
        ordered = np.sort(labeled.labels)
        ranks = ordered.searchsorted(labeled.labels) + ordered.searchsorted(labeled.labels, "right")
        ties = np.square(ranks @ points) / (np.square(points).sum(axis=0) + 1e-9)
        strength = np.zeros(columns.max() + 1)
        np.maximum.at(strength, columns, ties.round(6))
        plain = plain[np.argsort(-strength[plain], kind="stable")[:_BENT_IF_WIDE]]
    return np.flatnonzero(np.isin(columns, plain))


def _poles(knots: np.ndarray, zeros: np.ndarray) -> np.ndarray:
    """A positive column's pole is its zero. One with zeros or less has it a little lower."""
    above = np.where(knots > knots[0] + 1e-9, knots - knots[0], np.inf).min(axis=0, initial=np.inf)
    lower = knots[0] - np.where(knots[0] > zeros - 1e-9, np.minimum(above, 1), 10)
    return np.where(knots[0] > zeros + 1e-9, zeros - (knots[1] - zeros) / 20, lower)
