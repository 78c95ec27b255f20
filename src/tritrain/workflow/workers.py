"""Running pieces of work side by side, in order and in bounded memory: on threads or on Dask."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from tritrain.learners.blas import one_blas_thread
from tritrain.learners.threads import usable_cores

T = TypeVar("T")
R = TypeVar("R")

_SMALL_AHEAD = 16


class Workers(Protocol):
    @property
    def are_remote(self) -> bool:
        """Whether they may be on other machines."""

    def map(
        self, function: Callable[[T], R], items: Iterable[T], are_small: bool = False
    ) -> Iterator[R]:
        """If the items and results `are_small`, many may wait, so a slow one holds up no other."""

    def require(self, check: Callable[[], object]) -> None:
        """Run a check on every other machine. It raises `InputError` if one lacks something."""


def in_order(
    start: Callable[[T], Any], finish: Callable[[Any], R], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """`ahead` is how many pieces may be started before the oldest is collected."""
    started: deque[Any] = deque()
    for item in items:
        started.append(start(item))
        if len(started) > ahead:
            yield finish(started.popleft())
    while started:
        yield finish(started.popleft())


@dataclass(frozen=True)
class _Threads:
    pool: ThreadPoolExecutor
    n_threads: int
    are_remote = False

    def map(
        self, function: Callable[[T], R], items: Iterable[T], are_small: bool = False
    ) -> Iterator[R]:
        ahead = self.n_threads * (_SMALL_AHEAD if are_small else 1)
        return in_order(lambda item: self.pool.submit(function, item), Future.result, items, ahead)

    def require(self, check: Callable[[], object]) -> None:
        """There is no other machine."""


@contextmanager
def open_workers(scheduler: str | None = None) -> Iterator[Workers]:
    """Threads on this machine's cores, or the workers of a Dask cluster."""
    # BLAS keeps to one thread, as on a Dask worker, so that its rounding is the same everywhere.
    with one_blas_thread():
        if scheduler is not None:
            from tritrain.workflow.cluster.connection import connect

            with connect(scheduler) as cluster:
                yield cluster
            return
        pool = ThreadPoolExecutor(n_threads := usable_cores())
        try:
            yield _Threads(pool, n_threads)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
