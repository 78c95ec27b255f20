"""How a method that reads only the matrix gets the meaning of text."""

from dataclasses import dataclass, replace

import numpy as np

from tritrain.features.encoders import Encoder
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


def with_encoder_at(encoder: Encoder, model: Member, name: str) -> tuple[Encoder, Member]:
    """Both as they are with the sentence encoder in another folder."""
    if isinstance(model, Reencoded):
        model = replace(model, encoder=model.encoder.with_encoder_at(name))
    return encoder.with_encoder_at(name) if isinstance(encoder, FrameEncoder) else encoder, model
