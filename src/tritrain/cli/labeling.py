"""The analyst's commands. Each imports its job only when it runs, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tritrain.cli import options
from tritrain.cli.summaries import show_label, show_predict, show_suggest
from tritrain.cli.terminal import print_json, printable, progress_bar, results, say
from tritrain.methods.registry import DEFAULT_METHOD

Given = dict[str, Any]
Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="A table, or a folder or quoted pattern of its parts.", readable=False
    ),
]


@options.grouped
def label(
    data: Data,
    target: options.Target,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write.", show_default="NAME-labeled"),
    ] = None,
    labels: options.LabelFiles = None,
    group: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Rows that share this, such as a patient, are tested together."
        ),
    ] = None,
    method: options.Method = DEFAULT_METHOD,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
    force: options.Force = False,
    *,
    reading: Given,
    columns: Given,
    answers: Given,
    writing: Given,
) -> None:
    """Fill in a table's missing labels, and say how far to trust them."""
    from tritrain.workflow.answers import AnswerOptions, WriteOptions
    from tritrain.workflow.dataset import paths_of, split_options
    from tritrain.workflow.label_files import LabelJob, default_folder
    from tritrain.workflow.training import Recipe

    about_file, about_columns = split_options(reading | columns)
    chosen = options.parse_settings(settings)
    job = LabelJob(
        data,
        out or default_folder(data),
        Recipe(target, about_columns, method, chosen, seed, group, paths_of(labels or ())),
        about_file,
        AnswerOptions(**answers),
        WriteOptions(**writing),
        force,
        scheduler,
    )
    with progress_bar() as progress:
        summary = job.run(progress)
    (print_json if json else show_label)(summary)


@options.grouped
def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="The model.tritrain that label wrote.")
    ],
    data: Data,
    out: Annotated[
        Path, typer.Option(metavar="PATH", help="The file to write; for parts, a folder.")
    ],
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
    from tritrain.workflow.answers import AnswerOptions, WriteOptions
    from tritrain.workflow.dataset import split_options
    from tritrain.workflow.predict import PredictJob

    job = PredictJob(
        model,
        data,
        out,
        *split_options(reading | cells),
        AnswerOptions(**answers),
        WriteOptions(**writing),
        force,
        scheduler,
    )
    with progress_bar() as progress:
        summary = job.run(progress)
    (print_json if json else show_predict)(summary)


@options.grouped
def suggest(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A table.")],
    target: options.Target,
    n: Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many rows.")] = 20,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the rows to a file to fill in, such as todo.csv."),
    ] = None,
    labels: options.LabelFiles = None,
    method: options.Method = DEFAULT_METHOD,
    seed: options.Seed = 0,
    json: options.Json = False,
    force: options.Force = False,
    *,
    reading: Given,
    columns: Given,
    writing: Given,
) -> None:
    """Pick the rows most worth labeling next. Works with no labels at all."""
    from tritrain.workflow.answers import WriteOptions
    from tritrain.workflow.dataset import paths_of, split_options
    from tritrain.workflow.suggest import SuggestJob
    from tritrain.workflow.training import Recipe

    about_file, about_columns = split_options(reading | columns)
    recipe = Recipe(target, about_columns, method, seed=seed, label_files=paths_of(labels or ()))
    with progress_bar() as progress:
        summary, todo = SuggestJob(
            data, out, n, recipe, about_file, WriteOptions(**writing), force
        ).run(progress)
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
    from tritrain.workflow.label_files import LabelJob
    from tritrain.workflow.training import Recipe

    table = out / "digits.csv"
    hidden = digits.write_demo_table(table)
    say(f"The data: {digits.CREDIT}.")
    say(f"$ tritrain label {table} --target {digits.TARGET} --out {out} --force", "bold")
    with progress_bar() as progress:
        summary = LabelJob(table, out, Recipe(digits.TARGET), force=True).run(progress)
    show_label(summary)
    accuracy = digits.true_accuracy(Path(summary["outputs"]["table"]), hidden)
    results.print(
        f"\nThe demo knows the labels that it blanked: {percent(accuracy)} are in fact right."
    )
    results.print(f"Open {printable(summary['outputs']['report'])} in a browser for the rest.")
