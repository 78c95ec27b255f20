"""Free text in any script, as a few numbers: TF-IDF of its words, reduced by SVD."""

import re
import threading
import unicodedata
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from tritrain.columns.digests import digest, make_key
from tritrain.columns.identifiers import without_identifiers
from tritrain.learners.linear.axes import leading_axes
from tritrain.tables.cells import join, spread

# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"

_FITTED_TEXTS = 10_000
_FITTED_BYTES = 8_000_000
_READ_CHARACTERS = 10_000
_MOST_TERMS = 20_000
_MOST_COMPONENTS = 100
_MOST_COMMON = 8
_COMMON_SHARE = 0.1  # Of a text's length: enough for a tree, and too little to blur the topics.
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 250_000, 40
_BLOCK_ROWS = 20_000
_STEM_LETTERS = 5  # A word's first letters join its inflections, in any language.
_RARITY_POWER = 1.5  # Above the usual 1: a few labels cannot teach which words are filler.
_OPENING = "\x02"  # Marks a second copy of the first word.
_RUN = re.compile(rf"([{UNSPACED}]+)|([^\s{UNSPACED}]+)")
_EMOTICON = re.compile(r"(?:[:;=]['’]?-?(?:[()]+|[dp/|*](?![\w/*]))|<3+|\^_*\^|-_+-)(?=[.,!?]*$)")


