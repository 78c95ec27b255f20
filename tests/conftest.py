import json
import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from tritrain.cli import run

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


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
