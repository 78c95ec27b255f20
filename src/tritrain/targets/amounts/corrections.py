"""The amounts that people typed over an earlier run's answers."""

import numpy as np
import pandas as pd

from tritrain.columns.options import DECIMAL_MARKS
from tritrain.tables.cells import Cells
from tritrain.targets.amounts.numbers import parse_amounts, usual_affixes
from tritrain.targets.amounts.rounding import is_intact

_TELLING_STEPS = 16  # In a narrower range, an answer is often intact by chance.
_LEAST_INTACT = 0.15


def corrected_amounts(
    answers: pd.Series, lows: pd.Series, highs: pd.Series, labels: Cells
) -> pd.Series | None:
    """None if that cannot be told, since the ranges were rounded or are another program's.

    An answer with neither a range nor a label beside it is someone's too.
    """
    columns = [Cells(each) for each in (answers, lows, highs)]
    usual, readings = usual_affixes(columns[2]), []
    for decimal in DECIMAL_MARKS:
        parsed = [parse_amounts(column, decimal, usual) for column in columns]
        intact, steps = is_intact(*(each.values for each in parsed))
        readings.append((intact, steps, parsed))
        if not any(each.doubtful for each in parsed):
            break
    intact, steps, (answer, low, high) = max(readings, key=lambda each: each[0].sum())
    given = parse_amounts(labels, None).values
    has_range = ~(low.blank | high.blank)
    n_telling = np.sum(intact & (steps >= _TELLING_STEPS))
    n_wide = np.sum(has_range & (low.values != high.values))
    if n_telling < _LEAST_INTACT * n_wide and intact.sum() < 0.7 * n_wide:
        return None
    return answers[~answer.blank & np.where(has_range, ~intact, np.isnan(given))].astype(object)


def are_same_amounts(first: pd.Series, second: pd.Series) -> np.ndarray:
    """As 12.50 and 12.5 are."""
    ours, theirs = (parse_amounts(Cells(each), None).values for each in (first, second))
    return np.asarray(ours == theirs)
