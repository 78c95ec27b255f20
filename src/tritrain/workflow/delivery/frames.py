"""Rows and answers in the user's own frame, which keeps its library, index and dtypes."""

import os
from typing import Any

import pandas as pd

from tritrain.model.table_model import as_cells
from tritrain.tables import ReadOptions
from tritrain.tables.names import kept_columns
from tritrain.tables.sources import Source, frame_source, open_source
from tritrain.tables.writers.values import python_values
from tritrain.targets.answers import earlier_answers


def source_of(table: Any, reading: ReadOptions, hold: bool = False, split: bool = False) -> Source:
    if isinstance(table, str | os.PathLike):
        return open_source(table, reading, hold=hold, split=split)
    return frame_source(as_cells(table), getattr(table, "index", None))


def with_answers(frame: Any, cells: pd.DataFrame, target: str, edited: list[str]) -> Any:
    """`frame` with the answer columns of `cells`, and its `edited` ones, in place of its own."""
    kept_answers = kept_columns(cells.columns, target)
    added = cells[edited + earlier_answers(cells.columns, target) + kept_answers]
    if isinstance(frame, pd.DataFrame):
        stale = set(earlier_answers(map(str, frame.columns), target))
        kept = frame.drop(columns=[name for name in frame.columns if str(name) in stale])
        own, padding = (
            {str(name): name for name in kept.columns},
            ("",) * (kept.columns.nlevels - 1),
        )
        for name, column in added.items():
            if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.type is list:
                column = pd.Series(
                    python_values(column), dtype=object
                )  # As pandas' users hold lists.
            kept[own.get(name, (name, *padding) if padding else name)] = column.array
        return kept

    import narwhals as nw
    import pyarrow as pa

    kept = nw.from_native(frame)
    kept = kept.collect() if isinstance(kept, nw.LazyFrame) else kept
    new = nw.from_arrow(
        pa.Table.from_pandas(added, preserve_index=False), backend=kept.implementation
    )
    kept = kept.drop(earlier_answers(kept.columns, target))
    return kept.with_columns(*new.iter_columns()).to_native()
