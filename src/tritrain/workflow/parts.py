"""A table that is split over many files, and may be larger than memory."""

import glob
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Self
from urllib.parse import unquote

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.errors import InputError
from tritrain.limits import LABELED_IN_PARTS
from tritrain.tables import ReadOptions, Table, read_blocks
from tritrain.tables.names import find_column, quoted
from tritrain.tables.table import NoRowsError
from tritrain.workflow.answers import Answerer, Tally, WriteOptions
from tritrain.workflow.progress import Progress, counted
from tritrain.workflow.sampling import priorities, winners
from tritrain.workflow.streaming import answer_file
from tritrain.workflow.typed_labels import has_label
from tritrain.workflow.workers import Workers

WILDCARD = re.compile(r"[*?[]")


def find_parts(source: Path) -> list[Path] | None:
    """The files of a folder or pattern, with part 2 before part 10. None for a single file."""
    if source.is_dir():
        found = [path for path in source.rglob("*") if not _is_marker(path.relative_to(source))]
    elif source.exists() or not WILDCARD.search(str(source)):
        return None
    else:
        matches = map(Path, glob.glob(str(source), recursive=True))  # noqa: PTH207
        found = [path for path in matches if not _is_marker(Path(path.name))]
    parts = [path.absolute() for path in found if path.is_file()]
    if not parts:
        raise InputError(f"There is no file in {source}.")
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(30), str(path)))


def _is_marker(path: Path) -> bool:
    """Such as `_SUCCESS`, `_metadata` and `.crc` files, which lie among the parts."""
    return any(name.startswith((".", "_")) for name in path.parts)


def read_part(path: Path, reading: ReadOptions) -> Iterator[Table]:
    """A part's blocks, if it has any. Folders such as `year=2024` above it add their columns."""
    folders = takewhile(lambda folder: "=" in folder.name[1:], path.parents)
    pairs = [unquote(folder.name).split("=", 1) for folder in folders][::-1]
    with suppress(NoRowsError):
        for block in read_blocks(path, reading):
            stated = {
                name: "" if value == "__HIVE_DEFAULT_PARTITION__" else value
                for name, value in pairs
                if name not in block.cells
            }
            yield replace(block, cells=block.cells.assign(**stated))


def _first_blocks(parts: Sequence[Path], reading: ReadOptions) -> Iterator[Table]:
    """The first block of each part that has one."""
    blocks = (block for path in parts for block in islice(read_part(path, reading), 1))
    if (first := next(blocks, None)) is None:
        raise InputError(f"No part has a row of data, from {parts[0]} on.")
    return chain([first], blocks)


@dataclass(frozen=True, eq=False)
class Collected:
    """Every labeled row and a sample of the others, with the part that each came from."""

    table: Table
    part: np.ndarray
    lots: np.ndarray
    sizes: tuple[int, ...]  # The rows of each part that has been read.

    @classmethod
    def merge(cls, pieces: Iterable[Self]) -> Self:
        """Join pieces in order, keeping the sample bounded all the way."""
        pieces = iter(pieces)
        merged = next(pieces)._thinned()
        for piece in pieces:
            merged = merged._joined(piece._thinned())._thinned()
            LABELED_IN_PARTS.check(int(np.sum(merged.lots == 0)), "The table")
        return merged

    @property
    def running_numbers(self) -> np.ndarray:
        """Row numbers as if the parts were one file."""
        return self.table.row_numbers + np.cumsum([0, *self.sizes])[self.part]

    def _thinned(self) -> Self:
        kept = winners(self.lots)
        cells = self.table.cells.take(kept).reset_index(drop=True)
        table = replace(self.table, cells=cells, row_numbers=self.table.row_numbers[kept])
        return type(self)(table, self.part[kept], self.lots[kept], self.sizes)

    def _joined(self, other: Self) -> Self:
        table = replace(
            self.table,
            cells=pd.concat([self.table.cells, other.table.cells], ignore_index=True),
            row_numbers=np.concatenate([self.table.row_numbers, other.table.row_numbers]),
        )
        part, lots = np.append(self.part, other.part), np.append(self.lots, other.lots)
        return type(self)(table, part, lots, self.sizes + other.sizes)


def collect(
    parts: Sequence[Path],
    reading: ReadOptions,
    columns: ColumnOptions,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Collected:
    """The one pass over all parts that a fit needs."""
    scan = partial(
        _scan, like=_with_target(parts, reading), reading=reading, columns=columns, seed=seed
    )
    pieces = workers.map(scan, enumerate(parts))
    return Collected.merge(counted(pieces, "Reading the parts", len(parts), progress))


def _with_target(parts: Sequence[Path], reading: ReadOptions) -> Table:
    """No rows, under the columns of the first part that has the target."""
    for block in _first_blocks(parts, reading):
        try:
            find_column(block.cells, reading.target or "")
        except InputError as error:
            lacking = error
        else:
            return replace(
                block, cells=block.cells[:0].copy(), row_numbers=np.zeros(0, int), asides={}
            )
    raise lacking


def _scan(
    numbered: tuple[int, Path],
    like: Table,
    reading: ReadOptions,
    columns: ColumnOptions,
    seed: int,
) -> Collected:
    number, path = numbered
    target = find_column(like.cells, reading.target or "")

    def piece(block: Table) -> Collected:
        if target not in block.cells:
            block = replace(block, cells=block.cells.assign(**{target: None}))
        if odd := sorted(set(like.cells) ^ set(block.cells)):
            raise InputError(f"{path} and the first part differ in the columns {quoted(odd)}.")
        lots = priorities(block.row_numbers, has_label(block.cells[target], columns), seed, number)
        return Collected(block, np.full(len(lots), number), lots, (len(lots),))

    blocks = read_part(path, reading)
    merged = Collected.merge(piece(b.data_rows()) for b in chain([next(blocks, like)], blocks))
    return replace(merged, sizes=(sum(merged.sizes),))


def answer_parts(
    parts: Sequence[Path],
    folder: Path,
    answerer: Answerer,
    reading: ReadOptions,
    writing: WriteOptions,
    workers: Workers,
    progress: Progress,
) -> tuple[Tally, list[str]]:
    """Write one part for each that has rows, named so that they sort in order."""
    first = next(_first_blocks(parts, reading))
    suffix, digits = first.layout.converted(writing.format).suffix, max(5, len(str(len(parts))))
    pairs = [(path, folder / f"part-{i:0{digits}}{suffix}") for i, path in enumerate(parts)]
    answer = partial(_answer_part, answerer=answerer, reading=reading, writing=writing)
    tallies = counted(workers.map(answer, pairs), "Labeling the parts", len(parts), progress)
    return sum(tallies, Tally()), first.decisions


def _answer_part(
    pair: tuple[Path, Path], answerer: Answerer, reading: ReadOptions, writing: WriteOptions
) -> Tally:
    blocks = read_part(pair[0], reading)
    if (first := next(blocks, None)) is None:
        return Tally()
    try:
        return answer_file(chain([first], blocks), pair[1], answerer, writing)[0]
    except InputError as error:
        if str(pair[0]) in str(error):
            raise
        raise InputError(f"In {pair[0]}: {error}") from None
