"""Where work that is split into parts runs: on this machine's cores, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from tritrain.errors import InputError

_CONNECT_SECONDS = 10


def require_dask(purpose: str) -> None:
    if find_spec("dask") is None or find_spec("distributed") is None:
        raise InputError(f"{purpose} needs Dask. Install tritrain with its extra: tritrain[dask].")


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """A client of a running cluster. While it is open, Dask and joblib's "dask" backend use it."""
    require_dask("--scheduler")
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
