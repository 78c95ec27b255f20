"""Options that several commands share. Nothing heavy is imported, so `--help` is quick."""

import ast
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from tritrain.errors import InputError
from tritrain.methods.registry import DEFAULT_METHOD, METHODS

_LEARNING, _READING = "Learning", "Reading the file"
_COLUMNS, _OUTPUT = "Columns and labels", "Output"

Target = Annotated[
    str, typer.Option(metavar="COLUMN", help="The column of labels: its name, or number from 1.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same result.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Json = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON.", rich_help_panel=_OUTPUT)
]
Force = Annotated[
    bool,
    typer.Option(
        "--force",
        help="Replace earlier outputs, though never an input or a table edited since.",
        rich_help_panel=_OUTPUT,
    ),
]


def _option(
    kind: Any, name: str, text: str, panel: str, metavar: str | None = None, **more: Any
) -> Any:
    return Annotated[
        kind, typer.Option(name, help=text, metavar=metavar, rich_help_panel=panel, **more)
    ]


def _column_list(name: str, text: str) -> Any:
    return _option(list[str] | None, name, f"{text} Repeatable.", _COLUMNS, "COLUMN")


# For each parameter that `grouped` fills in: its options, by the field that each one sets.
_GROUPS: dict[str, dict[str, Any]] = {
    "learning": {
        "labels": _option(
            list[str] | None,
            "--labels",
            "A filled-in file from suggest. Repeatable.",
            _LEARNING,
            "FILE",
        ),
        "group": _option(
            str | None,
            "--group",
            "Rows that share this, such as a patient, are tested together.",
            _LEARNING,
            "COLUMN",
        ),
        "method": _option(
            str | None,
            "--method",
            f"One of: {', '.join(METHODS)}.",
            _LEARNING,
            "NAME",
            show_default=DEFAULT_METHOD,
        ),
        "settings": _option(
            list[str] | None,
            "--set",
            "Set a parameter of the method. Repeatable.",
            _LEARNING,
            "NAME=VALUE",
        ),
        "seed": _option(
            int | None,
            "--seed",
            "The same seed gives the same result.",
            _LEARNING,
            "N",
            min=0,
            show_default="0",
        ),
    },
    "reading": {
        "input_format": _option(
            str | None, "--input-format", "Such as csv, arff or libsvm.", _READING, "NAME"
        ),
        "encoding": _option(str | None, "--encoding", "Such as utf-8 or cp1252.", _READING, "NAME"),
        "delimiter": _option(str | None, "--delimiter", "What separates cells.", _READING, "CHAR"),
        "header": _option(
            bool | None, "--header/--no-header", "Whether a row names the columns.", _READING
        ),
        "all_rows": _option(
            bool | None, "--all-rows", "Take rows like units or totals for data too.", _READING
        ),
        "sheet": _option(str | None, "--sheet", "The sheet of a workbook.", _READING, "NAME"),
        "unescape": _option(
            bool | None,
            "--unescape/--no-unescape",
            "Drop the apostrophe before formulas. Default: in tritrain's own tables.",
            _READING,
        ),
    },
    "columns": {
        "ignore": _column_list("--ignore", "Do not learn from this column."),
        "use": _column_list("--use", "Learn from a column that would be ignored."),
        "categorical": _column_list("--categorical", "Read as categories."),
        "number": _column_list("--number", "Read as numbers."),
        "date": _column_list("--date", "Read as dates."),
        "text": _column_list("--text", "Read as free text."),
        "decimal": _option(Literal[".", ","] | None, "--decimal", "The decimal mark.", _COLUMNS),
        "date_order": _option(str | None, "--date-order", "dmy, mdy or ymd.", _COLUMNS, "ORDER"),
        "missing": _option(
            list[str] | None,
            "--missing",
            "Another mark of a missing value. Repeatable.",
            _COLUMNS,
            "VALUE",
        ),
        "unlabeled": _option(
            str | None,
            "--unlabeled",
            "Marks an unlabeled row, as an empty cell and ? do.",
            _COLUMNS,
            "VALUE",
        ),
        "label_case": _option(
            Literal["merge", "keep"] | None,
            "--label-case",
            "For labels that differ only in case.",
            _COLUMNS,
        ),
    },
    "writing": {
        "format": _option(
            Literal["csv", "tsv", "xlsx", "parquet", "jsonl"] | None,
            "--format",
            "Write this format, not the input's.",
            _OUTPUT,
        ),
        "escape": _option(
            bool | None,
            "--escape/--no-escape",
            "Put an apostrophe before CSV cells that a spreadsheet would run.",
            _OUTPUT,
        ),
    },
    "answers": {
        "probabilities": _option(
            bool | None, "--probabilities", "Add a column for each class.", _OUTPUT
        ),
        "min_confidence": _option(
            float | None,
            "--min-confidence",
            "Leave less certain rows blank.",
            _OUTPUT,
            "P",
            min=0,
            max=1,
        ),
    },
}
# A saved model has settled each column's kind, but a new file may spell its cells otherwise.
_GROUPS["cells"] = {
    name: _GROUPS["columns"][name] for name in ("decimal", "date_order", "missing", "unlabeled")
}


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter of a command that names a group, such as `reading`, into its options.

    The command receives each of them as a dict of the options that the user gave.
    """
    own = inspect.signature(command).parameters
    groups = {name: options for name, options in _GROUPS.items() if name in own}

    @functools.wraps(command)
    def run(**given: Any) -> None:
        for group, options in groups.items():
            values = {name: given.pop(name) for name in options}
            if "settings" in values:
                values["settings"] = parse_settings(values["settings"])
            given[group] = {
                name: tuple(value) if isinstance(value, list) else value
                for name, value in values.items()
                if value is not None
            }
        command(**given)

    parameters = [parameter for name, parameter in own.items() if name not in groups] + [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for options in groups.values()
        for name, option in options.items()
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """`--set max_iter=5 --set cap=false` as Python values. What is no literal stays text."""
    settings = {}
    for pair in pairs or []:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise InputError(f"--set takes NAME=VALUE, such as max_iter=5, not {pair!r}.")
        is_word = text.lower() in ("true", "false", "none")
        try:
            settings[name] = ast.literal_eval(text.capitalize() if is_word else text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            settings[name] = text
    return settings
