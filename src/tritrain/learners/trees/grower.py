"""Grows one decision tree on ranked columns, by exact or by random splits.

A split lowers the Gini impurity of classes, or the squared error of amounts.
"""

from typing import Any

import numpy as np

from tritrain.learners.compiled import kernel

LEAF = -1
# Just past the middle: a cell exactly between two values then goes left in any units.
_MIDDLE = 0.5 + 1e-7


@kernel
def grow(
    ranks: np.ndarray,
    values: np.ndarray,
    n_values: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    amounts: np.ndarray | None,
    max_columns: int,
    random_cuts: bool,
    min_leaf_weight: float,
    max_depth: int,
    seed: int,
) -> tuple[np.ndarray, ...]:
    """Return the arrays of `Trees`. Reorders `rows` with their `labels` and positive `weights`.

    With `amounts`, one for each ranked row, there is one class and its share is a leaf's mean.
    """
    n, n_columns = len(rows), len(ranks)
    column_of = np.empty(2 * n, np.int32)
    threshold = np.empty(2 * n)
    missing_right = np.empty(2 * n, np.bool_)
    child = np.empty(2 * n, np.int32)
    leaf_start = np.empty(n + 1, np.int32)
    leaf_class = np.empty(n, np.int32)
    leaf_share = np.empty(n)
    n_nodes, n_leaves, n_shares = 1, 0, 0

    random = np.empty(1, np.uint64)
    random[0] = seed
    totals, left = np.empty(n_classes), np.empty(n_classes)
    keys, bins = np.empty(n, np.int32), np.empty(2 * n + 64)
    item_keys, item_labels = np.empty(n + 1, np.int32), np.empty(n + 1, np.int32)
    item_weights, item_residuals, residuals = np.empty(n + 1), np.empty(n + 1), np.empty(n)
    packed, spare, buckets = np.empty(n, np.int64), np.empty(n, np.int64), np.empty(2049, np.int64)
    # Columns that are constant in a node move to the front, and its subtree skips them.
    columns = np.empty(n_columns, np.int32)
    for i in range(n_columns):
        columns[i] = i

    pending = [(0, 0, n, 0, 0)]
    while pending:
        node, start, end, depth, n_constant = pending.pop()
        size = end - start
        node_rows, node_labels, node_weights = (
            rows[start:end],
            labels[start:end],
            weights[start:end],
        )
        n_present = _class_totals(node_labels, node_weights, totals)
        total, squares = 0.0, 0.0
        for weight in totals:
            total, squares = total + weight, squares + weight * weight
        mean, is_mixed = 0.0, n_present > 1
        if amounts is not None:
            mean, is_mixed = _center(amounts, node_rows, node_weights, total, residuals)

        best_score, best_column, best_cut, best_threshold, best_missing_right = (
            0.0,
            -1,
            0,
            0.0,
            True,
        )
        to_try = (
            max_columns if is_mixed and total >= 2 * min_leaf_weight and depth < max_depth else 0
        )
        for position in range(n_constant, n_columns):
            if to_try == 0 or best_score >= total:  # Two pure children cannot be bettered.
                break
            # A random order of columns is what breaks ties between equally good splits.
            drawn = position + int(_uniform(random) * (n_columns - position))
            column = columns[drawn]
            columns[drawn], columns[position] = columns[position], column
            low, high, has_missing = _gather(ranks[column], n_values[column], node_rows, keys)
            if low > high or (low == high and not has_missing):
                columns[position], columns[n_constant] = columns[n_constant], column
                n_constant += 1
                continue
            to_try -= 1

            distinct = values[column]
            drawn_threshold = 0.0
            if random_cuts and low < high:
                drawn_threshold = _between(distinct[low], distinct[high], _uniform(random))
                low = _collapse(keys[:size], distinct, low, high, drawn_threshold)
                high = low + 1

            span = high + has_missing - low + 1
            if span * n_classes <= 2 * size + 64:
                n_items = _count(
                    keys, node_labels, node_weights, low, span, n_classes, bins,
                    item_keys, item_labels, item_weights,
                )  # fmt: skip
                if amounts is not None:
                    _sum_by_key(keys[:size], residuals, item_keys[:n_items], bins, item_residuals)
            else:
                n_items = size
                order = _sort(keys[:size], low, span, packed, spare, buckets)
                for i in range(size):
                    at = np.uint64(order[i] & 0xFFFFFFFF)
                    item_keys[i], item_labels[i] = keys[at], node_labels[at]
                    item_weights[i] = node_weights[at]
                    if amounts is not None:
                        item_residuals[i] = residuals[at]

            score, below, above, goes_right = _best_cut(
                item_keys[:n_items], item_labels[:n_items], item_weights[:n_items],
                amounts, item_residuals[:n_items], has_missing,
                totals, total, squares, left, min_leaf_weight, best_score,
            )  # fmt: skip
            if score > best_score:
                best_score, best_column, best_missing_right = score, column, goes_right
                if above > high:  # The blanks on one side, every value on the other.
                    best_cut, best_threshold = n_values[column] - 1, np.inf
                elif random_cuts:
                    best_cut, best_threshold = below, drawn_threshold
                else:
                    best_cut = below
                    best_threshold = _between(distinct[below], distinct[above], _MIDDLE)

        threshold[node], missing_right[node] = best_threshold, best_missing_right
        if best_column < 0:
            column_of[node], child[node], leaf_start[n_leaves] = LEAF, n_leaves, n_shares
            n_leaves += 1
            for label in range(n_classes):
                if totals[label] > 0:
                    leaf_class[n_shares], leaf_share[n_shares] = label, totals[label] / total
                    n_shares += 1
            if amounts is not None:
                leaf_share[n_shares - 1] = mean
            continue

        middle = start + _partition(
            ranks[best_column], n_values[best_column], best_cut, best_missing_right,
            node_rows, node_labels, node_weights, item_keys, item_labels, item_weights,
        )  # fmt: skip
        column_of[node], child[node] = best_column, n_nodes
        pending.append((n_nodes + 1, middle, end, depth + 1, n_constant))
        pending.append((n_nodes, start, middle, depth + 1, n_constant))
        n_nodes += 2

    leaf_start[n_leaves] = n_shares
    return (
        column_of[:n_nodes],
        threshold[:n_nodes],
        missing_right[:n_nodes],
        child[:n_nodes],
        leaf_start[: n_leaves + 1],
        leaf_class[:n_shares],
        leaf_share[:n_shares],
    )


