"""Time reading a workbook and giving it back with two columns added, beside openpyxl.

    python benchmarks/workbook.py --rows 200000

Figures are CPU seconds. openpyxl is the usual way to add to a workbook and keep its formats.
"""

import argparse
import datetime
import tempfile
import time
from pathlib import Path

import numpy as np
import openpyxl
import xlsxwriter

from tritrain.tables import ReadOptions, open_writer, read_table

ANSWERS = {"status_predicted": "late", "status_confidence": 0.8125}


def make_workbook(path: Path, n_rows: int) -> None:
    rng = np.random.default_rng(0)
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "city", "placed", *(f"x{n}" for n in range(6)), "status"])
        for row, numbers in enumerate(rng.normal(size=(n_rows, 6)).round(3).tolist(), 1):
            day = datetime.date(2024, 1 + row % 12, 1 + row % 28)
            status = ["late", "fine"][row % 2] if row <= 100 else None
            sheet.write_row(row, 0, [f"A{row:07}", f"city {row % 40}", day, *numbers, status])


def time_tritrain(path: Path, out: Path) -> tuple[float, float]:
    start = time.process_time()
    table = read_table(path, ReadOptions(target="status"))
    read = time.process_time()
    with open_writer(out, table.layout, changed=["status", *ANSWERS]) as writer:
        writer.write(table.cells.assign(**ANSWERS))
    return read - start, time.process_time() - read


def time_openpyxl(path: Path, out: Path) -> tuple[float, float]:
    start = time.process_time()
    book = openpyxl.load_workbook(path)
    read = time.process_time()
    sheet = book.active
    for column, (name, value) in enumerate(ANSWERS.items(), sheet.max_column + 1):
        for row in range(1, sheet.max_row + 1):
            sheet.cell(row, column, name if row == 1 else value)
    book.save(out)
    return read - start, time.process_time() - read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=200_000)
    with tempfile.TemporaryDirectory() as folder:
        path, out = Path(folder, "orders.xlsx"), Path(folder, "out.xlsx")
        make_workbook(path, parser.parse_args().rows)
        ours, theirs = time_tritrain(path, out), time_openpyxl(path, out)
    for name, (read, write) in (("tritrain", ours), ("openpyxl", theirs)):
        print(f"{name}: read {read:.1f} s, write {write:.1f} s")
    print(f"tritrain is {sum(theirs) / sum(ours):.1f} times as fast")


if __name__ == "__main__":
    main()
