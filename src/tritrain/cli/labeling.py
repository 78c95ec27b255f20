"""The analyst's commands. Each imports its job only when it runs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tritrain.cli import options
from tritrain.cli.summaries import show_label, show_predict, show_suggest
from tritrain.cli.terminal import print_json, printable, progress_bar, results, say

Given = dict[str, Any]
Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA", help="A table, a folder or quoted pattern of its parts, or a database."
    ),
]
OutTable = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Write the answers to this new table of the database."),
]


@options.grouped
def label(
    data: Data,
    target: options.Target,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write.", show_default="NAME-labeled"),
    ] = None,
    out_table: OutTable = None,
    max_error: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE",
            help="Fill in only rows of which at most this share is wrong. See suggest --audit.",
        ),
    ] = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
    force: options.Force = False,
    *,
    learning: Given,
    reading: Given,
    columns: Given,
    answers: Given,
    writing: Given,
) -> None:
    """Fill in a table's missing labels, and say how far to trust them."""
    from tritrain.workflow.commands import Output, WriteOptions, label_files

    with progress_bar() as progress:
        given = (
            learning | reading | columns | answers | {"scheduler": scheduler, "progress": progress}
        )
        summary = label_files(
            data,
            target,
            Output(out, force, WriteOptions(**writing), out_table),
            given | {"max_error": max_error},
        )
    (print_json if json else show_label)(summary)


@options.grouped
def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="The model.tritrain that label wrote.")
    ],
    data: Data,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The file to write; for parts, a folder.")
    ] = None,
    out_table: OutTable = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
    force: options.Force = False,
    *,
    reading: Given,
    cells: Given,
    answers: Given,
    writing: Given,
) -> None:
    """Label new rows with a saved model."""
    from tritrain.workflow.commands import AnswerOptions, Output, WriteOptions, predict_files

    how = Output(out, force, WriteOptions(**writing), out_table), AnswerOptions(**answers)
    with progress_bar() as progress:
        summary = predict_files(model, data, *how, reading | cells, scheduler, progress)
    (print_json if json else show_predict)(summary)


@options.grouped
def suggest(
    data: Data,
    target: options.Target,
    n: Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many rows.")] = 20,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the rows to a file to fill in, such as todo.csv."),
    ] = None,
    find: Annotated[
        str | None,
        typer.Option(metavar="CLASS", help="Pick the rows likeliest to be of this class."),
    ] = None,
    audit: Annotated[
        bool,
        typer.Option("--audit", help="Pick a random sample, whose labels will check the model."),
    ] = False,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
    force: options.Force = False,
    *,
    learning: Given,
    reading: Given,
    columns: Given,
    writing: Given,
) -> None:
    """Pick the rows most worth labeling next. Works with no labels at all."""
    from tritrain.workflow.commands import Output, WriteOptions, suggest_rows

    with progress_bar() as progress:
        given = learning | reading | columns | {"scheduler": scheduler, "progress": progress}
        summary, todo = suggest_rows(
            data,
            target,
            Output(out, force, WriteOptions(**writing)),
            {"n": n, "find": find, "audit": audit},
            given,
        )
    if json:
        print_json(summary)
    else:
        show_suggest(summary, todo)


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path(
        "demo-labeled"
    ),
) -> None:
    """Label 1,797 handwritten digits from 60 labels. Needs no network."""
    from tritrain.report.sentences import percent
    from tritrain.workflow import demo as digits
    from tritrain.workflow.commands import Output, label_files

    table = out / "digits.csv"
    hidden = digits.write_demo_table(table)
    say(f"The data: {digits.CREDIT}.")
    say(f"$ tritrain label {table} --target {digits.TARGET} --out {out} --force", "bold")
    with progress_bar() as progress:
        summary = label_files(table, digits.TARGET, Output(out, force=True), {"progress": progress})
    show_label(summary)
    accuracy = digits.true_accuracy(Path(summary["outputs"]["table"]), hidden)
    results.print(
        f"\nThe demo knows the labels that it blanked: {percent(accuracy)} are in fact right."
    )
    results.print(f"Open {printable(summary['outputs']['report'])} in a browser for the rest.")
