"""What the commands cost on large tables: many rows, many small parts, and many columns.

    python benchmarks/scale.py FOLDER rows --rows 100000000
    python benchmarks/scale.py FOLDER cluster
    python benchmarks/scale.py FOLDER parts
    python benchmarks/scale.py FOLDER columns

FOLDER holds `large/`. Times include start-up: by the clock for `rows` and `cluster`, and otherwise
the processor's. Memory is the peak of any one process. All files are temporary. Needs Linux.
"""

import argparse
import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

TABLES = {"nsl-kdd": "large/nsl-kdd-train.csv.gz", "shuttle": "large/shuttle.csv.gz"}
ROWS_IN_A_PART, N_LABELS, N_DIFFERENT_PARTS = 100_000, 1_000, 4
N_SMALL_PARTS, ROWS_IN_SMALL_PARTS = 2_000, 50


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gigabytes: float
    summary: dict[str, Any]


def run(*arguments: object, meanwhile: Callable[[], None] | None = None) -> Cost:
    command = [sys.executable, "-m", "tritrain", *map(str, arguments), "--json"]
    start, used, peak = time.perf_counter(), sum(os.times()[2:4]), 0.0
    with tempfile.TemporaryFile("w+") as summary, tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen(command, stdout=summary, stderr=messages)
        while process.poll() is None:
            peak = max(peak, peak_gigabytes(process.pid))
            if meanwhile:
                meanwhile()
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        summary.seek(0), messages.seek(0)
        if process.returncode:
            sys.exit(messages.read())
        return Cost(seconds, sum(os.times()[2:4]) - used, peak, json.load(summary))


def peak_gigabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1e6 for line in lines if "VmHWM" in line), default=0.0)


