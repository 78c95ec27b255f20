"""Answers into a folder: a file for each part that has rows, named so that they sort in order."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby, pairwise
from pathlib import Path

import pandas as pd

from tritrain.errors import InputError
from tritrain.tables.parts import delimited, parquet
from tritrain.tables.parts.part import Part
from tritrain.tables.parts.stack import File, Stack
from tritrain.tables.sources import Source
from tritrain.workflow.cluster.checks import require_output
from tritrain.workflow.delivery.answers import Answerer, Tally
from tritrain.workflow.delivery.outputs import claim_folder, whole_folder, write_staged
from tritrain.workflow.delivery.sinks import FileSink, WriteOptions
from tritrain.workflow.progress import Progress, counted, silent
from tritrain.workflow.workers import Workers


class FolderSink(FileSink):
    def claim(self) -> None:
        claim_folder(self.path, self.inputs, self.force)

    def fill(self, source: Source, answer: Answerer, workers: Workers, progress: Progress) -> Tally:
        first, steps = next(source.first_blocks()), [len(part.paths) for part in source.parts]
        suffix = first.layout.converted(self.options.format).suffix
        name = f"part-{{:0{max(5, len(str(sum(steps))))}}}{suffix}"
        with whole_folder(self.path) as staging:
            require_output(workers, staging)
            filler = _Filler(answer.seeing(first), staging, name, self.options)
            tallies = workers.map(filler, source.parts, are_small=True)
            total = sum(counted(tallies, "Labeling the parts", steps, progress), Tally())
            self.claim()
        return replace(total, decisions=tuple(first.decisions))


class _StagedSink(FileSink):
    def claim(self) -> None:
        """The folder is this run's own, and a worker may do again what a dead one began."""


@dataclass(frozen=True, eq=False)
class _Filler:
    """Reads, answers and writes a part."""

    answer: Answerer
    folder: Path
    name: str  # With a place for the file's number.
    options: WriteOptions

    def __call__(self, part: Part) -> Tally:
        total = Tally()
        for numbers, blocks in groupby(part.blocks(), lambda b: [f.number for f in b.files]):
            total += (self._fill_one if len(numbers) == 1 else self._fill_many)(blocks)
        return total

    def _sink(self, file: File) -> FileSink:
        return _StagedSink(self.folder / self.name.format(file.number), self.options)

    def _fill_one(self, blocks: Iterator[Stack]) -> Tally:
        file = (first := next(blocks)).files[0]
        try:
            return self._sink(file).fill_from(chain([first], blocks), self.answer, map, silent)
        except InputError as error:
            if str(file.path) in str(error):
                raise
            raise InputError(f"In {file.path}: {error}") from None

    def _fill_many(self, blocks: Iterator[Stack]) -> Tally:
        """If the rows are refused, or spelled in several ways, each file is judged on its own."""
        (stack,) = blocks
        try:
            cells, tally = self.answer(stack)
            if not tally.drift.mixes_conventions:
                return replace(tally, asides=stack.own_asides) + self._write(stack, cells)
        except InputError:
            pass
        return sum((self._fill_one(iter([each])) for each in stack.apart()), Tally())

    def _write(self, stack: Stack, cells: pd.DataFrame) -> Tally:
        sinks, bounds = list(map(self._sink, stack.files)), stack.bounds
        options = self.options.named_by(sinks[0].path, stack.layout)
        layout, escaped = stack.layout.converted(options.format), 0
        format = options.format or layout.output_format
        decimal = self.answer.decimal_mark(stack) if layout.format == "csv" else "."
        if stack.is_uniform and format == "parquet":
            contents = parquet.contents(cells, bounds, [file.layout for file in stack.files])
        elif stack.is_uniform and format in ("csv", "tsv"):
            contents, escaped = delimited.contents(cells, bounds, layout, options.escape, decimal)
            if self.name.endswith(".gz"):
                contents = (gzip.compress(text, 3, mtime=0) for text in contents)
        else:
            changed, total = self.answer.changed_columns(stack), Tally()
            for sink, file, (start, stop) in zip(sinks, stack.files, pairwise(bounds), strict=True):
                blocks = [(cells.iloc[start:stop], Tally())]
                total += sink.write(blocks, file.layout, decimal, changed=changed)
            return total
        write_staged([sink.path for sink in sinks], contents)
        return Tally(escaped=escaped)
