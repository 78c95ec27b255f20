"""Rows under the header that are no data: units, totals, footnotes, or the header once more.

They stay among the cells, so that they are written back, but nothing is learned from them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from tritrain.tables.readers.header import FIGURE, NO_EVIDENCE
from tritrain.tables.table import Table

_EDGE_ROWS = 200  # at either end of the table, to tell what its rows are like
_MOST_UNIT_ROWS, _MOST_CLOSING_ROWS, _FEWEST_DATA_ROWS = 2, 10, 5
_TOTAL = re.compile(
    r"(?i)((grand |sub-?)?total(s|e|es|en)?|sum|summe|gesamt(summe|ergebnis)?|somme|suma|totaal"
    r"|total général|average|avg|mean|median|итого|всего|[合总總小][计計]|평균|합계|平均值?)"
    r"( ?\(.*\))? ?[:：]?"
)
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle|注|来源|数据来源) ?[:：]|[*#©] ?\S|[-=_`]{3,}$"
)


def marked(blocks: Iterator[Table]) -> Iterator[Table]:
    """The blocks, each with its `asides`."""
    above: list[list[str]] = []
    for block, following in pairwise(chain(blocks, [None])):
        assert block is not None
        found = dict.fromkeys(_repeated_headers(block), "the header again")
        if not above:
            above = _texts(block, slice(_EDGE_ROWS))
            n_units = _count_units(above) if block.layout.has_header else 0
            found = dict.fromkeys(range(n_units), "units or descriptions") | found
        if following is None:
            rows = _texts(block, slice(-_EDGE_ROWS, None))
            closing = _closing_rows(rows, above[:-_MOST_CLOSING_ROWS])
            found |= {len(block.cells) - back: what for back, what in enumerate(closing, 1)}
        asides = {int(block.row_numbers[place]): what for place, what in sorted(found.items())}
        yield replace(block, asides=asides)


def _texts(block: Table, rows: slice) -> list[list[str]]:
    """The cells as text, with "" for whatever marks a missing value."""
    cells = block.cells.iloc[rows, :_EDGE_ROWS].to_numpy().tolist()
    texts = ([str(cell).strip() for cell in row] for row in cells)
    return [["" if cell.lower() in NO_EVIDENCE else cell for cell in row] for row in texts]


def _repeated_headers(block: Table) -> list[int]:
    """As where files were joined. The columns that tritrain adds are blank there."""
    names = [str(name).strip() for name in block.layout.header.values()]
    if len(names) < 2 or not block.layout.has_header:
        return []
    places = np.flatnonzero(block.cells[block.cells.columns[1]].array == names[1])
    rows = block.cells.take(places).to_numpy().tolist() if len(places) else []
    return [
        place
        for place, row in zip(places.tolist(), rows, strict=True)
        if str(row[0]).strip() == names[0]
        and all(str(cell).strip() in (name, "") for cell, name in zip(row, names, strict=True))
    ]


def _holds_figures(rows: list[list[str]], position: int) -> bool:
    filled = [row[position] for row in rows if row[position]]
    n_figures = sum(bool(FIGURE.fullmatch(cell)) for cell in filled)
    return n_figures >= max(_FEWEST_DATA_ROWS, 0.8 * len(filled))


def _count_units(rows: list[list[str]]) -> int:
    """How many opening rows have words over the figures, and nothing that occurs again below."""
    for count, row in enumerate(rows[:_MOST_UNIT_ROWS]):
        below = rows[count + 1 :]
        filled = {position: cell for position, cell in enumerate(row) if cell}
        if any(map(FIGURE.fullmatch, filled.values())) or any(
            other[position] == cell for other in below for position, cell in filled.items()
        ):
            return count
        # One word among figures is a stray, unless the row has nothing else.
        n_words = sum(_holds_figures(below, position) for position in filled)
        if n_words < (1 if len(filled) == 1 and _is_full(below) else 2):
            return count
    return _MOST_UNIT_ROWS


def _closing_rows(rows: list[list[str]], opening: list[list[str]]) -> list[str]:
    """What each row after the data is, from the last one up."""
    found: list[str] = []
    for back in range(1, min(_MOST_CLOSING_ROWS, len(rows)) + 1):
        above = opening + rows[:-back]
        filled = [(position, cell) for position, cell in enumerate(rows[-back]) if cell]
        if len(above) < _FEWEST_DATA_ROWS or not filled:
            break
        (position, first), others = filled[0], [cell for _, cell in filled[1:]]
        if any(row[position] == first for row in above):
            break
        if _TOTAL.fullmatch(first) and others and all(map(FIGURE.fullmatch, others)):
            found.append("totals")
        elif position == 0 and not others and _is_full(above) and _is_footnote(first, above):
            found.append("a footnote")
        else:
            break
    return found


def _is_full(rows: list[list[str]]) -> bool:
    """Whether a row with one filled cell would stand out."""
    n_full = sum(sum(map(bool, row)) > 1 for row in rows)
    return n_full > 0.8 * len(rows) and len(rows[0]) > 2


def _is_footnote(text: str, above: list[list[str]]) -> bool:
    """Whether a lone first cell is prose, unlike the first cells of the data."""
    usual = [row[0] for row in above if any(row[1:])]
    is_wordy = text.count(" ") > 2 * max(cell.count(" ") for cell in usual)
    return is_wordy or (bool(_FOOTNOTE.match(text)) and not any(map(_FOOTNOTE.match, usual)))
