"""How a job says where it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

# What is being done, the steps finished, and the steps in all. With no total, steps are rows.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""


def counted(steps: Iterable[T], stage: str, total: int | None, progress: Progress) -> Iterator[T]:
    """Pass the steps on, reporting each."""
    progress(stage, 0, total)
    for done, step in enumerate(steps, 1):
        progress(stage, done, total)
        yield step
