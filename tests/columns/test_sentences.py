"""The sentence encoder: its vectors, its cache, its files and the choice of one."""

import json
import logging
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import onnx
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tritrain.columns import ColumnOptions
from tritrain.columns.inference import infer_and_parse
from tritrain.columns.sentences import cache, encoder
from tritrain.columns.sentences.encoder import SentenceEncoder
from tritrain.columns.sentences.files import ENGLISH, MULTILINGUAL
from tritrain.columns.sentences.language import is_english
from tritrain.errors import InputError

TEXTS = ["frba kaz", "toba", None, "anba kez kiz", "frba kaz"]


def encode(name, texts=TEXTS):
    return SentenceEncoder.named(name).encode(pa.array(texts, pa.string()))


def token_vectors(folder):
    table = onnx.numpy_helper.to_array(onnx.load(f"{folder}/onnx/model.onnx").graph.initializer[0])
    vocabulary = json.loads(Path(folder, "tokenizer.json").read_text())["model"]["vocab"]
    return {word: table[place] for word, place in vocabulary.items()}


def unit(vector):
    return vector / np.linalg.norm(vector)


def cache_file():
    return Path(os.environ["TRITRAIN_CACHE"], "vectors.sqlite")


def test_a_vector_is_the_mean_of_its_tokens_and_a_blank_is_zero(tiny_encoder):
    tokens, vectors = token_vectors(tiny_encoder), encode(tiny_encoder)
    assert_allclose(vectors[0], unit(tokens["frba"] + tokens["kaz"]), atol=1e-3)
    assert_allclose(vectors[1], unit(tokens["toba"]), atol=1e-3)
    assert not vectors[2].any()
    assert encode(tiny_encoder, []).shape == encode(tiny_encoder, [None])[:0].shape == (0, 24)


def test_a_folder_may_ask_for_the_first_token(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder, tmp_path / "first")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_cls_token": true}')
    assert_allclose(encode(folder)[0], unit(token_vectors(folder)["frba"]), atol=1e-3)


def test_each_text_is_encoded_once_and_a_warm_cache_changes_nothing(tiny_encoder, encoded):
    cold = encode(tiny_encoder)
    encoder._remembered.clear()  # As in a new run.
    assert_array_equal(encode(tiny_encoder), cold)
    assert sorted(encoded) == ["a", "anba kez kiz", "frba kaz", "toba"]


def test_encoders_do_not_share_vectors(tiny_encoder, other_encoder):
    assert abs(encode(tiny_encoder)[0] @ encode(other_encoder)[0]) < 0.7


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_cache_is_private_and_holds_no_text(tiny_encoder, encoded):
    encode(tiny_encoder)
    assert cache_file().stat().st_mode & 0o777 == 0o600
    assert cache_file().parent.stat().st_mode & 0o777 == 0o700
    assert b"frba" not in cache_file().read_bytes()


def test_the_cache_drops_its_oldest_vectors(encoded, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 200_000)
    keys = [n.to_bytes(16) for n in range(3000)]
    for start in range(0, 3000, 20):
        cache.write(dict.fromkeys(keys[start : start + 20], bytes(768)))
    assert cache_file().stat().st_size < 1.5 * 200_000
    assert list(cache.read([keys[0], keys[-1]])) == [keys[-1]]


@pytest.mark.parametrize("fault", ["damaged", "no folder"])
def test_a_cache_that_cannot_be_used_changes_nothing(fault, tiny_encoder, encoded, monkeypatch):
    expected = encode(tiny_encoder)
    encoder._remembered.clear()
    cache_file().write_bytes(b"not a database" * 100)
    if fault == "no folder":
        monkeypatch.setenv("TRITRAIN_CACHE", str(cache_file() / "below a file"))
    assert_array_equal(encode(tiny_encoder), expected)
    assert cache_file().exists() == (fault == "damaged")


def test_runs_at_once_share_the_cache(encoded):
    code = (
        f"import runpy, sys; write = runpy.run_path({cache.__file__!r})['write']\n"
        "for n in range(40): write({f'{sys.argv[1]} {n}'.encode(): bytes(48)})"
    )
    runs = [subprocess.Popen([sys.executable, "-c", code, name]) for name in "abc"]
    assert [run.wait() for run in runs] == [0, 0, 0]
    with closing(sqlite3.connect(cache_file())) as database:
        assert database.execute("SELECT count(*) FROM vectors").fetchone() == (120,)


