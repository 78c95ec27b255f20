"""Damage model files at random. Loading must refuse each one, or give a model that predicts.

    python fuzz/model_file.py --seconds 600

Most damage is sealed with fresh checksums, so that it reaches the checks behind them.
"""

import argparse
import io
import json
import logging
import random
import resource
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import tritrain
from tritrain.methods.registry import METHODS, REGRESSORS
from tritrain.model import codec
from tritrain.model.archive import write_archive

ODD_VALUES = [None, True, -1, 0, 1, 7, 2**31, 10**30, -0.5, 1e308, "", "text", [], [[]], {}]
ODD_VALUES += [{"float": "nan"}, {"float": "inf"}, {"object": 0}, {"array": "0.npy"}, {"dict": {}}]


def example_table() -> pd.DataFrame:
    rng, kind = np.random.default_rng(0), np.arange(60) % 3
    words = rng.choice(["late", "broken", "fine", "again", "refund", "thanks", "slow"], (60, 6))
    return pd.DataFrame(
        {
            "amount": rng.normal(kind),
            "region": rng.choice(["north", "south", None], 60),
            "day": pd.date_range("2024-01-01", periods=60).strftime("%Y-%m-%d"),
            "comment": [" ".join([*row, "abc"[k] * 3]) for row, k in zip(words, kind, strict=True)],
            "kind": np.where(np.arange(60) < 12, kind, np.nan),
        }
    )


def slots(node: Any) -> Iterator[tuple[Any, Any]]:
    """Every place in a JSON document that holds a value."""
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(min(len(node), 200)):
            yield node, key
            yield from slots(node[key])


def damage_json(content: bytes, rng: random.Random) -> bytes:
    document = json.loads(content)
    places = list(slots(rng.choice(document)))
    (holder, key), (donor, donor_key) = rng.choice(places), rng.choice(list(slots(document)))
    if rng.random() < 0.1:
        del holder[key]
    else:
        donated = json.loads(json.dumps(donor[donor_key]))
        holder[key] = donated if rng.random() < 0.4 else rng.choice(ODD_VALUES)
    return json.dumps(document).encode()


def damage_array(content: bytes, rng: random.Random) -> bytes:
    array = np.load(io.BytesIO(content))
    if array.size and array.dtype.kind in "iuf" and rng.random() < 0.6:
        odd = np.array(rng.choice([-1, -5, 0, 1, 3, 999, 2**31 - 1, np.nan, np.inf, 1e300]))
        array.flat[rng.randrange(array.size)] = odd.astype(array.dtype)
    else:
        dtype = rng.choice(["i1", "u8", "f4", ">f8", "?", "c16", "U3"])
        shaped = [array.ravel(), array.T, array[None], np.atleast_1d(array)[1:], array.ravel()[:0]]
        array = rng.choice([*shaped, np.zeros(array.shape, dtype), np.array(1)])
    saved = io.BytesIO()
    np.save(saved, array)
    return saved.getvalue()


def damage_bytes(content: bytes, rng: random.Random) -> bytes:
    at = rng.choice([rng.randrange(len(content)), rng.randrange(min(len(content), 128))])
    return (
        content[:at] + rng.randbytes(rng.randrange(4)) + content[at + rng.choice([1, 2, 10**9]) :]
    )


def write_damaged(path: Path, entries: dict[str, bytes], rng: random.Random) -> None:
    name = "model.json" if rng.random() < 0.5 else rng.choice(list(entries))
    damage = damage_json if name == "model.json" else damage_array
    write_archive(
        path, {**entries, name: rng.choice([damage] * 9 + [damage_bytes])(entries[name], rng)}
    )
    if rng.random() < 0.1:
        path.write_bytes(damage_bytes(path.read_bytes(), rng))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoder", default="words")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable()
    resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))

    table, rng = example_table(), random.Random(options.seed)
    models = [
        tritrain.label(table, "kind", method=method, encoder=options.encoder).model
        for method in METHODS
    ]
    tags = table.kind.map({0: "a", 1: "a; b", 2: "none"})
    amounts = (table.kind + table.amount).map("${:.2f}".format, na_action="ignore")
    others = [(tags, "tags", "trio"), *((amounts, "amounts", name) for name in REGRESSORS)]
    models[1:1] = [
        tritrain.label(
            table.assign(kind=y), "kind", task=task, method=method, encoder=options.encoder
        ).model
        for y, task, method in others
    ]
    sound = [codec.encode(model) for model in models]
    outcomes, end = Counter[str](), time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tritrain")
        while time.monotonic() < end:
            write_damaged(path, rng.choice(sound[:3] * 4 + sound), rng)
            try:
                model = tritrain.load(path)
                is_finite = np.isfinite(model.scores(table)).all()
                model.predict(table[:3])
                outcomes["predicts" if is_finite else "FAULT: predicts NaN"] += 1
            except tritrain.InputError:
                outcomes["refused"] += 1
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                outcomes[f"FAULT: {type(error).__name__} at {frame.filename}:{frame.lineno}"] += 1
    for outcome, count in outcomes.most_common():
        print(f"{count:8,} {outcome}")
    raise SystemExit(any(outcome.startswith("FAULT") for outcome in outcomes))


if __name__ == "__main__":
    main()
