"""Where answered rows go: into memory, a file or a database."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, Protocol, Self

import pandas as pd

from tritrain.tables import INPUT_FORMATS, OUTPUT_FORMATS, Layout, Table, format_of, open_writer
from tritrain.tables.database import Database
from tritrain.tables.sources import Source
from tritrain.tables.table import plain_suffix
from tritrain.targets.answers import earlier_answers
from tritrain.workflow.delivery.answers import Answered, Answerer, Tally, in_blocks
from tritrain.workflow.delivery.outputs import claim, remember
from tritrain.workflow.progress import Progress
from tritrain.workflow.workers import Workers


@dataclass(frozen=True)
class WriteOptions:
    format: str | None = None
    escape: bool = True

    def named_by(self, path: Path, layout: Layout) -> Self:
        """Unless a format was given, write the one that the output's name asks for."""
        if self.format or plain_suffix(path) == plain_suffix(f"input{layout.suffix}"):
            return self
        return replace(self, format=format_of(path))


class Sink(Protocol):
    def fill(self, source: Source, answer: Answerer, workers: Workers, progress: Progress) -> Tally:
        """Answer every row of the source, and keep all of them or none."""


class MemorySink:
    cells: pd.DataFrame

    def fill(self, source: Source, answer: Answerer, workers: Workers, progress: Progress) -> Tally:
        answered = _answered(source.blocks(), _settled(answer, source), workers.map, progress)
        cells, tallies = zip(*answered, strict=True)
        self.cells = pd.concat(cells).sort_index()
        return sum(tallies, Tally())


@dataclass(frozen=True)
class FileSink:
    path: Path
    options: WriteOptions
    inputs: Sequence[Path] = ()
    force: bool = False

    @property
    def name(self) -> str:
        return str(self.path)

    def claim(self) -> None:
        claim([self.path], self.inputs, self.force)

    def fill(self, source: Source, answer: Answerer, workers: Workers, progress: Progress) -> Tally:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return self.fill_from(source.blocks(), _settled(answer, source), workers.map, progress)

    def fill_from(
        self,
        blocks: Iterator[Table],
        answer: Answerer,
        map_: Callable[..., Any],
        progress: Progress,
    ) -> Tally:
        if (first := next(blocks, None)) is None:
            return Tally()
        answered = _answered(chain([first], blocks), answer, map_, progress)
        # Only a workbook is edited in place, and only text has a decimal mark of its own.
        changed = answer.changed_columns(first) if first.layout.origin else None
        decimal = answer.decimal_mark(first) if first.layout.format == "csv" else "."
        tally = self.write(answered, first.layout, decimal, changed=changed)
        return Tally(decisions=tuple(first.decisions)) + tally

    def write(self, blocks: Iterable[Answered], layout: Layout, decimal: str, **more: Any) -> Tally:
        """Write the file, whole or not at all, and the checksum that guards later edits to it."""
        options, total = self.options.named_by(self.path, layout), Tally()
        with open_writer(
            self.path,
            layout,
            format=options.format,
            escape=options.escape,
            decimal=decimal if layout.format == "csv" else ".",
            **more,
        ) as writer:
            for cells, tally in blocks:
                writer.write(cells)
                total += tally
            self.claim()  # Again: it may have been edited in the meantime.
        remember(self.path)
        written, name = options.format or layout.output_format, self.path.name
        is_misnamed = plain_suffix(name)[1:] in set(INPUT_FORMATS) - set(OUTPUT_FORMATS)
        said = (f"Despite its name, {name} is {written}.",) * is_misnamed
        return total + Tally(escaped=writer.escaped, remarks=tuple(writer.notes), decisions=said)


@dataclass(frozen=True)
class DatabaseSink:
    """A new table of the primary key and the answers, in one transaction."""

    database: Database
    table: str

    @property
    def name(self) -> str:
        return f"{self.table} in {self.database.name}"

    def claim(self) -> None:
        self.database.check_answers(self.table)

    def fill(self, source: Source, answer: Answerer, workers: Workers, progress: Progress) -> Tally:
        total = Tally()
        with self.database.open_answers(self.table) as writer:
            for cells, tally in _answered(source.blocks(), answer, workers.map, progress):
                writer.write(cells, earlier_answers(cells.columns, answer.model.target))
                total += tally
        return total


def _settled(answer: Answerer, source: Source) -> Answerer:
    return answer.seeing(next(source.first_blocks())) if answer.edits else answer


def _answered(
    blocks: Iterable[Table], answer: Answerer, map_: Callable[..., Any], progress: Progress
) -> Iterator[Answered]:
    progress("Labeling", done := 0, None)
    pieces = (piece for block in blocks for piece in in_blocks(block, answer.model))
    for cells, tally in map_(answer, pieces):
        yield cells, tally
        progress("Labeling", done := done + tally.rows, None)
