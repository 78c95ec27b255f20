"""The command that serves the labeling page."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from tritrain.cli import options
from tritrain.cli.terminal import say
from tritrain.errors import InputError

Given = dict[str, Any]


@options.grouped
def open_page(
    data: Annotated[
        str | None,
        typer.Argument(metavar="[DATA]", help="A table. Without one, the page asks for it."),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column of labels. It may be new.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65_535, metavar="N", show_default="any free one")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
    *,
    learning: Given,
    reading: Given,
    columns: Given,
) -> None:
    """Label a table on a page in your browser, and see when to stop."""
    from tritrain.web.server import PageServer
    from tritrain.workflow.session.starting.desk import Desk

    if target is not None and data is None:
        raise InputError("--target needs a table: tritrain open DATA --target COLUMN.")
    sys.setswitchinterval(0.0005)  # A request waits this long for a refit at each of many steps.
    desk = Desk(Path.cwd(), learning | reading | columns)
    with closing(PageServer(desk, port)) as server:
        if data is not None:
            desk.start_with(data, target)
        print(server.address, flush=True)
        say("The page is at that address. Labels are saved as you go. Press Ctrl+C to stop.")
        server.run(opens_browser=not no_browser)
