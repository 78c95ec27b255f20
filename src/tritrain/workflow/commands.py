"""`label`, `predict` and `suggest`, from files to files. Each returns what `--json` prints."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from tritrain.errors import InputError
from tritrain.model.file import load, save
from tritrain.model.table_model import TableModel
from tritrain.report.sentences import Summary
from tritrain.tables import check_writable, whole_file
from tritrain.tables.names import ROW_COLUMN
from tritrain.tables.sources import open_source, stem_of
from tritrain.targets.answers import AnswerOptions
from tritrain.trust.estimate import exact_interval
from tritrain.workflow.answers import Answerer, Tally
from tritrain.workflow.labeler import Labeler
from tritrain.workflow.outputs import claim
from tritrain.workflow.progress import Progress
from tritrain.workflow.recipe import split_options
from tritrain.workflow.sinks import FileSink, FolderSink, WriteOptions
from tritrain.workflow.workers import open_workers

Options = Mapping[str, Any]


def label_files(
    data: Path, target: str, out: Path | None, force: bool, writing: WriteOptions, options: Options
) -> Summary:
    """`options` are those of `Labeler`."""
    folder = out or Path(f"{stem_of(data)}-labeled")
    if data.is_dir() and folder.resolve().is_relative_to(data.resolve()):
        raise InputError(f"{folder} is inside the input. Choose another --out.")
    model, report = folder / "model.tritrain", folder / "report.html"
    typed = list(map(Path, options.get("labels", ())))
    claim([model, report], [data, *typed], force)
    labeler = Labeler(data, target, **options)
    source = labeler.source
    inputs = [*source.files, *typed]
    sink: FileSink = FolderSink(folder / "labeled", writing, inputs, force)
    if source.held:
        suffix = source.held.layout.converted(writing.format).suffix
        sink = FileSink(folder / f"labeled{suffix}", writing, inputs, force)
        check_writable(source.held.cells, source.held.layout, writing.format)
    sink.claim()
    found = labeler.write(sink)
    save(found.model, model)
    with whole_file(report) as partial:
        partial.write_text(found.report(), encoding="utf-8", errors="replace")
    outputs = {"table": str(sink.path), "model": str(model), "report": str(report)}
    return found.summary | {"outputs": outputs}


def suggest_rows(
    data: Path,
    target: str,
    n: int,
    out: Path | None,
    force: bool,
    writing: WriteOptions,
    options: Options,
) -> tuple[Summary, pd.DataFrame]:
    """Without `out`, the rows are only listed."""
    claim([out] if out else [], [data, *map(Path, options.get("labels", ()))], force)
    labeler = Labeler(data, target, **options)
    todo, about = labeler.suggest(n), labeler.describe()
    first = next(labeler.source.first_blocks())
    tally = Tally(asides=tuple(first.asides.items()))
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        sink = FileSink(out, writing, labeler.source.files, force)
        tally = sink.write([(todo, tally)], replace(first.layout, title_rows=()), labeler.decimal)
    return {key: about[key] for key in ("target", "rows", "labeled", "reading")} | {
        "suggested": todo[ROW_COLUMN].tolist(),
        "notes": about["notes"] + tally.notes(),
        "outputs": {"table": str(out)} if out else {},
    }, todo


def predict_files(
    model_file: Path,
    data: Path,
    out: Path,
    force: bool,
    writing: WriteOptions,
    answers: AnswerOptions,
    options: Options,
    scheduler: str | None,
    progress: Progress,
) -> Summary:
    reading, cells = split_options(options)
    model = load(model_file)
    if not isinstance(model, TableModel):
        raise InputError(
            f"{model_file} holds a bare estimator, which knows no table's columns. Use it from "
            "Python with tritrain.load, or save the .model of tritrain.label."
        )
    model = model.with_options(cells)
    names = tuple(column.name for column in model.schema.columns)
    source = open_source(data, replace(reading, target=model.target, expected=names))
    sink = (FolderSink if source.is_split else FileSink)(
        out, writing, [*source.files, model_file], force
    )
    sink.claim()
    with open_workers(scheduler) as workers:
        tally = sink.fill(source, Answerer(model, answers), workers, progress)
    notes = tally.drift.notes()
    if tally.unknown_labels:
        notes.append(
            f"Rows whose label the model never saw count as wrong: {tally.unknown_labels:,}."
        )
    return {
        "target": model.target,
        "rows": tally.rows,
        "labeled": tally.labeled,
        "predicted": dict(zip(model.as_target().names, tally.predicted.tolist(), strict=True)),
        "accuracy": vars(exact_interval(tally.right, tally.labeled)) if tally.labeled else None,
        "reading": list(tally.decisions),
        "notes": notes + tally.notes(),
        "outputs": {"table": str(out)},
    }
