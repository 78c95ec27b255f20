"""Accuracy on text with few labels, beside sentence vectors with logistic regression.

python benchmarks/text.py DATA_FOLDER [--seeds 5] [--encoder auto] [--tables news,sms]

The peer, "the script", is all-MiniLM-L6-v2 in full precision and a class-weighted logistic
regression. The protocol is that of suite.py, but every class is kept.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from huggingface_hub import hf_hub_download
from sklearn.linear_model import LogisticRegression
from suite import SIZES, load_suite, make_split

from tritrain import TrioClassifier
from tritrain.columns.sentences.files import ENGLISH, EncoderFiles
from tritrain.columns.sentences.network import Network
from tritrain.features.rows import Rows


def full_precision_vectors(texts):
    paths = (Path(hf_hub_download(ENGLISH, name)) for name in ("onnx/model.onnx", "tokenizer.json"))
    return Network(EncoderFiles(*paths, None)).encode(texts.tolist())


def scores(table, seed, encoder):
    """Each number of labels, method and accuracy. `table` has each text's vector too."""
    names = np.unique(table["class"])
    whole = make_split(table, 200, seed, fewest_in_class=1)
    vectors, test_vectors = (np.stack(X.vector) for X in (whole.X, whole.X_test))
    meaning, words = (Rows.fit(whole.X[["text"]], sentences=each) for each in (encoder, "words"))

    def trio(rows, codes, names):
        model = TrioClassifier(random_state=seed).learn(rows, codes, len(names), names).model
        return model.probabilities(Rows.encode(whole.X_test[["text"]], rows.encoder)).argmax(axis=1)

    def script(split):
        with warnings.catch_warnings(action="ignore"):
            peer = LogisticRegression(C=30, class_weight="balanced")
            return peer.fit(vectors[split.labeled], split.given).predict(test_vectors)

    if TrioClassifier().learns_from_names(meaning):
        yield 0, "Trio", trio(meaning, np.full(len(meaning), -1), names) == whole.truth_test
    for n in SIZES:
        if n < 2 * len(names):
            continue
        split = whole.with_labels(n)
        answers = {
            "Trio": trio(meaning, split.y, names),
            "Trio, names swapped": trio(meaning, split.y, np.roll(names, 1)),
            "Trio, names as codes": trio(meaning, split.y, np.arange(len(names))),
            "Trio, words alone": trio(words, split.y, names),
            **{f"the script, labels x{k}": script(whole.with_labels(k * n)) for k in (1, 2, 3)},
        }
        for method, predicted in answers.items():
            yield n, method, predicted == whole.truth_test


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds text/")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--tables", type=lambda names: names.split(","))
    args = parser.parse_args()

    found = []
    for name, table in load_suite(args.data / "text").items():
        if name in (args.tables or [name]):
            table["vector"] = list(full_precision_vectors(table.text))
            for seed in range(args.seeds):
                each = scores(table, seed, args.encoder)
                found += [(n, method, name, 100 * right.mean()) for n, method, right in each]
    frame = pd.DataFrame(found, columns=["labels", "method", "table", "accuracy"])
    means = frame.pivot_table("accuracy", ["labels", "method"], "table")
    means["English"] = means.loc[:, ~means.columns.str.endswith("-zh")].mean(axis=1)
    print(means.round(1).to_string(na_rep=""))


if __name__ == "__main__":
    main()
