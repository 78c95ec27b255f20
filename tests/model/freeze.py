"""Save one model of each method, and the stored types' fields, in the current format.

Models that exist are never rewritten. To refreeze a version not yet released, delete its folder.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import tritrain
from tritrain.methods.registry import METHODS, REGRESSORS
from tritrain.model.archive import FORMAT_VERSION
from tritrain.model.codec import stored_fields
from tritrain.model.stored_types import STORED_TYPES

FOLDER = Path(__file__).parent / "frozen" / f"v{FORMAT_VERSION}"


def made_up_table(n_rows, rng):
    kind = np.arange(n_rows) % 3
    words = np.array(["late", "broken", "fine", "again", "refund", "thanks", "slow", "好吃"])
    days = pd.date_range("2023-01-13", periods=n_rows, freq="5D")
    return pd.DataFrame(
        {
            "amount": [f"{amount:.2f}".replace(".", ",") for amount in rng.normal(2 * kind)],
            "weight": np.where(rng.random(n_rows) < 0.2, np.nan, rng.normal(kind).round(1)),
            "region": rng.choice(["north", "South", "?"], n_rows),
            "day": days.strftime("%d/%m/%Y"),
            "comment": [" ".join(words[rng.integers(6, size=5) + k]) for k in kind],
            "kind": np.where(np.arange(n_rows) < 24, np.array(["a", "b", "007"])[kind], ""),
        }
    )


def freeze(name, model, X, rows):
    if not (FOLDER / f"{name}.tritrain").exists():
        tritrain.save(model, FOLDER / f"{name}.tritrain")
        scores = getattr(model, "predict_proba", None) or model.scores
        expected = {**rows, "probabilities": scores(X).round(8).tolist()}
        (FOLDER / f"{name}.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    lines = [f"{name}: {', '.join(stored_fields(name))}\n" for name in sorted(STORED_TYPES)]
    (FOLDER / "types.txt").write_text("".join(lines))
    rng = np.random.default_rng(0)
    table, new = made_up_table(90, rng), made_up_table(8, rng).drop(columns="kind")
    cells = {"frame": new.astype(object).fillna("").astype(str).to_dict("list")}
    for method in METHODS:
        model = tritrain.label(table, "kind", method=method, encoder="words").model
        freeze(method, model, new, cells)
    freeze("meaning", tritrain.label(table, "kind").model, new, cells)
    tagged = table.assign(kind=table.kind.replace({"a": "a; b", "007": "none"}))
    for name, method in ("tags", "trio"), ("tags-each", "tri"):
        model = tritrain.label(tagged, "kind", task="tags", method=method, encoder="words").model
        freeze(name, model, new, cells)
    weighed = table.drop(columns="kind").assign(weight=table.weight.where(table.index < 40))
    for method in REGRESSORS:
        options = {"method": method, "task": "amounts", "encoder": "words"}
        model = tritrain.label(weighed, "weight", **options).model
        freeze(f"amounts-{method}", model, new, cells)

    X, y = rng.normal(size=(60, 3)).round(2), np.arange(60) % 4 - 1
    bare = tritrain.TriTrainingClassifier(random_state=0)
    freeze("array", bare.fit(X, y), X[:8], {"array": X[:8].tolist()})
    wide = sparse.hstack([X, sparse.csr_array((60, 150_000))], format="csr")
    freeze("sparse", bare.fit(wide, y), wide[:8], {"array": X[:8].tolist()})
