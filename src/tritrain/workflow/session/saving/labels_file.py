"""The labels file: a line of JSON for each change. `docs/labels-file.md` describes the format."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

from tritrain.errors import InputError
from tritrain.tables import whole_file

FORMAT, VERSION, SUFFIX = "tritrain labels", 1, ".labels.jsonl"

PICKED_BY_EYE = ("review", "search")  # Such labels teach, but never vouch for the accuracy.
DIGEST_LENGTH = 12

Record = dict[str, Any]


class SavedLabel(NamedTuple):
    """A label and what identifies its row. Without a `how`, it withdraws an earlier one."""

    row: int
    cells: str  # A digest of the cell in each of `columns`.
    columns: tuple[str, ...]
    label: str | None = None
    how: str | None = None
    was: str | None = None  # The table's own label.

    @property
    def vouches(self) -> bool:
        return self.how not in PICKED_BY_EYE


@dataclass
class Contents:
    """All that a file says, with each later line put over the earlier ones."""

    table: str
    target: str
    options: dict[str, Any] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    labels: dict[tuple[int, str], SavedLabel] = field(default_factory=dict)  # Oldest first.
    history: list[Record] = field(default_factory=list)
    columns: tuple[str, ...] = ()  # Of the labels in the next lines.
    ends_cleanly: bool = False

    @classmethod
    def read(cls, path: Path) -> Self:
        lines, head = path.read_bytes().split(b"\n"), read_head(path)
        if head is None:
            raise InputError(f"{path} is not a labels file of tritrain. Move it away.")
        if head["version"] > VERSION:
            raise InputError(f"A later tritrain wrote {path}. Upgrade tritrain to open it.")
        self = cls(head["table"], head["target"], ends_cleanly=not lines[-1])
        for number, line in enumerate(lines[1:], 2):
            try:
                self.apply(json.loads(line) if line.strip() else {})
            except (ValueError, TypeError, AttributeError, RecursionError):
                if number < len(lines):  # A last line that was cut short was never confirmed.
                    raise InputError(
                        f"Line {number} of {path} is damaged. Delete that line to keep the others."
                    ) from None
        return self

    def apply(self, record: Record) -> None:
        self.columns = tuple(map(str, record.get("columns", self.columns)))
        for saved in [_checked(each, self.columns) for each in record.get("labels", ())]:
            self.labels.pop((saved.row, saved.cells), None)
            if saved.how:
                self.labels[saved.row, saved.cells] = saved
        self.options = dict(record.get("options", self.options))
        self.classes = list(map(str, record.get("classes", self.classes)))
        self.history += map(dict, record.get("history", ()))

    def records(self) -> Iterator[Record]:
        yield {"format": FORMAT, "version": VERSION, "table": self.table, "target": self.target}
        yield {"options": self.options, "classes": self.classes, "history": self.history}
        for columns, labels in groupby(self.labels.values(), lambda saved: saved.columns):
            yield {"columns": columns}
            yield from ({"labels": [_written(saved)]} for saved in labels)
        if self.columns:
            yield {"columns": self.columns}


class LabelsFile:
    """Only what is safely on disk reaches `contents`. There is no file until the first change."""

    def __init__(self, path: Path, table: str, target: str) -> None:
        self.path = path
        self.contents = Contents.read(path) if path.exists() else Contents(table, target)
        self._size = path.stat().st_size if self.contents.ends_cleanly else None

    def set_options(self, options: dict[str, Any]) -> None:
        """The next change writes them."""
        if (options := json.loads(json.dumps(options))) != self.contents.options:
            self.contents.options, self._size = options, None

    def replace_labels(self, labels: list[SavedLabel]) -> None:
        """The same labels under their rows' new numbers. The next change writes them all."""
        self.contents.labels = {(saved.row, saved.cells): saved for saved in labels}
        self._size = None

    def save(self, labels: list[SavedLabel] | None = None, **record: Any) -> None:
        """Write one change, whole or not at all."""
        if labels:
            if labels[0].columns != self.contents.columns:
                record["columns"] = labels[0].columns
            record["labels"] = list(map(_written, labels))
        if self.path.exists() and self.path.stat().st_size == self._size:
            self._append(_line(record) if record else b"")
        else:
            self._rewrite(b"".join(map(_line, [*self.contents.records(), record])))
        self._size = self.path.stat().st_size
        self.contents.apply(record)

    def _append(self, line: bytes) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):  # Failing that, its size tells the next change to rewrite it.
                os.truncate(self.path, self._size or 0)
            raise

    def _rewrite(self, text: bytes) -> None:
        with whole_file(self.path) as partial:
            partial.write_bytes(text)
        with suppress(OSError):  # Windows cannot open a folder, and has no need to.
            folder = os.open(self.path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)


def read_head(path: Path) -> Record | None:
    """The first line of a labels file, or None for any other file."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        match json.loads(file.readline(100_000)):
            case {"format": name, "version": int(), "table": str(), "target": str()} as head:
                return head if name == FORMAT else None
    return None


def _checked(entry: Record, columns: tuple[str, ...]) -> SavedLabel:
    known = {name: value for name, value in entry.items() if name in SavedLabel._fields}
    match saved := SavedLabel(**known, columns=columns):
        case (int(), str(), _, str() | None, str() | None, str() | None):
            if len(saved.cells) == DIGEST_LENGTH * len(columns):
                return saved
    raise ValueError("not a label")


def _written(saved: SavedLabel) -> Record:
    entry = {"row": saved.row, "label": saved.label, "how": saved.how}
    return entry | ({"was": saved.was} if saved.was else {}) | {"cells": saved.cells}


def _line(record: Record) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
