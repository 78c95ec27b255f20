"""Finding a column by the name that a person types, and naming the columns that tritrain adds."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tritrain.errors import InputError

ROW_COLUMN = "tritrain_row"

_LISTED = 12


def name_key(name: object) -> str:
    """A name without what people type differently: case, spaces and underscores.

    >>> name_key(" Petal  Width ") == name_key("petal_width")
    True
    """
    return _key_of(str(name))


@lru_cache(1 << 16)  # Each block of a wide table asks for all its names, several times.
def _key_of(name: str) -> str:
    text = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\u200b\ufeff]+", "", text) or text.strip()


def find_column(names: Iterable[str], wanted: str | int) -> str:
    """The column called `wanted`, exactly or else loosely, or else with that number from 1."""
    names, wanted = list(names), str(wanted)
    if wanted in names:
        return wanted
    alike = [name for name in names if name.strip() == wanted.strip()] or [
        name for name in names if name_key(name) == name_key(wanted)
    ]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise InputError(f"{wanted!r} could be {quoted(alike)}. Type the name exactly.")
    if re.fullmatch(r"[0-9]{1,9}", wanted.strip()):
        if 1 <= int(wanted) <= len(names):
            return names[int(wanted) - 1]
        raise InputError(f"There is no column {wanted}: they are numbered 1 to {len(names)}.")
    by_key = {name_key(name): name for name in names}
    closest = [by_key[key] for key in difflib.get_close_matches(name_key(wanted), by_key)]
    hint = f"Closest: {quoted(closest)}" if closest else f"The columns are {quoted(names)}"
    raise InputError(f"There is no column {wanted!r}. {hint}.")


def match_columns(names: Iterable[object], wanted: Sequence[str]) -> list[int]:
    """The place among `names` of each wanted column, matched exactly or else loosely."""
    spelled = [str(name) for name in names]
    if spelled == list(wanted):
        return list(range(len(wanted)))
    exact = {name: place for place, name in reversed(list(enumerate(spelled)))}
    loose: dict[str, list[int]] = {}
    if not exact.keys() >= set(wanted):
        for name in exact.keys() - set(wanted):
            loose.setdefault(name_key(name), []).append(exact[name])
    places, missing = [], []
    for name in wanted:
        found = [exact[name]] if name in exact else loose.pop(name_key(name), [])
        if len(found) == 1:
            places += found
        else:
            missing.append(name)
    if missing:
        noun = "column" if len(missing) == 1 else "columns"
        raise InputError(f"The table lacks the {noun} {quoted(missing)}, which the model needs.")
    return places


def predicted_column(target: str) -> str:
    return f"{target}_predicted"


def confidence_column(target: str) -> str:
    return f"{target}_confidence"


def range_columns(target: str) -> tuple[str, str]:
    return f"{target}_low", f"{target}_high"


def probability_column(target: str, label: object) -> str:
    return f"{target}_probability_{label}"


def earlier_column(target: str) -> str:
    return f"{target}_earlier"


def kept_columns(names: Iterable[str], target: str) -> list[str]:
    """Those of `names` that keep what stood under the answers' names: answers, and ranges' ends."""
    kept = earlier_column(target), *range_columns(earlier_column(target))
    return [name for name in names if name in kept]


def other_stem(target: str) -> str:
    """In place of the target's name, where the user has a column that is named as an answer."""
    return f"{target}_tritrain"


def answer_names(names: Iterable[str], stem: str) -> list[str]:
    """The columns among `names` that are named as answers are. A lone `_low` is the user's."""
    keys = {name: name_key(name) for name in names}
    fixed = {name_key(predicted_column(stem)), name_key(confidence_column(stem))}
    ranged = {name_key(name) for name in (predicted_column(stem), *range_columns(stem))}
    if ranged <= (present := set(keys.values())) and not fixed <= present:
        fixed = ranged
    prefix = probability_column(stem.strip(), "").casefold()
    return [n for n, key in keys.items() if key in fixed or n.strip().casefold().startswith(prefix)]


def answer_columns(names: Iterable[str], target: str) -> tuple[str, list[str]] | None:
    """An earlier run's stem, and its answers and then its confidences, or its ranges' ends."""
    by_key = {name_key(name): name for name in names}
    for stem in other_stem(target), target:
        for beside in [confidence_column(stem)], range_columns(stem):
            keys = [name_key(name) for name in (predicted_column(stem), *beside)]
            if all(key in by_key for key in keys):
                return stem, [by_key[key] for key in keys]
    return None


def amount_columns(names: Sequence[str]) -> dict[str, str]:
    """Each column of answered amounts, and its target."""
    found = {target: answer_columns(names, target) for target in _targets_answered(names)}
    return {
        name: target
        for target, each in found.items()
        if each and len(each[1]) > 2
        for name in each[1]
    }


def _targets_answered(names: Sequence[str]) -> list[str]:
    stems = [
        n.removesuffix(predicted_column("")) for n in names if n.endswith(predicted_column(""))
    ]
    return [stem.removesuffix(other_stem("")) for stem in stems]


def added_columns(names: Iterable[str], target: str | None) -> list[str]:
    """The columns among `names` that an earlier run added for this target."""
    names = list(names)
    stems = () if target is None else (target, other_stem(target))
    answers = {name for stem in stems for name in answer_names(names, stem)}
    kept = list(map(earlier_column, stems if answers else ()))
    fixed = {ROW_COLUMN, *kept, *(end for name in kept for end in range_columns(name))}
    keys = set(map(name_key, fixed))
    return [name for name in names if name in answers or name_key(name) in keys]


def quoted(values: Sequence[object], most: int = _LISTED) -> str:
    """Values for a message: the first few, each cut to a readable length."""
    shown = [repr(text if len(text) <= 40 else text[:39] + "…") for text in map(str, values[:most])]
    return ", ".join(shown) + (f" and {len(values) - most:,} more" if len(values) > most else "")