@kernel
def _uniform(state: np.ndarray) -> float:
    """The next number in [0, 1) from a 64-bit linear congruential generator's high bits."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (state[0] >> np.uint64(11)) / 2.0**53


@kernel
def _between(low: float, high: float, fraction: float) -> float:
    """A point that far from `low` to `high`, never rounded out of [low, high)."""
    point = low * (1 - fraction) + high * fraction
    return point if low <= point < high else low


@kernel
def _class_totals(labels: np.ndarray, weights: np.ndarray, totals: np.ndarray) -> int:
    """Sum the weight of each class, and return how many classes have any."""
    for label in range(len(totals)):
        totals[label] = 0.0
    for i in range(len(labels)):
        totals[np.uint32(labels[i])] += weights[i]
    n_present = 0
    for weight in totals:
        n_present += weight > 0
    return n_present


@kernel
def _center(
    amounts: np.ndarray, rows: np.ndarray, weights: np.ndarray, total: float, residuals: np.ndarray
) -> tuple[float, bool]:
    """The mean, and whether the amounts differ. Fills in their weighted standard scores."""
    first, shift, squares = amounts[rows[0]], 0.0, 0.0
    for i in range(len(rows)):
        residuals[i] = amounts[np.uint32(rows[i])] - first  # Equal amounts give exactly 0.
        shift += weights[i] * residuals[i]
    shift /= total
    for i in range(len(rows)):
        squares += weights[i] * (residuals[i] - shift) ** 2
    scale = np.sqrt(total / squares) * (1 + 1e-9)  # A perfect cut shows as one, in any units.
    for i in range(len(rows)):
        residuals[i] = weights[i] * (residuals[i] - shift) * scale
    return first + shift, squares > 0


@kernel
def _sum_by_key(
    keys: np.ndarray, values: np.ndarray, item_keys: np.ndarray, bins: np.ndarray, sums: np.ndarray
) -> None:
    """Sum the values of each of the items that `_count` made."""
    low = item_keys[0]
    for key in item_keys:
        bins[np.uint32(key - low)] = 0.0
    for i in range(len(keys)):
        bins[np.uint32(keys[i] - low)] += values[i]
    for i in range(len(item_keys)):
        sums[i] = bins[np.uint32(item_keys[i] - low)]


@kernel
def _gather(
    ranks: np.ndarray, missing: int, rows: np.ndarray, keys: np.ndarray
) -> tuple[Any, Any, bool]:
    """Copy the rows' ranks to `keys` and return their range. Blanks get the key just above it."""
    low, high = np.int32(missing), np.int32(0)
    for i in range(len(rows)):
        key = ranks[np.uint32(rows[i])]
        keys[i] = key
        low, high = min(low, key), max(high, key)
    if high < missing:
        return low, high, False
    high = np.int32(-1)
    for i in range(len(rows)):
        if keys[i] < missing:
            high = max(high, keys[i])
    for i in range(len(rows)):
        keys[i] = min(keys[i], high + 1)
    return low, high, True


