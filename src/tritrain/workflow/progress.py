"""How a job says where it is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")

# What is being done, the steps finished, and the steps in all. With no total, steps are rows.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""


def counted(
    pieces: Iterable[T], stage: str, steps: Sequence[int], progress: Progress
) -> Iterator[T]:
    """Pass the pieces on, reporting for each its number of steps."""
    progress(stage, 0, total := sum(steps))
    for done, piece in zip(accumulate(steps), pieces, strict=True):
        progress(stage, done, total)
        yield piece
