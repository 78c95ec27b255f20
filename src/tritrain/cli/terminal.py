"""The terminal: messages, the progress bar, and users' text shown as text."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console

from tritrain.workflow.progress import Progress

# Control characters, and those that reverse the direction of what follows.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# Neither reads markup, so that a label such as "[red]" is printed as it is.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: object) -> str:
    """Spell out the characters that a terminal would obey."""
    return _UNPRINTABLE.sub(lambda found: ascii(found.group())[1:-1], str(text))


def say(text: object, style: str | None = None) -> None:
    """One message on standard error, unwrapped so that a path in it can be copied."""
    messages.print(printable(text), style=style, soft_wrap=True)


def print_json(summary: dict[str, Any]) -> None:
    print(json.dumps(summary, indent=2, allow_nan=False), flush=True)


class MessageHandler(logging.Handler):
    """Shows the library's log above the progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), "dim")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error that disappears when done. In a log, a line for each stage."""
    from rich import progress as bars

    with bars.Progress(
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(text_format_no_percentage="{task.fields[rows]}"),
        bars.TimeElapsedColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
    ) as bar:

        def show(stage: str, done: int, total: int | None) -> Any:
            stage = printable(stage)
            if not bar.tasks or bar.tasks[0].description != stage:
                for finished in bar.task_ids:
                    bar.remove_task(finished)
                bar.add_task(stage, total=total, rows="")
                if bar.disable:
                    say(f"{stage}...")
            rows = f"{done:,} rows" if done else ""
            bar.update(bar.task_ids[0], completed=done, total=total, rows=rows)

        # The library logs the steps of a download, whose own bar this one would hide.
        downloads = logging.getLogger("tritrain.progress")
        downloads.setLevel(logging.INFO)
        downloads.addFilter(steps := lambda record: bool(show(*record.args)))
        try:
            yield show
        finally:
            downloads.removeFilter(steps)
            downloads.setLevel(logging.NOTSET)
