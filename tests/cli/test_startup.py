"""Imports are most of a small run, so a command loads only what it uses."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

SCRIPT = """
import sys
from tritrain.cli import run
assert run(sys.argv[1:]) == 0
print(*sys.modules)
"""
SLOW = {"sklearn", "scipy.stats", "scipy.optimize", "matplotlib", "sqlalchemy", "onnxruntime"}
POOLS = """
from tritrain.learners.blas import thread_pools
import scipy.linalg, threadpoolctl
assert len(thread_pools().info()) == len(threadpoolctl.threadpool_info())
"""


def modules_of(command, folder):
    arguments = [sys.executable, "-c", SCRIPT, *command.split()]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_numerical_library(tmp_path):
    assert not modules_of("label --help", tmp_path) & {"numpy", "pandas", "pyarrow", "numba"}


@pytest.mark.parametrize("task", ["classes", "tags", "amounts"])
def test_the_commands_load_no_slow_library(tmp_path, task):
    rng = np.random.default_rng(0)
    x, words = rng.normal(size=400), ["red", "green", "blue", "late", "early", "paid", "open"]
    labels = {
        "classes": np.where(x > 0, "up", "down"),
        "tags": np.where(x > 0, "a; b", "c"),
        "amounts": 3 * x + 20,
    }[task]
    table = pd.DataFrame({"x": x, "kind": rng.choice(words, 400)})
    table["note"] = [" ".join(rng.choice(words, 6)) for _ in x]
    table["y"] = pd.Series(labels).sample(60, random_state=0)
    table.to_csv(tmp_path / "t.csv", index=False)
    options = f"t.csv --target y --task {task} --encoder words"

    assert not modules_of(f"label {options}", tmp_path) & SLOW
    assert not modules_of(f"suggest {options}", tmp_path) & {*SLOW, "jinja2"}
    predicting = modules_of("predict t-labeled/model.tritrain t.csv --out new.csv", tmp_path)
    assert not predicting & {*SLOW, "jinja2", "tritrain.workflow.labeler"}


def test_every_blas_is_found_before_scipy_linalg_is_loaded():
    subprocess.run([sys.executable, "-c", POOLS], check=True)
