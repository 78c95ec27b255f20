"""The options and the loop that the fuzzers of files share."""

import argparse
import random
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path

from tritrain.tables import ReadOptions


def option_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path("fuzz-failures"))
    return parser


def run_campaign(
    name: str,
    arguments: argparse.Namespace,
    make_input: Callable[[random.Random], tuple[bytes, ReadOptions]],
    accepts: Callable[[Path, ReadOptions, random.Random], bool],
) -> int:
    """Try inputs until the time is up, and return the exit status. Any exception is a failure."""
    warnings.simplefilter("error")
    arguments.keep.mkdir(exist_ok=True)
    rng, last = random.Random(arguments.seed), arguments.keep / f"{name}-last"
    failures, runs, accepted = set(), 0, 0
    deadline = time.monotonic() + arguments.seconds
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        while time.monotonic() < deadline:
            runs += 1
            data, options = make_input(rng)
            for copy in (path, last):
                copy.write_bytes(data)
            try:
                accepted += accepts(path, options, rng)
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                if (kind := (type(error), place.filename, place.lineno)) not in failures:
                    failures.add(kind)
                    (kept := arguments.keep / f"{name}-{runs}").write_bytes(data)
                    print(f"{kept}: {options}", flush=True)
                    traceback.print_exc(limit=-2)
    last.unlink(missing_ok=True)
    print(f"{runs:,} inputs, {accepted:,} of them tables, {len(failures)} kinds of failure")
    return bool(failures)
