"""Which spellings are one category or label: "Yes" and "yes ", or 1 and 1.0, but not 7 and 007."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tritrain.tables.cells import Cells
from tritrain.tables.names import quoted

_WHOLE = re.compile(r"\+?(-?(?:0|[1-9][0-9]*))(?:\.0+|,00?)?")
_TYPOGRAPHY = str.maketrans("−–‐‘’“”", "---''\"\"", "\u00ad\u200b\ufeff")


def tidy(spelling: str) -> str:
    """A value without the differences that never carry meaning."""
    if spelling.isalpha() and spelling.isascii():
        return spelling
    spelling = " ".join(unicodedata.normalize("NFKC", spelling).translate(_TYPOGRAPHY).split())
    if spelling.endswith(".") and len(spelling) > 3 and spelling[-4:-1].isalpha():
        return spelling[:-1]
    whole = _WHOLE.fullmatch(spelling)
    return whole[1] if whole else spelling


@dataclass(frozen=True)
class Groups:
    """Spellings sorted into values, the most frequent first."""

    names: list[str]  # Each value as it was most often typed.
    counts: list[int]
    members: list[list[int]]  # For each value, the places of its spellings.
    merged: list[list[str]]  # The spellings of each value that has several.
    doubtful: list[list[str]]  # Values that differ only in case, where case may carry meaning.

    def describe_merged(self) -> str:
        shown = "; ".join(quoted(spellings, 4) for spellings in self.merged[:3])
        return shown + (f"; and {len(self.merged) - 3:,} more" if len(self.merged) > 3 else "")


def group_spellings(cells: Cells, kept: np.ndarray, case: str | None) -> Groups:
    """Group the distinct values that `kept` marks. `case` is "merge", "keep" or None to judge."""
    spellings, counts = cells.spellings, cells.counts.tolist()
    by_letters: dict[str, dict[str, list[int]]] = {}
    for place in np.flatnonzero(kept).tolist():
        if counts[place]:
            tidied = tidy(spellings[place])
            by_letters.setdefault(tidied.casefold(), {}).setdefault(tidied, []).append(place)
    groups, doubtful = [], []
    for forms in by_letters.values():
        if len(forms) == 1 or case == "merge" or (case is None and all(map(_is_word, forms))):
            groups.append([place for places in forms.values() for place in places])
            continue
        groups += forms.values()
        if case is None:
            doubtful.append(sorted(forms))
    rows, merged = [], []
    for places in groups:
        typed: dict[str, int] = {}
        for place in places:
            typed[spellings[place]] = typed.get(spellings[place], 0) + counts[place]
        ranked = sorted(typed, key=lambda spelling: (-typed[spelling], len(spelling), spelling))
        rows.append((-sum(typed.values()), ranked[0], places))
        if len(ranked) > 1:
            merged.append(ranked)
    rows.sort()
    names, members = [row[1] for row in rows], [row[2] for row in rows]
    return Groups(names, [-row[0] for row in rows], members, merged, doubtful)


def match_spellings(cells: Cells, known: Sequence[str]) -> np.ndarray:
    """For each distinct value, its place among the `known` values, or -1."""
    exact = {name: place for place, name in enumerate(known)}
    places = [exact.get(spelling, -1) for spelling in cells.spellings]
    unmatched = [i for i, place in enumerate(places) if place < 0 and cells.spellings[i]]
    keys = [tidy, _tidy_letters]
    if unmatched and cells.numbers is not None:
        keys.append(_tidy_number)  # A workbook that stores 007 or 1.10 gives back 7 and 1.1.
    for key in keys:
        if not unmatched:
            break
        loose: dict[str, int] = {}
        for place, name in enumerate(map(key, known)):
            loose[name] = -1 if name in loose else place
        for i in unmatched:
            places[i] = loose.get(key(cells.spellings[i]), -1)
        unmatched = [i for i in unmatched if places[i] < 0]
    return np.array(places, np.intp)


def loosest(spelling: str) -> str:
    """A form that any two spellings share which `match_spellings` might take for one."""
    letters = _tidy_letters(spelling)
    return letters if letters.isalpha() else _tidy_number(letters)


def _is_word(form: str) -> bool:
    """Whether this is a word, or words, in a case that people type without meaning anything."""
    is_long = sum(letter.lower() != letter.upper() for letter in form) >= 3 or form.lower() == "no"
    return is_long and form in (form.lower(), form.upper(), form.title(), form.capitalize())


def _tidy_letters(spelling: str) -> str:
    return tidy(spelling).casefold()


def _tidy_number(spelling: str) -> str:
    is_number = re.fullmatch(r"[-+]?[0-9]{1,15}([.,][0-9]+)?", spelling)
    return repr(float(spelling.replace(",", "."))) if is_number else spelling
