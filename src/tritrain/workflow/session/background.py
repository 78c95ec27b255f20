"""Work that goes on behind the page."""

import logging
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Condition, Thread, get_native_id

from tritrain.errors import InputError

_NICENESS = 5


class Worker:
    """Runs a job when asked. However many requests come during a run, one more run serves them."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job, self._changed = job, Condition()
        self._is_wanted = self._is_closed = self.is_busy = False
        self.problem: str | None = None  # Why the last run failed.

    def request(self) -> None:
        with self._changed:
            self._is_wanted = not self._is_closed
            if self._is_wanted and not self.is_busy:
                self.is_busy = True
                Thread(target=self._run, name=self._job.__name__, daemon=True).start()

    def wait(self, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.is_busy, seconds)

    def close(self) -> None:
        with self._changed:
            self._is_wanted, self._is_closed = False, True

    def _run(self) -> None:
        _give_way()
        while self._take_request():
            try:
                self._job()
                self.problem = None
            except (InputError, OSError) as error:
                self.problem = str(getattr(error, "strerror", None) or error)
            except Exception as error:  # Labeling and saving go on without the model.
                logging.getLogger("tritrain").exception("%s failed: %r", self._job.__name__, error)
                self.problem = f"tritrain met a fault of its own: {error!r}."

    def _take_request(self) -> bool:
        with self._changed:
            self.is_busy, self._is_wanted = self._is_wanted, False
            self._changed.notify_all()
            return self.is_busy


def _give_way() -> None:
    """Let the browser and its requests go first. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            usual = os.getpriority(os.PRIO_PROCESS, os.getpid())
            os.setpriority(os.PRIO_PROCESS, get_native_id(), usual + _NICENESS)
