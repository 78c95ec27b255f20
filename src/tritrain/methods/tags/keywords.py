"""Single words that set off a tag: those that its labels point to, and those like its name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from scipy.special import betaln, expit, gammaln

from tritrain.columns.digests import digest
from tritrain.columns.kinds.text import Worded
from tritrain.columns.words import terms_of
from tritrain.features.rows import Rows
from tritrain.features.views import column_texts, viewed_columns
from tritrain.methods.tags.task import TagTask
from tritrain.methods.trio.text.member import unit
from tritrain.methods.trio.text.pool import Pool

_LOG_ODDS = -4.5  # That a term is a keyword of a tag, before any label.
_FOR_NAME = 9.0  # What the tag's own name adds to those.
_HITS, _MISSES = 3.0, 0.7  # A keyword's rows have the tag at a rate with this beta prior.
_UNRELATED = 0.3  # Words of different meanings are up to this alike.
_SHARING = 0.5
_MOST_WORDS, _READ_CHARACTERS = 1500, 1000


@dataclass(frozen=True, eq=False)
class Keywords:
    """Each term of a row may set off a tag by itself (a noisy OR). `rates` are by term and tag."""

    rates: np.ndarray
    weights: np.ndarray

    def __call__(self, terms: Any) -> np.ndarray:
        return self.weights * chance_of_any(present(terms) @ self.rates)


def chance_of_any(rates: np.ndarray) -> np.ndarray:
    return -np.expm1(-rates)


def present(terms: Any) -> sparse.csr_array:
    ones = np.ones(len(terms.data), np.float32)
    return sparse.csr_array((ones, terms.indices, terms.indptr), terms.shape)


def learn_rates(
    task: TagTask, terms: Any, likeness: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The rates from the labeled rows' `terms`, and each tested row's sum of them without it.

    A term is either a keyword, or its rows have the tag as often as any.
    """
    has_term, n = present(terms), len(task.has)
    hits = (has_term.T @ task.has.astype(np.float32)).astype(int)
    counts = np.bincount(has_term.indices, minlength=terms.shape[1])[:, None]
    prior = np.zeros(hits.shape) + _LOG_ODDS + (0 if likeness is None else _FOR_NAME * likeness**2)
    usual = (task.has.sum(axis=0) + 0.5) / (n + 1)
    of_hits, of_misses, of_both = gammaln(
        np.arange(n + 1) + np.c_[[_HITS, _MISSES, _HITS + _MISSES]]
    )

    def rates(hits: np.ndarray, counts: np.ndarray, prior: np.ndarray) -> np.ndarray:
        misses = counts - hits
        if_keyword = of_hits[hits] + of_misses[misses] - of_both[counts] - betaln(_HITS, _MISSES)
        if_not = hits * np.log(usual) + misses * np.log1p(-usual)
        precision = (hits + _HITS) / (counts + _HITS + _MISSES)
        return -np.log1p(-expit(prior + if_keyword - if_not) * precision).astype(np.float32)

    held_out = np.zeros((task.n_tested, task.n_tags))
    for row in range(0, task.n_tested, 100):  # A long text has hundreds of terms, for each tag.
        part = has_term[row : min(row + 100, task.n_tested)]
        own, found = task.has[row + part.tocoo().row], part.indices
        each = rates(hits[found] - own, counts[found] - 1, prior[found])
        by_row = part.data, np.arange(part.nnz), part.indptr
        held_out[row : row + 100] = sparse.csr_array(by_row, (part.shape[0], part.nnz)) @ each
    return rates(hits, counts, prior), held_out


def name_rates(likeness: np.ndarray) -> np.ndarray:
    """A word that is in several tags' names counts less for each."""
    closeness = (np.maximum(likeness - _UNRELATED, 0) / (1 - _UNRELATED)) ** 2
    closeness /= np.maximum(closeness.sum(axis=1, keepdims=True), 1) ** _SHARING
    return -np.log1p(-0.9 * closeness).astype(np.float32)


def name_likeness(rows: Rows, pool: Pool, phrases: tuple[str, ...]) -> np.ndarray | None:
    """By term and tag, from 0 to 1: how like the term is to the nearest word of the tag's name.

    Without a sentence encoder, only the name's own terms are like it.
    """
    column = viewed_columns(rows)[pool.column]
    if not isinstance(column, Worded) or not (space := column.words) or not space.width:
        return None

    def build() -> np.ndarray:
        places = {term: place for place, term in enumerate(space.terms)}

        def place_of(term: str) -> int:
            return places.get(digest(space.key, term), -1)

        likeness = np.zeros((len(places) + 1, len(phrases)))  # The last row is the unknown terms'.
        if not column.sentences:
            for tag, phrase in enumerate(phrases):
                likeness[list(map(place_of, terms_of(phrase))), tag] = 1
            return likeness[:-1]
        # The commonest terms come first.
        known = sorted((place_of(word), word) for word in _words(rows.take(pool.index), pool))
        known = [each for each in known if each[0] >= 0][:_MOST_WORDS]
        if len(known) < 2:
            return likeness[:-1]
        vectors = column.sentences.encode(pa.array([word for _, word in known]))
        center = vectors.mean(axis=0)
        vectors = unit(vectors - center)
        for tag, phrase in enumerate(phrases):
            parts = [each for word in phrase.replace("-", " ").split() for each in _whole(word)]
            named = unit(column.sentences.encode(pa.array(parts, pa.string())) - center)
            likeness[[place for place, _ in known], tag] = (vectors @ named.T).max(1, initial=0)
        return np.minimum(likeness[:-1], 1)

    return rows.cached(("like names", pool.column, phrases), build)


def _words(rows: Rows, pool: Pool) -> set[str]:
    texts = pc.utf8_slice_codeunits(column_texts(rows, pool.column), 0, _READ_CHARACTERS)
    pieces = pc.utf8_split_whitespace(texts).flatten().unique().to_pylist()
    return {word for piece in pieces for word in _whole(piece)}


def _whole(piece: str) -> list[str]:
    """A piece's terms, without the stem that comes before a long word."""
    terms = terms_of(piece)
    return [t for t, after in zip(terms, [*terms[1:], ""], strict=False) if after[:5] != t]
