"""Each command beside the script that someone would write without tritrain, by the wall clock."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed_inputs import Input

COMMANDS = ["label", "predict", "predict-parquet", "suggest", "compare"]

_READ = """
import pickle, pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
table = pd.read_{format}("table.{format}")
X, y = table.drop(columns="class"), table["class"]
known, model = y.notna(), RandomForestClassifier(random_state=0)
if "xtext" in X:
    from sklearn.feature_extraction.text import TfidfVectorizer
    X, model = X["xtext"], make_pipeline(TfidfVectorizer(), model)
"""
_FIT = "model.fit(X[known], y[known]); pickle.dump(model, open('forest.pickle', 'wb'))\n"
_LOAD = "model = pickle.load(open('forest.pickle', 'rb'))\n"
_WRITE = "table.assign(answer=model.predict(X)).to_{format}('answers.{format}', index=False)"
_UNSURE = (
    "table[~known].iloc[model.predict_proba(X[~known]).max(1).argsort()[:20]].to_csv('unsure')"
)
_VALIDATE = """
from sklearn.model_selection import KFold, cross_val_score
print(cross_val_score(model, X[known], y[known], cv=KFold(5)))
"""
_PREDICT = "predict table-labeled/model.tritrain table.{format} --out out.{format} --force"

# The command, and the script. `predict` needs what `label` and its script leave behind.
_PAIRS = {
    "label": ("label table.csv --target class --force", _READ + _FIT + _WRITE),
    "predict": (_PREDICT, _READ + _LOAD + _WRITE),
    "predict-parquet": (_PREDICT, _READ + _LOAD + _WRITE),
    "suggest": ("suggest table.csv --target class --out todo.csv --force", _READ + _FIT + _UNSURE),
    "compare": (
        "compare table.csv --target class --methods trio --no-baselines --folds 5 --repeats 1",
        _READ + _VALIDATE,
    ),
}


def seconds_of(arguments: list[str], folder: str) -> float:
    """The quickest of up to three runs."""
    seconds: list[float] = []
    while sum(seconds) < 6 and len(seconds) < 3:
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def time_commands(commands: list[str], data: Input) -> dict[str, str]:
    cells = {}
    with tempfile.TemporaryDirectory() as folder:
        table = data.frame()
        table.to_csv(Path(folder, "table.csv"), index=False)
        table.to_parquet(Path(folder, "table.parquet"), index=False)
        for name in dict.fromkeys(["label", *commands]):
            format = "parquet" if name.endswith("parquet") else "csv"
            command, script = (text.format(format=format) for text in _PAIRS[name])
            ours = seconds_of(["-m", "tritrain", *command.split()], folder)
            cells[name] = f"{seconds_of(['-c', script], folder) / ours:.2f}× ({ours:.2g} s)"
        cells["--help"] = f"({seconds_of(['-m', 'tritrain', '--help'], folder):.2g} s)"
    return cells
