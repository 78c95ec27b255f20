"""The command: options, progress, messages and exit codes."""

import atexit
import gc
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import typer

from tritrain.cli.compare import compare
from tritrain.cli.labeling import demo, label, predict, suggest
from tritrain.cli.open import open_page
from tritrain.cli.reproduce import reproduce
from tritrain.cli.terminal import MessageHandler, say
from tritrain.errors import InputError

_BAD_INPUT, _INTERRUPTED = 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("open")(open_page)
for command in (demo, label, predict, suggest, compare, reproduce):
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tritrain {version('tritrain')}")
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Label a table from a few labeled rows, and learn how far to trust the result."""


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    logger, handler = logging.getLogger("tritrain"), MessageHandler()
    logger.addHandler(handler)
    try:
        app(arguments, prog_name="tritrain", windows_expand_args=False)
    except SystemExit as stop:
        return int(stop.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except InputError as error:
        say(f"Error: {error}", "red")
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}", "red")
    except MemoryError:
        say("Error: Out of memory. A large table can be split into a folder of parts.", "red")
    finally:
        logger.removeHandler(handler)
    return _BAD_INPUT


def main() -> None:
    interruptions = _interrupt_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may lack some of a label's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    _postpone_garbage_collection()
    # BLAS is kept to one thread anyway, and its idle threads would spin on the other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once it has freed so much, glibc reuses the memory of arrays instead of mapping it anew.
    bytes(31 << 20)
    succeeded = threading.Event()
    atexit.register(_leave_at_once, succeeded)  # Before the libraries' own, so it runs after them.
    try:
        status = run()
    except Exception:
        if not interruptions:  # Compiled code and imports pass one on as some other error.
            raise
        status = _INTERRUPTED
    gc.freeze()
    if status:  # Do not wait for threads that are busy with parts which nobody wants now.
        with suppress(OSError, AttributeError):
            sys.stderr.flush()
            sys.stdout.flush()
        os._exit(status)
    succeeded.set()


def _leave_at_once(succeeded: threading.Event) -> None:
    """Taking the modules apart one by one would be a twentieth of a small run."""
    if succeeded.is_set():
        with suppress(OSError, AttributeError):  # Python then reports it as usual.
            sys.stderr.flush()
            sys.stdout.flush()
            os._exit(0)


def _postpone_garbage_collection() -> None:
    """Imports make half a million objects, and no garbage worth looking for."""
    gc.set_threshold(600_000)
    gc.callbacks.append(lambda phase, info: gc.set_threshold(50_000))


def _interrupt_on_signals() -> list[int]:
    """Make a polite kill or a closed terminal unwind as Ctrl-C does, removing unfinished files."""
    received = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def repeat_if_lost(lost: Any) -> None:
        """A callback from compiled code cannot pass an exception on."""
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.05, signal.raise_signal, received[-1:]).start()
        else:
            sys.__unraisablehook__(lost)

    sys.unraisablehook = repeat_if_lost
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, interrupt)
    return received
