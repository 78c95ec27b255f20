"""A random share of every batch, so that an unbiased check always exists."""

import numpy as np

from tritrain.targets import UNLABELED
from tritrain.trust.sampling.drawn import CHECK_EVERY


def with_check_rows(picks: np.ndarray, codes: np.ndarray, order: np.ndarray) -> np.ndarray:
    """As many rows as were picked, of which every fifth is the next unlabeled one in `order`."""
    queues = iter(picks.tolist()), iter(order[codes[order] == UNLABELED])
    batch: dict[int, None] = {}
    for place in range(1, len(picks) + 1):
        batch[next(row for row in queues[place % CHECK_EVERY == 0] if row not in batch)] = None
    return np.array(list(batch), int)
