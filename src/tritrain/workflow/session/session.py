"""One table, open on the page. Every method is quick, and safe to call from any thread."""

import secrets
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import RLock
from typing import Any

import numpy as np

from tritrain.errors import InputError
from tritrain.report.sentences import Summary, count
from tritrain.workflow.session.background import Worker
from tritrain.workflow.session.export import Export
from tritrain.workflow.session.grid import Grid, search_terms
from tritrain.workflow.session.learning import Given, Learning, Request
from tritrain.workflow.session.progress import curve_point, progress
from tritrain.workflow.session.questions import plain
from tritrain.workflow.session.queue import Turn, next_turns
from tritrain.workflow.session.review import Search, open_guesses, open_suspects
from tritrain.workflow.session.saving.book import SKIP, LabelBook, Mark
from tritrain.workflow.session.saving.forms import Shown, form_of
from tritrain.workflow.session.saving.labels_file import PICKED_BY_EYE, LabelsFile
from tritrain.workflow.session.starting.opening import OpenTable
from tritrain.workflow.why import explain

_AHEAD = 8  # Rows that a tab holds, so that the next one is there at once.
_PATIENCE = 2.0  # Seconds to wait for the first picks, before random rows take their place.
_PAGE, _WIDE_PAGE, _WIDE = 50, 20, 15  # A browser is slow to lay out many cells.
_PREVIEW = 240
_KEPT_SEARCHES = 20
_MOST_LISTED = 200
_HOWS = ("teach", "find", "random", "audit", "again", "review")


class Conflict(InputError):
    """What a tab asks for rests on something that has changed."""


