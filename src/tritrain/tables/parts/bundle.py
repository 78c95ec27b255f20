"""Reading files that follow each other, so that small ones become a few blocks."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from tritrain.errors import InputError
from tritrain.tables.parts.delimited import TextPile, small_text
from tritrain.tables.parts.parquet import ParquetPile, SmallParquet
from tritrain.tables.parts.partitions import partitioning, with_folder_columns
from tritrain.tables.parts.stack import File, Stack
from tritrain.tables.reading import read_blocks
from tritrain.tables.table import NoRowsError, ReadOptions

_MOST_CELLS = 2_000_000
_MOST_LAYOUTS = 8

Pile = TextPile | ParquetPile


def read_bundle(paths: Sequence[Path], first: int, options: ReadOptions) -> Iterator[list[Stack]]:
    """Lists of stacks, each of which has the next files whole, or the next block of a large one.

    `first` is the number of the first file.
    """
    gathered = _Gathered(options)
    for number, path in enumerate(paths, first):
        content = _content(path) if len(paths) > 1 else None
        if not gathered.take(number, path, content):
            blocks = _read_alone(number, path, options)
            opening = list(islice(blocks, 2 if len(paths) > 1 else 1))
            if len(opening) == 1 < len(paths):
                gathered.add(opening[0], content)
            elif opening:
                yield from gathered.flush()
                yield from ([with_folder_columns(block)] for block in chain(opening, blocks))
        if gathered.n_cells > _MOST_CELLS:
            yield from gathered.flush()
    yield from gathered.flush()


@dataclass(eq=False)
class _Gathered:
    """Files that wait to be stacked. Those in `piles` have yet to be parsed."""

    options: ReadOptions
    piles: list[tuple[Hashable, Pile]] = field(default_factory=list)  # With their partitioning.
    alone: list[Stack] = field(default_factory=list)
    n_cells_alone: int = 0

    @property
    def n_cells(self) -> int:
        return self.n_cells_alone + sum(pile.n_cells for _, pile in self.piles)

    def take(self, number: int, path: Path, content: Any) -> bool:
        """Put a file on the pile of its like, if there is one."""
        kind, folders = TextPile if isinstance(content, bytes) else ParquetPile, partitioning(path)
        piles = (pile for key, pile in self.piles if key == folders and isinstance(pile, kind))
        return content is not None and any(pile.take(number, path, content) for pile in piles)

    def add(self, stack: Stack, content: bytes | SmallParquet | None) -> None:
        """A file that was read alone, which starts a pile if it can."""
        file, pile = stack.files[0], None
        if content is not None and len(self.piles) < _MOST_LAYOUTS:
            pile = (
                TextPile.like(file, content, self.options)
                if isinstance(content, bytes)
                else ParquetPile.like(file, content)
            )
        if pile and pile.take(file.number, file.path, content):  # type: ignore[arg-type]
            self.piles.append((partitioning(file.path), pile))
        else:
            self.alone.append(stack)
            self.n_cells_alone += stack.cells.size

    def flush(self) -> Iterator[list[Stack]]:
        stacks: list[Stack] = []
        for _, pile in self.piles:
            try:
                stacks += filter(None, [pile.stack()])
            except (InputError, pa.ArrowException):  # Read alone, the file at fault is named.
                for file in pile.files:
                    self.alone += _read_alone(file.number, file.path, self.options)
        alike: dict[Hashable, list[Stack]] = {}
        for stack in sorted(self.alone, key=_first_number):
            alike.setdefault(_form(stack), []).append(stack)
        stacks += map(Stack.concatenated, alike.values())
        self.piles = [(key, pile.emptied()) for key, pile in self.piles]
        self.alone, self.n_cells_alone = [], 0
        if stacks:
            yield [with_folder_columns(stack) for stack in sorted(stacks, key=_first_number)]


def _read_alone(number: int, path: Path, options: ReadOptions) -> Iterator[Stack]:
    with suppress(NoRowsError):
        for block in read_blocks(path, options):
            yield Stack.of(block, [File(number, path, block.layout)])


def _content(path: Path) -> bytes | SmallParquet | None:
    """What a pile can take of a file, if anything."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return SmallParquet.of(content) if content.startswith(b"PAR1") else small_text(content)


def _form(stack: Stack) -> Hashable:
    """What files must share to be answered as one block."""
    layout, cells = stack.layout, stack.cells
    columns = tuple(cells.columns.tolist()), tuple(cells.dtypes.tolist())
    folders = partitioning(stack.files[0].path)
    return layout.format, layout.has_header, layout.dialect.delimiter, folders, columns


def _first_number(stack: Stack) -> int:
    return stack.files[0].number
