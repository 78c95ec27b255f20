"""The commands on text, beside a script on sentence-transformers. Wall and processor time.

python benchmarks/text_speed.py DATA_FOLDER [--peer PYTHON] [--repeats 3]

PYTHON is an interpreter that has sentence-transformers, pandas and scikit-learn, and the model.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import tritrain

SCRIPT = """
import pandas as pd
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression
table = pd.read_csv("few.csv")
encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", local_files_only=True)
vectors = encoder.encode(list(table.text))
given = table["class"].notna()
model = LogisticRegression(C=30, class_weight="balanced").fit(vectors[given], table["class"][given])
table.assign(predicted=model.predict(vectors)).to_csv("script.csv")
"""


def timed(command, folder, repeats, cache=None):
    """The least wall and processor seconds. Without a `cache`, each run has an empty one."""
    times = []
    for _ in range(repeats):
        variables = os.environ | {"TRITRAIN_CACHE": cache or tempfile.mkdtemp(dir=folder)}
        start, before = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
        times.append((time.perf_counter() - start, sum(os.times()[2:4]) - before))
    return np.min(times, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds large/stackoverflow.csv.gz")
    parser.add_argument("--peer")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    titles = pd.read_csv(args.data / "large" / "stackoverflow.csv.gz").sample(
        frac=1, random_state=0
    )
    few = titles[:5000].assign(**{"class": titles["class"][:200]})
    with tempfile.TemporaryDirectory() as name:
        folder, found = Path(name), {}
        few.to_csv(folder / "few.csv", index=False)
        titles[["text"]].to_csv(folder / "all.csv", index=False)

        def run(line, cache=None):
            command = [sys.executable, "-m", "tritrain", *line.split(), "--force"]
            return timed(command, folder, args.repeats, cache)

        label = "label few.csv --target class --out out"
        if args.peer:
            found["the script, 5,000 titles"] = timed(
                [args.peer, "-c", SCRIPT], folder, args.repeats
            )
        found["label, words alone"] = run(f"{label} --encoder words")
        found["label, empty cache"] = run(label)
        run(label, str(folder / "cache"))
        found["label, rerun"] = run(label, str(folder / "cache"))

        (fast,) = folder.glob("out/*.tritrain")
        model = tritrain.load(fast)
        product = model.fitted.model
        texts = tuple(replace(each, shortcut=None) for each in product.texts)
        model = replace(model, fitted=replace(model.fitted, model=replace(product, texts=texts)))
        tritrain.save(model, folder / "full.tritrain")
        for title, path in (("predict 20,000", fast), ("encoding them all", "full.tritrain")):
            seconds = run(f"predict {path} all.csv --out answers.csv")
            answers = pd.read_csv(folder / "answers.csv").class_predicted.to_numpy()
            found[f"{title} ({np.mean(answers == titles['class']):.2%} right)"] = seconds
    print(pd.DataFrame(found, ["wall", "processor"]).T.round(2))


if __name__ == "__main__":
    main()
