"""Keeps linear algebra on one thread.

NumPy and SciPy each bring a pool of threads. Work that passes between them on small matrices
makes the two pools wait for each other, and can run many times slower than on one thread.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import scipy.special  # noqa: F401  (It loads SciPy's BLAS, so that its pool is found.)
from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_n_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last of several threads to leave lifts it."""
    global _n_holders
    with _lock:
        if not _n_holders:
            _limit.enter_context(thread_pools().limit(limits=1, user_api="blas"))
        _n_holders += 1
    try:
        yield
    finally:
        with _lock:
            _n_holders -= 1
            if not _n_holders:
                _limit.close()


def thread_pools() -> ThreadpoolController:
    return _find_pools(with_openmp="sklearn" in sys.modules)


@cache
def _find_pools(with_openmp: bool) -> ThreadpoolController:
    return ThreadpoolController()
