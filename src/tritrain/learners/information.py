"""How much each column says about the label."""

import numpy as np

from tritrain.learners.trees.ranks import rank_columns

_MAX_BINS = 16


def mutual_information(matrix: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """In nats, with each column cut into bins of about equal counts, and one more for blanks."""
    n_rows, n_classes = len(labels), labels.max() + 1
    n_bins = int(np.clip(np.sqrt(n_rows / 2), 2, _MAX_BINS))
    ranked = rank_columns(matrix)
    information = np.empty(matrix.shape[1])
    for column, (ranks, n_values) in enumerate(zip(ranked.ranks, ranked.n_values, strict=True)):
        counts = np.bincount(ranks)
        bin_of_rank = (2 * counts.cumsum() - counts) * n_bins // (2 * n_rows)
        bin_of_rank[n_values:] = n_bins
        bins = bin_of_rank[ranks]
        information[column] = _entropy(bins) - _entropy(bins * n_classes + labels)
    return information + _entropy(labels)


def _entropy(codes: np.ndarray) -> float:
    counts = np.bincount(codes)
    shares = counts[counts > 0] / len(codes)
    return -float(shares @ np.log(shares))
