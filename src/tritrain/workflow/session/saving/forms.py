"""How the page gives and shows each kind of label. The book holds a label as a cell's text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tritrain.errors import InputError
from tritrain.targets.amounts.target import Amounts
from tritrain.targets.base import Target
from tritrain.targets.tags.splitting import means_no_tag
from tritrain.targets.tags.target import Tags

Shown = str | list[str]  # A class, a list of tags, or an amount.


@dataclass(frozen=True)
class Form:
    """For classes."""

    target: Target

    def text(self, given: Shown, known_as: Callable[[str], str]) -> str:
        """Refuses what can be no label. `known_as` gives the class or tag that a name spells."""
        return known_as(_one(given))

    def shown(self, label: str) -> Shown:
        return label

    def names(self, label: str) -> list[str]:
        """The classes or tags in a label."""
        return [label]

    def renamed(self, label: str, old: str, new: str) -> str:
        return new

    def sort_keys(self, labels: Sequence[str]) -> np.ndarray:
        return np.array([" ".join(self.names(label)).casefold() for label in labels], object)


@dataclass(frozen=True)
class TagForm(Form):
    target: Tags

    def text(self, given: Shown, known_as: Callable[[str], str]) -> str:
        names = self.names(given) if isinstance(given, str) else given
        tags = {known_as(name) for name in names if not means_no_tag(name)}
        return self.target.join_whole(sorted(tags, key=str.casefold))

    def shown(self, label: str) -> Shown:
        return self.names(label)

    def names(self, label: str) -> list[str]:
        return sorted(self.target.split(label), key=str.casefold)

    def renamed(self, label: str, old: str, new: str) -> str:
        if means_no_tag(new):
            raise InputError(f"{new!r} says that a row has no tag. Choose another name.")
        return self.text([new if name == old else name for name in self.names(label)], str)


@dataclass(frozen=True)
class AmountForm(Form):
    target: Amounts

    def text(self, given: Shown, known_as: Callable[[str], str]) -> str:
        typed = " ".join(_one(given).split())
        if np.isnan(self.sort_keys([typed])[0]):
            raise InputError(f"{typed!r} is not a number.")
        return typed

    def names(self, label: str) -> list[str]:
        return []

    def sort_keys(self, labels: Sequence[str]) -> np.ndarray:
        return self.target.values(pd.Series(labels, dtype="str"))


def form_of(target: Target) -> Form:
    if isinstance(target, Tags):
        return TagForm(target)
    return AmountForm(target) if isinstance(target, Amounts) else Form(target)


def _one(given: Shown) -> str:
    if not isinstance(given, str):
        raise InputError("A row gets one label here, not a list.")
    return given
