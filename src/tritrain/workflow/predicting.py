"""A saved model's answers for new rows, and how far to trust them."""

import os
from dataclasses import dataclass, replace
from typing import Any

from tritrain.errors import InputError
from tritrain.model.file import load
from tritrain.model.table_model import TableModel
from tritrain.report.sentences import Summary
from tritrain.tables.sources import Source
from tritrain.targets.base import AnswerOptions
from tritrain.workflow.cluster.checks import require_encoders, require_inputs
from tritrain.workflow.delivery.answers import Answerer
from tritrain.workflow.delivery.frames import source_of, with_answers
from tritrain.workflow.delivery.sinks import MemorySink, Sink
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.table.recipe import split_options
from tritrain.workflow.workers import open_workers


@dataclass(frozen=True, eq=False)
class PredictResult:
    """What `predict` returns.

    Attributes
    ----------
    table : frame
        Every row and cell of the input, with `<target>_predicted` and `<target>_confidence`.
    summary : dict
        What `tritrain predict --json` prints, such as `expected_accuracy`, `unlike` and `notes`.
    """

    table: Any
    summary: Summary


def predict(
    model: TableModel | str | os.PathLike[str],
    data: Any,
    *,
    probabilities: bool = False,
    min_confidence: float = 0.0,
    **options: Any,
) -> PredictResult:
    """Label new rows with a model or a model file, and say what accuracy to expect on them.

    The other parameters are those of `Labeler`. No file is written.
    """
    model, source = open_new_rows(model, data, options)
    sink = MemorySink()
    summary = answer_rows(model, source, sink, AnswerOptions(probabilities, min_confidence))
    is_frame = not isinstance(data, str | os.PathLike)
    return PredictResult(
        with_answers(data, sink.cells, model.target, []) if is_frame else sink.cells, summary
    )


def open_new_rows(
    model: TableModel | str | os.PathLike[str], table: Any, options: dict[str, Any]
) -> tuple[TableModel, Source]:
    reading, cells = split_options(options)
    found = load(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(found, TableModel):
        raise InputError(
            f"{model} holds a bare estimator, which knows no table's columns. Use it from Python "
            "with tritrain.load, or save the .model of tritrain.label."
        )
    names = tuple(column.name for column in found.schema.columns)
    source = source_of(table, replace(reading, target=found.target, expected=names))
    return found.with_options(cells), source


def answer_rows(
    model: TableModel,
    source: Source,
    sink: Sink,
    answers: AnswerOptions,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Summary:
    with open_workers(scheduler) as workers:
        if source.is_split:
            require_inputs(workers, source.files)
        require_encoders(workers, model.schema)
        tally = sink.fill(source, Answerer(model, answers), workers, progress)
    found = model.appraise(tally.score, tally.census)
    return {
        "target": model.target,
        "task": model.as_target().task,
        "rows": tally.rows,
        "labeled": tally.score.labeled,
        "filled": tally.score.filled,
        **found,
        "reading": list(tally.decisions),
        "notes": [*tally.drift.notes(), *found["notes"], *tally.notes()],
        "outputs": {},
    }