@dataclass(frozen=True, eq=False)
class WordSpace:
    """The terms that several texts share, their weights, and the main axes of their use."""

    key: str
    terms: tuple[str, ...]  # As digests.
    weights: np.ndarray
    axes: np.ndarray  # One row for each term.
    cut: Literal["words", "stems"] = "words"  # Version 1 of the model file knew only stems.

    @classmethod
    def fit(cls, texts: pa.Array) -> Self:
        texts = texts.drop_null()
        most = min(_FITTED_TEXTS, max(_FITTED_BYTES * len(texts) // (texts.nbytes + 1), 1000))
        texts = texts.take(spread(len(texts), most)).unique()
        index: dict[str, int] = {}
        pieces: dict[str, list[str]] = {}

        def find(piece: str) -> bytes:
            pieces[piece] = terms = terms_of(piece)
            return _packed([index.setdefault(term, len(index)) for term in terms])

        counts = _count_terms(texts, "words", find)
        counts.resize(len(texts), len(index))
        n_texts = np.bincount(counts.indices, minlength=len(index))
        found = list(index)
        # A term of a single text links it to no other, and may well be someone's name.
        shared = sorted(np.flatnonzero(n_texts > 1), key=lambda i: (-n_texts[i], found[i]))
        kept = np.array(shared[:_MOST_TERMS], np.intp)
        if not len(kept):
            return cls("", (), np.zeros(0), np.zeros((0, 0), np.float32))
        weights = np.log((1 + len(texts)) / n_texts[kept]) ** _RARITY_POWER
        matrix = _weigh(counts[:, kept], weights)
        # Short texts such as names get few axes, or they would drown the other columns.
        width = min(_MOST_COMPONENTS, int(3 * matrix.nnz / len(texts)) + 2, *matrix.shape)
        sizes, axes = leading_axes(matrix, width, n_passes=3)
        # The main topics count most. The first axis is what all texts share, and gets no extra.
        axes *= np.minimum(sizes, sizes[:2].min() or sizes[0])[:, None]
        common = np.flatnonzero(np.abs(n_texts[kept] / len(texts) - 0.5) <= 0.3)[:_MOST_COMMON]
        axes = np.vstack([axes, _own_axes(matrix, axes, common)])
        key = make_key(found[i] for i in kept)
        terms = tuple(digest(key, found[i]) for i in kept)
        space = cls(key, terms, weights, np.ascontiguousarray(axes.T))
        _counter(space).remember([found[i] for i in kept], pieces)
        return space

    @property
    def width(self) -> int:
        return self.axes.shape[1]

    def check(self) -> None:
        n_terms = len(self.terms)
        if not self.weights.shape == self.axes.shape[:-1] == (n_terms,) == (len(self._index),):
            raise ValueError("a text's terms, weights and axes do not fit together")

    def tfidf(self, texts: pa.Array, rarity: float = 1.0) -> sparse.csr_array:
        """Each text's weight for each term, as a row of length 1 or of zeros.

        With a lower `rarity`, rare terms stand out less.
        """
        return _weigh(_counter(self).count(texts), self.weights**rarity)

    def embed(self, texts: pa.Array) -> np.ndarray:
        """A row of length 1 for each text, or of zeros if it has no known term."""
        points = np.zeros((len(texts), self.width))
        for start in range(0, len(texts) if self.width else 0, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            points[block] = self.tfidf(texts[block]) @ self.axes
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return np.divide(points, lengths, out=points, where=lengths > 0)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}


def _own_axes(matrix: sparse.csr_array, axes: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """An axis for each of these terms, which are too common to weigh much in the SVD."""
    own = np.zeros((len(terms), matrix.shape[1]), axes.dtype)
    usual_length = np.linalg.norm(matrix @ axes.T, axis=1).mean()
    for axis, term in zip(own, terms, strict=True):
        axis[term] = _COMMON_SHARE * usual_length / matrix.data[matrix.indices == term].mean()
    return own


class _Separators(dict[int, str]):
    """For `str.translate`: punctuation becomes a space, and a symbol a word of its own."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        # Marks count as letters: \w would cut Hindi and Thai words apart at their vowels.
        kept = f" {character} " if category in ("So", "Sc") else " "
        self[code] = character if category[0] in "LMN" else kept
        return self[code]


_SEPARATORS = _Separators()


def terms_of(piece: str, cut: str = "words") -> list[str]:
    """Words, their stems, and a final emoticon. In unspaced scripts, characters and their pairs.

    >>> terms_of("Don't overpay $5, 很好吃 :-)")
    ['don', 't', 'overp', 'overpay', '$', '5', '很', '好', '吃', '很好', '好吃', ':)']
    """
    faces = []
    if piece.startswith(_OPENING) and cut == "words":
        return [_OPENING + term for term in terms_of(piece.lstrip(_OPENING))[:1]]
    if piece.isascii() and piece.isalpha():
        runs = [("", piece.lower())]
    else:
        piece = unicodedata.normalize("NFKC", piece).casefold()
        if cut == "words" and (face := _EMOTICON.search(piece)):
            faces = ["".join(dict.fromkeys(face[0].replace("-", "")))]  # :-))) is :)
            piece = piece[: face.start()]
        runs = _RUN.findall(piece.translate(_SEPARATORS))
    terms: list[str] = []
    for unspaced, word in runs:
        if unspaced:
            terms += [*unspaced, *map(str.__add__, unspaced, unspaced[1:])]
        elif word.isdigit() or len(word) <= _STEM_LETTERS:
            terms.append(word)
        else:
            terms += [word[:_STEM_LETTERS], word] if cut == "words" else [word[:_STEM_LETTERS]]
    return terms + faces


class _Memo(dict[str, bytes]):
    """A function's results for short strings. Looking one up runs no Python."""

    def __init__(self, function: Callable[[str], bytes]) -> None:
        self.function = function

    def __missing__(self, text: str) -> bytes:
        found = self.function(text)
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(text) <= _LONGEST_REMEMBERED:
            self[text] = found
        return found


class _Counter:
    """Counts a space's terms. Each view of a block of texts asks for the same counts."""

    def __init__(self, space: WordSpace) -> None:
        self._space, self._latest = space, threading.local()
        self._terms, self._pieces = _Memo(self._find_term), _Memo(self._find_piece)

    def count(self, texts: pa.Array) -> sparse.csr_array:
        latest = self._latest
        if not hasattr(latest, "texts") or not texts.equals(latest.texts):
            counts = _count_terms(texts.fill_null(""), self._space.cut, self._pieces.__getitem__)
            counts.resize(len(texts), len(self._space.terms))
            latest.texts, latest.counts = texts, counts
        return latest.counts

    def remember(self, terms: list[str], pieces: dict[str, list[str]]) -> None:
        """What a fit knows in the clear, which spares cutting its pieces again, and all digests."""
        places = {term: _packed([place]) for place, term in enumerate(terms)}
        self._terms = _Memo(lambda term: places.get(term, b""))
        for piece, own in islice(pieces.items(), _MOST_REMEMBERED):
            if len(piece) <= _LONGEST_REMEMBERED:
                self._pieces[piece] = b"".join([places[term] for term in own if term in places])

    def _find_piece(self, piece: str) -> bytes:
        return b"".join(map(self._terms.__getitem__, terms_of(piece, self._space.cut)))

    def _find_term(self, term: str) -> bytes:
        place = self._space._index.get(digest(self._space.key, term))
        return b"" if place is None else _packed([place])


_counter = lru_cache(16)(_Counter)  # Apart from the space, so that no text is pickled with it.


def _packed(places: Iterable[int]) -> bytes:
    """Bytes join far faster than lists of numbers do."""
    return array("i", places).tobytes()


def _count_terms(texts: pa.Array, cut: str, find: Callable[[str], bytes]) -> sparse.csr_array:
    """How often each text has each term, given the columns of the terms in a piece of text."""
    texts = pc.utf8_slice_codeunits(texts.cast(pa.large_string()), 0, _READ_CHARACTERS)
    if cut == "words":  # How a text opens says much about its kind: who, please, fwd.
        texts = pc.utf8_ltrim_whitespace(without_identifiers(texts))
        first = pc.list_element(pc.utf8_split_whitespace(texts, max_splits=1), 0)
        texts = join(_OPENING, first, " ", texts)
    # Arrow cuts at spaces, so that Python sees each distinct piece only once.
    pieces = pc.utf8_split_whitespace(texts)
    distinct = pieces.flatten().dictionary_encode()
    found = list(map(find, distinct.dictionary.to_numpy(zero_copy_only=False).tolist()))
    places = np.frombuffer(b"".join(found), np.intc)
    ends = np.cumsum(np.fromiter(map(len, [b"", *found]), int)) // places.itemsize
    has_piece = _ones(distinct.indices.to_numpy(), pieces.offsets.to_numpy(), len(found))
    return has_piece @ _ones(places, ends, places.max(initial=0) + 1)


def _ones(places: np.ndarray, ends: np.ndarray, width: int) -> sparse.csr_array:
    ones = np.ones(len(places), np.float32)
    return sparse.csr_array((ones, places, ends), shape=(len(ends) - 1, width))


def _weigh(counts: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """TF-IDF with damped counts, each row of length 1."""
    counts.sort_indices()  # Sums then run in one order, whatever the other rows are.
    values = (1 + np.log(counts.data, dtype=np.float64)) * weights[counts.indices]
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return sparse.csr_array(
        (values.astype(np.float32), counts.indices, counts.indptr), counts.shape
    )
