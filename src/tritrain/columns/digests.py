"""Knowing a word or a category again without storing it.

A digest confirms a guess, so this hides only what a reader of the model file cannot think of.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from tritrain.columns.spellings import loosest

_DIGEST_BYTES = 8
_PADDED_TO = 32  # Bytes, so that a name's length does not show.


def make_key(values: Iterable[str]) -> str:
    """A key of these values' own, so that two columns' digests cannot be compared."""
    return hashlib.blake2b("\0".join(sorted(values)).encode(), digest_size=16).hexdigest()


def digest(key: str, text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES, key=key.encode()).hexdigest()


@dataclass(frozen=True)
class Levels:
    """The names of a column's categories, each readable only with a cell that spells it.

    All spellings of a category share their `loosest` form. That form's digest finds the level,
    and the form itself unmasks the spelling that training chose, which a user's Pipeline expects.
    """

    key: str = ""
    digests: tuple[str, ...] = ()
    masked: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, names: Sequence[str]) -> Self:
        key, forms = make_key(names), list(map(loosest, names))
        padded = (text + bytes(-len(text) % _PADDED_TO) for text in map(str.encode, names))
        masked = (_mask(key, place, forms[place], text) for place, text in enumerate(padded))
        return cls(key, tuple(digest(key, form) for form in forms), tuple(masked))

    def __len__(self) -> int:
        return len(self.digests)

    def check(self) -> None:
        if len(self.digests) != len(self.masked):
            raise ValueError("a column's categories do not fit together")

    def names_like(self, spellings: Iterable[str]) -> dict[int, str]:
        """By place, in order, the name of each level that one of the spellings might mean."""
        names = {
            place: _mask(self.key, place, form, self.masked[place])
            for form in set(map(loosest, spellings))
            for place in self._places.get(digest(self.key, form), ())
        }
        return {i: names[i].rstrip(b"\0").decode(errors="replace") for i in sorted(names)}

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, found in enumerate(self.digests):
            places.setdefault(found, []).append(place)
        return places


def _mask(key: str, place: int, form: str, text: bytes) -> bytes:
    """Masking twice gives the text back."""
    stream = hashlib.shake_256(f"{key} {place} {form}".encode()).digest(len(text))
    return (int.from_bytes(text) ^ int.from_bytes(stream)).to_bytes(len(text))
