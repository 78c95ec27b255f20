"""How a method that reads only the matrix gets the meaning of text."""

from dataclasses import dataclass

import numpy as np

from tritrain.features.frame import FrameEncoder
from tritrain.features.rows import Rows
from tritrain.methods.core.task import Member


@dataclass(frozen=True, eq=False)
class Reencoded:
    """A model that was fitted on another encoding of the same columns."""

    encoder: FrameEncoder
    member: Member

    def probabilities(self, rows: Rows) -> np.ndarray:
        return self.member.probabilities(Rows.encode(rows.original, self.encoder))
