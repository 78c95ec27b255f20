"""Write blocks of cells to a file, in the input's format or another."""

from __future__ import annotations

import gzip
from collections.abc import Iterator, Mapping, Sequence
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
    changed: Sequence[str] | None = None,
    choices: Mapping[str, Sequence[Any]] | None = None,
) -> Iterator[BlockWriter]:
    """Yield a writer whose `write` takes frames with the same columns, one block after another.

    The file appears, whole, when the `with` block succeeds. It is gzipped if its name ends in
    `.gz`. In delimited text, `escape` guards against formulas and `decimal` is the mark for floats.

    `changed` says that the blocks are the whole table that was read, and that only these columns
    are new or may differ. An xlsx file is then given back itself, with those cells written and
    the columns that the blocks lack cleared. In a fresh workbook, the columns in `choices` get a
    dropdown. Afterwards, the writer's `notes` say what the user should know.
    """
    layout = layout.converted(format)
    writer_class = _writer_class(layout, format, changed is not None, bool(choices))
    with whole_file(path) as temporary, ExitStack() as stack:
        file: Any = stack.enter_context(temporary.open("wb"))
        if str(path).lower().endswith(".gz") and writer_class.is_text:
            # Without a name or a time inside, a rerun gives the same bytes.
            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
        writer = writer_class(file, layout, escape, decimal)
        writer.suffix, writer.changed, writer.choices = Path(path).suffix.lower(), changed, choices
        stack.enter_context(writer.resources)
        yield writer
        writer.finish()
    if layout.origin and not writer.keeps_workbook and writer.n_rows == layout.origin.n_rows:
        writer.notes.append(layout.origin.loss_note)


def check_writable(cells: pd.DataFrame, layout: Layout, format: str | None = None) -> None:
    """Refuse, before any work is done, a table that the output format cannot hold."""
    _writer_class(layout.converted(format), format).check(cells, layout)


def _writer_class(
    layout: Layout, format: str | None, is_whole: bool = True, has_choices: bool = False
) -> type[BlockWriter]:
    name = _WRITERS[format or layout.output_format]
    if name != "workbook":
        module = f"writers.{name}"
    elif is_whole and layout.origin and layout.origin.is_xlsx:
        module = "workbook.write.editor"
    else:
        module = "workbook.write.form" if has_choices else "workbook.write.fresh"
    writer_class: type[BlockWriter] = import_module(f"tritrain.tables.{module}").Writer
    return writer_class
