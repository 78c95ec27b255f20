"""Opening a table step by step, and holding the one session that is open."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from threading import RLock
from typing import Any

from filelock import FileLock, Timeout

from tritrain.errors import InputError
from tritrain.tables.names import name_key
from tritrain.workflow.session.questions import ANSWERED_OPTIONS, question_in
from tritrain.workflow.session.saving.forms import form_of
from tritrain.workflow.session.saving.labels_file import Contents, LabelsFile
from tritrain.workflow.session.session import Conflict, Session
from tritrain.workflow.session.starting.opening import KIND_OPTIONS, OpenTable, Options, preview
from tritrain.workflow.session.starting.shelf import Entry, Shelf

Step = dict[str, Any]  # What the page must ask next. Empty once the table is open.

_FOR_ONE_SITTING = ("classes", "labels")


class Replaced(Conflict):
    """The tab shows a session that has ended."""


class Desk:
    def __init__(self, folder: Path, options: Options | None = None) -> None:
        """`options` are those of `Labeler`, for the table that `start_with` names, or else any."""
        self.shelf = Shelf(folder)
        self.session: Session | None = None
        self._given, self._given_for = dict(options or {}), ""
        self._first_step: Step = {}
        self._opening = RLock()
        self._file_lock: FileLock | None = None

    def start_with(self, data: str | Path, target: str | None) -> None:
        self._given_for = self.shelf.add(data)
        self._first_step = self.open(self._given_for, target)

    def state(self) -> dict[str, Any]:
        return {"session": self.session and self.session.about(), "step": self._first_step}

    def current(self, session: str) -> Session:
        with self._opening:
            if self.session is None or self.session.id != session:
                raise Replaced("The table was opened anew since this tab showed it.")
            return self.session

    def open(self, file: str, target: str | None = None, answers: Options | None = None) -> Step:
        """The step is a `question`, or the `columns` to choose a target from."""
        if (entry := self.shelf.entries().get(file)) is None:
            raise InputError(f"There is no table {file!r} in {self.shelf.folder}.")
        given = self._given if self._given_for in ("", file) else {}

        def attempt(answers: Options) -> Step:
            options = {**given, **answers}
            if target is None:
                return preview(entry, options)
            return self._begin(OpenTable.read(entry, target, _resumed(entry, target, options)))

        step = _asking(attempt, answers)
        return step and step | {"file": file, "name": entry.name, "target": target}

    def read_column_as(
        self, session: str, column: str, option: str | None, answers: Options | None = None
    ) -> Step:
        """Open the table anew, with a column's kind chosen or else left to tritrain."""
        opened = self.current(session).opened
        return self._reopen(opened, opened.with_kind(column, option), answers)

    def read_target_as(self, session: str, task: str, answers: Options | None = None) -> Step:
        """Open the table anew, for another kind of target."""
        opened = self.current(session).opened
        return self._reopen(opened, {**opened.options, "task": task}, answers)

    def close(self) -> None:
        with self._opening:
            if self.session:
                self.session.close()
            if self._file_lock:
                self._file_lock.release()
                with suppress(OSError):
                    Path(self._file_lock.lock_file).unlink()
            self.session = self._file_lock = None

    def _reopen(self, opened: OpenTable, options: Options, answers: Options | None) -> Step:
        def attempt(answers: Options) -> Step:
            self._begin(OpenTable.read(opened.entry, opened.target, {**options, **answers}))
            if self.session:
                self.session.save()
            return {}

        return _asking(attempt, answers)

    def _begin(self, opened: OpenTable) -> Step:
        entry, options = opened.entry, opened.options
        path = entry.labels_path(opened.target, opened.table.layout.sheet or options.get("table"))
        _require_readable(path, opened)
        lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0, thread_local=False)
        with self._opening:
            if self._file_lock and self._file_lock.lock_file == lock.lock_file:
                self.close()
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another tritrain has {entry.name} open. Use its page, or stop it first."
                ) from None
            self.close()
            self._file_lock = lock
            file = LabelsFile(path, entry.name, opened.target)
            file.set_options({k: v for k, v in options.items() if k not in _FOR_ONE_SITTING})
            self.session, self._first_step = Session(opened, file), {}
        return {}


def _require_readable(path: Path, opened: OpenTable) -> None:
    """Labels from an earlier sitting must be of this kind of target too."""
    form, saved = form_of(opened.own.target), Contents.read(path).labels if path.exists() else {}
    for label in {each.label for each in saved.values() if each.label}:
        try:
            form.text(label, str)
        except InputError as error:
            kind = opened.own.target.task
            raise InputError(f"The labels that you gave are not {kind}: {error}") from None


def _asking(attempt: Callable[[Options], Step], answers: Options | None) -> Step:
    answers = dict(answers or {})
    if unasked := answers.keys() - ANSWERED_OPTIONS:
        raise InputError(f"The page asks nothing about {min(unasked)!r}.")
    try:
        step = attempt(answers)
    except InputError as error:
        if (question := question_in(error)) is None:
            raise
        step = {"question": asdict(question)}
    return step and step | {"answers": answers}


def _resumed(entry: Entry, target: str, given: Options) -> Options:
    """The options of an earlier sitting under the given ones, unless it was on another sheet."""
    files = entry.labels_files().items()
    every = [Contents.read(path).options for path, of in files if name_key(of) == name_key(target)]
    place = {name: given[name] for name in ("sheet", "table") if name in given}
    if len(fitting := [each for each in every if place.items() <= each.items()]) != 1:
        return given
    kinds = {name: fitting[0].pop(name) for name in KIND_OPTIONS if name in fitting[0]}
    options = {**fitting[0], **given}
    if kinds and not given.keys() & KIND_OPTIONS:  # Some of those columns may be gone.
        present = {each["name"] for each in preview(entry, options | {"target": target})["columns"]}
        options |= {name: [c for c in columns if c in present] for name, columns in kinds.items()}
    return options
