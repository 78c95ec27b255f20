"""Fuzz the readers of numbers, dates, vectors, categories and labels.

python fuzz/cells.py [--seconds 600] [--seed 0]

Each round makes a column of well-formed and damaged cells, and checks that a well-formed cell has
the value it was made from, that no cell's value depends on the others, that a schema repeats what
inference read, and that nothing is raised but InputError.
"""

import argparse
import datetime
import random
import time
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd

from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.columns.dates import parse_dates
from tritrain.columns.numbers import parse_numbers
from tritrain.errors import InputError
from tritrain.features.frame import FrameEncoder
from tritrain.tables.cells import Cells
from tritrain.targets.classes import read_classes

PIECES = [
    *"0123456789" * 2,
    *".,.,-+eE%$€() '/:TZx_\t\n\0\xa0−²٣１年月日İß",
    *("", "NA", "?", "nan", "inf", "1e999", "1e-320", "0x1F", "000", "9" * 20, "PM", "Jan", "kg"),
    *("[", "]", "...", "PST", "@a.org", ":)"),
]
STORED = [None, True, 7, 1.5, 10**400, float("inf"), pd.NaT, b"\xff", "\ud800", [1], {"a": 1}]
STORED += [datetime.datetime(2024, 1, 5), datetime.time(9, 30), datetime.timedelta(1), 1e308]
DAYS = {
    "dmy": ["%d/%m/%Y", "%d.%m.%Y", "%d-%m-%y", "%d %b %Y", "%d-%b-%y", "%Y-%m-%d"],
    "mdy": ["%m/%d/%Y", "%m/%d/%y", "%B %d, %Y", "%A, %b %d %Y", "%Y/%m/%d"],
    "ymd": ["%y-%m-%d", "%Y年%m月%d日", "%Y-%m-%d", "%Y%m%d"],
}
CLOCKS = ["", " %H:%M:%S", "T%H:%M:%S", " %I:%M:%S %p", "T%H:%M:%S.%f", "T%H:%M:%SZ", " %X UTC"]


def make_numbers(rng, n):
    decimal, group = rng.choice([(".", ""), (".", ""), (".", ","), (",", "."), (",", " ")])
    digits, dress = rng.randrange(5), rng.choice(["{}", "{}", "{}", "${}", "{} €", " {} "])
    values = [round(rng.uniform(-0.2, 1) * 10 ** rng.randrange(9), digits) for _ in range(n)]
    marks = str.maketrans({".": decimal, ",": group})
    cells = [dress.format(f"{value:,.{digits}f}".translate(marks)) for value in values]
    return parse_numbers, decimal, cells, values


def make_dates(rng, n):
    order, clock = rng.choice(list(DAYS)), rng.choice(CLOCKS)
    form, start = rng.choice(DAYS[order]) + clock, datetime.datetime(1970, 1, 1)
    values = [
        start + datetime.timedelta(rng.randrange(30_000), rng.randrange(86_400) * bool(clock))
        for _ in range(n)
    ]
    return parse_dates, order, [value.strftime(form) for value in values], values


def make_others(rng, n):
    """Vectors, phrases or identifiers, whose values are not checked."""
    form = rng.choice(["[{}.5, {}]", "[{} {}]", "Shop{} town{}", "a{}@b{}.org", "415-555-{}{}00"])
    return None, None, [form.format(*rng.choices(range(5), k=2)) for _ in range(n)], [None] * n


def damage(rng, cell):
    if rng.random() < 0.2:
        return "".join(rng.choices(PIECES, k=rng.randrange(6)))
    at = rng.randrange(len(cell) + 1)
    return cell[:at] + rng.choice(PIECES) + cell[at + rng.randrange(3) :]


def check_cells(read, convention, cells, values):
    together = read(Cells(pd.Series(cells, dtype="str")), convention).values
    for cell, value, found in zip(cells, values, together, strict=True):
        alone = read(Cells(pd.Series([cell], dtype="str")), convention).values[0]
        assert np.array_equal(alone, found, equal_nan=True), (cell, alone, found)
        assert value is None or found == value, (cell, value, found)


def check_table(column):
    frame, options = pd.DataFrame({"x": column}), ColumnOptions()
    with suppress(InputError):
        labels = read_classes(column, options)
        assert np.array_equal(labels.target.codes(column), labels.codes)
    with suppress(InputError):
        encoder, matrix = FrameEncoder.fit(frame)
        assert np.array_equal(encoder.encode(frame), matrix, equal_nan=True)
    try:
        schema, parsed, _ = infer_and_parse(frame, None, None, options)
    except InputError:
        return
    again, drift = schema.parse_with_drift(frame)
    pd.testing.assert_frame_equal(again, parsed)
    drift.notes()
    drift.strays()
    FrameEncoder.fit(parsed.assign(z=1), schema=schema)


def run_round(seed):
    rng = random.Random(seed)
    read, convention, cells, values = rng.choice([make_numbers, make_dates, make_others])(
        rng, rng.choice([1, 2, 5, 12, 40])
    )
    for place in rng.choices(range(len(cells)), k=rng.choice([0, 1, 1, 3, 40])):
        cells[place], values[place] = damage(rng, cells[place]), None
    if read:
        check_cells(read, convention, cells, values)
    if rng.random() < 0.7:
        check_table(pd.Series(cells, dtype="str"))
    else:
        check_table(pd.Series(cells + rng.choices(STORED, k=3), dtype=object))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("error")
    seed, failures, end = args.seed, 0, time.monotonic() + args.seconds
    while time.monotonic() < end and failures < 20:
        try:
            run_round(seed)
        except Exception as error:
            failures += 1
            print(f"--seed {seed}: {error!r}"[:300], flush=True)
        seed += 1
    print(f"{seed - args.seed:,} rounds, {failures} failures")
    raise SystemExit(failures > 0)


if __name__ == "__main__":
    main()
