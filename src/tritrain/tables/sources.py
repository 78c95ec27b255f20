"""Where a table's rows come from: a frame, a file, or a folder of parts."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.tables import Layout, ReadOptions, Table, read_blocks, read_table
from tritrain.tables.database import Database, is_database
from tritrain.tables.parts.part import Part, parts_of

_WILDCARD = re.compile(r"[*?[]")


@dataclass(frozen=True, eq=False)
class Source:
    """A table in parts. A row's key is its position, unless the user's frame has an index."""

    name: str
    parts: Sequence[Part]
    is_split: bool = False
    held: Table | None = None  # The whole table, if it is in memory.
    index: pd.Index | None = None
    database: Database | None = None

    @property
    def files(self) -> list[Path]:
        return [path for part in self.parts for path in part.paths]

    def blocks(self) -> Iterator[Table]:
        """One part after another, with each row under its position."""
        position = ordinal = 0
        for part in self.parts:
            for block in replace(part, start=(position, ordinal)).blocks():
                position, ordinal = position + len(block.cells), ordinal + len(block.ordinals)
                yield block

    def first_blocks(self) -> Iterator[Table]:
        """The blocks that open a file, from the first file with rows on."""
        blocks = (b for p in self.parts for b in islice(p.blocks(), None if p.is_bundle else 1))
        if (first := next(blocks, None)) is None:
            raise InputError(f"No part of {self.name} has a row of data.")
        yield first
        yield from blocks

    def measured(self, map_: Callable[..., Iterator[Any]]) -> "Source":
        """With each part's start, so that a row has the position that it would in one file."""
        if any(self.parts[-1].start):
            return self
        starts = np.cumsum([(0, 0), *map_(Part.size, self.parts[:-1])], axis=0).tolist()
        parts = [replace(p, start=tuple(s)) for p, s in zip(self.parts, starts, strict=True)]
        return replace(self, parts=parts)

    def positions(self, keys: Sequence[Any]) -> pd.Index:
        if self.index is None:
            for key in keys:
                if not isinstance(key, int | np.integer) or not 0 <= key < 2**62:
                    raise InputError(f"Rows go by their position from 0 here, not by {key!r}.")
            return pd.Index(keys, int)
        every = np.arange(len(self.index))
        found = [
            np.ravel(every[self.index.get_loc(key)]) if key in self.index else every[:0]
            for key in keys
        ]
        for key, places in zip(keys, found, strict=True):
            if len(places) != 1:
                problem = "several rows" if len(places) else "no row"
                cure = " Call reset_index(drop=True) on it first." * (len(places) > 1)
                raise InputError(f"The frame's index has {problem} {key!r}.{cure}")
        return pd.Index([places[0] for places in found], int)

    def numbers_of(self, positions: pd.Index) -> np.ndarray:
        """Row numbers as a spreadsheet shows them. Those of parts run on, as in one file."""
        if self.held:
            return self.held.row_numbers[positions]
        return positions.to_numpy() + self._first_number

    def positions_of_numbers(self, numbers: Sequence[int]) -> pd.Index:
        if self.held:
            return pd.Index(pd.Index(self.held.row_numbers).get_indexer(numbers))
        return pd.Index(numbers, int) - self._first_number

    @cached_property
    def _first_number(self) -> int:
        return int(next(self.first_blocks()).row_numbers[0])


def frame_source(cells: pd.DataFrame, index: pd.Index | None) -> Source:
    if cells.empty:
        raise InputError(f"The frame needs rows and columns, but its shape is {cells.shape}.")
    table = Table(cells, np.arange(len(cells)), Layout())
    return Source("a frame", [Part.of(partial(iter, [table]))], held=table, index=index)


def open_source(
    data: str | os.PathLike[str], options: ReadOptions, *, hold: bool = False, split: bool = False
) -> Source:
    """`hold` keeps one file or small parts in memory. `split` takes even one file for a part."""
    if is_database(address := os.fspath(data)):
        database = Database(address, options.table)
        name = database.path.name if database.path else database.name
        name = f"{options.table} in {name}" if options.table else name
        return Source(name, [Part.of(database.blocks, database.path)], database=database)
    path = Path(data)
    if paths := find_parts(path) or [path.absolute()] * split:
        return Source(path.name, parts_of(paths, options, hold and not split), is_split=True)
    if not hold:
        return Source(path.name, [Part.of(partial(read_blocks, path, options), path)])
    table = read_table(path, options)
    return Source(path.name, [Part.of(partial(iter, [table]), path)], held=table)


def find_parts(source: Path) -> list[Path] | None:
    """The files of a folder or pattern, with part 2 before part 10. None for a single file."""
    if source.is_dir():
        found = [path for path in source.rglob("*") if not _is_marker(path.relative_to(source))]
    elif source.exists() or not _WILDCARD.search(str(source)):
        return None
    else:
        matches = map(Path, glob.glob(str(source), recursive=True))  # noqa: PTH207
        found = [path for path in matches if not _is_marker(Path(path.name))]
    parts = [path.absolute() for path in found if path.is_file()]
    if not parts:
        raise InputError(f"There is no file in {source}.")
    return sorted(parts, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(30), str(path)))


def input_paths(data: str | Path) -> list[Path]:
    """What an output must not replace. A URL is no path, and may hold a password."""
    path = Database(data).path if is_database(data) else Path(data)
    return [path] if path else []


def stem_of(data: str | Path, table: str | None = None) -> str:
    """A file's name without its suffix. A folder or a pattern has the folder's name."""
    if is_database(data):
        return re.sub(r"\W+", "-", table or Path(Database(data).name).stem)
    source = Path(data)
    while not source.exists() and _WILDCARD.search(source.name):
        source = source.parent
    return source.resolve().name if source.is_dir() else Path(source.name.removesuffix(".gz")).stem


def _is_marker(path: Path) -> bool:
    """Such as `_SUCCESS`, `_metadata` and `.crc` files, which lie among the parts."""
    return any(name.startswith((".", "_")) for name in path.parts)
