"""Columns that a model should not learn from, and those that the user should look at."""

import re

import numpy as np
import pandas as pd

from tritrain.columns.kinds import Category, Date, Number
from tritrain.columns.kinds.base import FEWEST_IDS, NEARLY_UNIQUE, Finding
from tritrain.columns.numbers import parse_numbers
from tritrain.tables.cells import Cells, spread

ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|key|no|nr|number|index|idx|code|serial|ref)\W*$"
    r"|^\W*(id([\W_]|$)|unnamed: 0$|row$)|^#$|(user|customer|row|record|order|passenger)id$)"
    r"|[a-z](Id|ID|No|Nr|Number|Key)$|编号|序号|学号|工号|单号|番号|^__index_level_"
)
_PLAIN_ID_NAME = re.compile(r"(?i:(^|[\W_])id$)|[a-z]I[dD]$")
_CHECKED_LABELS = 200


def reason_to_ignore(
    found: Finding, labeled: np.ndarray | None, row_numbers: np.ndarray, n_rows: int, is_index: bool
) -> str | None:
    """Why the column would teach nothing, or the wrong thing. None if it is of use."""
    filled = ~found.parsed.blank
    if not filled.any():
        return "empty"
    if len(filled) > 1 and filled.all() and _is_constant(found):
        return "the same in every row"
    if labeled is not None and labeled.any() and not (filled & ~labeled).any():
        expected_elsewhere = filled[labeled].mean() * np.count_nonzero(~labeled)
        if expected_elsewhere >= 2:
            return "filled only on labeled rows"
    whole = _whole_numbers(found)
    if whole is not None and _is_row_number(whole, row_numbers, filled & ~found.parsed.odd, n_rows):
        return "a row number"
    is_named = is_index or ID_NAME.search(found.column.name.strip())
    if found.is_id or (is_named and _is_nearly_unique(found, whole)):
        return "an id"
    return None


def suspicion(found: Finding, labeled: np.ndarray | None, labels: Cells | None) -> str | None:
    """What makes a used column look like an id or a leak of the labels, if anything does."""
    filled = ~found.parsed.blank
    if labeled is not None and 10 <= np.count_nonzero(labeled) <= len(labeled) - 10:
        on_labeled, elsewhere = filled[labeled].mean(), filled[~labeled].mean()
        if on_labeled > 0.3 and elsewhere < on_labeled / 10:
            return "is filled on few rows but the labeled ones"
    if labeled is not None and labels is not None and _mirrors(found, labeled, labels):
        return "matches the labels one to one, so it may be a copy of them"
    if isinstance(found.column, Number) and _PLAIN_ID_NAME.search(found.column.name.strip()):
        return "is named like an id, and is read as an amount (see --categorical)"
    whole = _whole_numbers(found)
    if whole is None or len(whole) < 5 * FEWEST_IDS:
        return None
    if np.all(whole[1:] > whole[:-1]):
        return "rises with every row, as a row number does"
    if whole.min() >= 10_000 and np.median(whole) >= 500_000 and _is_nearly_unique(found, whole):
        return "holds long whole numbers that seldom repeat, as an id does"
    return None


def _whole_numbers(found: Finding) -> np.ndarray | None:
    """The values, if they are whole numbers that differ often enough to number the rows."""
    if not isinstance(found.column, Number):
        return None
    known = found.parsed.known
    top = known[:200].tolist()
    if not top or not all(map(float.is_integer, top)) or len(set(top)) < len(top) / 4:
        return None
    return known if np.all(known == np.rint(known)) else None


def _is_constant(found: Finding) -> bool:
    values = found.parsed.values
    if not isinstance(values, np.ndarray):
        return len(found.cells.distinct[1]) == 1
    is_even = np.array_equal(values[0], values[-1]) and np.all(values == values[0])
    return bool(is_even) and not found.parsed.odd.any()


def _is_row_number(
    whole: np.ndarray, row_numbers: np.ndarray, is_read: np.ndarray, n_rows: int
) -> bool:
    """`n_rows` is the size of the table, of which these rows may be a sample."""
    n_read = len(whole)
    if n_read < 5 or np.abs(whole[[0, -1]]).max() > 2**53:
        return False
    if whole[0] < whole[1] < whole[2] < whole[3] and np.ptp(whole - row_numbers[is_read]) == 0:
        return True
    # Row numbers stay consecutive when the table is sorted by another column. A sample of them
    # spans nearly the table's length, and has none of the repeats that chance would bring.
    shortest = longest = n_read
    if n_rows > len(is_read):
        shortest, longest = max(n_read, int(0.9 * n_rows * is_read.mean())), n_rows
    if not shortest <= np.ptp(whole) + 1 <= longest or len(pd.unique(whole)) < n_read:
        return False
    return n_read >= 2 * FEWEST_IDS or bool(np.all(np.diff(whole) == 1))


def _is_nearly_unique(found: Finding, whole: np.ndarray | None) -> bool:
    if isinstance(found.column, Date | Number) and whole is None:
        return False
    if whole is None or np.abs(whole).max() > 2**53:  # Long ids collide as floats.
        whole = found.cells.distinct[0][~found.parsed.blank]
    return len(whole) >= FEWEST_IDS and len(pd.unique(whole)) >= NEARLY_UNIQUE * len(whole)


def _mirrors(found: Finding, labeled: np.ndarray, labels: Cells) -> bool:
    if not isinstance(found.column, Number | Category) or len(labels) < 30:
        return False
    checked = spread(len(labels), _CHECKED_LABELS)
    values = found.parsed.values[labeled][checked].tolist()
    classes = labels.distinct[0][checked].tolist()
    n_classes = len(set(classes))
    if not 1 < n_classes == len(set(values)) == len(set(zip(values, classes, strict=True))):
        return False
    if n_classes <= len(classes) / 2:
        return True
    # Any two columns that seldom repeat match so. A copy of amounts has their order too.
    steps = np.diff(parse_numbers(labels, None).values[checked][np.argsort(values)])
    return bool(np.all(steps >= 0) or np.all(steps <= 0))
