"""What a learner of tags is given."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.threads import cached_property

MOST_TESTED = 600


@dataclass(frozen=True, eq=False)
class TagTask:
    """`has` says which tags each of the `labeled` rows has. Those are in random order."""

    rows: Rows
    labeled: np.ndarray
    has: np.ndarray
    names: tuple[object, ...]
    rng: np.random.Generator

    @property
    def n_tags(self) -> int:
        return len(self.names)

    @property
    def n_tested(self) -> int:
        """How many of the first labeled rows get held-out answers."""
        return min(len(self.labeled), MOST_TESTED)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.has.sum(axis=0) / max(len(self.has), 1)

    @cached_property
    def targets(self) -> np.ndarray:
        """Centered, so that a fit needs no intercept, which a held-out row would pull away."""
        return self.has - self.shares