def test_a_folder_that_is_no_encoder_is_named(tiny_encoder, tmp_path):
    with pytest.raises(InputError, match=r"needs onnx/model\.onnx"):
        SentenceEncoder.named(tmp_path)
    with pytest.raises(InputError, match="neither a folder nor"):
        SentenceEncoder.named(tmp_path / "not" / "there")
    folder = shutil.copytree(tiny_encoder, tmp_path / "cut")
    (folder / "onnx" / "model.onnx").write_bytes(b"half a file")
    with pytest.raises(InputError, match="does not run as a sentence encoder"):
        SentenceEncoder.named(folder)


@pytest.fixture
def hub(tiny_encoder, tmp_path, monkeypatch):
    """Stands in for the hub's client, and serves the tiny encoder under any name."""
    state = SimpleNamespace(asked=[], fetched={}, is_up=True)

    def model_info(name, **_):
        state.asked.append(name)
        if not state.is_up:
            raise OSError("no route")
        files = ("tokenizer.json", "onnx/model.onnx", "pytorch_model.bin")
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=f, size=6e6) for f in files])

    def download(name, file, tqdm_class, **_):
        with tqdm_class(total=6, disable=True) as bar:
            bar.update(2)
            bar.update(4)
        state.fetched[name, file] = f"{tiny_encoder}/{file}"

    monkeypatch.setattr(huggingface_hub, "model_info", model_info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *a: state.fetched.get(a))
    monkeypatch.delenv("TRITRAIN_ENCODER")
    encoder._default.cache_clear()
    yield state
    encoder._default.cache_clear()


def read(table, **options):
    schema, _, notes = infer_and_parse(table, None, None, ColumnOptions(**options))
    return schema.columns[0].sentences, notes


def test_the_first_use_says_what_it_downloads(hub, topic_texts, caplog):
    with caplog.at_level(logging.INFO, "tritrain"):
        found, _ = read(topic_texts(60)[0])
        assert SentenceEncoder.named("all-MiniLM-L6-v2") == found
    assert hub.asked == [found.name] == [ENGLISH]
    message, *_, last = caplog.messages
    assert last == "Downloading the sentence encoder: 6 of 6"
    assert f"{ENGLISH} (12 MB)" in message
    assert len(hub.fetched) == 2


def test_another_language_gets_the_multilingual_model(hub, topic_texts):
    assert read("das ist nicht " + topic_texts(60)[0])[0].name == MULTILINGUAL


def test_without_a_network_the_default_falls_back_to_words(hub, topic_texts):
    hub.is_up, table = False, topic_texts(60)[0]
    found, notes = read(table.assign(more=table.text + " kaz"))
    assert found is None
    assert hub.asked == [ENGLISH]
    (note,) = notes
    assert "words alone" in note
    assert "no route" in note
    with pytest.raises(InputError, match="could not be downloaded"):
        read(table, encoder="someone/model")


def test_nothing_is_asked_for_words_or_for_a_table_without_text(hub, topic_texts):
    table = topic_texts(60)[0]
    assert read(table, encoder="words") == (None, [])
    infer_and_parse(table.assign(text=np.arange(60) % 7), None, None, ColumnOptions())
    assert hub.asked == []


def test_a_saved_model_cannot_start_a_download_of_its_choice(hub):
    with pytest.raises(InputError, match="not on this machine"):
        SentenceEncoder("someone/model", "0" * 64, 24).encode(pa.array(["kaz"]))
    assert hub.asked == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My card has not arrived", True),
        ("Magento Product Details Image Size", True),
        ("van der Berg, Mr. Anton is the owner of the café", True),
        ("AMZN MKTP US*2K4", True),
        ("Meine Karte ist weg", False),
        ("No puedo pagar con mi tarjeta", False),
        ("Kartu saya tidak bisa dipakai", False),
        ("Карта не пришла", False),
        ("蓝筹引发个股下跌", False),
    ],
)
def test_languages(text, expected):
    assert is_english([text]) == expected


def test_the_real_encoder_knows_meaning_and_ignores_the_batch(real_encoder, encoded, monkeypatch):
    texts = ["I want my money back", "Please refund me", "I want my password back", "x " * 5000]
    together = encode(real_encoder, texts)
    assert together[0] @ together[1] > together[1] @ together[2] + 0.15
    monkeypatch.setenv("TRITRAIN_CACHE", os.environ["TRITRAIN_CACHE"] + "2")
    encoder._remembered.clear()
    assert_array_equal([encode(real_encoder, [text])[0] for text in texts], together)
