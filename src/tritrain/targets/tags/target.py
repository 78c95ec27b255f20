"""Matching cells to known tags, and writing answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tritrain.columns.options import ColumnOptions
from tritrain.tables.cells import Cells, spell
from tritrain.tables.names import confidence_column, predicted_column, probability_column
from tritrain.targets import UNKNOWN, UNLABELED
from tritrain.targets.base import AnswerOptions, Answers, Score, Target, name_of
from tritrain.targets.classes import Classes, Label, has_label
from tritrain.targets.corrections import shown_confidence, shown_probabilities, signed
from tritrain.targets.tags import splitting
from tritrain.targets.tags.notation import TagNotation


class TagScores(NamedTuple):
    """A model's scores, taken apart. A row gets the tags whose chance reaches its `threshold`."""

    chances: np.ndarray
    threshold: np.ndarray
    confidence: np.ndarray  # That all of the row's tags are right, and none is missing.

    @classmethod
    def of(cls, scores: np.ndarray) -> Self:
        return cls(scores[..., :-2], scores[..., -2], scores[..., -1])

    @property
    def chosen(self) -> np.ndarray:
        return self.chances >= self.threshold[..., None]


def distinct_sets(has: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different rows of a matrix of booleans, and each row's place among them."""
    packed = np.packbits(np.pad(has, ((0, 0), (0, 1))), axis=1)
    _, first, places = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    return has[first], places


def labeled_texts(cells: pd.Series, unlabeled: str | None) -> tuple[np.ndarray, list[str]]:
    """The distinct labels as text, and each row's place among them or `UNLABELED`."""
    is_labeled = has_label(cells, ColumnOptions(unlabeled=unlabeled))
    codes = np.full(len(cells), UNLABELED)
    cells = cells[is_labeled]
    if splitting.holds_lists(cells):
        cells = pd.Series(list(map(splitting.as_text, cells.tolist())), dtype=object)
    column = Cells(cells)
    places, used = pd.factorize(column.distinct[0])
    merged, texts = pd.factorize(np.array(column.spellings, object)[used])  # Trimmed, some repeat.
    codes[is_labeled] = merged[places]
    return codes, texts.tolist()


@dataclass(frozen=True)
class Tags(Target):
    """The target's name, its tags as they were typed, and how a cell holds several."""

    task = "tags"

    name: str
    tags: tuple[Label, ...]
    unlabeled: str | None = None
    notation: TagNotation = TagNotation()  # noqa: RUF009 (It is frozen.)

    @property
    def names(self) -> list[str]:
        return list(map(name_of, self.tags))

    @property
    def choices(self) -> tuple[Label, ...]:
        return self.tags

    def split(self, text: str) -> list[str]:
        """A cell's tags, as they are typed in it."""
        return list(dict.fromkeys(map(str, splitting.split(text.strip(), self._cut))))

    def join(self, tags: Sequence[Any]) -> str:
        """The text of a cell with these tags, or the word for none."""
        return self.notation.join(tags)

    def join_whole(self, tags: Sequence[Any]) -> str:
        """The same for a label, which must read back as these tags even if they are new."""
        names = list(map(spell, tags))
        is_safe = all(
            splitting.key(n) in self._keys or len(splitting.loose_key(n)) < 2 for n in names
        )
        return self.join(tags) if is_safe else splitting.as_text(tags)

    def having(self, has: np.ndarray) -> list[Label]:
        return [self.tags[place] for place in np.flatnonzero(has)]

    def places(self, tags: Sequence[Any]) -> np.ndarray:
        """Each one's place among the tags, or else `UNLABELED` or `UNKNOWN`."""
        return Classes(self.name, self.tags).codes(pd.Series(tags, dtype=object))

    def read(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which rows are labeled, the known tags of those, and how many other tags each has."""
        codes, texts = labeled_texts(cells, self.unlabeled)
        found = list(map(self.split, texts))
        owners = np.repeat(np.arange(len(texts)), list(map(len, found)))
        places = self.places([tag for tags in found for tag in tags])
        has = np.zeros((len(texts), len(self.tags)), bool)
        has[owners[places >= 0], places[places >= 0]] = True
        n_unknown = np.bincount(owners[places == UNKNOWN], minlength=len(texts))
        is_label = says_something(texts, found, owners[places != UNLABELED])
        is_labeled = np.append(is_label, False)[codes]
        return is_labeled, has[codes[is_labeled]], n_unknown[codes[is_labeled]]

    def answer(
        self,
        stem: str,
        scores: np.ndarray,
        given: pd.Series | None,
        untested: np.ndarray | None,
        options: AnswerOptions,
    ) -> Answers:
        """A given label has no confidence, or 1 if it is untested."""
        found = TagScores.of(scores)
        is_labeled, has, n_unknown = self.read(
            pd.Series([], dtype=object) if given is None else given
        )
        labeled, shown = np.flatnonzero(is_labeled), found.chosen
        answered, is_kept = shown[labeled], np.zeros(len(scores), bool)
        if untested is not None:
            is_kept[labeled[n_unknown == 0]] = True
            shown[is_kept] = has[n_unknown == 0]
        confidence = np.where(is_kept, np.nan, shown_confidence(found.confidence))
        is_filled = confidence >= options.min_confidence
        sets, codes = distinct_sets(shown)
        cells, texts = self._cells(list(map(self.having, sets)))
        confidence = signed(confidence, texts, np.where(is_filled, codes, UNLABELED))
        if untested is not None:
            confidence[is_kept & untested] = 1
        cells = cells.take(np.where(is_filled | is_kept, codes, UNLABELED), allow_fill=True)
        columns = {predicted_column(stem): cells, confidence_column(stem): confidence}
        if options.probabilities:
            chances = np.where(is_kept[:, None], np.nan, shown_probabilities(found.chances))
            names = [probability_column(stem, name) for name in self.names]
            columns.update(zip(names, chances.T, strict=True))
        score = Score(
            filled=int(is_filled.sum()),
            predicted=shown[is_filled].sum(axis=0),
            labeled=len(labeled),
            right=int(np.sum((answered == has).all(axis=1) & (n_unknown == 0))),
            unknown=int(n_unknown.sum()),
            tag_counts=np.array([answered & has, answered, has]).sum(axis=1),
        )
        return Answers(columns, score)

    def answer_of(self, scores: np.ndarray) -> tuple[list[Label], float]:
        found = TagScores.of(scores)
        return self.having(found.chosen), float(found.confidence)

    def shown_answer(self, scores: np.ndarray) -> dict[str, Any]:
        tags, confidence = self.answer_of(scores)
        return {"predicted": self.join(tags), "confidence": confidence}

    def backing(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The mean chance of the tags that were given or, if none was, the chance of none."""
        chosen, chances = TagScores.of(own).chosen, TagScores.of(others).chances
        return chances[:, chosen].mean(axis=1) if chosen.any() else np.prod(1 - chances, axis=1)

    def _cells(self, sets: list[list[Label]]) -> tuple[Any, list[str]]:
        """These sets as an array of cells, and as text."""
        if self.notation.form != "lists":
            texts = list(map(self.join, sets))
            return pd.array(texts, "string"), texts
        is_whole = all(type(tag) is int for tag in self.tags)
        lists = sets if is_whole else [list(map(spell, tags)) for tags in sets]
        array = pa.array(lists, pa.list_(pa.int64() if is_whole else pa.string()))
        return pd.arrays.ArrowExtensionArray(array), list(map(splitting.as_text, lists))

    def _cut(self, piece: str) -> list[str]:
        """A weak separator cuts if it is the column's, or if it yields known tags."""
        if splitting.key(piece) in self._keys:
            return [piece]
        for separator in splitting.WEAK:
            if (parts := splitting.cut(piece, separator)) != [piece]:
                tags = [tag for part in parts for tag in self._cut(part)]
                is_usual = separator.search(self.notation.separator) or (
                    separator is splitting.COMMA and not any(map(separator.search, self.names))
                )
                if is_usual or self._keys.issuperset(map(splitting.key, tags)):
                    return tags
        return [piece]

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(map(splitting.key, self.tags))


def says_something(
    texts: list[str], found: Sequence[Sequence[Any]], owners: np.ndarray
) -> np.ndarray:
    """For each text, whether it has a tag or says that there is none. A lone ";" does neither.

    `found` are the texts' pieces, and `owners` the places of the texts with a real tag among those.
    """
    says_none = [
        not tags and (splitting.listed(text) is not None or any(map(str.isalpha, text)))
        for text, tags in zip(texts, found, strict=True)
    ]
    return np.array(says_none, bool) | np.isin(np.arange(len(texts)), owners)
