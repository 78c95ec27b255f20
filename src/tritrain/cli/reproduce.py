"""`tritrain reproduce`."""

from pathlib import Path
from typing import Annotated

import typer

from tritrain.cli.experiments import (
    Jobs,
    MethodSettings,
    Out,
    Repeats,
    resumable,
    show,
    split_commas,
)
from tritrain.cli.options import Force, Json, Scheduler, Seed, parse_settings
from tritrain.evaluation.output.text import paper_tables


def reproduce(
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="A folder with wine.csv and the others. By default, download them."
        ),
    ] = None,
    repeats: Repeats = 20,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B", help="By default: single, tri, tri-d, tce, tddc, trio and forest."
        ),
    ] = None,
    settings: MethodSettings = None,
    ablation: Annotated[bool, typer.Option(help="Also run TDDC without each of its parts.")] = True,
    categories: Annotated[
        bool, typer.Option("--categories", help="Read category codes as categories, not numbers.")
    ] = False,
    medians: Annotated[
        bool, typer.Option(help="Fill missing values with the training rows' medians.")
    ] = True,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Rerun the TDDC paper's experiment, and print its tables beside ours."""
    from tritrain.evaluation.output.folder import Execution
    from tritrain.evaluation.paper import reproduce as job

    with resumable() as progress:
        summary = job.reproduce(
            data,
            Execution(out, force, jobs, scheduler, progress),
            methods=split_commas(methods),
            settings=parse_settings(settings),
            repeats=repeats,
            seed=seed,
            ablation=ablation,
            categories=categories,
            medians=medians,
        )
    show(summary, paper_tables(summary), as_json)
