"""Label ten million rows in parts: on threads, on a cluster, and while a worker is killed.

    python benchmarks/scale.py FOLDER/large/nsl-kdd-train.csv.gz

The table is repeated with noise on its numbers, and 1,000 rows keep their label. Needs Linux.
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

import numpy as np
import pandas as pd
from distributed import Client, LocalCluster

ROWS_IN_A_PART = 100_000
N_LABELS = 1_000


def write_parts(table: pd.DataFrame, folder: Path, n_rows: int) -> np.ndarray:
    """Returns the first part's true labels."""
    folder.mkdir()
    rng, n_parts = np.random.default_rng(0), n_rows // ROWS_IN_A_PART
    for number in range(n_parts):
        part = table.sample(ROWS_IN_A_PART, random_state=rng, ignore_index=True)
        for name in part.select_dtypes("number"):
            noisy = part[name] * rng.normal(1, 0.01, len(part))
            part[name] = noisy.round(2 * (part[name].dtype.kind == "f")).astype(part[name].dtype)
        if number == 0:
            truth = part["class"].to_numpy()
        part["class"] = part["class"].where(part.index < N_LABELS // n_parts)
        part.to_parquet(folder / f"{number}.parquet", index=False)
    return truth


def peak_gigabytes(pid: int) -> float:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1e6 for line in lines if "VmHWM" in line), default=0.0)


def label(
    source: Path, out: Path, *options: str, meanwhile: Callable[[], None] = lambda: None
) -> tuple[float, float]:
    """Run the command. Returns its seconds and its peak memory."""
    command = ["-m", "tritrain", "label", source, "--target", "class", "--out", out, "--json"]
    start, peak = time.perf_counter(), 0.0
    with (out.parent / "summary.json").open("w+") as summary:
        process = subprocess.Popen([sys.executable, *command, *options], stdout=summary)
        while process.poll() is None:
            peak = max(peak, peak_gigabytes(process.pid))
            meanwhile()
            time.sleep(0.05)
        summary.seek(0)
        assert json.load(summary)["labeled"] == N_LABELS
    return time.perf_counter() - start, peak


def digest(out: Path) -> str:
    parts = sorted(path for path in (out / "labeled").iterdir() if path.name[0] != ".")
    return hashlib.sha256(
        b"".join(hashlib.sha256(p.read_bytes()).digest() for p in parts)
    ).hexdigest()[:12]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path, help="a table of 100,000 rows or more, with `class`")
    parser.add_argument("--rows", type=int, default=10_000_000)
    options = parser.parse_args()
    table = pd.read_csv(options.table)
    print("| Rows | Run | Seconds | Rows a second | Peak GB | Accuracy | Digest of the output |")
    print("|---" * 7 + "|")

    def show(n_rows: int, run: str, seconds: float, peak: float, out: Path) -> None:
        answers = pd.read_parquet(out / "labeled/part-00000.parquet")["class_predicted"]
        right = np.mean(answers == truth)
        figures = f"{seconds:.1f} | {n_rows / seconds:,.0f} | {peak:.2f} | {right:.1%}"
        print(f"| {n_rows:,} | {run} | {figures} | {digest(out)} |", flush=True)

    with tempfile.TemporaryDirectory() as scratch:
        for n_rows in sorted({100_000, 1_000_000, options.rows}):
            source, out = Path(scratch, f"{n_rows}"), Path(scratch, f"threads-{n_rows}")
            truth = write_parts(table, source, n_rows)
            show(n_rows, "threads", *label(source, out), out)

        settings = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
        with (
            LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **settings) as cluster,
            Client(cluster) as client,
        ):
            address, workers = (
                ("--scheduler", cluster.scheduler_address),
                [*client.run(os.getpid).values()],
            )
            out = Path(scratch, "cluster")
            seconds, peak = label(source, out, *address)
            show(n_rows, "two workers", seconds, max(peak, *map(peak_gigabytes, workers)), out)

            out, victims = Path(scratch, "killed"), workers[:1]

            def kill_partway() -> None:
                if victims and len(list(out.glob(".*/part-*"))) >= n_rows / ROWS_IN_A_PART / 3:
                    os.kill(victims.pop(), signal.SIGKILL)

            seconds, peak = label(source, out, *address, meanwhile=kill_partway)
            assert not victims
            show(n_rows, "one worker killed", seconds, max(peak, peak_gigabytes(workers[1])), out)


if __name__ == "__main__":
    main()
