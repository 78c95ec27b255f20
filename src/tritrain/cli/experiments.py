"""What `compare` and `reproduce` have in common: options, and printing the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tritrain.cli.terminal import print_json, printable, progress_bar, results, say
from tritrain.evaluation.output.text import TextTable
from tritrain.workflow.progress import Progress

if TYPE_CHECKING:
    from rich.table import Table

Out = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Where to write. By default, a new folder.", rich_help_panel="Output"
    ),
]
Repeats = Annotated[int, typer.Option(min=1, metavar="N", help="How often to split and fit anew.")]
Jobs = Annotated[int, typer.Option(metavar="N", help="Processes to use. -1 is one for each core.")]
MethodSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Set a parameter of every method that has it, or METHOD.NAME of one. Repeatable.",
    ),
]

_GAP = 1
_LONGEST_NAME = 30


def split_commas(values: list[str] | None) -> list[str]:
    """`--methods a,b --methods c` as one list."""
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


@contextmanager
def resumable() -> Iterator[Progress]:
    """The progress bar, and a word on how to go on after an interruption."""
    try:
        with progress_bar() as progress:
            yield progress
    except KeyboardInterrupt:
        say("Interrupted. Run the same command again, and it resumes.")
        raise


def show(summary: dict[str, Any], tables: list[TextTable], as_json: bool) -> None:
    from tritrain.evaluation.results import describe_failure

    if as_json:
        print_json(summary)
    else:
        for table in tables:
            _print_table(table)
    for note in summary["notes"]:
        say(note)
    for failure in summary["failures"]:
        say(describe_failure(failure), "yellow")
    outputs = [Path(output) for output in summary["outputs"]]
    say(f"Wrote to {outputs[0].parent}: {', '.join(output.name for output in outputs)}")


def _print_table(table: TextTable) -> None:
    results.print(printable(table.title), style="bold")
    for columns in _pages(table):
        results.print(_grid(table, columns))
    for remark in table.remarks:
        results.print(printable(remark), style="dim")
    results.print()


def _pages(table: TextTable) -> list[list[int]]:
    """Runs of columns that fit the terminal, each after the names, so that no figure is cut."""
    widths = [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
    widths[0] = min(widths[0], _LONGEST_NAME)
    pages = [[0, 1]]
    for column in range(2, len(widths)):
        if sum(widths[c] + _GAP for c in pages[-1]) + widths[column] > results.width:
            pages.append([0])
        pages[-1].append(column)
    return pages


def _grid(table: TextTable, columns: list[int]) -> "Table":
    from rich import box
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    grid.add_column(Text(table.header[0]), max_width=_LONGEST_NAME, overflow="fold")
    for column in columns[1:]:
        grid.add_column(Text(printable(table.header[column])), justify="right", no_wrap=True)
    for row, cells in enumerate(table.rows):
        grid.add_row(
            *(Text(printable(cells[c]), "bold" if (row, c) in table.best else "") for c in columns)
        )
    return grid
