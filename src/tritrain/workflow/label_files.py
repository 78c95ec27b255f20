"""`tritrain label`: from a file, or a folder of parts, to a table, a model and a report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tritrain.errors import InputError
from tritrain.model.file import save
from tritrain.report.page import render_report
from tritrain.report.sentences import Summary
from tritrain.tables import ReadOptions, check_writable, whole_file
from tritrain.workflow import parts as split
from tritrain.workflow.answers import (
    Answerer,
    AnswerOptions,
    Tally,
    WriteOptions,
    write_answers,
)
from tritrain.workflow.dataset import load_table
from tritrain.workflow.outputs import claim, claim_folder, whole_folder
from tritrain.workflow.progress import Progress, silent
from tritrain.workflow.summary import Locate, map_points, summarize
from tritrain.workflow.training import Recipe, Training, train
from tritrain.workflow.workers import open_workers

_MODEL, _REPORT = "model.tritrain", "report.html"


@dataclass(frozen=True)
class LabelJob:
    source: Path
    folder: Path
    recipe: Recipe
    reading: ReadOptions = field(default_factory=ReadOptions)
    answers: AnswerOptions = field(default_factory=AnswerOptions)
    writing: WriteOptions = field(default_factory=WriteOptions)
    force: bool = False
    scheduler: str | None = None

    def run(self, progress: Progress = silent) -> Summary:
        parts = split.find_parts(self.source)
        if parts is None and self.scheduler is None:
            return self._label_file(progress)
        return self._label_parts(parts or [self.source.absolute()], progress)

    def _label_file(self, progress: Progress) -> Summary:
        inputs = [self.source, *self.recipe.label_files]
        claim([self.folder / _MODEL, self.folder / _REPORT], inputs, self.force)
        progress(f"Reading {self.source.name}", 0, None)
        table = load_table(self.source, self.recipe.target, self.reading)
        out = self.folder / f"labeled{table.layout.converted(self.writing.format).suffix}"
        claim([out], inputs, self.force)
        check_writable(table.cells, table.layout, self.writing.format)
        training = train(self.recipe.interpret(table), self.recipe, progress)

        with self._staged(training) as finish, open_workers() as workers:
            claim([out], inputs, self.force)  # Again: it may have been edited in the meantime.
            blocks = training.answer(self.answers, workers, progress)
            decimal = training.model.schema.decimal
            tally = write_answers(blocks, out, table.layout, self.writing, decimal)
            return finish(tally, out, training.locate)

    def _label_parts(self, parts: list[Path], progress: Progress) -> Summary:
        if self.recipe.label_files:
            raise InputError("--labels works with one file on this machine, not with parts.")
        if self.source.is_dir() and self.folder.resolve().is_relative_to(self.source.resolve()):
            raise InputError(f"{self.folder} is inside the input. Choose another --out.")
        out = self.folder / "labeled"
        claim([self.folder / _MODEL, self.folder / _REPORT], parts, self.force)
        claim_folder(out, parts, self.force)
        reading = replace(self.reading, target=self.recipe.target)
        with open_workers(self.scheduler) as workers:
            columns, seed = self.recipe.columns, self.recipe.seed
            sample = split.collect(parts, reading, columns, seed, workers, progress)
            table = replace(sample.table, row_numbers=sample.running_numbers)
            training = train(self.recipe.interpret(table), self.recipe, progress)
            answerer = Answerer(training.model, self.answers, keeps_labels=True)

            def locate(row: int) -> dict[str, Any]:
                return {
                    "part": parts[sample.part[row]].name,
                    "row": int(sample.table.row_numbers[row]),
                }

            with self._staged(training) as finish, whole_folder(out) as staging:
                tally, _ = split.answer_parts(
                    parts, staging, answerer, reading, self.writing, workers, progress
                )
                claim_folder(out, parts, self.force)
                return finish(tally, out, locate)

    @contextmanager
    def _staged(self, training: Training) -> Iterator[Callable[[Tally, Path, Locate], Summary]]:
        """The model and the report take their names last, once the table has been written."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with whole_file(self.folder / _REPORT) as report, whole_file(self.folder / _MODEL) as model:
            save(training.model, model)

            def finish(tally: Tally, out: Path, locate: Locate) -> Summary:
                summary = summarize(training, self.recipe, tally, self.source.name, locate)
                page = render_report(summary, map_points(training, self.recipe.seed))
                report.write_text(page, encoding="utf-8", errors="replace")
                outputs = {
                    "table": out,
                    "model": self.folder / _MODEL,
                    "report": self.folder / _REPORT,
                }
                return summary | {"outputs": {kind: str(path) for kind, path in outputs.items()}}

            yield finish


def default_folder(source: Path) -> Path:
    """`<name>-labeled` in the current folder. A pattern takes its folder's name."""
    while not source.exists() and split.WILDCARD.search(source.name):
        source = source.parent
    name = source.resolve().name if source.is_dir() else Path(source.name.removesuffix(".gz")).stem
    return Path(f"{name}-labeled")
