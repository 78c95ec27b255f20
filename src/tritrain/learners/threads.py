"""Running fits side by side. Compiled loops and linear algebra let go of the interpreter's lock."""

import functools
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, TypeVar

T = TypeVar("T")

_FEW_CORES = 4
_MOST_THREADS = 4  # More would only wait for the interpreter, each with a fit's memory.


@functools.cache
def usable_cores() -> int:
    """Among many cores a container's quota counts too. Among few it is not worth an import."""
    if hasattr(os, "sched_getaffinity") and (n_cores := len(os.sched_getaffinity(0))) <= _FEW_CORES:
        return n_cores
    from joblib import cpu_count

    return cpu_count()


@contextmanager
def fit_threads(most: int | None = None) -> Iterator[Executor]:
    """After an error or an interruption, work that has not begun is dropped."""
    pool = ThreadPoolExecutor(min(usable_cores(), most or _MOST_THREADS, _MOST_THREADS))
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], T], most: int | None = None) -> Iterator[Callable[[], T]]:
    """Start the work, and give a function for its result. If `most` is 1, it waits to be asked."""
    if 1 in (most, usable_cores()):
        yield work
    else:
        with fit_threads(1) as thread:
            yield thread.submit(work).result


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """As since Python 3.12. Before that, all instances of a class waited for one lock."""

        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()
