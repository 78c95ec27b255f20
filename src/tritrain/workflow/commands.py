"""`label`, `predict` and `suggest`, from files to files. Each returns what `--json` prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from tritrain.errors import InputError
from tritrain.model.file import save
from tritrain.report.sentences import Summary
from tritrain.tables import check_writable, whole_file
from tritrain.tables.database import is_database
from tritrain.tables.names import ROW_COLUMN
from tritrain.tables.sources import Source, input_paths, stem_of
from tritrain.targets.base import AnswerOptions
from tritrain.workflow.cluster.checks import require_output
from tritrain.workflow.delivery.answers import Tally
from tritrain.workflow.delivery.outputs import claim, locked
from tritrain.workflow.delivery.sinks import DatabaseSink, FileSink, WriteOptions
from tritrain.workflow.predicting import answer_rows, open_new_rows
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.workers import open_workers

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Output:
    """Where a command writes. `table` names a new table in the database that was read."""

    path: Path | None = None
    force: bool = False
    writing: WriteOptions = field(default_factory=WriteOptions)
    table: str | None = None

    def sink(self, source: Source, path: Path, inputs: list[Path]) -> FileSink | DatabaseSink:
        """Claimed already, so that a refusal comes before the work."""
        kind = FileSink
        if source.is_split:
            from tritrain.workflow.delivery.folders import FolderSink

            kind = FolderSink
        sink: FileSink | DatabaseSink = kind(
            path, self.writing, [*source.files, *inputs], self.force
        )
        if self.table is not None:
            if source.database is None:
                raise InputError("--out-table adds a table to a database, but DATA is none.")
            sink = DatabaseSink(source.database, self.table)
        sink.claim()
        return sink


def label_files(data: str | Path, target: str, out: Output, options: Options) -> Summary:
    """`options` are those of `Labeler`."""
    from tritrain.workflow.labeler import Labeler

    folder = out.path or Path(f"{stem_of(data, options.get('table'))}-labeled")
    inputs = [*input_paths(data), *map(Path, options.get("labels", ()))]
    if any(path.is_dir() and folder.resolve().is_relative_to(path.resolve()) for path in inputs):
        raise InputError(f"{folder} is inside the input. Choose another --out.")
    model, report = folder / "model.tritrain", folder / "report.html"
    with locked(folder):
        claim([model, report], inputs, out.force)
        if options.get("scheduler") and not is_database(data):  # Before the table is read.
            with open_workers(options["scheduler"]) as workers:
                require_output(workers, folder)
        labeler = Labeler(data, target, **options)
        source = labeler.source
        suffix = "" if source.is_split else labeler.layout.converted(out.writing.format).suffix
        sink = out.sink(source, folder / f"labeled{suffix}", inputs)
        if source.held:
            check_writable(source.held.cells, source.held.layout, out.writing.format)
        found = labeler.write(sink)
        folder.mkdir(parents=True, exist_ok=True)
        save(found.model, model)
        with whole_file(report) as partial:
            partial.write_text(found.report(), encoding="utf-8", errors="replace")
    return found.summary | {
        "outputs": {"table": sink.name, "model": str(model), "report": str(report)}
    }


def suggest_rows(
    data: str | Path, target: str, out: Output, wanted: Options, options: Options
) -> tuple[Summary, pd.DataFrame]:
    """`wanted` are the options of `Labeler.suggest`. With no path, the rows are only listed."""
    from tritrain.workflow.labeler import Labeler

    inputs = [*input_paths(data), *map(Path, options.get("labels", ()))]
    with locked(out.path):
        claim([out.path] if out.path else [], inputs, out.force)
        labeler = Labeler(data, target, **options)
        options.get("progress", silent)("Choosing rows", 0, None)
        todo, about = labeler.suggest(**wanted), labeler.describe()
        held = labeler.source.held
        tally = Tally(asides=tuple(held.asides.items()) if held else ())
        if out.path:
            out.path.parent.mkdir(parents=True, exist_ok=True)
            sink = FileSink(out.path, out.writing, [*inputs, *labeler.source.files], out.force)
            layout, choices = (
                replace(labeler.layout, title_rows=()),
                {labeler.target: labeler.classes},
            )
            tally = sink.write([(todo, tally)], layout, labeler.decimal, choices=choices)
    find = wanted.get("find")
    return {key: about[key] for key in ("target", "task", "rows", "labeled", "reading")} | {
        "suggested": todo[ROW_COLUMN].tolist(),
        "purpose": "find" if find else "audit" if wanted.get("audit") else "learn",
        "remaining": {"class": find, **todo.attrs["remaining"]}
        if todo.attrs.get("remaining")
        else None,
        "notes": about["notes"] + tally.notes(),
        "outputs": {"table": str(out.path)} if out.path else {},
    }, todo


def predict_files(
    model_file: Path,
    data: str | Path,
    out: Output,
    answers: AnswerOptions,
    options: Options,
    scheduler: str | None,
    progress: Progress,
) -> Summary:
    if (out.path is None) == (out.table is None):
        raise InputError("Say where the answers go: either --out, or for a database --out-table.")
    with locked(out.path):
        model, source = open_new_rows(model_file, data, dict(options))
        sink = out.sink(source, out.path or Path(), [model_file])
        summary = answer_rows(model, source, sink, answers, scheduler, progress)
    return summary | {"outputs": {"table": sink.name}}
