"""The model's answer for each row of the table, which comes in block by block."""

from abc import ABC, abstractmethod
from collections.abc import Container
from typing import Any

import numpy as np

from tritrain.targets.amounts.target import Amounts
from tritrain.targets.base import Target, name_of
from tritrain.targets.tags.target import Tags, TagScores, distinct_sets


class Guesses(ABC):
    """Until a row has this model's answer, it keeps an earlier model's."""

    def __init__(self, target: Target, n_rows: int) -> None:
        self.target = target
        self.sureness = np.full(n_rows, np.nan)  # The confidence, if there is one. NaN is no guess.
        self.is_stale = np.ones(n_rows, bool)

    @abstractmethod
    def fill_in(self, places: np.ndarray, scores: np.ndarray) -> None: ...

    @abstractmethod
    def shown(self, place: int) -> dict[str, Any]:
        """The `guess`, and its `confidence` or its `range`."""

    @abstractmethod
    def sort_keys(self) -> tuple[np.ndarray, np.ndarray]:
        """Keys like those of `Form.sort_keys`, and each row's place among them."""

    def having(self, name: str) -> np.ndarray:
        return np.zeros(len(self.sureness), bool)

    def among(self, names: Container[str]) -> np.ndarray:
        """The rows with a guess that names no class or tag but these, as the others are gone."""
        return ~np.isnan(self.sureness)


class NameGuesses(Guesses):
    """`codes` are places in `sets`, each of which is a class or some tags."""

    def __init__(self, target: Target, n_rows: int, earlier: Guesses | None) -> None:
        super().__init__(target, n_rows)
        self.codes, self.sets = np.full(n_rows, -1), list[tuple[str, ...]]()
        if isinstance(earlier, NameGuesses):
            self.sureness, self.codes = earlier.sureness.copy(), earlier.codes.copy()
            self.sets = earlier.sets.copy()

    def fill_in(self, places: np.ndarray, scores: np.ndarray) -> None:
        names = list(map(name_of, self.target.choices))
        if isinstance(self.target, Tags):
            found = TagScores.of(scores)
            (has, codes), confidence = distinct_sets(found.chosen), found.confidence
            sets = [
                tuple(sorted(np.compress(row, names).tolist(), key=str.casefold)) for row in has
            ]
        else:
            codes, confidence = scores.argmax(axis=1), scores.max(axis=1)
            sets = [(name,) for name in names]
        # The list only grows, and before the codes change, since searches read both meanwhile.
        known = {each: code for code, each in enumerate(self.sets)}
        recode = np.array([known.setdefault(each, len(known)) for each in sets])
        self.sets = list(known)
        self.codes[places], self.sureness[places] = recode[codes], confidence
        self.is_stale[places] = False

    def shown(self, place: int) -> dict[str, Any]:
        names = self.sets[self.codes[place]]
        guess = list(names) if isinstance(self.target, Tags) else names[0]
        return {"guess": guess, "confidence": float(self.sureness[place])}

    def sort_keys(self) -> tuple[np.ndarray, np.ndarray]:
        codes = self.codes.copy()
        return np.array([" ".join(names).casefold() for names in self.sets], object), codes

    def having(self, name: str) -> np.ndarray:
        codes = self.codes.copy()
        return np.array([name in names for names in self.sets] + [False])[codes]

    def among(self, names: Container[str]) -> np.ndarray:
        codes = self.codes.copy()
        are_known = [all(name in names for name in each) for each in self.sets]
        return np.array([*are_known, False])[codes] & super().among(names)


class AmountGuesses(Guesses):
    """A row with a narrower range is a surer one."""

    def __init__(self, target: Target, n_rows: int, earlier: Guesses | None) -> None:
        super().__init__(target, n_rows)
        self.scores = np.full((n_rows, 3), np.nan)
        if isinstance(earlier, AmountGuesses):
            self.sureness, self.scores = earlier.sureness.copy(), earlier.scores.copy()

    def fill_in(self, places: np.ndarray, scores: np.ndarray) -> None:
        self.scores[places] = scores
        self.sureness[places], self.is_stale[places] = scores[:, 1] - scores[:, 2], False

    def shown(self, place: int) -> dict[str, Any]:
        found = self.target.shown_answer(self.scores[place])
        return {"guess": found["predicted"], "range": found["range"]}

    def sort_keys(self) -> tuple[np.ndarray, np.ndarray]:
        return self.scores[:, 0], np.arange(len(self.scores))


def no_guesses_yet(target: Target, n_rows: int, earlier: Guesses | None) -> Guesses:
    return (AmountGuesses if isinstance(target, Amounts) else NameGuesses)(target, n_rows, earlier)
