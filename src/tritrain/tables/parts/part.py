"""The pieces of work that a table is divided into: a large file, or a bundle of small ones."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self

from tritrain.tables.parts.stack import File, Stack, placed
from tritrain.tables.table import ReadOptions, Table, format_of

_SMALL_BYTES = 1_000_000
_BUNDLE_BYTES, _FEWEST_BUNDLE_BYTES = 4_000_000, 64_000
_FEWEST_BUNDLES = 8  # So that several workers have something to do.
_MOST_FILES = 500
_HELD_BYTES, _HELD_BYTES_ON_DISK = 200_000_000, 64_000_000

Reader = Callable[[], Iterator[list[Stack]]]


@dataclass(frozen=True)
class Part:
    """Rows that one worker can read alone."""

    read: Reader
    paths: Sequence[Path] = ()
    start: tuple[int, int] = (0, 0)  # The rows before it, and how many of those are data.

    @classmethod
    def of(cls, read: Callable[[], Iterator[Table]], path: Path | None = None) -> Self:
        """A table that is not split."""
        return cls(partial(_unsplit, read, path or Path()), [path] if path else [])

    @property
    def is_bundle(self) -> bool:
        return len(self.paths) > 1

    def blocks(self) -> Iterator[Stack]:
        """Each row is indexed by its position in the whole table.

        In a bundle, files of one form come together, so that positions may skip and go back.
        """
        position, ordinal = self.start
        for stacks in self.read():
            yield from placed(stacks, position, ordinal)
            n_rows, n_data = _size(stacks)
            position, ordinal = position + n_rows, ordinal + n_data

    def size(self) -> tuple[int, int]:
        """Its rows, and how many of those are data."""
        is_parquet = {format_of(path) for path in self.paths} == {"parquet"}
        if is_parquet and not isinstance(self.read, _Held):
            from pyarrow import ArrowException, parquet

            with suppress(ArrowException, OSError):  # Reading it says what is wrong.
                return (sum(parquet.read_metadata(path).num_rows for path in self.paths),) * 2
        sizes = list(map(_size, self.read()))
        return sum(n_rows for n_rows, _ in sizes), sum(n_data for _, n_data in sizes)


def parts_of(paths: Sequence[Path], options: ReadOptions, hold: bool) -> list[Part]:
    """With `hold`, the bundles of a small table stay in memory once they have been read."""
    from tritrain.tables.parts.bundle import read_bundle

    sizes, room, parts = [path.stat().st_size for path in paths], [_HELD_BYTES], []
    hold = hold and sum(sizes) <= _HELD_BYTES_ON_DISK
    for start, stop in _bundles(sizes):
        read: Reader = partial(read_bundle, paths[start:stop], start, options)
        if hold and stop - start > 1:
            read = _Held(read, room)
        parts.append(Part(read, paths[start:stop]))
    return parts


def _bundles(sizes: list[int]) -> Iterator[tuple[int, int]]:
    """Runs of files. The first file is alone, because it is opened often to see the columns."""
    most = min(max(sum(sizes) // _FEWEST_BUNDLES, _FEWEST_BUNDLE_BYTES), _BUNDLE_BYTES)
    start, room = 0, 0
    for number, size in enumerate(sizes[1:], 1):
        size = size if size <= _SMALL_BYTES else _BUNDLE_BYTES + 1
        if number == 1 or size > room or number - start == _MOST_FILES:
            yield start, number
            start, room = number, most
        room -= size
    yield start, len(sizes)


@dataclass(eq=False)
class _Held:
    """A reader that keeps what it has read, while `room`, which others share, has bytes left."""

    read: Reader
    room: list[int]
    kept: list[list[Stack]] | None = field(default=None, init=False)

    def __call__(self) -> Iterator[list[Stack]]:
        if self.kept is not None:
            yield from self.kept
            return
        kept: list[list[Stack]] = []
        for stacks in self.read():
            self.room[0] -= sum(int(each.cells.memory_usage(deep=True).sum()) for each in stacks)
            kept = [*kept, stacks] if self.room[0] >= 0 else []
            yield stacks
        self.kept = kept if self.room[0] >= 0 else None


def _unsplit(read: Callable[[], Iterator[Table]], path: Path) -> Iterator[list[Stack]]:
    return ([Stack.of(block, [File(0, path, block.layout)])] for block in read())


def _size(stacks: list[Stack]) -> tuple[int, int]:
    n_rows = sum(len(stack.cells) for stack in stacks)
    return n_rows, n_rows - sum(len(stack.asides) for stack in stacks)
