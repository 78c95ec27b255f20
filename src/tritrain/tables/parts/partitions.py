"""A table that is split into folders such as `year=2024`, as Hive lays them out."""

import glob
import re
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from tritrain.tables.parts.stack import Stack
from tritrain.tables.table import Layout

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def partitioning(path: Path) -> tuple[Path | str, ...]:
    """The table's own folder and the columns that those below it name. Empty if they name none."""
    folders = _folders(path)
    return (folders[0].parent, *(f.name.split("=")[0] for f in folders)) if folders else ()


def with_folder_columns(stack: Stack) -> Stack:
    """With a column for each folder above its files, which have the same `partitioning`."""
    folders = [_folders(file.path) for file in stack.files]
    for depth in range(len(folders[0])):
        values = [unquote(each[depth].name.split("=", 1)[1]) for each in folders]
        stack = _with_column(stack, folders[0][: depth + 1], values)
    return stack


def _folders(path: Path) -> list[Path]:
    return list(takewhile(lambda folder: "=" in folder.name[1:], path.parents))[::-1]


def _with_column(stack: Stack, folders: list[Path], values: list[str]) -> Stack:
    """Add the column of the last folder. Beside the cells of a text file, it is text too."""
    name, root = unquote(folders[-1].name.split("=")[0]), folders[0].parent
    if name in stack.cells:
        return stack
    pattern = "/".join(glob.escape(folder.name.split("=")[0]) + "=*" for folder in folders)
    is_text = stack.layout.format == "csv"
    is_integer = (
        not is_text
        and all(map(_is_integer, values))
        and _are_integers(root, pattern, root.stat().st_mtime_ns)
    )
    blank = "" if is_text else None
    cells = [blank if v == _NO_VALUE else int(v) if is_integer else v for v in values]
    column = pd.array(cells, pd.ArrowDtype(pa.int32()) if is_integer else "str")
    column = column.take(np.repeat(np.arange(len(cells)), np.diff(stack.bounds)))
    field = pa.field(name, pa.int32() if is_integer else pa.string())
    files = [file._replace(layout=_with_field(file.layout, field)) for file in stack.files]
    return replace(
        stack, cells=stack.cells.assign(**{name: column}), layout=files[0].layout, files=files
    )


def _with_field(layout: Layout, field: pa.Field) -> Layout:
    if layout.schema is None:
        return layout
    header = layout.header | {field.name: field.name}
    return replace(layout, header=header, schema=layout.schema.append(field))


@lru_cache(maxsize=64)
def _are_integers(root: Path, pattern: str, changed: int) -> bool:
    """Arrow's rule: a column has integers if all its folders do. `changed` ends the caching."""
    return all(_is_integer(unquote(folder.name.split("=", 1)[1])) for folder in root.glob(pattern))


def _is_integer(value: str) -> bool:
    if value == _NO_VALUE:
        return True
    return bool(re.fullmatch(r"-?[0-9]{1,10}", value)) and -(2**31) <= int(value) < 2**31
