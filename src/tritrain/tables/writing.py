"""Write blocks of cells to a file, in the input's format or another."""

from __future__ import annotations

import gzip
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tritrain.tables.atomic import whole_file
from tritrain.tables.table import Layout

if TYPE_CHECKING:
    import pandas as pd

    from tritrain.tables.writers.base import BlockWriter

_WRITERS = {
    "csv": "delimited",
    "tsv": "delimited",
    "xlsx": "workbook",
    "parquet": "parquet",
    "jsonl": "jsonl",
    "json": "json_array",
}


@contextmanager
def open_writer(
    path: str | Path,
    layout: Layout,
    *,
    format: str | None = None,
    escape: bool = True,
    decimal: str = ".",
) -> Iterator[BlockWriter]:
    """Yield a writer whose `write` takes frames with the same columns, one block after another.

    The file appears, whole, when the `with` block succeeds. It is gzipped if its name ends in
    `.gz`. In delimited text, `escape` guards against formulas and `decimal` is the mark for floats.
    """
    layout = layout.converted(format)
    writer_class = _writer_class(layout, format)
    with whole_file(path) as temporary, ExitStack() as stack:
        file: Any = stack.enter_context(temporary.open("wb"))
        if str(path).lower().endswith(".gz") and writer_class.is_text:
            # Without a name or a time inside, a rerun gives the same bytes.
            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
        writer = writer_class(file, layout, escape, decimal)
        stack.enter_context(writer.resources)
        yield writer
        writer.finish()


def check_writable(cells: pd.DataFrame, layout: Layout, format: str | None = None) -> None:
    """Refuse, before any work is done, a table that the output format cannot hold."""
    _writer_class(layout.converted(format), format).check(cells, layout)


def _writer_class(layout: Layout, format: str | None) -> type[BlockWriter]:
    module = import_module(f"tritrain.tables.writers.{_WRITERS[format or layout.output_format]}")
    writer_class: type[BlockWriter] = module.Writer
    return writer_class
