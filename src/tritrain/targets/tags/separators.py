"""Whether a column's commas and slashes separate tags, and whether it holds tags at all."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from tritrain.targets.tags import splitting
from tritrain.targets.tags.splitting import COMMA, HASH, SLASH, STRONG, WEAK, cut, key

_LONGEST_USUAL = 45  # Letters in a tag.


def split_all(counts: Mapping[str, int], named: Iterable[Any] = ()) -> dict[str, list[str | int]]:
    """Each text's tags. The texts together tell whether a comma or a slash separates tags."""
    lists = {text: items for text in counts if (items := splitting.listed(text)) is not None}
    whole = {key(tag) for tags in (named, *lists.values()) for tag in tags}
    cells = {text: splitting.pieces(text) for text in counts if text not in lists}
    for separator in WEAK:
        parts = _parts(cells, counts, separator, whole)
        cells = {
            text: [t for p in found for t in parts.get(p, [p])] for text, found in cells.items()
        }
    found = cells | lists
    return {text: [t for t in found[text] if not splitting.means_no_tag(t)] for text in counts}


def _parts(
    cells: Mapping[str, list[str]],
    counts: Mapping[str, int],
    separator: re.Pattern[str],
    whole: set[str],
) -> dict[str, list[str]]:
    """The pieces that this separator cuts: all, if it is the usual one, or those of known tags."""
    every = {piece for found in cells.values() for piece in found}
    parts = {p: cut(p, separator) for p in every if separator.search(p) and key(p) not in whole}
    uses = Counter(
        key(part) for each in {key(p): parts[p] for p in parts}.values() for part in each
    )
    known = whole | set(map(key, every - parts.keys())) | {k for k, n in uses.items() if n > 1}
    # Where a stronger separator is used beside it, or more often, it may be part of a tag.
    stronger = [text for text, found in cells.items() if len(found) > 1]
    own = [text for text, found in cells.items() if parts.keys() & set(found)]
    is_usual = not set(stronger) & set(own) and (
        sum(map(counts.__getitem__, own)) > sum(map(counts.__getitem__, stronger))
    )

    def is_cut(found: list[str]) -> bool:
        are_known = [key(part) in known for part in found]
        is_abbreviation = separator is SLASH and min(map(len, found), default=0) == 1  # I/O
        return all(are_known) or (is_usual and (any(are_known) or not is_abbreviation))

    return {piece: found for piece, found in parts.items() if is_cut(found)}


def are_combinations(texts: Iterable[str]) -> bool:
    """Whether these distinct labels are combinations of the same few parts.

    >>> are_combinations(["late", "late, rude", "rude"]), are_combinations(["Doe, Jo", "Doe, Al"])
    (True, False)
    """
    texts = [text for text in texts if text]
    for text in texts:
        items = splitting.listed(text)
        is_range = len(items or ()) == 2 and splitting.is_number_like(text[1:-1])  # (0, 5)
        if items is not None and len(items) != 1 and not is_range:
            return True
        if splitting.has_hashtags(text) and len(cut(text, HASH)) > 1:
            return True
    worded = [text for text in texts if not splitting.is_number_like(text)]
    return (
        _n_combined(texts, STRONG, 1) > 0
        or _n_combined(worded, COMMA, 2) > 0
        or _n_combined(worded, SLASH, 2) > 1
    )


def _n_combined(texts: list[str], separator: re.Pattern[str], fewest: int) -> int:
    """How many texts have so many parts that also stand alone, or in another place.

    The parts of a name or of a path each keep their place. If most texts do that, none counts.
    """
    cells = {tuple(map(key, cut(text, separator))) for text in texts}
    places: dict[str, set[int | None]] = {}
    for parts in cells:
        for place, part in enumerate(parts):
            places.setdefault(part, set()).add(place if len(parts) > 1 else None)
    several = [parts for parts in cells if len(set(parts)) > 1]
    are_free = [[len(places[part]) > 1 for part in parts] for parts in several]
    n_found = sum(sum(each) >= fewest for each in are_free)
    # A path's first part often stands alone, and one later part may, such as "Other".
    later = {part for parts in several for part in parts[1:] if len(places[part]) > 1}
    if len(later) > 1:
        n_found = max(n_found, sum(not later.isdisjoint(parts[1:]) for parts in several))
    is_prose = sum(map(len, places)) > _LONGEST_USUAL * len(places)
    return n_found if n_found >= len(several) / 5 and not is_prose else 0
