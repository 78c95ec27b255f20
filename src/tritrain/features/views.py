"""The views of a column of text or of vectors. Each is made only for the rows that ask for it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from tritrain.columns.kinds import Column, Text, Vector
from tritrain.columns.kinds.text import Worded
from tritrain.columns.sentences.encoder import SentenceEncoder
from tritrain.features.frame import FrameEncoder
from tritrain.features.rows import Rows
from tritrain.learners.linear.axes import principal_axes
from tritrain.tables.cells import Cells

# A text's sentence vector, or a vector column's own. The main axes of its words. Its TF-IDF.
MEANING, TOPICS, TERMS = "meaning", "topics", "terms"

SAMPLE_ROWS = 2_000

SHORTEST_EMBEDDING = 16  # A shorter vector is read as so many numbers.
_RARITY = 0.45  # Of the weight that it has in the topics. Labels can tell which words matter.
_MEANING_AXES = 48


def fixed_sample(n_rows: int) -> np.ndarray:
    """The places of the rows that a column's structure is learned from."""
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:SAMPLE_ROWS])


def viewed_columns(rows: Rows) -> dict[int, Column]:
    """The columns that have views, by their original positions."""
    if not isinstance(rows.encoder, FrameEncoder):
        return {}
    return {
        rows.encoder.names.index(column.name): column
        for column in rows.encoder.columns
        if (isinstance(column, Vector) and column.length >= SHORTEST_EMBEDDING)
        or (isinstance(column, Worded) and column.words and column.words.width)
        or (isinstance(column, Worded) and column.sentences)
    }


def plain_columns(rows: Rows) -> np.ndarray:
    """The positions of all but free text and embeddings. If those are all, of the embeddings."""
    viewed, every = viewed_columns(rows), np.unique(rows.source)
    texts = [place for place, column in viewed.items() if isinstance(column, Text)]
    vectors = [place for place, column in viewed.items() if isinstance(column, Vector)]
    plain = np.setdiff1d(every, texts + vectors)
    return plain if len(plain) else np.array(vectors, int)


def sentence_encoder(rows: Rows, position: int) -> SentenceEncoder | None:
    column = viewed_columns(rows)[position]
    return column.sentences if isinstance(column, Worded) else None


def meaning_columns(rows: Rows) -> list[int]:
    """The positions of the columns that a sentence encoder reads."""
    return [position for position in viewed_columns(rows) if sentence_encoder(rows, position)]


def dense_views(rows: Rows, position: int) -> list[str]:
    column = viewed_columns(rows)[position]
    if not isinstance(column, Worded):
        return [MEANING]
    return [MEANING] * bool(column.sentences) + [TOPICS] * bool(column.words and column.words.width)


def column_view(rows: Rows, position: int, name: str) -> Any:
    """A matrix with NaN for a blank cell. That of the terms is sparse, or None without any."""
    column = viewed_columns(rows)[position]
    if isinstance(column, Worded) and name == TERMS:
        if not (words := column.words) or not words.width:
            return None
        return rows.cached(
            (position, name), lambda: words.tfidf(column_texts(rows, position), _RARITY)
        )
    if name == TERMS:
        return None
    if isinstance(column, Worded) and column.sentences and name == MEANING:
        points = column.sentences.encode(column_texts(rows, position)).astype(float)
    else:
        points = rows.matrix[:, rows.embedded & (rows.source == position)]
    if isinstance(column, Worded):
        points[~points.any(axis=1)] = np.nan
    return points


def with_meaning_in_matrix(rows: Rows) -> Rows:
    """For methods that read only the matrix: each text gains the main axes of its meaning."""

    def build() -> Rows:
        assert isinstance(rows.encoder, FrameEncoder)
        sample, changed = rows.take(fixed_sample(len(rows))), {}
        for position in meaning_columns(rows):
            points = np.nan_to_num(column_view(sample, position, MEANING))
            axes = principal_axes(points - points.mean(axis=0), _MEANING_AXES)[1]
            column = viewed_columns(rows)[position]
            assert isinstance(column, Worded)
            changed[column.name] = replace(column, meaning_axes=axes)
        columns = tuple(changed.get(column.name, column) for column in rows.encoder.columns)
        return Rows.encode(rows.original, replace(rows.encoder, columns=columns))

    return rows.cached("with meaning", build) if meaning_columns(rows) else rows


def column_texts(rows: Rows, position: int) -> pa.Array:
    column = viewed_columns(rows)[position]
    assert isinstance(column, Worded)
    return rows.cached(
        (position, "texts"),
        lambda: column.texts(column.parse(Cells(rows.original.iloc[:, position]))),
    )
