"""Labels that may be no class: marks of an unlabeled row, and slips of the finger."""

import re
from collections.abc import Mapping
from itertools import takewhile
from operator import eq

from tritrain.columns.spellings import tidy

BLANKS = ("", "?")

_PLACEHOLDER = re.compile(
    r"(?i)[-–—_.?/ ]+|t\.?b\.?[adc]\.?|n\.?d\.?|not sure|unsure|(needs? )?review|待标注|"
    r"to ?do|to be \w+|to (label|review|check|classify|code)|unk(nown)?"
    r"|(un|not[ _-]?(yet[ _-]?)?)(label+ed|set|assigned|classified|categori[sz]ed|coded|reviewed"
    r"|checked|rated|tagged|known|defined|specified|decided)|no[ _-]?(label|data|value)|pending"
    r"|missing|blank|empty|n/a|n\.a\.?|na|nan|null|<na>|#n/a|\\n|[(\[<](blank|empty|none|null)[)\]>]"
    r"|-9{2,4}|unbekannt|inconnu|desconocido|未知|待定|未标注|未分类|不明"
)
PLACEHOLDER_SHARE = 0.6
_SLIP_RARITY = 4
_MOST_SLIPS = 2


def is_placeholder(label: str) -> bool:
    """Whether it is a way to say "not known yet", such as TBD."""
    return bool(_PLACEHOLDER.fullmatch(label))


def doubtful_mark(counts: Mapping[str, int], n_blank: int) -> str | None:
    """The label that may stand for "no label yet", given how often each occurs.

    Where blank cells outnumber it, they are the mark, and it is a class.
    """
    marks = {label: n for label, n in counts.items() if is_placeholder(label)}
    if "+" in counts:
        marks.pop("-", None)
    for label, count in counts.items():
        if tidy(label) == "-1" and count >= n_blank:
            return label
    fill_most = sum(marks.values()) >= PLACEHOLDER_SHARE * (n_blank + sum(counts.values()))
    return max(marks, key=marks.__getitem__) if marks and fill_most else None


def find_slips(counts: Mapping[str, int]) -> dict[str, str]:
    """Each seldom-used label that is one keystroke from a much-used one, and that one."""
    return {
        label: usual
        for label, count in counts.items()
        if count <= _MOST_SLIPS
        for usual, usual_count in counts.items()
        if usual_count >= _SLIP_RARITY * count > 0 and _is_slip(label.casefold(), usual.casefold())
    }


def _shared_start(first: str, second: str) -> int:
    return len(list(takewhile(bool, map(eq, first, second))))


def _is_slip(typed: str, usual: str) -> bool:
    """A letter dropped, added, changed or swapped. Short words and word ends carry meaning.

    >>> _is_slip("postive", "positive"), _is_slip("vgood", "good"), _is_slip("typeb", "typea")
    (True, False, False)
    """
    start = _shared_start(typed, usual)
    end = _shared_start(typed[start:][::-1], usual[start:][::-1])
    mine, theirs = typed[start : len(typed) - end], usual[start : len(usual) - end]
    before, after = re.split(r"[\W\d_]", usual[:start])[-1], re.split(r"[\W\d_]", usual[start:])[0]
    if not (mine + theirs).isalpha() or not all(map(str.islower, mine + theirs)):
        return {mine, theirs} <= {"", " ", "_", "-"} and bool(before) and usual[-1:].isalpha()
    if len(mine) == 2 and mine == theirs[::-1]:
        return len(before + after) >= 4
    is_inside = bool(before) and (len(after) > 1 or not (mine and theirs))
    return max(len(mine), len(theirs)) == 1 and is_inside and len(before + after) >= 5
