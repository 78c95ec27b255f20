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
    assert terms_of("PRINTERS printing: Straße １２３４５６") == [
        "print",
        "print",
        "stras",
        "123456",
    ]
    assert terms_of("हिंदी भाषा 👍") == ["हिंदी", "भाषा", "👍"]


def test_a_term_of_one_text_is_not_stored():
    texts = pa.array(["ask Zelda now", "ask Zelda now", "ask again", "not now", None])
    assert WordSpace.fit(texts).terms == ("ask", "now")
    assert WordSpace.fit(pa.array(["one", "two"])).embed(texts).shape == (5, 0)


def test_embedding_is_repeatable_and_row_by_row():
    texts, _ = corpus("abcdefgh", 5, " ", n=60)
    space = WordSpace.fit(texts)
    points = space.embed(texts)
    np.testing.assert_array_equal(WordSpace.fit(texts).embed(texts[::-1]), points[::-1])
    np.testing.assert_array_equal(space.embed(texts[7:8]), points[7:8])
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1)
    assert not space.embed(pa.array(["zzz", "", None])).any()
