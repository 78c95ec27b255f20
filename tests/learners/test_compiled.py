"""The first run, later runs, and an install that cannot be written to."""

import os
import subprocess
import sys

SCRIPT = """
import numpy as np
from tritrain.learners.divergence import kullback_leibler
print(kullback_leibler(np.array([1.0, 0.0]), np.array([0.5, 0.5])))
"""


def run(cache):
    # Numba may look in this one place alone, as if all the others were read-only.
    only_there = {
        "NUMBA_CACHE_DIR": str(cache),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | only_there, capture_output=True, text=True
    )
    return done.stdout.strip(), done.stderr.count("Compiling")


def test_only_the_first_run_compiles_and_it_says_so(tmp_path):
    assert [run(tmp_path), run(tmp_path)] == [("1.0", 1), ("1.0", 0)]


def test_it_works_without_any_place_for_a_cache(tmp_path):
    (tmp_path / "file").touch()
    assert run(tmp_path / "file" / "cache") == ("1.0", 1)
