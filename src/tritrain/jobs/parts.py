"""A table that is split over many files, and may be larger than memory."""

import glob
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.jobs.answers import Answerer, Tally, WriteOptions
from tritrain.jobs.progress import Progress, counted
from tritrain.jobs.sampling import priorities, winners
from tritrain.jobs.streaming import answer_file
from tritrain.jobs.typed_labels import has_label
from tritrain.jobs.workers import Workers
from tritrain.limits import LABELED_IN_PARTS
from tritrain.tables import ReadOptions, Table, read_blocks
from tritrain.tables.columns import ColumnOptions, find_column
from tritrain.tables.columns.names import quoted


def find_parts(source: Path) -> list[Path] | None:
    """The files of a folder or pattern, with part 2 before part 10. None for a single file."""
    if source.is_dir():
        found = [path for path in source.rglob("*") if not _is_marker(path.relative_to(source))]
    elif source.exists() or not re.search(r"[*?[]", str(source)):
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
    first = next(read_blocks(parts[0], reading))
    scan = partial(_scan, names=list(first.cells), reading=reading, columns=columns, seed=seed)
    pieces = workers.map(scan, enumerate(parts))
    return Collected.merge(counted(pieces, "Reading the parts", len(parts), progress))


def _scan(
    numbered: tuple[int, Path],
    names: list[str],
    reading: ReadOptions,
    columns: ColumnOptions,
    seed: int,
) -> Collected:
    number, path = numbered
    target = find_column(names, reading.target or "")

    def piece(block: Table) -> Collected:
        if odd := sorted(set(names) ^ set(block.cells)):
            raise InputError(f"{path} and the first part differ in the columns {quoted(odd)}.")
        lots = priorities(block.row_numbers, has_label(block.cells[target], columns), seed, number)
        return Collected(block, np.full(len(lots), number), lots, (len(lots),))

    merged = Collected.merge(map(piece, read_blocks(path, reading)))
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
    """Write one part for each part, named so that they sort in order."""
    first = next(read_blocks(parts[0], reading))
    suffix, digits = first.layout.converted(writing.format).suffix, max(5, len(str(len(parts))))
    pairs = [(path, folder / f"part-{i:0{digits}}{suffix}") for i, path in enumerate(parts)]
    answer = partial(_answer_part, answerer=answerer, reading=reading, writing=writing)
    tallies = counted(workers.map(answer, pairs), "Labeling the parts", len(parts), progress)
    return sum(tallies, Tally()), first.decisions


def _answer_part(
    pair: tuple[Path, Path], answerer: Answerer, reading: ReadOptions, writing: WriteOptions
) -> Tally:
    try:
        return answer_file(*pair, answerer, reading, writing)[0]
    except InputError as error:
        if str(pair[0]) in str(error):
            raise
        raise InputError(f"In {pair[0]}: {error}") from None
