"""Time each command beside the script that someone would write without tritrain.

    python benchmarks/speed_commands.py DATA
    python benchmarks/speed_commands.py DATA --tables shuttle --sizes parquet --commands predict

Each figure is the script's time over tritrain's in this run, by the clock, start-up included, with
tritrain's seconds in parentheses. The script (`speed_script.py`) reads with pandas and uses
scikit-learn's default forest: on TF-IDF for text, against `--encoder words`. On the `-meaning`
tables it is sentence-transformers with logistic regression, against the default encoder.

    label           fits, cross-validates in 10 folds, saves the model, writes every row's answer
    predict         loads that model and writes every row's answer
    suggest         fits, and writes the 20 least certain rows
    compare         scikit-learn's `cross_val_score` of `TrioClassifier`, in 5 folds
    compare-forest  the same command, against that of a forest on the labeled rows alone

A small file has at most 5,000 rows and 200 labels; `speed_tables.py` has the exceptions. A large
one repeats the table, each copy a little varied, and has 1,000 labels.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import polars as pl
from markdown_table import show
from speed_tables import TABLES, TEXTS, Table

import tritrain

_COMPARE = "compare {file} {options} --methods trio --no-baselines --folds 5 --repeats 1"
COMMANDS = {
    "label": "label {file} {options} --out labeled --force",
    "predict": "predict labeled/model.tritrain {file} --out answers-{file} --force",
    "suggest": "suggest {file} {options} --out todo.csv --force",
    "compare": _COMPARE,
    "compare-forest": _COMPARE,
}
FILES = {"small": "small.csv", "csv": "large.csv", "parquet": "large.parquet"}

# What is timed unless --tables says otherwise. The rest would take an hour more.
_USUAL_SMALL = [name for name in TABLES if name.removesuffix("-meaning") not in TEXTS] + TEXTS
_USUAL_LARGE = ["shuttle", "nsl-kdd", "optdigits", "adult", "power-plant"]
_SCRIPT = Path(__file__).with_name("speed_script.py").resolve()


def seconds_of(command: list[str], folder: Path, options: argparse.Namespace) -> float:
    """The quickest of the repeats, each with an empty cache of sentence vectors."""
    seconds: list[float] = []
    while len(seconds) < options.repeats:
        with tempfile.TemporaryDirectory() as cache:
            variables, start = os.environ | {"TRITRAIN_CACHE": cache}, _clock(options)
            done = subprocess.run(command, cwd=folder, env=variables, capture_output=True)
            elapsed = _clock(options) - start
        if done.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
        if b"Compiling" not in done.stderr:  # That happens once for an installation.
            seconds.append(elapsed)
    return min(seconds)


def _clock(options: argparse.Namespace) -> float:
    return sum(os.times()[2:4]) if options.processor_time else time.perf_counter()


def write_table(table: Table, size: str, folder: Path, options: argparse.Namespace) -> None:
    if (path := folder / FILES[size]).exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    if size == "small":
        pl.from_pandas(table.small(options.data)).write_csv(path)
    elif size == "csv":
        pl.from_pandas(table.repeated(options.data, options.rows)).write_csv(path)
    else:
        table.repeated(options.data, options.rows).to_parquet(path, index=False)


def time_table(
    table: Table, size: str, folder: Path, options: argparse.Namespace
) -> Iterator[tuple[str, float, float]]:
    """Each command's name, its seconds and its script's."""
    commands = options.commands
    if size != "small" or table.task != "classes" or table.features == "meaning":
        commands = [name for name in commands if not name.startswith("compare")]
    if "predict" in commands and not (folder / "script.pickle").exists():
        commands = list(dict.fromkeys(["label", *commands]))
    flags = "--target target" + " --encoder words" * (table.features == "words")
    flags += f" --task {table.task}" * (table.task != "classes")
    python = options.embedding_python if table.features == "meaning" else sys.executable
    ours = {}
    for name in commands:
        line = COMMANDS[name].format(file=FILES[size], options=flags)
        if line not in ours:
            command = [sys.executable, "-m", "tritrain", *line.split()]
            ours[line] = seconds_of(command, folder, options)
        script = [python, str(_SCRIPT), name, FILES[size], table.features, table.task]
        yield name, ours[line], seconds_of(script, folder, options)


def report(size: str, timings: pd.DataFrame) -> None:
    columns = {}
    for command, found in timings.groupby("command", sort=False):
        ratios = (found.script / found.ours).set_axis(found.table)
        cells = zip(ratios.items(), found.ours, strict=True)
        columns[f"`{command}`"] = {
            "**Geometric mean**": f"**{ratios.prod() ** (1 / len(ratios)):.2f}×**",
            "**Worst**": f"**{ratios.min():.2f}×**",
            **{name: f"{ratio:.2f}× ({ours:.2g})" for (name, ratio), ours in cells},
        }
    show(FILES[size], columns)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder of public tables")
    parser.add_argument("--tables", nargs="+", choices=TABLES)
    parser.add_argument("--sizes", nargs="+", default=list(FILES), choices=FILES)
    parser.add_argument("--commands", nargs="+", default=list(COMMANDS), choices=COMMANDS)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the sizes csv and parquet")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--processor-time", action="store_true", help="in place of the clock's")
    parser.add_argument("--keep", type=Path, help="a folder for the files, to use them again")
    parser.add_argument(
        "--embedding-python",
        default=sys.executable,
        help="a Python that has sentence-transformers and its model, for the -meaning tables",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    compileall.compile_dir(tritrain.__path__[0], quiet=1)  # As an installation does.
    for size in options.sizes:
        timings = []
        for name in options.tables or (_USUAL_SMALL if size == "small" else _USUAL_LARGE):
            with tempfile.TemporaryDirectory() as scratch:
                rows = "" if size == "small" else f"-{options.rows}"
                folder = (options.keep or Path(scratch)) / f"{name}-{size}{rows}"
                write_table(TABLES[name], size, folder, options)
                for command, ours, script in time_table(TABLES[name], size, folder, options):
                    timings.append((name, command, ours, script))
                    print(f"{name} {command}: {ours:.2f} s, script {script:.2f} s", file=sys.stderr)
        report(size, pd.DataFrame(timings, columns=["table", "command", "ours", "script"]))


if __name__ == "__main__":
    main()
