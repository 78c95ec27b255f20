"""One file of a table that is split into folders such as `year=2024`, as Hive lays them out."""

import glob
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa

from tritrain.tables.reading import read_blocks
from tritrain.tables.table import NoRowsError, ReadOptions, Table

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def read_part(path: Path, options: ReadOptions) -> Iterator[Table]:
    """A part's blocks, if it has any, with a column for each folder above it."""
    folders = list(takewhile(lambda folder: "=" in folder.name[1:], path.absolute().parents))[::-1]
    with suppress(NoRowsError):
        for block in read_blocks(path, options):
            for depth in range(len(folders)):
                block = _with_column(block, folders[: depth + 1])
            yield block


def _with_column(block: Table, folders: list[Path]) -> Table:
    """Add the column of the last folder. Beside the cells of a text file, it is text too."""
    name, value = map(unquote, folders[-1].name.split("=", 1))
    if name in block.cells:
        return block
    layout, root = block.layout, folders[0].parent
    pattern = "/".join(glob.escape(folder.name.split("=")[0]) + "=*" for folder in folders)
    is_text = layout.format == "csv"
    is_integer = (
        not is_text and _is_integer(value) and _are_integers(root, pattern, root.stat().st_mtime_ns)
    )
    cell = ("" if is_text else None) if value == _NO_VALUE else int(value) if is_integer else value
    column = pd.Series(cell, block.cells.index, pd.ArrowDtype(pa.int32()) if is_integer else "str")
    if layout.schema is not None:
        field = pa.field(name, pa.int32() if is_integer else pa.string())
        layout = replace(
            layout, header=layout.header | {name: name}, schema=layout.schema.append(field)
        )
    return replace(block, cells=block.cells.assign(**{name: column}), layout=layout)


@lru_cache(maxsize=64)
def _are_integers(root: Path, pattern: str, changed: int) -> bool:
    """Arrow's rule: a column has integers if all its folders do. `changed` ends the caching."""
    return all(_is_integer(unquote(folder.name.split("=", 1)[1])) for folder in root.glob(pattern))


def _is_integer(value: str) -> bool:
    if value == _NO_VALUE:
        return True
    return bool(re.fullmatch(r"-?[0-9]{1,10}", value)) and -(2**31) <= int(value) < 2**31
