"""Columns of free text, and of short phrases that repeat."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tritrain.columns.kinds.base import EMBEDDED, FEWEST_IDS, Column, Finding
from tritrain.columns.kinds.category import Category, Codes
from tritrain.columns.parsed import Parsed
from tritrain.columns.sentences.encoder import SentenceEncoder, choose_encoder
from tritrain.columns.words import UNSPACED, WordSpace
from tritrain.tables.cells import MISSING_MARKS, Cells, spread, trim

_WORD = re.compile(rf"[{UNSPACED}]{{1,3}}|[^\s,;|{UNSPACED}]+")
_LETTERS = re.compile(rf"[{UNSPACED}]|[^\W\d_]{{2}}")  # Store 12 and Type B are no phrases.


@dataclass(frozen=True)
class Worded(Column):
    """A column that is read by its words and, if it has a sentence encoder, by their meaning."""

    words: WordSpace | None = None
    sentences: SentenceEncoder | None = None
    meaning_axes: np.ndarray | None = None  # Only with these is the meaning among the outputs.

    def texts(self, parsed: Parsed) -> pa.Array:
        """Each row's text, or null."""
        raise NotImplementedError

    @property
    def _width(self) -> int:
        n_axes = 0 if self.meaning_axes is None else self.meaning_axes.shape[1]
        return self.words.width + n_axes if self.words else 0

    def _embed(self, texts: pa.Array) -> np.ndarray:
        assert self.words is not None
        points = self.words.embed(texts)
        if self.sentences is None or self.meaning_axes is None:
            return points
        return np.hstack([points, self.sentences.encode(texts) @ self.meaning_axes])


def with_meaning(found: Finding, choice: str) -> Finding:
    """Give a column of text the sentence encoder that `--encoder` asks for."""
    if not isinstance(column := found.column, Worded):
        return found
    sentences, fault = choose_encoder(choice, column.texts(found.parsed))
    notes = [
        f"Text is read by its words alone, which needs more labels than its meaning. {fault} "
        "--encoder takes a folder that holds a model, or words to ask for none."
    ] * bool(fault)
    return replace(found, column=replace(column, sentences=sentences), notes=found.notes + notes)


def with_encoder_at(columns: tuple[Column, ...], name: str) -> tuple[Column, ...]:
    """Fitted columns, told where their sentence encoder is now. Another encoder is refused."""
    used = [c.sentences for c in columns if isinstance(c, Worded) and c.sentences]
    if not used or name == "auto":
        return columns
    moved = SentenceEncoder.one_of(used, name)
    return tuple(
        replace(column, sentences=moved)
        if isinstance(column, Worded)
        and column.sentences
        and column.sentences.checksum == moved.checksum
        else column
        for column in columns
    )


@dataclass(frozen=True)
class Text(Worded):
    kind = option = "text"
    stored_as = "text column"

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        n_values, uniqueness = _variety(cells)
        if n_values <= 5 or (n_values <= 20 and uniqueness <= 0.5):
            return None
        words = _sample_words(cells)
        lengths = np.array([len(found) for found in words])
        are_phrases = n_values >= FEWEST_IDS and np.mean(lengths > 1) >= 0.5
        recombines = n_values > 50 and len(set().union(*words)) < len(words) / 2
        is_text = lengths.mean() >= 4 or (are_phrases and (uniqueness > 0.5 or recombines))
        return cls.assume(name, cells) if is_text else None

    @classmethod
    def assume(cls, name: str, cells: Cells, case: str | None = None) -> Finding:
        return cls(name, "free text").examine(cells)

    def parse(self, cells: Cells) -> Parsed:
        text = trim(cells.text)
        blank = cells.is_mark(pc.utf8_slice_codeunits(text, 0, 64), MISSING_MARKS)
        return Parsed(pc.if_else(blank, None, text), blank, np.zeros(len(text), bool))

    def to_array(self, parsed: Parsed) -> Any:
        return pd.array(parsed.values, dtype="str")

    def fit(self, parsed: Parsed) -> Self:
        return replace(self, words=WordSpace.fit(parsed.values))

    @property
    def outputs(self) -> list[int]:
        return [EMBEDDED] * (self._width or bool(self.sentences))

    def encode(self, parsed: Parsed) -> np.ndarray:
        """If the texts share no word, the matrix says only which are filled."""
        return self._embed(parsed.values) if self._width else 1.0 - parsed.blank[:, None]

    def texts(self, parsed: Parsed) -> pa.Array:
        return parsed.values


@dataclass(frozen=True)
class Phrase(Worded, Category):
    """Such as merchants' names: each is a category, and its words link it to others."""

    kind, option = "text", ""
    stored_as = "phrase column"
    odd_fate = "are known by their words alone"

    @classmethod
    def recognize(cls, name: str, cells: Cells, case: str | None) -> Finding | None:
        n_values, uniqueness = _variety(cells)
        if n_values <= 12 or uniqueness > 0.5:
            return None
        sample = _sample_words(cells)
        lengths = np.array([sum(map(bool, map(_LETTERS.search, words))) for words in sample])
        if np.mean(lengths > 1) < 0.5 or lengths.mean() > 6:
            return None
        found = cls.assume(name, cells, case)
        found.column = replace(found.column, reason=f"{n_values:,} phrases, each also a category")
        return found

    def fit(self, parsed: Parsed) -> Self:
        return replace(self, words=WordSpace.fit(_phrases(parsed)[1]))

    @property
    def outputs(self) -> list[int]:
        return super().outputs + [EMBEDDED] * self._width

    def encode(self, parsed: Parsed) -> np.ndarray:
        rows, phrases = _phrases(parsed)
        points = self._embed(phrases)[rows]
        return np.hstack([super().encode(parsed), points]) if self.levels else points

    def texts(self, parsed: Parsed) -> pa.Array:
        rows, phrases = _phrases(parsed)
        return phrases.take(np.arange(len(phrases))[rows])


def _phrases(parsed: Parsed) -> tuple[np.ndarray, pa.Array]:
    assert isinstance(parsed, Codes)
    rows, phrases = parsed.cells.distinct
    return rows, pc.if_else(parsed.cells.is_filled, phrases, None)


def _variety(cells: Cells) -> tuple[int, float]:
    """How many values there are, and per filled cell. An ordered column is never text."""
    counts = cells.counts[cells.is_filled]
    return 0 if cells.is_ordered else len(counts), len(counts) / max(counts.sum(), 1)


def _sample_words(cells: Cells) -> list[list[str]]:
    filled = np.flatnonzero(cells.is_filled)
    sample = cells.distinct[1].take(filled[spread(len(filled), 300)]).to_pylist()
    return [_WORD.findall(value[:400]) for value in sample]