class Session:
    def __init__(self, opened: OpenTable, file: LabelsFile) -> None:
        self.id, self.opened, self._lock = secrets.token_hex(8), opened, RLock()
        self.book = LabelBook(file, opened.table, opened.own, map(str, opened.state.named))
        self.grid = Grid(opened.table, opened.target, opened.schema)
        self.export = Export(opened.entry, opened.target)
        self.learning = Learning(opened, self._request, self._record)
        self._find: str | None = None
        self._searches: OrderedDict[str, np.ndarray] = OrderedDict()
        self._revision, self._is_closed = 0, False
        self.learning.picker.request()
        Worker(self._prepare_search).request()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self.learning.close()

    def save(self) -> None:
        """Write the labels file, if there is none yet or it has fallen behind."""
        with self._lock:
            self._require_open()
            self.book.file.save()

    def about(self) -> dict[str, Any]:
        """What does not change while the table is open."""
        lost = [{"row": s.row, "label": s.label, "why": why} for s, why in self.book.lost]
        return self.opened.about(self.grid) | {
            "id": self.id,
            "labels_file": str(self.book.file.path),
            "moved": self.book.n_moved,
            "n_lost": len(lost),
            "lost": lost[:_MOST_LISTED],
        }

    def status(self) -> dict[str, Any]:
        learning = self.learning
        findings, problems = learning.findings, [worker.problem for worker in learning.workers]
        with self._lock:
            return progress(self.book, findings) | {
                "revision": self._revision,
                "refits": learning.n_refits,
                "is_learning": learning.picker.is_busy or learning.assessor.is_busy,
                "problem": plain(next(filter(None, problems), "")),
                "remaining": learning.remaining,
                "export": self.export.status(),
            }

    def next_rows(
        self, mode: str, find: str | None = None, held: Sequence[Turn] = ()
    ) -> list[dict[str, Any]]:
        """The rows to label after those `held`. `mode` is teach, find or audit."""
        if mode not in ("teach", "find", "audit"):
            raise InputError(f"There is no way to label called {mode!r}.")
        held = [(self._place(place), how) for place, how in held]
        if mode == "find" and not self.book.counts.get(find or ""):
            raise InputError(f"Label a row as {find!r} first. A search in Review may turn one up.")
        find = find if mode == "find" else None
        learning = self.learning
        if mode != "audit" and find != self._find:
            self._find = find
            learning.picks.pop(find, None)
            learning.picker.request()
        if mode != "audit" and not held and not learning.picker.problem:
            learning.wait_for_picks(find, _PATIENCE)
        with self._lock:
            picks = learning.picks.get(find, [])
            turns = next_turns(self.book, mode, picks, self.opened.order, held, _AHEAD)
        rows = self.grid.rows([place for place, _ in turns])
        return [row | {"how": how} for row, (_, how) in zip(rows, turns, strict=True)]

    def label(
        self, change: str, row: int, label: Shown | None, how: str, seen: Shown | None = None
    ) -> None:
        """`seen` is the label that the tab believed the row to have. None clears the label."""
        if how not in _HOWS:
            raise InputError(f"There is no way to label called {how!r}.")
        with self._lock:
            if not self.book.has_made(change):
                text = None if label is None else self.book.as_label(label)
                label = None if text is None else self.book.form.shown(text)
                if (now := self.book.shown(self._place(row))) not in (seen, label):
                    number = self.grid.row_numbers[row]
                    state = (
                        "lost its label"
                        if now is None
                        else f"was labeled {self.book.label_of(row)!r}"
                    )
                    raise Conflict(f"Row {number} {state} in another tab, and stays so.")
                self._change(change, {} if now == label else {row: Mark(text, how)})
                if how == "review":
                    self.book.confirmed.add(row)

    def skip(self, change: str, row: int) -> None:
        with self._lock:
            if not self.book.has_made(change) and self.book.label_of(self._place(row)) is None:
                is_cleared = self.book.own_label(row) is not None
                self._change(change, {} if is_cleared else {row: SKIP})

    def label_found(self, change: str, search: str, label: Shown, replace: bool = False) -> str:
        """Label the rows that a search found when it was shown, whatever it would find now."""
        with self._lock:
            if (places := self._searches.get(search)) is None:
                raise Conflict("That search is out of date. Search again.")
            label = self.book.as_label(label)
            places = places if replace else places[self.book.codes[places] < 0]
            marks = {
                p: Mark(label, "search") for p in places.tolist() if self.book.label_of(p) != label
            }
            if not self.book.has_made(change):
                self._change(change, marks)
            return f"Labeled {count(len(marks), 'row')} as {label!r}."

    def add_classes(self, change: str, names: Sequence[str]) -> None:
        with self._lock:
            typed = {name.strip().casefold(): self.book.class_named(name) for name in names}
            self._change(change, {}, [*self.book.counts, *typed.values()])

    def remove_class(self, change: str, name: str) -> None:
        with self._lock:
            if self.book.counts.get(name):
                raise Conflict(f"{name!r} has labels. Merge it into another class instead.")
            self._change(change, {}, [known for known in self.book.counts if known != name])

    def rename_class(self, change: str, old: str, new: str) -> None:
        """A name that another class has merges the two."""
        with self._lock:
            if not self.book.has_made(change):
                self._require_open()
                self.book.rename(change, old, new)
                self._changed()

    def undo(self, change: str) -> None:
        with self._lock:
            self._require_open()
            self.book.undo(change)
            self._changed()

    def search(self, wanted: Search, start: int = 0) -> dict[str, Any]:
        """One page of the rows found, and a name by which to label them all."""
        findings = self.learning.findings
        if is_partial := bool(findings and findings.guesses.is_stale.any()):
            self.learning.answerer.request()
        with self._lock:
            places, name = wanted.run(self.grid, self.book, findings), secrets.token_hex(8)
            self._searches[name] = places
            if len(self._searches) > _KEPT_SEARCHES:
                self._searches.popitem(last=False)
            page = _PAGE if len(self.grid.columns) < _WIDE else _WIDE_PAGE
            start = max(min(start, (len(places) - 1) // page * page), 0)
            return {
                "search": name,
                "total": len(places),
                "unlabeled": int(np.sum(self.book.codes[places] < 0)),
                "start": start,
                "page": page,
                "terms": search_terms(wanted.text),
                "is_partial": is_partial,
                "rows": self._answered(places[start : start + page].tolist(), _PREVIEW),
            }

    def row(self, row: int) -> dict[str, Any]:
        with self._lock:
            return self._answered([self._place(row)])[0]

    def why(self, row: int) -> dict[str, Any] | None:
        """None while there is no model."""
        if (findings := self.learning.findings) is None:
            return None
        cells = self.opened.table.cells
        found = explain(findings.state, asked := cells.iloc[[self._place(row)]])
        target = findings.guesses.target
        answer = target.shown_answer(findings.model.scores(asked)[0])
        with self._lock:
            similar = self._answered(
                cells.index.get_indexer(found.similar.index).tolist(), _PREVIEW
            )
        return {
            **answer,
            "predicted": form_of(target).shown(answer["predicted"]),
            "similar": [each for each in similar if each["label"] is not None],
            "columns": list(found.columns.items()),
            "words": list(found.words.items()),
        }

    def finish(self, max_error: float | None = None, probabilities: bool = False) -> None:
        with self._lock:
            self.save()
            labels = [*self.opened.options.get("labels", ()), self.book.file.path]
            self.export.start(
                {**self.opened.options, **self.opened.about_labels}
                | {"labels": labels, "classes": list(self.book.counts)}
                | {"max_error": max_error, "probabilities": probabilities}
            )

    def _answered(self, places: list[int], longest: int | None = None) -> list[dict[str, Any]]:
        findings = self.learning.findings
        has_guess, suspects = open_guesses(self.book, findings), open_suspects(self.book, findings)
        return [
            row
            | {"label": self.book.shown(place), "likelier": suspects.get(place)}
            | (findings.guesses.shown(place) if findings and has_guess[place] else {})
            for place, row in zip(places, self.grid.rows(places, longest), strict=True)
        ]

    def _place(self, row: int) -> int:
        if type(row) is not int or not 0 <= row < len(self.grid):
            raise InputError(f"The table has no row {row!r}.")
        return row

    def _require_open(self) -> None:
        if self._is_closed:
            raise Conflict("Another table was opened meanwhile.")

    def _change(
        self, change: str, marks: Mapping[int, Mark], classes: list[str] | None = None
    ) -> None:
        self._require_open()
        self.book.change(change, marks, classes)
        self._changed()

    def _changed(self) -> None:
        self._revision += 1
        self.learning.picker.request()

    def _request(self) -> Request:
        with self._lock:
            marks = self.book.marks
            labels = {
                place: Given(mark.label, mark.how not in PICKED_BY_EYE)
                for place, mark in marks.items()
                if mark != SKIP
            }
            counts = self.book.counts
            find = self._find if counts.get(self._find or "") else None
            return Request(labels, list(counts), len(marks) - len(labels), find)

    def _record(self, summary: Summary) -> None:
        with self._lock, suppress(OSError):  # The next label will say that the disk is full.
            self._revision += 1
            file, point = self.book.file, curve_point(summary)
            is_new = point and point not in file.contents.history[-1:]
            if is_new and file.path.exists() and not self._is_closed:
                file.save(history=[point])

    def _prepare_search(self) -> None:
        self.grid.search("prepare")