@kernel
def _collapse(keys: np.ndarray, values: np.ndarray, low: int, high: int, threshold: float) -> int:
    """Leave one key for each side of the threshold, and one for blanks. Return the lowest."""
    cut, past = low, high
    while past - cut > 1:
        middle = (cut + past) // 2
        cut, past = (middle, past) if values[middle] <= threshold else (cut, middle)
    for i in range(len(keys)):
        keys[i] = cut + (keys[i] > cut) + (keys[i] > high)
    return cut


@kernel
def _count(
    keys: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    low: int,
    span: int,
    n_classes: int,
    bins: np.ndarray,
    item_keys: np.ndarray,
    item_labels: np.ndarray,
    item_weights: np.ndarray,
) -> int:
    """Merge the rows that share a key and a class into one item each, in the order of keys."""
    n_bins = span * n_classes
    # Rows in a run often share a bin, and each sum would wait for the last: take turns on copies.
    lanes = 4 if 16 * n_bins < len(labels) else 1
    for i in range(n_bins * lanes):
        bins[i] = 0.0
    for i in range(len(labels)):
        lane_start = (i & (lanes - 1)) * n_bins
        bins[np.uint64(lane_start + (keys[i] - low) * n_classes + labels[i])] += weights[i]
    for lane in range(1, lanes):
        for i in range(n_bins):
            bins[i] += bins[lane * n_bins + i]
    n_items = 0
    for key in range(span):
        for label in range(n_classes):
            weight = bins[np.uint64(key * n_classes + label)]
            at = np.uint64(n_items)  # Always written, and kept if not empty: no branch.
            item_keys[at], item_labels[at], item_weights[at] = low + key, label, weight
            n_items += weight > 0
    return n_items


