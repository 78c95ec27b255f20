"""The client of a running cluster. It never waits without looking whether the cluster is there."""

import logging
import operator
import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version
from importlib.util import find_spec
from threading import Thread
from typing import Any, TypeVar

from tritrain.errors import InputError
from tritrain.workflow.cluster.checks import fingerprint
from tritrain.workflow.workers import in_order

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
PATIENCE = 20  # The seconds in which a worker must join, or a silent scheduler answer.

_RELEASE = version("tritrain")
_LOOK_SECONDS = 0.5
_AHEAD, _SMALL_AHEAD = 4, 32  # For each thread of a worker.
_LOGGERS = "distributed", "distributed.client", "tornado.application", "asyncio"


@contextmanager
def connect(scheduler: str) -> Iterator["Cluster"]:
    if find_spec("dask") is None or find_spec("distributed") is None:
        raise InputError("--scheduler needs Dask. Install tritrain with its extra: tritrain[dask].")
    from distributed import Client

    with _quiet_client():
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from error
        try:
            cluster = Cluster(client, scheduler)
            cluster.require_same_tritrain()
            yield cluster
        finally:
            with suppress(OSError, CancelledError):
                client.close(timeout=2)


@dataclass(frozen=True)
class Cluster:
    """Work travels as bytes, so that the scheduler needs no tritrain."""

    client: Any
    address: str
    are_remote = True

    def map(
        self, function: Callable[[T], R], items: Iterable[T], are_small: bool = False
    ) -> Iterator[R]:
        ahead = sum(self._workers().values()) * (_SMALL_AHEAD if are_small else _AHEAD)
        # The function, with its model, is sent once. As a task, it outlives any worker.
        packed = partial(_run, fingerprint(), pickle.dumps(function))
        shared = self._submit(pickle.loads, pickle.dumps(packed))

        def start(item: T) -> Any:
            return self._submit(operator.call, shared, pickle.dumps(item))

        return in_order(start, lambda future: self._watching(future.result), items, ahead)

    def require(self, check: Callable[[], object]) -> None:
        for worker, fault in self._on_each(partial(_fault_of, check)).items():
            if fault:
                raise InputError(f"The worker at {worker} cannot take part. {fault}")

    def require_same_tritrain(self) -> None:
        """The release is asked for first, which works whatever a worker has."""
        cure = f"Every worker needs this machine's: tritrain[dask]=={_RELEASE}."
        for worker, found in self._on_each(partial(version, "tritrain")).items():
            if found != _RELEASE:
                theirs = f"tritrain {found}" if isinstance(found, str) else "no tritrain"
                raise InputError(f"The worker at {worker} has {theirs}. {cure}")
        for worker, found in self._on_each(fingerprint).items():
            if found != fingerprint():
                why = f" ({found})" * isinstance(found, Exception)
                raise InputError(
                    f"The worker at {worker} has another build of tritrain{why}. {cure}"
                )

    def _on_each(self, function: Callable[[], object]) -> dict[str, Any]:
        """What it returns or raises on each worker, but for one that leaves meanwhile."""
        self._workers()
        found = self._watching(partial(self.client.run, function, on_error="return"))
        return {worker: each for worker, each in found.items() if not isinstance(each, OSError)}

    def _submit(self, *call: Any) -> Any:
        try:
            return self.client.submit(*call, pure=False)
        except Exception:
            self._workers()
            raise

    def _watching(self, call: Callable[[], Any]) -> Any:
        """A call of the client's, which by itself would wait for ever on a dead cluster."""
        from distributed import KilledWorker

        outcome: Future[Any] = Future()

        def make_call() -> None:
            try:
                outcome.set_result(call())
            except BaseException as error:
                outcome.set_exception(error)

        Thread(target=make_call, daemon=True).start()
        while not wait([outcome], _LOOK_SECONDS).done:
            self._workers()
        if isinstance(error := outcome.exception(), KilledWorker):
            raise InputError(
                "Workers kept dying on the same piece of work. Their logs say why; often it is "
                "memory."
            ) from error
        if error and not isinstance(error, InputError):
            self._workers()  # If the cluster is gone, that is the cause.
        if isinstance(error, CancelledError):
            raise InputError("The cluster was restarted, or dropped the work.") from error
        return outcome.result()

    def _workers(self) -> dict[str, int]:
        """The threads of each worker. If there is none, one is waited for."""
        if workers := self._present():
            return workers
        logging.getLogger("tritrain").warning("The cluster has no worker. Waiting for one.")
        deadline = time.monotonic() + PATIENCE
        while not (workers := self._present()):
            if time.monotonic() > deadline:
                raise InputError(
                    f"The cluster has no worker, and none joined in {PATIENCE} seconds. If its "
                    f"workers died, their logs say why. Start one with: dask worker {self.address}"
                )
            time.sleep(_LOOK_SECONDS)
        return workers

    def _present(self) -> dict[str, int]:
        if self.client.status == "running":
            with suppress(OSError, CancelledError, RuntimeError, AttributeError):  # As it closes.
                return dict(self.client.nthreads(callback_timeout=PATIENCE))
        raise InputError(
            f"The Dask scheduler at {self.address} has stopped, or no longer answers. Its log "
            "may say why."
        )


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs tracebacks for what this module reports in a sentence."""
    loggers = [logging.getLogger(name) for name in _LOGGERS]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


def _fault_of(check: Callable[[], object]) -> str | None:
    try:
        check()
    except (InputError, OSError) as error:
        return str(error)
    return None


def _run(expected: str, function: bytes, item: bytes) -> Any:
    if fingerprint() != expected:
        raise InputError(
            "A worker that joined during the run has another tritrain than the command's machine."
        )
    return _unpacked(function)(pickle.loads(item))


_unpacked = lru_cache(2)(pickle.loads)
