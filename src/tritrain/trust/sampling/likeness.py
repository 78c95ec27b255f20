"""When rows count as the same, and the space in which they count as near."""

import numpy as np
from scipy import sparse

from tritrain.columns.kinds.text import Worded
from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.features.views import MEANING, column_view, meaning_columns, viewed_columns
from tritrain.learners.graphs.neighbors import nearest

_FARTHEST = 3.0  # In deviations.
_MEANING_LENGTH = 4.0  # A text's meaning weighs as much as a dozen columns of numbers.
_MOST_LABELED = 20_000
_JUDGED = 200  # Of labeled rows, and of others.
_MOST_LEFT_OUT = 12  # Columns that are each tried as the one in which copies differ.
_MOST_COPIES = 8
_COPY_REACH = 0.5  # Of the usual distance from a row to the nearest label.
_EXCESS = 3
_MOST_SLIPS = 0.15
_CELLS_AT_ONCE = 1 << 17
_FEWEST_COPIES = 0.2  # Of the labeled rows.


def distinct_rows(matrix: np.ndarray) -> np.ndarray:
    """A number for each row, shared by rows that are equal."""
    canonical = np.add(matrix, 0.0, order="C")
    np.fmin(canonical, np.inf, out=canonical)  # One form for every blank.
    whole_rows = canonical.view(f"V{canonical.itemsize * canonical.shape[1]}").ravel()
    # `np.unique` would copy the matrix three times.
    order, is_new = whole_rows.argsort(), np.zeros(len(matrix), bool)
    for start in range(0, len(order), step := _CELLS_AT_ONCE // matrix.shape[1] + 1):
        some = canonical[order[start : start + step + 1]]
        is_new[start + 1 : start + step + 1] = (some[1:] != some[:-1]).any(axis=1)
    return np.cumsum(is_new)[order.argsort()]


def bounded_points(rows: Rows) -> np.ndarray:
    """Scaled rows, clipped so that one outlying cell does not decide a distance."""
    return rows.rough_scaler.transform(rows.matrix, _FARTHEST)


def meaning_points(rows: Rows, scaler: Scaler, words: bool = True) -> np.ndarray:
    """Bounded points with each text's meaning, where that is read, in place of its words.

    Without `words`, other texts are left out too: rows lie farther out on axes that they shaped.
    """
    points, meanings = scaler.transform(rows.matrix, _FARTHEST), meaning_columns(rows)
    texts = [place for place, column in viewed_columns(rows).items() if isinstance(column, Worded)]
    if not (left_out := meanings if words else texts):
        return points
    kept = ~np.isin(point_sources(rows, scaler), left_out)
    vectors = [np.nan_to_num(column_view(rows, place, MEANING)) for place in meanings]
    return np.hstack([points[:, kept], *(_MEANING_LENGTH * each for each in vectors)])


def point_sources(rows: Rows, scaler: Scaler) -> np.ndarray:
    """For each column of the scaled rows, the original column that it comes from."""
    return rows.source[np.concatenate([scaler.numbers, scaler.categories.repeat(scaler.widths)])]


def connected(groupings: list[np.ndarray]) -> np.ndarray:
    """A number for each row, shared by rows that a chain of these groupings connects."""
    n_rows = len(groupings[0])
    firsts = [
        first[number] for _, first, number in (np.unique(each, True, True) for each in groupings)
    ]
    return _components(np.tile(np.arange(n_rows), len(firsts)), np.concatenate(firsts), n_rows)


def near_copies(labeled: Rows, labels: np.ndarray, others: Rows) -> np.ndarray:
    """A number for each labeled row, shared by copies of one record.

    Copies may differ by a little noise, or by anything in one column, such as an export date.
    They show as labeled rows that lie much nearer to each other than other rows lie to them.
    """
    alone = np.arange(len(labeled))
    if not 1 < len(labeled) <= _MOST_LABELED:
        return alone
    points, outside = bounded_points(labeled), bounded_points(others.take(slice(_JUDGED)))
    sources = point_sources(labeled, labeled.rough_scaler)
    columns = np.unique(sources)
    choices = [sources == sources]
    if len(columns) > _MOST_LEFT_OUT:  # Among many, copies are still each other's nearest rows.
        some = points[:_JUDGED]
        gaps = np.square(some - points[nearest(some, points, 2)[0][:, 1]])
        parts = (gaps / (gaps.sum(axis=1, keepdims=True) + 1e-12)).sum(axis=0)
        columns = np.argsort(-np.bincount(sources, parts), kind="stable")[:3]
    choices += [sources != column for column in columns if np.any(sources != column)]
    found = [_copy_reach(points[:, kept], outside[:, kept]) for kept in choices]
    best = int(np.argmax([excess for excess, _ in found]))
    (excess, reach), points = found[best], points[:, choices[best]]
    if excess < _FEWEST_COPIES:
        return alone
    neighbor, squared = nearest(points, points, _MOST_COPIES)
    row, rank = np.nonzero(squared <= reach)
    records = _components(row, neighbor[row, rank], len(points))
    # A long chain is a crowded place, and rows whose labels often differ are no copies.
    is_copy = np.bincount(records)[records] <= _MOST_COPIES
    pairs = is_copy[row] & (row != neighbor[row, rank])
    if np.sum(labels[row] != labels[neighbor[row, rank]], where=pairs) > _MOST_SLIPS * pairs.sum():
        return alone
    # The labels of a small, tight class are near each other too, but no nearer than its other rows.
    if len(others) and pairs.any():
        nearby = nearest(points, bounded_points(others)[:, choices[best]], 1)[1][row, 0]
        if np.mean((squared[row, rank] <= _COPY_REACH**2 * nearby + 1e-9)[pairs]) < 0.5:
            return alone
    return np.where(is_copy, records, len(alone) + alone)


def _copy_reach(points: np.ndarray, outside: np.ndarray) -> tuple[float, float]:
    """The share of labeled rows that seem to have a copy, and within what squared distance."""
    among = nearest(points[:: -(-len(points) // _JUDGED)], points, _MOST_COPIES)[1]
    # With no unlabeled row to compare with, a farther neighbor stands in.
    usual = nearest(outside, points, 1)[1][:, 0] if len(outside) else among[:, -1] / 25
    own, usual = np.sort(among[:, 1]), np.sort(usual)
    limit = _COPY_REACH**2 * np.median(usual)
    excess = np.arange(1, len(own) + 1) / len(own)
    excess -= _EXCESS * usual.searchsorted(own + 1e-9, "right") / len(usual)
    excess[own > limit] = 0
    return float(excess.max()), float(own[excess.argmax()] + 1e-9)


def _components(starts: np.ndarray, ends: np.ndarray, n_rows: int) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(starts)), (starts, ends)), shape=(n_rows, n_rows))
    return sparse.csgraph.connected_components(links, directed=False)[1]
