"""A forest's answers for many rows, with each node visited once for a whole set of them.

A set of rows is a string of bits, so a split is two operations for hundreds of rows. The sums are
exactly those of walking each row down each tree.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tritrain.learners.compiled import aligned_empty, kernel

_WORDS, _BITS = 128, 16  # Of a set. Row r is bit r // _WORDS of word r % _WORDS.
_COLUMNS_AT_ONCE = 8  # A cache line of the matrix.
_MOST_COMPARED = 24  # With more cuts in a column, a search is quicker than trying each.
ROWS_AT_ONCE = _WORDS * _BITS


@dataclass(frozen=True, eq=False)
class Sweep:
    """A forest's nodes in the order of a sweep, each numbered from its own tree's root."""

    columns: np.ndarray  # Those that some node splits on.
    cuts: np.ndarray  # Each such column's distinct thresholds, rising.
    first_cut: np.ndarray  # For each of the columns, and then the end.
    splits: np.ndarray  # The node, its left child, and two sets of rows that go right.
    first_split: np.ndarray  # For each tree, and then the end.
    leaves: np.ndarray  # The node of each leaf.
    first_leaf: np.ndarray

    @classmethod
    def of(
        cls,
        roots: np.ndarray,
        column: np.ndarray,
        threshold: np.ndarray,
        missing_right: np.ndarray,
        child: np.ndarray,
    ) -> Self:
        """From the arrays of `Trees`."""
        ends = np.append(roots, len(column))
        root = np.repeat(roots, np.diff(ends))
        splits, leaves = np.flatnonzero(column >= 0), np.flatnonzero(column < 0)
        columns, own_column = np.unique(column[splits], return_inverse=True)
        values, rank = np.unique(threshold[splits], return_inverse=True)
        keys, cut = np.unique(own_column * len(values) + rank, return_inverse=True)
        # The sets are the rows above each cut, those blank in each column, and none.
        blanks = len(keys) + np.where(missing_right[splits], own_column, len(columns))
        steps = splits - root[splits], child[splits] - root[splits], cut, blanks
        return cls(
            columns,
            values[keys % len(values)],
            keys.searchsorted(np.arange(len(columns) + 1) * len(values)),
            np.column_stack(steps).astype(np.uint32),
            splits.searchsorted(ends),
            (leaves - root[leaves])[child[leaves].argsort()].astype(np.uint32),
            leaves.searchsorted(ends),
        )

    def add_shares(
        self,
        matrix: np.ndarray,
        leaf_start: np.ndarray,
        leaf_class: np.ndarray,
        leaf_share: np.ndarray,
        shares: np.ndarray,
    ) -> None:
        sets = aligned_empty(len(self.cuts) + len(self.columns) + 1, _WORDS, np.uint16)
        reach = aligned_empty(2 * np.diff(self.first_leaf).max(), _WORDS, np.uint16)
        for start in range(0, len(matrix), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            _sort_rows(matrix[part], self.columns, self.cuts, self.first_cut, sets)
            _sweep(
                sets, self.splits, self.first_split, self.leaves, self.first_leaf,
                leaf_start, leaf_class, leaf_share, reach, shares[part],
            )  # fmt: skip


@kernel
def _sort_rows(
    matrix: np.ndarray,
    columns: np.ndarray,
    cuts: np.ndarray,
    first_cut: np.ndarray,
    sets: np.ndarray,
) -> None:
    """Put each row in the set of every cut that it is above, and of every column that it lacks."""
    cells = np.zeros((_COLUMNS_AT_ONCE, ROWS_AT_ONCE + _COLUMNS_AT_ONCE))
    places = np.empty(ROWS_AT_ONCE, np.uint32)
    sets.fill(0)
    for start in range(0, len(columns), _COLUMNS_AT_ONCE):
        group = columns[start : start + _COLUMNS_AT_ONCE]
        for row in range(len(matrix)):
            for i in range(len(group)):
                cells[i, row] = matrix[row, np.uint32(group[i])]
        for i in range(len(group)):
            low, high = first_cut[start + i], first_cut[start + i + 1]
            if high - low > _MOST_COMPARED:
                _search_cuts(cells[i], cuts[low:high], places, sets[low:high])
            else:
                for cut in range(low, high):
                    _compare(cells[i], cuts[cut], sets[cut])
            _compare(cells[i], None, sets[len(cuts) + start + i])


@kernel
def _compare(cells: np.ndarray, cut: float | None, found: np.ndarray) -> None:
    """Find the cells above a cut or, without one, the blanks."""
    for bit in range(_BITS):
        mask = np.uint16(1 << bit)
        for word in range(_WORDS):
            cell = cells[bit * _WORDS + word]
            is_found = cell != cell if cut is None else cell > cut
            found[word] |= mask if is_found else np.uint16(0)


@kernel
def _search_cuts(cells: np.ndarray, cuts: np.ndarray, places: np.ndarray, sets: np.ndarray) -> None:
    """Search for the last cut below each cell. A row above that is above all before it too."""
    places.fill(0)
    n_left, lowest = len(cuts), cuts[0]
    while n_left > 1:
        half = np.uint32(n_left // 2)
        later = cuts[half:]
        for row in range(ROWS_AT_ONCE):
            places[row] += half if cells[row] > later[places[row]] else np.uint32(0)
        n_left -= n_left // 2
    for bit in range(_BITS):
        for word in range(_WORDS):
            row = bit * _WORDS + word
            sets[places[row], word] |= np.uint16(1 << bit) * (cells[row] > lowest)
    for cut in range(len(cuts) - 1, 0, -1):
        higher, lower = sets[cut], sets[cut - 1]
        for word in range(_WORDS):
            lower[word] |= higher[word]


@kernel
def _sweep(
    sets: np.ndarray,
    splits: np.ndarray,
    first_split: np.ndarray,
    leaves: np.ndarray,
    first_leaf: np.ndarray,
    leaf_start: np.ndarray,
    leaf_class: np.ndarray,
    leaf_share: np.ndarray,
    reach: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Tree by tree: the rows that `reach` each node, then each row's leaf, then its shares."""
    digits, leaf_of = np.empty((_BITS + 1, _WORDS), np.uint16), np.empty(ROWS_AT_ONCE, np.uint16)
    for tree in range(len(first_leaf) - 1):
        reach[0].fill(0xFFFF)
        own = splits[first_split[tree] : first_split[tree + 1]]
        for i in range(len(own)):
            here, left, right = reach[own[i, 0]], reach[own[i, 1]], reach[own[i, 1] + 1]
            above, blank = sets[own[i, 2]], sets[own[i, 3]]
            for word in range(_WORDS):
                moved = here[word] & (above[word] | blank[word])
                left[word], right[word] = here[word] ^ moved, moved
        low, high = first_leaf[tree], first_leaf[tree + 1]
        _number_leaves(reach, leaves[low:high], digits, leaf_of)
        starts = leaf_start[low : high + 1]
        if starts[-1] - starts[0] == high - low:  # Each leaf has one class.
            classes, parts = leaf_class[starts[0] :], leaf_share[starts[0] :]
            for row in range(len(shares)):
                shares[row, np.uint32(classes[leaf_of[row]])] += parts[leaf_of[row]]
        else:
            for row in range(len(shares)):
                for at in range(
                    np.uint32(starts[leaf_of[row]]), np.uint32(starts[leaf_of[row] + 1])
                ):
                    shares[row, np.uint32(leaf_class[at])] += leaf_share[at]


@kernel
def _number_leaves(
    reach: np.ndarray, leaves: np.ndarray, digits: np.ndarray, leaf_of: np.ndarray
) -> None:
    """Each row counts in binary until its leaf comes. `digits` has the rows in which each is 1."""
    counting, n_digits = digits[-1], 0
    digits.fill(0)
    counting.fill(0xFFFF)
    for number in range(len(leaves) - 1):
        arrived = reach[leaves[number]]
        for word in range(_WORDS):
            counting[word] ^= arrived[word]
        place = 0
        while (number ^ (number + 1)) >> place:
            digit = digits[place]
            for word in range(_WORDS):
                digit[word] ^= counting[word]
            place += 1
        n_digits = max(n_digits, place)
    leaf_of.fill(0)
    for place in range(n_digits):
        value, digit = np.uint16(1 << place), digits[place]
        for bit in range(_BITS):
            mask = np.uint16(1 << bit)
            for word in range(_WORDS):
                is_set = np.uint16(digit[word] & mask) != 0
                leaf_of[bit * _WORDS + word] |= value if is_set else np.uint16(0)
