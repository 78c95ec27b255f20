"""A fitted Trio, which answers rows."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.softmax import softmax
from tritrain.methods.trio.members import Blend, as_probabilities


@dataclass(frozen=True, eq=False)
class TrioModel:
    """The members' blend, made as sure of itself as their held-out answers deserve."""

    blend: Blend
    slope: float
    class_weights: np.ndarray  # Per class. Above 1 for rare ones, which a blend tends to outvote.
    stores_rows: bool

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        # Fresh blocks, so that their coordinates stay in the cache and are then let go.
        parts = map(rows.take, rows.small_blocks())
        return np.concatenate([self.sharpened(self.blend.probabilities(part)) for part in parts])

    def sharpened(self, opinion: np.ndarray) -> np.ndarray:
        return softmax(self.slope * as_probabilities(opinion * self.class_weights))
