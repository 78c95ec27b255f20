"""Which rows a fit sees: every labeled one, and a bounded, seeded sample of the others."""

import numpy as np
import pandas as pd

MAX_UNLABELED = 20_000


def priorities(
    row_numbers: np.ndarray, labeled: np.ndarray, seed: int, part: int = 0
) -> np.ndarray:
    """A lot for each row, lowest first. It depends on the row's place alone, not on any block."""
    offset = np.random.SeedSequence([seed, part]).generate_state(1, np.uint64)
    lots = pd.util.hash_array(row_numbers.astype(np.uint64) + offset) | np.uint64(1)
    return np.where(labeled, np.uint64(0), lots)


def winners(lots: np.ndarray) -> np.ndarray:
    """The places of the rows that are kept, in order."""
    size = np.count_nonzero(lots == 0) + MAX_UNLABELED
    if size >= len(lots):
        return np.arange(len(lots))
    return np.flatnonzero(lots < np.partition(lots, size)[size])


def sample_rows(row_numbers: np.ndarray, labeled: np.ndarray, seed: int) -> np.ndarray:
    return winners(priorities(row_numbers, labeled, seed))
