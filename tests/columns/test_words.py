import re

import numpy as np
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

from tritrain.columns.words import WordSpace, terms_of


def corpus(alphabet, letters, joiner, n=300):
    """Texts on two topics, each with its own 60 words among 60 that both use."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list(alphabet), letters)) for _ in range(180)])
    topic = np.arange(n) % 2
    picks = np.hstack(
        [rng.integers(0, 60, (n, 5)) + 60 * topic[:, None], rng.integers(120, 180, (n, 4))]
    )
    return pa.array([joiner.join(row) for row in words[picks]]), topic


@pytest.mark.parametrize(
    ("alphabet", "letters", "joiner"),
    [
        ("abcdefghijklmnop", 6, " "),
        ("абвгдежзиклмн", 6, ", "),
        ([chr(0x4E00 + i) for i in range(2000)], 2, ""),
    ],
)
def test_unlabeled_texts_link_the_words_of_a_topic(alphabet, letters, joiner):
    texts, topic = corpus(alphabet, letters, joiner)
    points = WordSpace.fit(texts).embed(texts)
    # Six texts hold under a quarter of the topics' words.
    assert LogisticRegression().fit(points[:6], topic[:6]).score(points, topic) > 0.9


def test_terms():
    assert terms_of("PRINTERS Straße １２３") == ["print", "printers", "stras", "strasse", "123"]
    assert terms_of("PRINTERS Straße :)", "stems") == ["print", "stras"]
    faces = {":)": [":)"], "ok:-(((": ["ok", ":("], ":D": [":d"], "<3": ["<3"], "a:do": ["a", "do"]}
    assert {piece: terms_of(piece) for piece in faces} == faces
    assert terms_of("हिंदी भाषा 👍") == ["हिंदी", "भाषा", "👍"]


def test_a_term_of_one_text_is_not_stored():
    texts = pa.array(["ask Zelda now", "ask Zelda now", "ask again", "not now", None])
    weights = WordSpace.fit(texts).tfidf(pa.array(["so ask", "so now", "Zelda", "again"]))
    assert weights.toarray().tolist() == [[0, 1, 0], [0, 0, 1], [0] * 3, [0] * 3]
    assert WordSpace.fit(pa.array(["one", "two"])).embed(texts).shape == (5, 0)


@pytest.mark.parametrize("pair", [("internet", "interest"), (":)", ":(")])
def test_texts_that_differ_in_one_term_are_told_apart(pair):
    texts, _ = corpus("abcdefgh", 4, " ")
    which = np.random.default_rng(1).integers(2, size=len(texts))
    texts = pa.array([f"{text} {pair[i]}" for text, i in zip(texts, which, strict=True)])
    points = WordSpace.fit(texts).embed(texts)
    model = LogisticRegression(C=100).fit(points[:150], which[:150])
    assert model.score(points[150:], which[150:]) > 0.95


def test_no_part_of_an_address_or_a_long_number_becomes_a_term():
    private = "zelda.k@hyrule.org (415) 555-0132 078-05-1120 4111 1111 1111 1111 +44 20 7946 0958"
    space = WordSpace.fit(pa.array([f"{verb} {private} by 2024" for verb in "abc"] + ["no"]))
    parts = re.findall(r"\w+", private)
    assert space.tfidf(pa.array(parts)).nnz == 0
    assert space.tfidf(pa.array(["by 2024", "a@example.com"])).count_nonzero(1).tolist() == [
        2,
        1,
    ]


def test_embedding_is_repeatable_and_row_by_row():
    texts, _ = corpus("abcdefgh", 5, " ", n=60)
    space = WordSpace.fit(texts)
    points = space.embed(texts)
    np.testing.assert_array_equal(WordSpace.fit(texts).embed(texts[::-1]), points[::-1])
    np.testing.assert_array_equal(space.embed(texts[7:8]), points[7:8])
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1)
    assert not space.embed(pa.array(["zzz", "", None])).any()


def test_the_first_word_is_also_a_term_of_its_own():
    texts = pa.array(["who came by", "who left by", "ask who came", "ask who left"])
    opening, inside = WordSpace.fit(texts).tfidf(pa.array([" Who came", "came who"])).toarray()
    assert np.count_nonzero(opening) == np.count_nonzero(inside) + 1 == 3


def test_what_was_counted_before_changes_no_count(monkeypatch):
    texts = pa.array(["red fox runs", "red hen runs", None, "blue fox", "blue hen " + "x" * 50])
    expected = WordSpace.fit(texts).tfidf(texts).toarray()
    monkeypatch.setattr("tritrain.columns.words._MOST_REMEMBERED", 2)
    space = WordSpace.fit(texts)
    for rows in [0, 1], [0, 1], [1, 0], [2, 3], [3, 4], [0, 1, 2, 3, 4]:
        np.testing.assert_array_equal(space.tfidf(texts.take(rows)).toarray(), expected[rows])
