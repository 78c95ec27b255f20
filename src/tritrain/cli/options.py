"""Options that several commands share. Nothing heavy is imported, so `--help` is quick."""

import ast
import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

import typer

from tritrain.errors import InputError
from tritrain.methods.registry import DEFAULT_METHOD, METHODS, REGRESSORS

_OUTPUT = "Output"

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


class _Option(NamedTuple):
    """An option of a group. Its flag is its field's name, unless it has one of its own."""

    kind: Any
    help: str
    metavar: str | None = None
    flag: str | None = None

    def annotation(self, field: str, panel: str) -> Any:
        flag = self.flag or f"--{field.replace('_', '-')}"
        text = self.help + " Repeatable." * (self.kind == list[str])
        limits: dict[str, Any] = {"min": 0} if self.kind in (int, float) else {}
        option = typer.Option(
            flag, help=text, metavar=self.metavar, rich_help_panel=panel, **limits
        )
        return Annotated[self.kind | None, option]


_PANELS = {
    "learning": "Learning",
    "reading": "Reading the file",
    "writing": _OUTPUT,
    "answers": _OUTPUT,
}

# For each parameter that `grouped` fills in: its options, by the field that each one sets.
_GROUPS = {
    "learning": {
        "labels": _Option(
            list[str], "A filled-in file from suggest, or the labels file of the page.", "FILE"
        ),
        "classes": _Option(str, "The classes or tags, named before any row has them.", "A,B,C"),
        "group": _Option(str, "Rows that share this, such as a patient, go together.", "COLUMN"),
        "method": _Option(
            str,
            f"{', '.join(METHODS)}. For amounts: {', '.join(REGRESSORS)}. "
            f"Default: {DEFAULT_METHOD}.",
            "NAME",
        ),
        "settings": _Option(list[str], "Set a parameter of the method.", "NAME=VALUE", "--set"),
        "seed": _Option(int, "The same seed gives the same result. Default: 0.", "N"),
    },
    "reading": {
        "input_format": _Option(str, "Such as csv, arff or libsvm.", "NAME"),
        "encoding": _Option(str, "Such as utf-8 or cp1252.", "NAME"),
        "delimiter": _Option(str, "What separates cells.", "CHAR"),
        "header": _Option(bool, "Whether a row names the columns.", flag="--header/--no-header"),
        "all_rows": _Option(bool, "Take rows like units or totals for data too."),
        "sheet": _Option(str, "The sheet of a workbook.", "NAME"),
        "table": _Option(str, "The table of a database.", "NAME"),
        "unescape": _Option(
            bool,
            "Drop the apostrophe before formulas. Default: in tritrain's own tables.",
            flag="--unescape/--no-unescape",
        ),
    },
    "columns": {
        "task": _Option(
            Literal["classes", "tags", "amounts"],
            "What the target holds: one class a row, any number of tags, or a number.",
        ),
        "ignore": _Option(list[str], "Do not learn from this column.", "COLUMN"),
        "use": _Option(list[str], "Learn from a column that would be ignored.", "COLUMN"),
        "categorical": _Option(list[str], "Read as categories.", "COLUMN"),
        "number": _Option(list[str], "Read as numbers.", "COLUMN"),
        "date": _Option(list[str], "Read as dates.", "COLUMN"),
        "text": _Option(list[str], "Read as free text.", "COLUMN"),
        "encoder": _Option(
            str, "How text is read: auto, words, a model's name or a folder.", "NAME"
        ),
        "decimal": _Option(Literal[".", ","], "The decimal mark."),
        "date_order": _Option(str, "dmy, mdy or ymd.", "ORDER"),
        "missing": _Option(list[str], "Another mark of a missing value.", "VALUE"),
        "unlabeled": _Option(str, "Marks an unlabeled row, as an empty cell and ? do.", "VALUE"),
        "label_case": _Option(Literal["merge", "keep"], "For labels that differ only in case."),
    },
    "writing": {
        "format": _Option(str, "Write csv, tsv, xlsx, parquet, json or jsonl.", "NAME"),
        "escape": _Option(
            bool,
            "Put an apostrophe before CSV cells that a spreadsheet would run.",
            flag="--escape/--no-escape",
        ),
    },
    "answers": {
        "probabilities": _Option(bool, "Add a column for each class or tag."),
        "min_confidence": _Option(float, "Leave less certain rows blank.", "P"),
    },
}
# A saved model has settled each column's kind, but a new file may spell its cells otherwise.
_GROUPS["cells"] = {
    name: _GROUPS["columns"][name]
    for name in ("encoder", "decimal", "date_order", "missing", "unlabeled")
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

    keyword = functools.partial(
        inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None
    )
    parameters = [parameter for name, parameter in own.items() if name not in groups] + [
        keyword(name, annotation=option.annotation(name, _PANELS.get(group, "Columns and labels")))
        for group, options in groups.items()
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
