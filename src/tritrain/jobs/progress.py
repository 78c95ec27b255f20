"""How a job says where it is."""

from collections.abc import Callable

# What is being done, the steps finished, and the steps in all if that is known.
Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""