def show(*cells: object, is_header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if is_header:
        print("|---" * len(cells) + "|")


def drawn(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    return table.sample(ROWS_IN_A_PART, replace=True, random_state=seed, ignore_index=True)


def write_large_parts(table: pd.DataFrame, folder: Path, n_rows: int) -> pd.Series:
    """The first part has the labels, and most others are links. Returns the second's classes."""
    folder.mkdir()
    for number in range(n_rows // ROWS_IN_A_PART):
        path = folder / f"{number}.parquet"
        if number > N_DIFFERENT_PARTS:
            path.hardlink_to(folder / f"{1 + number % N_DIFFERENT_PARTS}.parquet")
            continue
        part = drawn(table, number)
        part["class"] = part["class"].where(part.index < N_LABELS * (number == 0))
        part.to_parquet(path, index=False)
    return drawn(table, 1)["class"]


def show_labeled(name: str, how: str, cost: Cost, out: Path, truth: pd.Series) -> None:
    n_rows, parts = cost.summary["rows"], sorted((out / "labeled").glob("part-*"))
    assert (cost.summary["labeled"], len(parts)) == (N_LABELS, n_rows // ROWS_IN_A_PART)
    right = np.mean(pd.read_parquet(parts[1])["class_predicted"] == truth)
    speed = f"{cost.seconds:.1f}", f"{n_rows / cost.seconds:,.0f}"
    show(name, f"{n_rows:,}", how, *speed, f"{cost.gigabytes:.2f}", f"{right:.1%}")


def digest(out: Path) -> bytes:
    parts = sorted((out / "labeled").glob("part-*"))
    return b"".join(hashlib.sha256(part.read_bytes()).digest() for part in parts)


def many_rows(name: str, table: pd.DataFrame, scratch: Path, n_rows: int) -> None:
    for size in sorted({min(1_000_000, n_rows), n_rows}):
        source, out = scratch / f"{size}", scratch / f"{size}-labeled"
        truth = write_large_parts(table, source, size)
        cost = run("label", source, "--target", "class", "--out", out)
        show_labeled(name, "Threads", cost, out, truth)


def on_a_cluster(name: str, table: pd.DataFrame, scratch: Path, n_rows: int) -> None:
    from distributed import Client, LocalCluster

    truth = write_large_parts(table, scratch / "parts", n_rows)
    label = "label", scratch / "parts", "--target", "class", "--out"
    show_labeled(name, "Threads", run(*label, scratch / "here"), scratch / "here", truth)
    settings = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
        Client(cluster) as client,
    ):
        workers = list(client.run(os.getpid).values())

        def kill_partway() -> None:
            n_written = len(list(scratch.glob("*/.*/part-*")))
            if len(workers) == 2 and n_written >= n_rows / ROWS_IN_A_PART / 3:
                os.kill(workers.pop(), signal.SIGKILL)

        for how, meanwhile in ("Two workers", None), ("One of them killed", kill_partway):
            out, there = scratch / how, ("--scheduler", cluster.scheduler_address)
            cost = run(*label, out, *there, meanwhile=meanwhile)
            peak = max(cost.gigabytes, *map(peak_gigabytes, workers))
            show_labeled(name, how, cost._replace(gigabytes=peak), out, truth)
            assert digest(out) == digest(scratch / "here")
        assert len(workers) == 1


def small_parts(name: str, table: pd.DataFrame, scratch: Path, _: int) -> None:
    table = drawn(table, 0)[: N_SMALL_PARTS * ROWS_IN_SMALL_PARTS]
    table["class"] = table["class"].where(table.index % (len(table) // N_LABELS) == 0)
    for suffix in "csv", "parquet":
        whole, parts = scratch / f"whole.{suffix}", scratch / suffix
        parts.mkdir()
        save = getattr(pd.DataFrame, f"to_{suffix}")
        save(table, whole, index=False)
        for number, rows in table.groupby(table.index // ROWS_IN_SMALL_PARTS):
            save(rows, parts / f"{number}.{suffix}", index=False)
        costs = [commands(source, scratch / f"{source.name}-out") for source in (whole, parts)]
        for command in costs[0]:
            one, many = (each[command].processor_seconds for each in costs)
            show(name, suffix, command, f"{one:.1f}", f"{many:.1f}", f"{many / one:.1f}")


def commands(source: Path, out: Path, *options: str) -> dict[str, Cost]:
    return {
        "label": run("label", source, "--target", "class", "--out", out, *options),
        "predict": run("predict", out / "model.tritrain", source, "--out", out / "new"),
        "suggest": run("suggest", source, "--target", "class", *options),
    }


def many_columns(scratch: Path) -> None:
    """No public table here is so wide, so these are random, with the class in the first column."""
    rng = np.random.default_rng(0)
    words = np.char.add("w", np.arange(500).astype(str))
    phrases = np.array([" ".join(rng.choice(words, 6)) for _ in range(5_000)])
    tables = {
        "19,998 numbers, 500 rows": rng.integers(0, 10, (500, 19_998)),
        "500 categories of 30 values, 20,000 rows": rng.choice(words[:30], (20_000, 500)),
        "100 categories of 500 values, 20,000 rows": rng.choice(words, (20_000, 100)),
        "20 texts read by words, 5,000 rows": rng.choice(phrases, (5_000, 20)),
    }
    show("Columns", "MB", "label", "predict", "suggest", is_header=True)
    for number, (name, cells) in enumerate(tables.items()):
        table, path = pd.DataFrame(cells).add_prefix("c"), scratch / f"{number}.csv"
        classes = pd.Series(np.where(pd.factorize(table.c0)[0] % 2, "odd", "even"))
        table.assign(**{"class": classes[:200]}).to_csv(path, index=False)
        costs = commands(path, scratch / f"{number}", "--encoder", "words").values()
        figures = (f"{cost.processor_seconds:.0f} s, {cost.gigabytes:.1f} GB" for cost in costs)
        show(name, f"{path.stat().st_size / 1e6:.0f}", *figures)


ROWS_HEADER = "Table", "Rows", "Run", "Seconds", "Rows a second", "Peak GB", "Right"
STUDIES = {
    "rows": (many_rows, ROWS_HEADER),
    "cluster": (on_a_cluster, ROWS_HEADER),
    "parts": (small_parts, ("Table", "Format", "Command", "One file", "2,000 parts", "Ratio")),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("study", choices=[*STUDIES, "columns"])
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    options = parser.parse_args()
    if options.study == "columns":
        with tempfile.TemporaryDirectory() as scratch:
            many_columns(Path(scratch))
        return
    study, header = STUDIES[options.study]
    show(*header, is_header=True)
    for name in options.tables:
        table = pd.read_csv(options.folder / TABLES[name], dtype={"class": "str"})
        with tempfile.TemporaryDirectory() as scratch:
            study(name, table, Path(scratch), options.rows)


if __name__ == "__main__":
    main()
