"""The result of parsing a column, and the choice between ways to read the same cells."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tritrain.tables.cells import Cells

_PLAIN_SHARE = 0.1  # With this share of the cells against a convention, they are no typing slips.


@dataclass(frozen=True, eq=False)
class Parsed:
    """A column's values. A convention is a decimal mark, or an order of day, month and year."""

    values: Any
    blank: np.ndarray
    odd: np.ndarray  # Cells that are filled but unreadable, or are a category not seen before.
    misfits: Mapping[str, int] = field(default_factory=dict)  # Cells that rule a convention out.
    doubtful: str | None = None  # A cell that has different values under different conventions.
    mixed_scale: bool = False  # Whether doubtful cells stand beside certain ones other than 0.

    @property
    def likeliest(self) -> set[str]:
        """The conventions that the fewest cells rule out."""
        fewest = min(self.misfits.values(), default=0)
        return {name for name, n in self.misfits.items() if n == fewest}

    @cached_property
    def proven(self) -> str | None:
        """The one convention that the cells follow, if they show it."""
        likeliest = self.likeliest
        if len(likeliest) != 1:
            return None
        best = likeliest.pop()
        return best if self.misfits[best] <= max(1, self._most_slips) else None

    def excess(self, convention: str) -> int:
        """How many more cells rule out this convention than the likeliest."""
        return self.misfits[convention] - min(self.misfits.values()) if self.misfits else 0

    def contradicts(self, convention: str) -> bool:
        """Whether the cells plainly follow another convention."""
        excess = self.excess(convention)
        return excess > 0 and excess > self._most_slips

    @property
    def known(self) -> np.ndarray:
        """The values of the cells that were read."""
        unknown = self.blank | self.odd
        return self.values[~unknown] if unknown.any() else self.values

    @property
    def _most_slips(self) -> float:
        return _PLAIN_SHARE * (len(self.blank) - int(np.count_nonzero(self.blank)))


def combine(
    cells: Cells, candidates: dict[str, np.ndarray], preferred: str, blank: np.ndarray
) -> Parsed:
    """Read each cell by the preferred convention or, if it cannot be, by one that it fits.

    `candidates` has, for each convention, the value or NaN for each of the distinct cells.
    """
    values = candidates[preferred]
    is_doubtful = np.zeros(len(values), bool)
    for other in candidates.values():
        values = np.where(np.isnan(values), other, values)
        is_doubtful |= ~np.isnan(other) & (other != values)
    values[blank] = None
    is_read = ~np.isnan(values)
    codes, spellings = cells.distinct
    doubtful = np.flatnonzero(is_doubtful & is_read & (cells.counts > 0))
    return Parsed(
        values[codes],
        blank[codes],
        (~is_read & ~blank)[codes],
        {
            name: int(cells.counts[is_read & np.isnan(other)].sum())
            for name, other in candidates.items()
        },
        spellings[doubtful[0]].as_py() if len(doubtful) else None,
        len(doubtful) > 0 and bool(values[is_read & ~is_doubtful].astype(bool).any()),
    )
