"""`tritrain compare`."""

from pathlib import Path
from typing import Annotated, Any, Literal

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
from tritrain.cli.options import Force, Json, Scheduler, Seed, grouped, parse_settings
from tritrain.errors import InputError
from tritrain.evaluation.output.text import comparison_tables
from tritrain.methods.registry import METHODS, REGRESSORS


def _splitting(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Splits")


@grouped
def compare(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="A table, or several to rank over.")
    ],
    target: Annotated[
        list[str],
        typer.Option(
            metavar="COLUMN", help="The column of labels. Give it once, or once for each table."
        ),
    ],
    methods: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help=f"By default all: {', '.join(METHODS)}. For amounts: {', '.join(REGRESSORS)}.",
        ),
    ] = None,
    baselines: Annotated[
        bool,
        typer.Option(help="Add scikit-learn's forest, and logistic and self-training, or ridge."),
    ] = True,
    settings: MethodSettings = None,
    metric: Annotated[
        Literal["accuracy", "macro-f1", "micro-f1", "r2", "d2"] | None,
        typer.Option(help="What to show and rank by.", show_default="accuracy, micro-f1 or r2"),
    ] = None,
    rates: Annotated[
        list[str] | None,
        _splitting("5%,10%", "Shares of labels to show. For a full table: 5, 10, 15 and 20%."),
    ] = None,
    counts: Annotated[list[str] | None, _splitting("20,50", "Numbers of labels to show.")] = None,
    folds: Annotated[
        int | None, _splitting("N", "Cross-validate. A partly labeled table gets 5 folds.")
    ] = None,
    test: Annotated[
        list[Path] | None, _splitting("FILE", "Score on this file. Give one for each table.")
    ] = None,
    test_share: Annotated[
        str, _splitting("P", "Rows held out, where there are no folds and no test file.")
    ] = "20%",
    repeats: Repeats = 10,
    seed: Seed = 0,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: Out = None,
    as_json: Json = False,
    force: Force = False,
    *,
    reading: dict[str, Any],
    columns: dict[str, Any],
) -> None:
    """Compare methods on your own tables, all on the same splits."""
    from tritrain.columns import ColumnOptions
    from tritrain.evaluation.comparison import Design
    from tritrain.evaluation.files import compare_files
    from tritrain.evaluation.output.folder import Execution
    from tritrain.tables import ReadOptions

    design = Design(
        methods=split_commas(methods) or None,
        baselines=baselines,
        settings=parse_settings(settings),
        rates=[_share("--rates", text) for text in split_commas(rates)],
        counts=[_count(text) for text in split_commas(counts)],
        folds=folds,
        test_share=_share("--test-share", test_share),
        repeats=repeats,
        metric=metric and metric.replace("-", "_"),
        seed=seed,
    )
    with resumable() as progress:
        summary = compare_files(
            data,
            target,
            test or [],
            design,
            Execution(out, force, jobs, scheduler, progress),
            ReadOptions(**reading),
            ColumnOptions(**columns),
        )
    show(summary, comparison_tables(summary), as_json)


def _share(option: str, text: str) -> float:
    """A bare 1 is refused, since it could be 1% or all."""
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = 0
    if not (0 < share < 1 or (share == 1 and text.endswith("%"))):
        raise InputError(f"{option} takes a share written as 5% or as 0.05, not {text!r}.")
    return share


def _count(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise InputError(f"--counts takes whole numbers such as 20,50, not {text!r}.") from None