@kernel
def _sort(
    keys: np.ndarray,
    low: int,
    span: int,
    packed: np.ndarray,
    spare: np.ndarray,
    buckets: np.ndarray,
) -> np.ndarray:
    """Return positions in the order of their keys, in the low 32 bits of each entry."""
    size = len(keys)
    for i in range(size):
        packed[i] = ((keys[i] - low) << 32) | i
    if size <= 20:  # Each entry's place is the number of smaller ones: no branch to mispredict.
        for i in range(size):
            place = 0
            for j in range(size):
                place += packed[j] < packed[i]
            spare[place] = packed[i]
        return spare

    key_bits = 1
    while (1 << key_bits) < span:
        key_bits += 1
    n_passes = 1 + (key_bits - 1) // (8 if size < 512 else 11)
    bits = 1 + (key_bits - 1) // n_passes
    mask = (1 << bits) - 1
    for shift in range(32, 32 + key_bits, bits):
        for bucket in range(mask + 2):
            buckets[bucket] = 0
        for i in range(size):
            buckets[np.uint64(((packed[i] >> shift) & mask) + 1)] += 1
        for bucket in range(mask):
            buckets[bucket + 1] += buckets[bucket]
        for i in range(size):
            digit = np.uint64((packed[i] >> shift) & mask)
            spare[np.uint64(buckets[digit])] = packed[i]
            buckets[digit] += 1
        packed, spare = spare, packed
    return packed


@kernel
def _best_cut(
    keys: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    amounts: np.ndarray | None,
    residuals: np.ndarray,
    has_missing: bool,
    totals: np.ndarray,
    total: float,
    squares: float,
    left: np.ndarray,
    min_leaf_weight: float,
    best: float,
) -> tuple[float, int, int, bool]:
    """Scan sorted items for the lowest Gini impurity: the highest sum of weight² / side's weight.

    Returns that score if it beats `best`, the keys on either side of the cut, and whether blanks
    go right. They sort last, and a second scan starts with them on the left. In a node without
    blanks, later ones join the heavier side. For amounts the score runs from half the total weight,
    if a cut explains nothing, to all of it.
    """
    size = len(keys)
    below, above, missing_right = 0, 0, True
    for scan in range(1 + has_missing):
        n_missing = 0
        while scan == 1 and keys[size - 1 - n_missing] == keys[size - 1]:
            n_missing += 1
        left_weight, left_squares, right_weight, right_squares = 0.0, 0.0, total, squares
        left_residual = 0.0
        for label in range(len(left)):
            left[label] = 0.0

        for i in range(-n_missing, size - n_missing - 1):  # A negative index is a blank.
            moved, weight = np.uint32(labels[i]), weights[i]
            left_weight += weight
            right_weight -= weight
            if amounts is None:
                left_squares += weight * (2 * left[moved] + weight)
                right_squares -= weight * (2 * (totals[moved] - left[moved]) - weight)
                left[moved] += weight
            else:
                left_residual += residuals[i]
                left_squares = (left_residual**2 + left_weight**2) / 2
                right_squares = (left_residual**2 + right_weight**2) / 2
            if i < 0 or right_weight <= 0 or min(left_weight, right_weight) < min_leaf_weight:
                continue
            score = left_squares / left_weight + right_squares / right_weight
            if (score > best * (1 + 1e-12)) & (keys[i] != keys[i + 1]):
                best, below, above = score, keys[i], keys[i + 1]
                missing_right = scan == 0 if has_missing else right_weight >= left_weight
    return best, below, above, missing_right


@kernel
def _partition(
    ranks: np.ndarray,
    missing: int,
    cut: int,
    missing_right: bool,
    rows: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    spare_rows: np.ndarray,
    spare_labels: np.ndarray,
    spare_weights: np.ndarray,
) -> int:
    """Move the left child's rows to the front, keeping their order, and return their number."""
    n_left, n_right = 0, 0
    for i in range(len(rows)):
        row, label, weight = rows[i], labels[i], weights[i]
        rank = ranks[np.uint32(row)]
        right = (rank > cut) & (missing_right | (rank != missing))
        rows[n_left], labels[n_left], weights[n_left] = row, label, weight
        spare_rows[n_right], spare_labels[n_right], spare_weights[n_right] = row, label, weight
        n_left += 1 - right
        n_right += right
    for i in range(n_right):
        rows[n_left + i], labels[n_left + i] = spare_rows[i], spare_labels[i]
        weights[n_left + i] = spare_weights[i]
    return n_left
