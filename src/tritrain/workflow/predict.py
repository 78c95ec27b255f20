"""`tritrain predict`: a saved model's answers for a new file, or a folder of parts."""

from dataclasses import dataclass, replace
from pathlib import Path

from scipy.special import betaincinv

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.model.file import load
from tritrain.model.table_model import TableModel
from tritrain.report.sentences import Summary
from tritrain.tables import ReadOptions, read_blocks
from tritrain.workflow.answers import Answerer, AnswerOptions, Tally, WriteOptions, table_notes
from tritrain.workflow.outputs import claim, claim_folder, whole_folder
from tritrain.workflow.parts import answer_parts, find_parts
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.streaming import answer_file
from tritrain.workflow.workers import open_workers


@dataclass(frozen=True)
class PredictJob:
    model_file: Path
    source: Path
    out: Path
    reading: ReadOptions
    cells: ColumnOptions
    answers: AnswerOptions
    writing: WriteOptions
    force: bool = False
    scheduler: str | None = None

    def run(self, progress: Progress = silent) -> Summary:
        parts = find_parts(self.source)
        if parts is None:
            claim([self.out], [self.source, self.model_file], self.force)
        else:
            claim_folder(self.out, [*parts, self.model_file], self.force)
        model = self._load()
        answerer = Answerer(model, self.answers, keeps_labels=False)
        names = tuple(column.name for column in model.schema.columns)
        reading = replace(self.reading, target=model.target, expected=names)

        with open_workers(self.scheduler) as workers:
            if parts is None:
                self.out.parent.mkdir(parents=True, exist_ok=True)
                blocks = read_blocks(self.source, reading)
                tally, decisions = answer_file(
                    blocks, self.out, answerer, self.writing, workers.map, progress
                )
            else:
                with whole_folder(self.out) as staging:
                    tally, decisions = answer_parts(
                        parts, staging, answerer, reading, self.writing, workers, progress
                    )
                    claim_folder(self.out, parts, self.force)  # Again: it may have been edited.
        return {
            "target": model.target,
            "rows": tally.rows,
            "labeled": tally.labeled,
            "predicted": dict(zip(map(str, model.classes), tally.predicted.tolist(), strict=True)),
            "accuracy": _accuracy(tally),
            "reading": decisions,
            "notes": [*tally.drift.notes(), *_label_notes(tally), *table_notes(tally, {})],
            "outputs": {"table": str(self.out)},
        }

    def _load(self) -> TableModel:
        model = load(self.model_file)
        if not isinstance(model, TableModel):
            raise InputError(
                f"{self.model_file} holds a bare estimator, which knows no table's columns. Use "
                "it from Python with tritrain.load, or save the .model of tritrain.label."
            )
        return replace(
            model,
            schema=model.schema.with_options(self.cells),
            unlabeled=model.unlabeled if self.cells.unlabeled is None else self.cells.unlabeled,
        )


def _accuracy(tally: Tally) -> dict[str, float] | None:
    """The share of labeled rows that the model got right, with Clopper and Pearson's interval."""
    if not tally.labeled:
        return None
    right, wrong = tally.right, tally.labeled - tally.right
    return {
        "estimate": right / tally.labeled,
        "low": float(betaincinv(right, wrong + 1, 0.025)) if right else 0.0,
        "high": float(betaincinv(right + 1, wrong, 0.975)) if wrong else 1.0,
    }


def _label_notes(tally: Tally) -> list[str]:
    if not tally.unknown_labels:
        return []
    return [f"Rows whose label the model never saw count as wrong: {tally.unknown_labels:,}."]
