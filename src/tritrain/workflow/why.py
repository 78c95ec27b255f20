"""Why a row gets its answer: the labeled rows most like it, and what in the row decided it."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tritrain.columns.words import UNSPACED
from tritrain.features.rows import Rows
from tritrain.learners.blas import one_blas_thread
from tritrain.trust.sampling.likeness import meaning_points, point_sources
from tritrain.workflow.table.state import TableState

_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\W{UNSPACED}]+(?:['’]\w+)?")
_SIMILAR, _REASONS = 5, 6
_STAND_INS = 24  # Other rows, whose cells take the place of this one's.
_MOST_COLUMNS, _MOST_WORDS = 100, 60
_LEAST_EFFECT = 0.1  # Of the largest.


@dataclass(frozen=True, eq=False)
class Explanation:
    """What `Labeler.why` returns.

    Attributes
    ----------
    predicted : object
        The model's answer for the row.
    confidence : float or None
        The chance that it is right. An amount has none.
    similar : pandas.DataFrame
        The labeled rows most like it, nearest first.
    columns : dict
        The columns that weighed most. Each has the confidence that the answer loses if the cell
        is swapped for other rows' cells. A cell that speaks against the answer is negative. For
        an amount, it is what the cell adds to it.
    words : dict
        The same for the words of its text, each of which is left out in turn.
    """

    predicted: Any
    confidence: float | None
    similar: pd.DataFrame
    columns: dict[str, float]
    words: dict[str, float]


@one_blas_thread()
def explain(state: TableState, row: pd.DataFrame) -> Explanation:
    """`row` has the cells of one row, under its position."""
    found = state.checked()
    model, target = found.model, state.labels.target
    rows, labeled = found.rows, state.table.cells[state.labels.is_labeled]
    parsed, fitted = model.schema.parse(row), rows.original
    scores, own = model.from_parsed(parsed)[0], Rows.encode(parsed, rows.encoder)

    def effects(variants: dict[str, pd.DataFrame]) -> dict[str, float]:
        if not variants:
            return {}
        after = model.from_parsed(pd.concat(variants.values(), ignore_index=True))[0]
        lost = target.backing(scores[0], scores) - target.backing(scores[0], after)
        lost = lost.reshape(len(variants), -1).mean(axis=1)
        kept = np.argsort(-np.abs(lost), kind="stable")[:_REASONS]
        least = max(_LEAST_EFFECT * np.abs(lost).max(), 1e-4)
        return {list(variants)[i]: float(lost[i]) for i in kept if abs(lost[i]) >= least}

    stand_ins = fitted.iloc[np.random.default_rng(0).permutation(len(fitted))[:_STAND_INS]]
    copies = parsed.iloc[np.zeros(len(stand_ins), int)]
    swapped = {
        name: copies.assign(**{name: stand_ins[name].array})
        for name in fitted.columns[_least_usual_columns(own, rows)]
    }
    texts = [column.name for column in model.schema.used if column.kind == "text"]
    others = labeled.drop(index=row.index, errors="ignore")
    nearest = _nearest(own, rows.take(state.table.cells.index.get_indexer(others.index)), rows)
    return Explanation(
        *target.answer_of(scores[0]),
        similar=others.iloc[nearest],
        columns=effects(swapped),
        words=effects(_without_each_word(parsed, texts)),
    )


def _least_usual_columns(own: Rows, rows: Rows) -> np.ndarray:
    sources = point_sources(rows, rows.rough_scaler)
    oddness = np.bincount(sources, np.square(own.scaled_by(rows.rough_scaler)[0]))
    used = np.unique(sources)
    return used[np.argsort(-oddness[used], kind="stable")[:_MOST_COLUMNS]]


def _without_each_word(parsed: pd.DataFrame, texts: list[str]) -> dict[str, pd.DataFrame]:
    cells = {name: str(cell) for name in texts if not pd.isna(cell := parsed[name].iloc[0])}
    words = {word.casefold(): word for text in cells.values() for word in _WORD.findall(text)}

    def without(word: str, text: str) -> str:
        return _WORD.sub(lambda found: "" if found[0].casefold() == word else found[0], text)

    return {
        words[word]: parsed.assign(**{name: without(word, text) for name, text in cells.items()})
        for word in list(words)[:_MOST_WORDS]
    }


def _nearest(own: Rows, others: Rows, rows: Rows) -> np.ndarray:
    """A text counts by its meaning, where that is read."""
    if not len(others):
        return np.zeros(0, int)
    here, there = (meaning_points(some, rows.rough_scaler) for some in (own, others))
    return np.argsort(np.square(there - here).sum(axis=1), kind="stable")[:_SIMILAR]
