"""The one way a hot loop is compiled.

A kernel and the kernels it calls must share a file: Numba's cache watches only that file.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numpy.typing import DTypeLike

_CACHE_LINE = 64


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use. No `fastmath` (NaN means missing) and no threads of Numba's own."""
    options |= {"nogil": True, "error_model": "numpy", "forceinline": True}
    compiled: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # Neither the package's folder nor the user's can be written.
        compiled._cache = _QuickCache(function)
    return compiled


def fused_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A product and a sum may be one instruction, so the last digit depends on the processor."""
    return kernel(function, fastmath={"contract"})


def read_only(matrix: np.ndarray) -> np.ndarray:
    """A caller's matrix in one form, since each dtype, order and write flag compiles anew."""
    view = np.ascontiguousarray(matrix, dtype=np.float64).view()
    view.flags.writeable = False
    return view


def aligned_empty(n_rows: int, width: int, dtype: DTypeLike) -> np.ndarray:
    """It starts on a cache line, since a vector that lies across two is slow to load and store."""
    size = n_rows * width * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(dtype).reshape(n_rows, width)


class _QuickCache(FunctionCache):
    """`cache=True`, except that loading a kernel does not first set up the whole compiler."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


class _CompileNotice(event.Listener):
    """Explains the pause of a first run. Numba sends no event when it loads from its cache."""

    said = False

    def on_start(self, event: event.Event) -> None:
        if not self.said and str(event.data["dispatcher"].__module__).startswith("tritrain."):
            self.said = True
            logging.getLogger("tritrain").warning(
                "Compiling tritrain's inner loops. This takes some seconds, on the first run only."
            )

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
