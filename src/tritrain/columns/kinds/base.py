"""What every kind of column does: recognize its cells, parse them, encode them and notice drift."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from tritrain.columns.parsed import Parsed
from tritrain.columns.profile import Profile, Shift
from tritrain.tables.cells import Cells

NEARLY_UNIQUE = 0.9
FEWEST_IDS = 10  # In fewer rows, any column may be unique.

# Among a column's `outputs`. Any value above these is a number of categories.
NUMBER, EMBEDDED = 0, -1


@dataclass(eq=False)
class Finding:
    """A column as it has been understood so far, with the cells that it was judged by."""

    column: "Column"
    cells: Cells
    parsed: Parsed
    notes: list[str] = field(default_factory=list)
    is_id: bool = False


@dataclass(frozen=True)
class Column:
    """A column that is ignored, and the base of those that are used."""

    kind: ClassVar[str] = "ignored"
    option: ClassVar[str] = "ignore"  # The option that asks for this kind, if any does.
    stored_as: ClassVar[str] = "ignored column"  # In the model file.
    has_strays: ClassVar[bool] = True  # Whether an odd cell is a fault, to be reported by row.
    odd_fate: ClassVar[str] = "count as blank"
    survives_spreadsheets: ClassVar[bool] = True  # Whether `differs` can tell a changed cell.

    name: str
    reason: str = ""
    profile: Profile | None = None

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        """What the cells show, or None if they are not of this kind. `case` is `--label-case`."""
        raise NotImplementedError

    @classmethod
    def assume(cls, name: str, cells: Cells, case: str | None = None) -> Finding:
        """What the cells show, given that they are of this kind."""
        return cls(name, f"{cls.kind}s").examine(cells)

    def examine(self, cells: Cells) -> Finding:
        """This column, knowing of no value but those in `cells`."""
        return Finding(self, cells, self.parse(cells))

    def parse(self, cells: Cells) -> Parsed:
        """Read each cell on its own."""
        raise NotImplementedError

    def to_array(self, parsed: Parsed) -> Any:
        """The values as a column of a pandas frame, which `parse` reads back unchanged."""
        return parsed.values

    def differs(self, copy: pd.Series, original: pd.Series) -> np.ndarray:
        """Which values changed by more than a spreadsheet would: case, punctuation and zeros."""
        return _letters(copy) != _letters(original)

    def fit(self, parsed: Parsed) -> Self:
        """This column with what `encode` needs to learn from the rows."""
        return self

    @property
    def outputs(self) -> list[int]:
        """For each column that `encode` gives: `NUMBER`, `EMBEDDED` or its number of categories."""
        return [NUMBER]

    def encode(self, parsed: Parsed) -> np.ndarray:
        """The rows as numbers and category codes, with NaN for what is not known."""
        return parsed.values[:, None]

    def decode(self, values: np.ndarray, seen: pd.Series) -> Any:
        """Cells like those `seen` for made-up values of the first output. None if it cannot."""
        return None

    def profiled(self, parsed: Parsed) -> Self:
        """This column with the counts that later rows are compared with."""
        return replace(self, profile=Profile.of(parsed))

    def shifts(self, edges: tuple[float, ...]) -> list[Shift]:
        """The ways in which the values may move among a profile's ranges, the gravest first."""
        return []


def _letters(column: pd.Series) -> np.ndarray:
    texts = column.astype(object).fillna("")
    return np.array(["".join(filter(str.isalnum, text)).casefold().lstrip("0") for text in texts])
