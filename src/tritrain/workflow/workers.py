"""Running pieces of work side by side, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from joblib import cpu_count

from tritrain.learners.blas import one_blas_thread
from tritrain.workflow.cluster import connect

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Workers:
    executor: Executor
    ahead: int  # How many pieces may be started before the oldest is collected.

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        started: deque[Future[R]] = deque()
        for item in items:
            started.append(self.executor.submit(function, item))
            if len(started) > self.ahead:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


@contextmanager
def open_workers(scheduler: str | None = None) -> Iterator[Workers]:
    """Threads on this machine's cores, or the workers of a Dask cluster."""
    # BLAS keeps to one thread, as on a Dask worker, so that its rounding is the same everywhere.
    with one_blas_thread():
        if scheduler is not None:
            with connect(scheduler) as client:
                yield Workers(client.get_executor(pure=False), 4 * sum(client.nthreads().values()))
            return
        threads = ThreadPoolExecutor(cpu_count())
        try:
            yield Workers(threads, cpu_count())
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
