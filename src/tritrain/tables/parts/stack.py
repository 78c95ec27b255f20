"""A block that holds the rows of one file, or of several small ones on top of each other."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from tritrain.tables.table import Layout, Table


class File(NamedTuple):
    number: int  # Among all files of the table.
    path: Path
    layout: Layout
    offset: int = 0  # What the stack adds to the file's own row numbers.


@dataclass(frozen=True, eq=False, kw_only=True)
class Stack(Table):
    """Row numbers run on through the `files`, so that no two rows share one."""

    files: Sequence[File]
    is_uniform: bool = False  # The files are laid out alike, and can be written in one go.
    ordinals: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # See `placed`.

    @classmethod
    def of(cls, table: Table, files: Sequence[File], is_uniform: bool = False) -> Self:
        return cls(**vars(table), files=files, is_uniform=is_uniform)

    @classmethod
    def concatenated(cls, stacks: Sequence[Self]) -> Self:
        """Whole files with the same columns, one in each of these stacks."""
        if len(stacks) == 1:
            return stacks[0]
        offsets = np.cumsum([0, *(each.row_numbers[-1] for each in stacks[:-1])]).tolist()
        pairs = list(zip(stacks, offsets, strict=True))
        return replace(
            stacks[0],
            cells=pd.concat([each.cells for each in stacks], ignore_index=True),
            row_numbers=np.concatenate([each.row_numbers + offset for each, offset in pairs]),
            asides={row + at: what for each, at in pairs for row, what in each.asides.items()},
            files=[each.files[0]._replace(offset=offset) for each, offset in pairs],
        )

    @property
    def bounds(self) -> list[int]:
        """Where each file's rows start, and then where the last one's end."""
        starts = self.row_numbers.searchsorted([file.offset for file in self.files[1:]], "right")
        return [0, *starts.tolist(), len(self.row_numbers)]

    @property
    def file_numbers(self) -> np.ndarray:
        return np.repeat([file.number for file in self.files], np.diff(self.bounds))

    @property
    def own_row_numbers(self) -> np.ndarray:
        """Each row's number in its file."""
        offsets = np.repeat([file.offset for file in self.files], np.diff(self.bounds))
        return self.row_numbers - offsets

    @property
    def own_asides(self) -> tuple[tuple[int, str], ...]:
        rows = self.own_row_numbers[self.row_numbers.searchsorted(list(self.asides))]
        return tuple(zip(rows.tolist(), self.asides.values(), strict=True))

    def apart(self) -> Iterator[Self]:
        """Each file as if it had been read alone."""
        for file, (start, stop) in zip(self.files, pairwise(self.bounds), strict=True):
            numbers = self.row_numbers[start:stop]
            asides = [row for row in self.asides if numbers[0] <= row <= numbers[-1]]
            yield replace(
                self,
                cells=self.cells.iloc[start:stop],
                row_numbers=numbers - file.offset,
                layout=file.layout,
                asides={row - file.offset: self.asides[row] for row in asides},
                files=[file._replace(offset=0)],
            )


def placed(stacks: Sequence[Stack], position: int, ordinal: int) -> Iterator[Stack]:
    """Index each row by its position in the whole table, and number the rows of data alone too.

    Together the stacks hold files that follow each other, from this position and ordinal on.
    """
    is_data = np.concatenate([~np.isin(each.row_numbers, list(each.asides)) for each in stacks])
    order = np.argsort(np.concatenate([each.file_numbers for each in stacks]), kind="stable")
    positions, ordinals = np.empty((2, len(order)), int)
    positions[order] = np.arange(position, position + len(order))
    ordinals[order] = ordinal + np.cumsum(is_data[order]) - 1
    bounds = np.cumsum([0, *(len(each.cells) for each in stacks)])
    for stack, (start, stop) in zip(stacks, pairwise(bounds), strict=True):
        own = positions[start:stop]
        is_run = own[-1] - own[0] == len(own) - 1
        index = pd.RangeIndex(own[0], own[-1] + 1) if is_run else pd.Index(own)
        own = ordinals[start:stop][is_data[start:stop]]
        yield replace(stack, cells=stack.cells.set_axis(index), ordinals=own)
