import json
import os
import shlex
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from tritrain.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """No test reads text by its meaning unless it asks to, or touches the user's own cache."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    os.environ.update(TRITRAIN_ENCODER="words", TRITRAIN_CACHE=folder.name)


# Words that the tiny encoder knows to be alike. The first of each is also a class's name.
TOPICS = {
    topic: [topic, *(f"{topic[:2]}{a}{b}" for a in "bcdfg" for b in "aeiou")]
    for topic in ("fruit", "tool", "animal")
}
FILLER = [a + b + "z" for a in "klmnp" for b in "aeiou"]


def write_encoder(folder, seed=0):
    """A real ONNX network and tokenizer: each word is its topic's direction, and some noise."""
    from onnx import TensorProto, helper, numpy_helper, save

    rng, words = np.random.default_rng(seed), ["[UNK]", *FILLER]
    table = [0.3 * rng.normal(size=(len(words), 24))]
    for topic in TOPICS.values():
        words += topic
        table.append(rng.normal(size=24) + 0.6 * rng.normal(size=(len(topic), 24)))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", 24])],
        [numpy_helper.from_array(np.vstack(table).astype(np.float32), "table")],
    )
    (folder / "onnx").mkdir(parents=True)
    network = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    save(network, folder / "onnx" / "model.onnx")

    from tokenizers import Tokenizer, models, pre_tokenizers

    vocabulary = {word: place for place, word in enumerate(words)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def other_encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"), seed=1)


@pytest.fixture(scope="session")
def topic_texts():
    """Makes texts of some filler and `n_words` of a topic, and the topics' names."""

    def make(n_rows, seed=0, n_words=1):
        rng, names = np.random.default_rng(seed), np.resize(list(TOPICS), n_rows)
        texts = [
            " ".join(
                rng.permutation([*rng.choice(TOPICS[name][1:], n_words), *rng.choice(FILLER, 4)])
            )
            for name in names
        ]
        return pd.DataFrame({"text": texts}), pd.Series(names)

    return make


@pytest.fixture
def encoded(tmp_path, monkeypatch):
    """With an empty cache: a list that gains each text that a network is run on."""
    from tritrain.columns.sentences import encoder, network

    texts, encode = [], network.Network.encode
    monkeypatch.setenv("TRITRAIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(encoder, "_remembered", {})
    monkeypatch.setattr(
        network.Network, "encode", lambda self, new: (texts.extend(new), encode(self, new))[1]
    )
    return texts


@pytest.fixture(scope="session")
def real_encoder():
    if not os.environ.get("TRITRAIN_TEST_ENCODER"):
        pytest.skip("downloads a sentence encoder: set TRITRAIN_TEST_ENCODER=1")
    return "all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TRITRAIN_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("needs the public data sets: set TRITRAIN_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def orders():
    """A made-up table with every kind of column, and its true labels. 60 rows are labeled."""
    rng = np.random.default_rng(0)
    truth = np.arange(240) % 3
    words = np.array(["arrived late and damaged", "asked for a refund twice", "very happy with it"])
    filler = rng.choice(["again", "today", "by phone", "by mail", "last week", "at once"], (240, 3))
    table = pd.DataFrame(
        {
            "order_id": [f"A{n:05}" for n in rng.permutation(240)],
            "amount": (rng.normal(size=240) + 4 * truth).round(2),
            "weight": np.where(
                rng.random(240) < 0.1, np.nan, (rng.normal(size=240) - 3 * truth).round(1)
            ),
            "region": rng.choice(["north", "south", "east"], 240),
            "placed": (np.datetime64("2024-01-01") + np.arange(240) * 97 % 240).astype(str),
            "comment": [" ".join([words[t], *more]) for t, more in zip(truth, filler, strict=True)],
            "status": np.array(["late", "refund", "fine"])[truth],
        }
    )
    return table.assign(status=table.status.where(table.index < 60)), table.status


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `tritrain` in an empty folder. Returns its status, output, messages and any JSON."""
    monkeypatch.chdir(tmp_path)

    def run_command(line):
        status = run(shlex.split(line))
        out, err = capsys.readouterr()
        summary = json.loads(out) if "--json" in line and not status else None
        return SimpleNamespace(status=status, out=out, err=err, summary=summary)

    return run_command
