"""A random share of every batch, so that an unbiased check always exists."""

import numpy as np

from tritrain.trust.sampling.drawn import CHECK_EVERY


def with_check_rows(picks: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """As many rows as were picked, of which every fifth is the next of those `drawn`."""
    queues = iter(picks.tolist()), iter(drawn.tolist())
    batch: dict[int, None] = {}
    for place in range(1, len(picks) + 1):
        batch[next(row for row in queues[place % CHECK_EVERY == 0] if row not in batch)] = None
    return np.array(list(batch), int)
