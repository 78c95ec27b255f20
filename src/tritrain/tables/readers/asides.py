"""Rows under the header that are no data: units, totals, footnotes, or the header once more.

They stay among the cells, so that they are written back, but nothing is learned from them.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from math import isclose

import numpy as np

from tritrain.tables.readers.header import FIGURE, NO_EVIDENCE
from tritrain.tables.table import Table

_HEADER_AGAIN = "the header again"
_EDGE_ROWS = 200  # at either end of the table, to tell what its rows are like
_MOST_DESCRIPTIONS, _MOST_CLOSING_ROWS, _FEWEST_DATA_ROWS = 2, 10, 5
_SURE = 6  # the votes that set a row aside
_TOTAL_WORD = (
    r"\b((grand |sub-?)?total(s|e|es|en)?|sum|summe|gesamt(summe|ergebnis)?|somme|suma|totaal"
    r"|total général|average|avg|mean|median|итого|всего|평균|합계)\b"
    r"|[合总總小共][计計]|汇总|平均值?"
)
_TOTAL = re.compile(rf"(?i)({_TOTAL_WORD})( ?\(.*\))? ?[:：]?")
_RULE = re.compile(r"[-=_]{3,}")
_FORMULA = re.compile(r"'?=[A-Za-z].*")
# What SurveyMonkey, Qualtrics and Orange write under a column's name.
_DESCRIPTOR = re.compile(
    r'(Open-Ended )?Response|\{"ImportId".*|continuous|discrete|string|class|meta|ignore|weight'
)
_FOOTNOTE = re.compile(
    r"(?i)(sources?|notes?|quelle|注|来源|数据来源) ?[:：]|[*#©] ?\S|[-=_`]{3,}$"
)


def marked(blocks: Iterator[Table]) -> Iterator[Table]:
    """The blocks, each with its `asides`."""
    above: list[list[str]] = []
    for block, following in pairwise(chain(blocks, [None])):
        assert block is not None
        found = dict.fromkeys(_repeated_headers(block), _HEADER_AGAIN)
        if not above:
            above = _texts(block, slice(_EDGE_ROWS))
            n_described = _count_descriptions(above) if block.layout.has_header else 0
            found = dict.fromkeys(range(n_described), "units or descriptions") | found
        if following is None:
            rows = _texts(block, slice(-_EDGE_ROWS, None))
            closing = _closing_rows(rows, [] if rows == above else above[:-_MOST_CLOSING_ROWS])
            found |= {len(block.cells) - back: what for back, what in enumerate(closing, 1)}
        asides = {int(block.row_numbers[place]): what for place, what in found.items()}
        yield replace(block, asides=dict(sorted((asides | block.asides).items())))


def in_files(block: Table, bounds: list[int]) -> dict[int, str]:
    """The asides of a block that holds a whole file between each two `bounds`."""
    found = {int(block.row_numbers[place]): _HEADER_AGAIN for place in _repeated_headers(block)}
    firsts, lasts = _texts(block, bounds[:-1]), _texts(block, [stop - 1 for stop in bounds[1:]])
    for (start, stop), first, last in zip(pairwise(bounds), firsts, lasts, strict=True):
        may_describe = block.layout.has_header and not any(map(FIGURE.fullmatch, first))
        may_be_footnote = len(last) > 2 and last[0] and not any(last[1:])
        if may_describe or may_be_footnote or re.search(_TOTAL_WORD, "\n".join(last), re.I):
            cells, numbers = block.cells.iloc[start:stop], block.row_numbers[start:stop]
            found |= next(marked(iter([Table(cells, numbers, block.layout)]))).asides
    return dict(sorted(found.items()))


def _texts(block: Table, rows: slice | list[int]) -> list[list[str]]:
    """The cells as text, with "" for whatever marks a missing value."""
    cells = block.cells.iloc[rows, :_EDGE_ROWS].to_numpy().tolist()
    texts = ([str(cell).strip() for cell in row] for row in cells)
    return [
        row
        if all(map(_RULE.fullmatch, row))
        else ["" if cell.lower() in NO_EVIDENCE else cell for cell in row]
        for row in texts
    ]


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


def _count_descriptions(rows: list[list[str]]) -> int:
    """How many opening rows describe the columns. One does if it is above another that does."""
    below, count = rows[_MOST_DESCRIPTIONS:], 0
    for number, row in enumerate(rows[:_MOST_DESCRIPTIONS], 1):
        filled = {position: cell for position, cell in enumerate(row) if cell}
        body = below if len(below) >= _FEWEST_DATA_ROWS else rows[number:]
        if not body or any(map(FIGURE.fullmatch, filled.values())):
            break
        votes = [_strangeness(cell, body, position) for position, cell in filled.items()]
        # One strange word is a stray, unless the row has nothing else.
        if sum(votes) >= (2 if len(filled) == 1 and _is_full(body) else _SURE):
            count = number
        elif min(votes, default=0) < 0:
            break
    return count


def _strangeness(word: str, below: list[list[str]], position: int) -> int:
    """How much a word speaks for its row being no data, or against that."""
    counts = Counter(row[position] for row in below if row[position])
    if word in counts:  # a survey's check box has one value, which also describes it
        return -2 * _SURE * (len(counts) > 1)
    if _DESCRIPTOR.fullmatch(word) or _RULE.fullmatch(word):
        return _SURE
    if _holds_figures(below, position):
        return 3
    n_single = sum(count == 1 for count in counts.values())
    if counts.total() < 2 * _FEWEST_DATA_ROWS or n_single > 0.02 * counts.total():
        return 0  # new words are usual here
    return _SURE if word.endswith(("?", "？")) else 2 + (len(word) > max(map(len, counts)))


def _closing_rows(rows: list[list[str]], opening: list[list[str]]) -> list[str]:
    """What each row after the data is, from the last one up."""
    found: list[str] = []
    for back in range(1, min(_MOST_CLOSING_ROWS, len(rows)) + 1):
        above = opening + rows[:-back]
        filled = [(position, cell) for position, cell in enumerate(rows[-back]) if cell]
        if len(above) < _FEWEST_DATA_ROWS or not filled:
            break
        position, first = next((each for each in filled if _amount(each[1]) is None), filled[0])
        if any(row[position] == first for row in above):
            break
        if _is_totals(rows[-back], position, above):
            found.append("totals")
        elif position == 0 and len(filled) == 1 and _is_full(above) and _is_footnote(first, above):
            found.append("a footnote")
        else:
            break
    return found


def _is_totals(row: list[str], position: int, above: list[list[str]]) -> bool:
    """A word for it at `position`, then sums: figures, formulas, or blanks for their results."""
    others = {n: cell for n, cell in enumerate(row) if cell and n != position}
    sums = {n: _amount(cell) for n, cell in others.items() if not _FORMULA.fullmatch(cell)}
    if not re.search(_TOTAL_WORD, row[position], re.IGNORECASE) or None in sums.values():
        return False
    gaps = [n for n, cell in enumerate(row) if not cell and all(other[n] for other in above)]
    if not sums:
        return bool(others) or any(_holds_figures(above, n) for n in gaps)
    if _TOTAL.fullmatch(row[position]) or len(gaps) > 1:
        return True
    # "Total Energies" may be a company, so with other words the figures must look like sums.
    n_like_sums = 0
    for n, total in sums.items():
        terms = [_amount(other[n]) or 0.0 for other in above]
        n_like_sums += abs(total or 0) > max(map(abs, terms)) or isclose(
            total or 0, sum(terms), abs_tol=0.005
        )
    return 2 * n_like_sums >= len(sums)


def _amount(cell: str) -> float | None:
    """Roughly: a comma before three digits groups them."""
    if not FIGURE.fullmatch(cell.strip("￥元 ")):
        return None
    digits = re.sub(r"[^-\d.,]|,(?=\d{3}\b)|\.(?=.*[.,])", "", cell).replace(",", ".")
    try:
        return float(digits)
    except ValueError:  # a time, perhaps
        return 0.0


def _is_full(rows: list[list[str]]) -> bool:
    """Whether a row with one filled cell would stand out."""
    n_full = sum(sum(map(bool, row)) > 1 for row in rows)
    return n_full > 0.8 * len(rows) and len(rows[0]) > 2


def _is_footnote(text: str, above: list[list[str]]) -> bool:
    """Whether a lone first cell is prose, unlike the first cells of the data."""
    usual = [row[0] for row in above if any(row[1:])]
    is_wordy = text.count(" ") > 2 * max(cell.count(" ") for cell in usual)
    return is_wordy or (bool(_FOOTNOTE.match(text)) and not any(map(_FOOTNOTE.match, usual)))
