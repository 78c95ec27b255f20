"""Every row's label as it stands. A change takes effect only once it is on disk."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.columns.spellings import tidy
from tritrain.errors import InputError
from tritrain.limits import CLASSES, Limit
from tritrain.tables import Table
from tritrain.targets import UNLABELED
from tritrain.targets.base import Labels, name_of
from tritrain.targets.classes import has_label
from tritrain.workflow.session.saving.following import digests, identifying_columns
from tritrain.workflow.session.saving.forms import Shown, form_of
from tritrain.workflow.session.saving.labels_file import LabelsFile, SavedLabel
from tritrain.workflow.session.saving.matched import Matched

_CLASS_NAME, _LABEL = Limit(200, "characters"), Limit(1000, "characters or tags")


class Mark(NamedTuple):
    """What was done to a row on the page, and how the row came up."""

    label: str | None
    how: str


SKIP = Mark(None, "skip")

Marks = Mapping[int, Mark | None]  # By place. None leaves a row as the table has it.


class _Change(NamedTuple):
    before: Marks
    after: Marks
    classes: list[str] | None  # As they were, if it changed them.


class LabelBook:
    """`codes` has each row's place among `labels`, which also keeps those that no row has now."""

    def __init__(
        self, file: LabelsFile, table: Table, own: Labels, named: Iterable[str] = ()
    ) -> None:
        self.file, self._table, self._own = file, table, own
        self._columns = identifying_columns(table, own.target.name)
        typed, self.form = own.spelled(), form_of(own.target)
        self._names_in = cache(self.form.names)
        self.labels, self._own_codes = list(typed.categories), typed.codes.astype(int)
        self.codes = self._own_codes.copy()
        self.marks: dict[int, Mark] = {}  # Oldest first.
        self.confirmed: set[int] = set()  # Rows whose label was looked at again, and kept.
        self._changes: dict[str, _Change] = {}
        matched = Matched.of(file.contents, table, own)
        self.n_moved = matched.n_moved(table.row_numbers)
        self.lost = [(saved, why) for saved, why in matched.lost if saved.label]
        marks = {place: Mark(s.label, s.how or "") for place, s in matched.found.items()}
        self._apply(marks)
        self._named: list[str] = []  # Until a change saves them among the classes.
        self._named = list(map(self.class_named, named))
        if (current := self._saved(marks)) != list(matched.found.values()):
            file.replace_labels([saved for saved, _ in self.lost] + current)

    @property
    def counts(self) -> dict[str, int]:
        """The classes or tags in the order of their keys, each with its number of labels."""
        if self._own.target.task == "amounts":
            return {}
        given = np.bincount(self.codes[self.codes >= 0])
        used = Counter(dict.fromkeys(map(name_of, self._own.target.choices), 0))
        for code in np.flatnonzero(given).tolist():
            used.update(dict.fromkeys(self._names_in(self.labels[code]), int(given[code])))
        return dict.fromkeys(self.file.contents.classes + self._named, 0) | +used

    @property
    def n_labeled(self) -> int:
        return int(np.sum(self.codes >= 0))

    def having(self, name: str) -> np.ndarray:
        """The rows that are labeled with this class or tag."""
        return np.array([name in self._names_in(label) for label in self.labels] + [False])[
            self.codes
        ]

    def shown(self, place: int) -> Shown | None:
        return None if (label := self.label_of(place)) is None else self.form.shown(label)

    def as_label(self, given: Shown) -> str:
        _LABEL.check(len(given), "The label")
        return self.form.text(given, self.class_named)

    def label_of(self, place: int) -> str | None:
        return self._name(self.codes[place])

    def own_label(self, place: int) -> str | None:
        return self._name(self._own_codes[place])

    def marked(self, *hows: str) -> np.ndarray:
        return np.array([place for place, mark in self.marks.items() if mark.how in hows], int)

    def class_named(self, typed: str) -> str:
        """The class that this spells, or else the name of a new one."""
        name = " ".join(typed.split())
        if name in self.counts:
            return name
        _CLASS_NAME.check(len(name), "The name")
        if not _can_be_a_label(name, self._own.target.unlabeled):
            raise InputError(f"{name!r} marks a row without a label. Choose another name.")
        alike = [known for known in self.counts if tidy(known).casefold() == tidy(name).casefold()]
        return alike[0] if alike else name

    def has_made(self, change: str) -> bool:
        return change in self._changes

    def change(self, change: str, marks: Marks, classes: list[str] | None = None) -> None:
        """`change` is a name by which to undo it. New labels join the classes."""
        before = {place: self.marks.get(place) for place in marks}
        former = list(self.counts)
        self._save(marks, former if classes is None else classes)
        self._changes[change] = _Change(
            before, marks, None if list(self.counts) == former else former
        )

    def rename(self, change: str, old: str, typed: str) -> None:
        """A name that is taken merges the two classes. Each label keeps the way it was given."""
        if old not in self.counts:
            raise InputError(f"There is no {old!r} any more.")
        new = self.class_named(typed)
        new = " ".join(typed.split()) if new == old else new
        places = np.flatnonzero(self.having(old)).tolist()
        renamed = cache(lambda label: self.form.renamed(label, old, new))
        rank = {place: i for i, place in enumerate(self.marks)}
        marks = {
            place: Mark(
                renamed(self.labels[self.codes[place]]),
                self.marks[place].how if place in self.marks else "table",
            )
            for place in sorted(places, key=lambda place: rank.get(place, -1))
        }
        is_merge = new != old and new in self.counts
        kept = [name for name in self.counts if not (is_merge and name == old)]
        self.change(change, marks, [new if name == old else name for name in kept])

    def undo(self, change: str) -> None:
        """Rows that were changed again since, as in another tab, stay as they are."""
        if found := self._changes.get(change):
            marks = {p: m for p, m in found.before.items() if self.marks.get(p) == found.after[p]}
            self._save(marks, list(self.counts) if found.classes is None else found.classes)
            self._changes[change] = _Change({}, {}, None)

    def _save(self, marks: Marks, classes: list[str]) -> None:
        given = dict.fromkeys(mark.label for mark in marks.values() if mark and mark.label)
        classes = list(dict.fromkeys(chain(classes, *map(self._names_in, given))))
        CLASSES.check(len(classes), "The column")
        changed = {"classes": classes} if classes != self.file.contents.classes else {}
        self.file.save(self._saved(marks), **changed)
        self._named = []
        self._apply(marks)

    def _saved(self, marks: Marks) -> list[SavedLabel]:
        places = list(marks)
        cells = digests(self._table.cells.iloc[places][list(self._columns)])
        return [
            SavedLabel(
                int(self._table.row_numbers[place]),
                row.tobytes().decode(),
                self._columns,
                mark.label if mark else None,
                mark.how if mark else None,
                self.own_label(place),
            )
            for (place, mark), row in zip(marks.items(), cells, strict=True)
        ]

    def _apply(self, marks: Marks) -> None:
        for place, mark in marks.items():
            self.marks.pop(place, None)
            if mark:
                self.marks[place] = mark
            is_own = mark in (None, SKIP)
            self.codes[place] = (
                self._own_codes[place] if is_own else self._code(mark and mark.label)
            )

    def _code(self, name: str | None) -> int:
        if name and name not in self.labels:
            self.labels.append(name)
        return self.labels.index(name) if name else UNLABELED

    def _name(self, code: int) -> str | None:
        return self.labels[code] if code >= 0 else None


def _can_be_a_label(name: str, unlabeled: str | None) -> bool:
    return bool(has_label(pd.Series([name]), ColumnOptions(unlabeled=unlabeled))[0])
