"""A fitted Trio, which answers rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.learners.softmax import softmax
from tritrain.learners.trees.tree import Trees
from tritrain.methods.core.task import Member
from tritrain.methods.trio.members import Blend, ForestMember, as_probabilities

_QUORUMS = 0.999, 0.97, 0.93, 0.85
_FEWEST_IN_CLASS, _LEAST_COVERED, _ENOUGH_COVERED = 20, 0.4, 0.95
_MOST_MOVED = 0.003  # The mean change of a probability, on the rows that a quorum answers.


@dataclass(frozen=True, eq=False)
class Quorum:
    """Trees that need no geometry. Where nearly all agree, the other members would add little."""

    trees: Trees
    shares: np.ndarray  # Per class: the share of the votes that settles a row. Over 1 for none.
    offsets: np.ndarray  # Per class: what the whole blend then says, less what the trees do.

    def __call__(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        """What the blend would about say, and the rows for which that will do."""
        votes = self.trees.probabilities(rows.matrix)
        best = votes.argmax(axis=1)
        is_settled = votes[np.arange(len(votes)), best] >= self.shares[best]
        return votes + self.offsets.take(best, axis=0), is_settled


@dataclass(frozen=True, eq=False)
class TrioModel:
    """The members' blend, made as sure of itself as their held-out answers deserve."""

    blend: Blend
    slope: float
    class_weights: np.ndarray  # Per class. Above 1 for rare ones, which a blend tends to outvote.
    stores_rows: bool
    quorum: Quorum | None = None

    @one_blas_thread()
    def probabilities(self, rows: Rows) -> np.ndarray:
        if self.quorum is None:
            return self.sharpened(self._opinion(rows))
        opinion, is_settled = self.quorum(rows)
        if len(rest := np.flatnonzero(~is_settled)):
            opinion[rest] = self._opinion(rows.take(rest))
        return self.sharpened(opinion)

    def sharpened(self, opinion: np.ndarray) -> np.ndarray:
        return softmax(self.slope * as_probabilities(opinion * self.class_weights))

    def with_quorum(self, rows: Rows) -> Self:
        """With a quorum that changes no answer for these rows, and hardly a confidence.

        The trees must not have seen their labels.
        """
        if (trees := next(_raw_forests(self.blend), None)) is None:
            return self
        votes, opinion = trees.probabilities(rows.matrix), self._opinion(rows)
        whole, model = self.sharpened(opinion), self
        for share in _QUORUMS:
            agree = votes >= share
            counts = agree.sum(axis=0)
            offsets = agree.T @ (opinion - votes) / np.maximum(counts, 1)[:, None]
            quorum = Quorum(trees, np.where(counts >= _FEWEST_IN_CLASS, share, 2.0), offsets)
            guess, is_settled = quorum(rows)
            short, long = self.sharpened(guess)[is_settled], whole[is_settled]
            if (
                is_settled.mean() >= _LEAST_COVERED
                and np.array_equal(short.argmax(axis=1), long.argmax(axis=1))
                and np.abs(short - long).max(axis=1).mean() <= _MOST_MOVED
            ):
                model = replace(self, quorum=quorum)
            if is_settled.mean() >= _ENOUGH_COVERED:
                break
        return model

    def _opinion(self, rows: Rows) -> np.ndarray:
        # Fresh blocks, so that their coordinates stay in the cache and are then let go.
        parts = map(rows.take, rows.small_blocks())
        return np.concatenate([self.blend.probabilities(part) for part in parts])


def _raw_forests(member: Member) -> Iterator[Trees]:
    if isinstance(member, Blend):
        for part in member.parts:
            yield from _raw_forests(part)
    elif isinstance(member, ForestMember) and member.feature_map.space == "raw":
        yield member.trees
