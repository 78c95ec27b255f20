"""Running pieces of work side by side, in order and in bounded memory: on threads or on Dask."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, TypeVar

from joblib import cpu_count

from tritrain.errors import InputError
from tritrain.learners.blas import one_blas_thread

T = TypeVar("T")
R = TypeVar("R")

_CONNECT_SECONDS = 10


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


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """A client of a running cluster. While it is open, Dask and joblib's "dask" backend use it."""
    if find_spec("dask") is None or find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install tritrain with its extra: tritrain[dask].")
    from distributed import Client, KilledWorker

    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise InputError(
                f"The cluster has no worker. Start one with: dask worker {scheduler}"
            ) from error
        try:
            yield client
        except KilledWorker as error:
            raise InputError(
                "Workers kept dying on the same part. Their logs say why; often it is memory."
            ) from error
