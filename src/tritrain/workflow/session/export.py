"""Finishing: the table, the model and the report, as `tritrain label --labels` writes them."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from tritrain.report.sentences import Summary
from tritrain.report.wording import wording
from tritrain.tables.sources import stem_of
from tritrain.workflow.commands import Output, label_files
from tritrain.workflow.session.background import Worker
from tritrain.workflow.session.questions import plain
from tritrain.workflow.session.starting.shelf import Entry


class Export:
    """Each run has a new folder, so that nothing is ever replaced."""

    def __init__(self, entry: Entry, target: str) -> None:
        self._entry, self._target = entry, target
        self._options: Mapping[str, Any] = {}
        self._stage = ""
        self._summary: Summary | None = None
        self.worker = Worker(self._write)

    def start(self, options: Mapping[str, Any]) -> None:
        if not self.worker.is_busy:
            self._options, self._stage, self._summary = options, "Starting", None
            self.worker.request()

    @property
    def files(self) -> dict[str, Path]:
        outputs = self._summary["outputs"] if self._summary else {}
        return {name: Path(path) for name, path in outputs.items() if Path(path).is_file()}

    def status(self) -> dict[str, Any]:
        if self.worker.is_busy:
            return {"stage": self._stage}
        if (summary := self._summary) is None:
            return {"problem": plain(self.worker.problem or "")}
        return {
            "folder": str(Path(summary["outputs"]["model"]).parent),
            "files": {name: path.name for name, path in self.files.items()},
            "labeled": summary["labeled"],
            "result": wording(summary).result(),
            "headlines": list(filter(None, map(plain, wording(summary).headlines()))),
            "promise": summary["promise"],
            "notes": list(filter(None, map(plain, summary["notes"]))),
        }

    def _write(self) -> None:
        first = f"{stem_of(self._entry.data, self._options.get('table'))}-labeled"
        names = (first if number == 1 else f"{first}-{number}" for number in count(1))
        folder = next(path for name in names if not (path := self._entry.home / name).exists())
        options = {**self._options, "progress": self._report}
        self._summary = label_files(self._entry.data, self._target, Output(folder), options)

    def _report(self, stage: str, done: int, total: int | None) -> None:
        self._stage = f"{stage}: {done:,} rows" if done and total is None else stage
