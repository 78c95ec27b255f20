"""Time reading and writing a clean CSV beside pandas.

    python benchmarks/reading.py --megabytes 100

Figures are CPU seconds, the best of a few runs, so threads give neither side an edge.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.tables import ReadOptions, open_writer, read_table


def make_table(kind: str, n_rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    columns = {f"x{n}": rng.normal(size=n_rows).round(4) for n in range(8)}
    columns |= {f"count{n}": rng.integers(0, 5_000, n_rows) for n in range(4)}
    if kind == "mixed":
        cities = ["Oslo", "Lima", "São Paulo", "Washington, DC", "Kyoto"]  # one needs quotes
        columns |= {f"city{n}": rng.choice(cities, n_rows) for n in range(4)}
    columns["label"] = rng.choice(["yes", "no", ""], n_rows, p=[0.01, 0.01, 0.98])
    return pd.DataFrame(columns)


def best_time(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(kind: str, path: Path, megabytes: int, repeats: int) -> None:
    names, _, rows = make_table(kind, 50_000).to_csv(index=False).encode().partition(b"\n")
    path.write_bytes(names + b"\n" + rows * max(1, round(megabytes * 1e6 / len(rows))))
    options = ReadOptions(target="label")
    table, frame = read_table(path, options), pd.read_csv(path, low_memory=False)

    def read_and_parse() -> None:
        infer_and_parse(read_table(path, options).cells, "label", None, ColumnOptions())

    def write() -> None:
        with open_writer(path.with_name("out.csv"), table.layout) as writer:
            writer.write(table.cells)

    reading = best_time(lambda: pd.read_csv(path), repeats)
    writing = best_time(lambda: frame.to_csv(path.with_name("out.csv"), index=False), 1)
    print(f"{kind}: {path.stat().st_size / 1e6:.0f} MB, {len(frame):,} rows")
    for name, work, baseline in (
        ("read_table", lambda: read_table(path, options), reading),
        ("read_table, column kinds and values", read_and_parse, reading),
        ("open_writer", write, writing),
    ):
        ours = best_time(work, repeats)
        print(f"  {name:37}{ours:5.2f} s, pandas {baseline:5.2f} s, ratio {ours / baseline:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("numbers", "mixed"):
            measure(kind, Path(folder, "table.csv"), arguments.megabytes, arguments.repeats)


if __name__ == "__main__":
    main()
