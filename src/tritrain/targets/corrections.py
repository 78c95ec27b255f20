"""The corrections that people type over answers, and the confidences that let them show.

A confidence has four decimals, and then three that are a checksum of the answer beside it. So a
corrected answer shows, however the table was copied, sorted or saved since.
"""

import zlib
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from tritrain.columns.spellings import tidy
from tritrain.tables.cells import Cells, spell
from tritrain.targets.amounts.corrections import are_same_amounts, corrected_amounts
from tritrain.targets.answers import answer_cells
from tritrain.targets.marks import BLANKS
from tritrain.targets.tags.splitting import listed, loose_key

_STEPS, _CHECKS = 10_000, 1_000
_FEWEST_RENAMED = 20


def shown_confidence(confidence: np.ndarray) -> np.ndarray:
    """Rounded down to four decimals, and never 1."""
    return np.minimum(np.floor(confidence * _STEPS + 1e-7), _STEPS - 1) / _STEPS


def signed(confidence: np.ndarray, answers: Sequence[str], shown: np.ndarray) -> np.ndarray:
    """With the check digits of each row's answer. `shown` is its place, or -1 for a blank."""
    checks = np.array([_check(answer) for answer in (*answers, "")])
    return (confidence + checks[shown] / (_STEPS * _CHECKS)).round(7)


def shown_probabilities(probabilities: np.ndarray) -> np.ndarray:
    return np.floor(probabilities * _STEPS + 0.5) / _STEPS


def corrections(cells: pd.DataFrame, target: str) -> pd.Series | None:
    """The answers of an earlier run that someone has changed since. None if that cannot be told.

    An answer with neither a confidence nor a label beside it is someone's too.
    """
    if (found := answer_cells(cells, target)) is None:
        return pd.Series(index=cells.index[:0], dtype=object)
    answers, labels = found.answers, Cells(cells.get(target, pd.Series("", cells.index)))
    if found.are_amounts:
        lows, highs = found.beside
        return corrected_amounts(answers, lows, highs, labels)
    typed, stated = Cells(answers), Cells(found.beside[0])
    values = pd.to_numeric(pd.Series(stated.spellings).str.replace(",", "."), errors="coerce")
    values = values.where(values.between(0, 1)).to_numpy(float)[stated.distinct[0]]
    was = np.rint(values * _STEPS * _CHECKS) % _CHECKS
    now = np.array(list(map(_check, typed.spellings)), int)[typed.distinct[0]]
    is_known = np.isin(was, [*now, _check(""), *map(_check, labels.spellings)])
    has_value, has_label = (
        np.array(list(map(bool, each.spellings)), bool)[each.distinct[0]]
        for each in (stated, labels)
    )
    if is_known.sum() < np.sum(has_value & (values != 1)) / 2:
        return None  # They were rounded, or another program's.
    is_changed = (has_value | ~has_label) & (was != now) & (now != _check(""))
    # A class that is gone from the table, with all its rows under one new name, was renamed.
    for check in np.unique(was[is_changed & ~is_known & (was > 0)]):
        is_respelled = spell(answers[was == check].iloc[0]).replace(".", "").isdigit()  # 007, as 7.
        is_many = np.sum(was == check) >= _FEWEST_RENAMED
        if (is_many or is_respelled) and np.ptp(now[was == check]) == 0:
            is_changed &= was != check
    return answers[is_changed].astype(object)


def with_corrections(answers: pd.DataFrame, corrected: pd.Series) -> pd.DataFrame:
    """These rows show the corrected label, and nothing of the model's."""
    is_corrected, name = answers.index.isin(corrected.index), answers.columns[0]
    cells = answers[name].astype(object).to_numpy(copy=True)  # pandas would turn JSON into text.
    cells[is_corrected] = corrected.loc[answers.index[is_corrected]].to_numpy()
    labels = pd.Series(cells, answers.index, object)
    return answers.mask(pd.Series(is_corrected, answers.index), axis=0).assign(**{name: labels})


def differing(cells: pd.Series, others: pd.Series) -> np.ndarray:
    """Where the first has a label, and the second has another or none. Tags have no order."""
    both = Cells(cells), Cells(others)

    def keys(key: Callable[[str], object]) -> list[np.ndarray]:
        return [np.array(list(map(key, each.spellings)), object)[each.distinct[0]] for each in both]

    mine, theirs = keys(_plain)
    differs = (mine != theirs) & (mine != "")
    if len(rows := np.flatnonzero(differs & (theirs != ""))):
        mine, theirs = (each[rows] for each in keys(loose_key))
        differs[rows] = (mine != theirs) & ~are_same_amounts(cells.iloc[rows], others.iloc[rows])
    return differs


def _plain(label: str) -> str:
    """Without what a spreadsheet changes: case, marks and apostrophes."""
    if (items := listed(label)) is not None:  # Each format spells a list in its own way.
        label = str(sorted(map(str, items)))
    label = tidy(label.lstrip("'")).casefold().replace(",", ".")
    return "" if label in BLANKS else label


def _check(label: str) -> int:
    """From 1 to 999."""
    return zlib.crc32(_plain(label).encode()) % (_CHECKS - 1) + 1
