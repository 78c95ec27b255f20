"""A labels file laid over a table: which label is whose now, and which have no row."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions
from tritrain.columns.spellings import loosest
from tritrain.errors import InputError
from tritrain.tables import Table
from tritrain.tables.names import name_key
from tritrain.targets.base import Labels
from tritrain.workflow.session.saving.following import LOST, follow
from tritrain.workflow.session.saving.labels_file import Contents, SavedLabel
from tritrain.workflow.table.dataset import labels_in
from tritrain.workflow.table.edits import Edits

_GONE = "No row of the table is like it now."
_LISTED = 12


@dataclass(frozen=True)
class Matched:
    found: dict[int, SavedLabel]  # By place among the rows of data, oldest first.
    lost: list[tuple[SavedLabel, str]]  # Each with the reason.

    @classmethod
    def of(cls, contents: Contents, table: Table, own: Labels) -> Self:
        """`own` are the labels in the table. One that was typed there since is the newer one."""
        labels, self, typed = list(contents.labels.values()), cls({}, []), own.spelled()
        for saved, place in zip(labels, follow(labels, table).tolist(), strict=True):
            if place == LOST:
                self.lost.append((saved, _GONE))
            elif typed.codes[place] >= 0 and _is_news(typed[place], saved):
                self.lost.append((saved, f"The table has since been given {typed[place]!r} there."))
            else:
                self.found[place] = saved
        return self

    def n_moved(self, row_numbers: np.ndarray) -> int:
        return sum(
            bool(saved.label) and saved.row != int(row_numbers[place])
            for place, saved in self.found.items()
        )


def _is_news(own: str, saved: SavedLabel) -> bool:
    return loosest(own) not in [loosest(known) for known in (saved.label, saved.was) if known]


def with_saved_labels(
    edits: Edits, path: Path, table: Table, options: ColumnOptions
) -> tuple[Edits, list[str]]:
    """What `--labels` takes from a labels file, and notes for the user."""
    contents, target = Contents.read(path), edits.target
    if name_key(contents.target) != name_key(target):
        raise InputError(f"{path} has labels for {contents.target!r}, not for {target!r}.")
    own = labels_in(
        table, target, replace(options, categorical=(target,), unlabeled=options.unlabeled or "")
    )
    matched = Matched.of(contents, table, own)
    for vouch in (True, False):
        some = {
            p: s.label for p, s in matched.found.items() if s.vouches == vouch and s.how != "skip"
        }
        edits = edits.updated(
            pd.Series(some.values(), table.cells.index[list(some)], object), vouch
        )
    n_found = sum(bool(saved.label) for saved in matched.found.values())
    notes = [f"Labels read from {path.name}: {n_found:,}."]
    if lost := [str(saved.row) for saved, _ in matched.lost if saved.label]:
        if not n_found:
            raise InputError(f"No label in {path} fits a row of this table.")
        rows = ", ".join(lost[:_LISTED]) + " and more" * (len(lost) > _LISTED)
        notes.append(
            f"Labels in {path.name} that were left out, as their rows are gone or have changed: "
            f"{len(lost):,}. They were the rows {rows}."
        )
    return edits, notes
