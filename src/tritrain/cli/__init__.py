"""The command: options, progress, messages and exit codes."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from tritrain.cli.compare import compare
from tritrain.cli.labeling import demo, label, predict, suggest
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
        app(arguments, prog_name="tritrain")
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
    # A polite kill then unwinds as Ctrl-C does, and removes unfinished files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    gc.set_threshold(50_000)  # Imports make many objects, and no garbage worth looking for.
    status = run()
    gc.freeze()
    if status:  # Do not wait for threads that are busy with parts which nobody wants now.
        sys.stderr.flush()
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)
