"""Columns that a model should not learn from, and those that the user should look at."""

import re

import numpy as np
import pandas as pd

from tritrain.columns.kinds import FEWEST_IDS, NEARLY_UNIQUE, Finding
from tritrain.tables.cells import spread

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|no|nr|number|index|idx|code|serial|ref)\W*$"
    r"|^\W*(id([\W_]|$)|unnamed: 0$|row$)|^#$|(user|customer|row|record|order|passenger)id$)"
    r"|[a-z](Id|ID|No|Nr|Number|Key)$|编号|序号|学号|工号|单号|番号|^__index_level_"
)
_PLAIN_ID_NAME = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[dD]$")
_CHECKED_LABELS = 200


def reason_to_ignore(
    found: Finding, labeled: np.ndarray | None, row_numbers: np.ndarray, is_index: bool
) -> str | None:
    """Why the column would teach nothing, or the wrong thing. None if it is of use."""
    filled = ~found.reading.blank
    if not filled.any():
        return "empty"
    if len(filled) > 1 and filled.all() and _is_constant(found):
        return "the same in every row"
    if labeled is not None and labeled.any() and not (filled & ~labeled).any():
        expected_elsewhere = filled[labeled].mean() * np.count_nonzero(~labeled)
        if expected_elsewhere >= 2:
            return "filled only on labeled rows"
    whole = found.whole_numbers
    if whole is not None and _is_row_number(whole, row_numbers, filled & ~found.reading.odd):
        return "a row number"
    is_named = is_index or _ID_NAME.search(found.column.name.strip())
    if found.is_id or (is_named and _is_nearly_unique(found, whole)):
        return "an id"
    return None


def suspicion(found: Finding, labeled: np.ndarray | None, labels: np.ndarray | None) -> str | None:
    """What makes a used column look like an id or a leak of the labels, if anything does."""
    filled = ~found.reading.blank
    if labeled is not None and 10 <= np.count_nonzero(labeled) <= len(labeled) - 10:
        on_labeled, elsewhere = filled[labeled].mean(), filled[~labeled].mean()
        if on_labeled > 0.3 and elsewhere < on_labeled / 10:
            return "is filled on few rows but the labeled ones"
    if labeled is not None and labels is not None and _mirrors(found, labeled, labels):
        return "matches the labels one to one, so it may be a copy of them"
    if found.column.kind == "number" and _PLAIN_ID_NAME.search(found.column.name.strip()):
        return "is named like an id, and is read as an amount (see --categorical)"
    whole = found.whole_numbers
    if whole is None or len(whole) < 5 * FEWEST_IDS:
        return None
    if np.all(whole[1:] > whole[:-1]):
        return "rises with every row, as a row number does"
    if whole.min() >= 10_000 and np.median(whole) >= 500_000 and _is_nearly_unique(found, whole):
        return "holds long whole numbers that seldom repeat, as an id does"
    return None


def _is_constant(found: Finding) -> bool:
    values = found.reading.values
    if found.column.kind == "text":
        return len(found.cells.distinct[1]) == 1
    return not found.reading.odd.any() and bool(
        values[0] == values[-1] and np.all(values == values[0])
    )


def _is_row_number(whole: np.ndarray, row_numbers: np.ndarray, is_read: np.ndarray) -> bool:
    n_rows = len(whole)
    if n_rows < 5 or np.abs(whole[[0, -1]]).max() > 2**53:
        return False
    # In a sample of a larger table, they keep step with the rows' own numbers.
    if whole[0] < whole[1] < whole[2] < whole[3] and np.ptp(whole - row_numbers[is_read]) == 0:
        return True
    # Row numbers stay consecutive when the table is sorted by another column.
    if whole.max() != whole.min() + n_rows - 1 or len(pd.unique(whole)) < n_rows:
        return False
    return n_rows >= 2 * FEWEST_IDS or bool(np.all(np.diff(whole) == 1))


def _is_nearly_unique(found: Finding, whole: np.ndarray | None) -> bool:
    if found.column.kind == "date" or (found.column.kind == "number" and whole is None):
        return False
    if whole is None or np.abs(whole).max() > 2**53:  # Long ids collide as floats.
        whole = found.cells.distinct[0][~found.reading.blank]
    return len(whole) >= FEWEST_IDS and len(pd.unique(whole)) >= NEARLY_UNIQUE * len(whole)


def _mirrors(found: Finding, labeled: np.ndarray, labels: np.ndarray) -> bool:
    if found.column.kind not in ("number", "category") or len(labels) < 30:
        return False
    checked = spread(len(labels), _CHECKED_LABELS)
    values = found.reading.values[labeled][checked].tolist()
    classes = labels[checked].tolist()
    n_classes = len(set(classes))
    return 1 < n_classes == len(set(values)) == len(set(zip(values, classes, strict=True)))
