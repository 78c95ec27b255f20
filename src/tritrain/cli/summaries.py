"""What `label`, `predict` and `suggest` print for a person to read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table
from rich.text import Text

from tritrain.cli.terminal import printable, results
from tritrain.report import sentences
from tritrain.report.sentences import Summary, count
from tritrain.report.wording import wording
from tritrain.report.wording.base import Figures

if TYPE_CHECKING:
    import pandas as pd

_MAX_CLASSES, _MAX_NAMES, _MAX_SUSPECTS, _MAX_LETTERS = 20, 12, 5, 100
_KINDS = {
    "number": "Numbers",
    "category": "Categories",
    "date": "Dates",
    "text": "Free text",
    "vector": "Vectors",
    "ignored": "Ignored",
}


def show_label(summary: Summary) -> None:
    said = wording(summary)
    for sentence in [said.result(), *said.headlines()]:
        _write(sentence, "bold")
    if verdict := said.verdict():
        _write(verdict)
    _figures(summary["target"], said.figures())
    _notes([*summary["notes"], *_suspect_lines(summary["suspects"])])
    _reading(summary, _column_lines(summary["columns"]))
    _outputs(summary)


def show_predict(summary: Summary) -> None:
    said, unsure = wording(summary), summary["rows"] - summary["filled"]
    left = f" {unsure:,} less certain were left blank." if unsure else ""
    _write(f"Predicted {count(summary['rows'], 'row')}.{left}", "bold")
    if expected := said.expected():
        _write(expected, "bold")
    if measured := said.measured():
        _write(f"{measured} That is too good if the model learned from them.")
    _figures(summary["target"], said.predicted())
    _notes(summary["notes"])
    _reading(summary)
    _outputs(summary)


def show_suggest(summary: Summary, todo: "pd.DataFrame") -> None:
    _write(f"Label {'this row' if len(todo) == 1 else f'these {len(todo):,} rows'} next.", "bold")
    if summary["remaining"]:
        _write(sentences.remaining(summary["remaining"]), "bold")
    if summary["purpose"] == "audit":
        _write(
            "They are a random sample. Go down the list without skipping, and keep the "
            "table's order and the seed."
        )
    shown = todo.iloc[: _MAX_CLASSES if summary["outputs"] else None, : max(2, results.width // 14)]
    table = _table()
    for name in ["Row", *shown.columns[1:]]:
        table.add_column(printable(name), max_width=24, no_wrap=True)
    for cells in shown.astype(object).fillna("").itertuples(index=False):
        table.add_row(*map(printable, cells))
    results.print("", table, "")
    _notes(summary["notes"])
    _reading(summary)
    target = summary["target"]
    if out := summary["outputs"].get("table"):
        step = f"Fill in {target!r} in {out}, then pass --labels {out} to label or suggest."
    else:
        step = f"Type under {target!r} and run again, or get a file to fill in with --out todo.csv."
    _write(step)
    if summary["task"] == "tags":
        _write("Give each row all its tags, as in 'late; damaged', or 'none' if it has no tag.")


def _table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def _figures(target: str, figures: Figures) -> None:
    if not figures:
        results.print()
        return
    table = _table()
    table.add_column(printable(target), overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right")
    labels = list(next(iter(figures.values())))
    for label in labels[:_MAX_CLASSES]:
        table.add_row(
            printable(label[:_MAX_LETTERS]), *(column[label] for column in figures.values())
        )
    if len(labels) > _MAX_CLASSES:
        table.add_row(f"and {len(labels) - _MAX_CLASSES:,} more")
    results.print("", table, "")


def _column_lines(columns: dict[str, str]) -> list[str]:
    by_kind = {kind: [name for name in columns if columns[name] == kind] for kind in _KINDS}
    return [
        f"{_KINDS[kind]}: {_first(names, _MAX_NAMES)}" for kind, names in by_kind.items() if names
    ]


def _suspect_lines(suspects: list[Summary]) -> list[str]:
    rows = [f"{s['row']} of {s['part']}" if "part" in s else str(s["row"]) for s in suspects]
    return (
        [f"Given labels worth a second look, by row: {_first(rows, _MAX_SUSPECTS)}."]
        if rows
        else []
    )


def _first(names: list[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def _notes(notes: list[str]) -> None:
    for note in notes:
        _write(note, bullet="- ")
    if notes:
        results.print()


def _reading(summary: Summary, more: Iterable[str] = ()) -> None:
    for line in [" ".join(summary["reading"]), *more]:
        _write(line, "dim")
    results.print()


def _write(text: str, style: str | None = None, bullet: str = "") -> None:
    """Wrap at spaces, under the first word, and pad no line."""
    for line in Text(printable(text)).wrap(results, max(results.width - len(bullet), 20)):
        results.print(bullet + line.plain.rstrip(), style=style, soft_wrap=True)
        bullet = " " * len(bullet)


def _outputs(summary: Summary) -> None:
    for kind, path in summary["outputs"].items():
        results.print(f"{kind.capitalize() + ':':8}{printable(path)}", soft_wrap=True)
