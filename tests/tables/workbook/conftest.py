import datetime
import io
import shutil
import subprocess
import zipfile
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from tritrain.tables import ReadOptions, open_writer, read_table

STATUSES = ["late", "refund", "fine"]


@pytest.fixture
def parts():
    """A workbook's parts by name, in their order."""

    def unpack(path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return unpack


@pytest.fixture
def repack(parts):
    """Pass each part through `change(name, content)`."""

    def rewrite(path, change):
        changed = {name: change(name, content) for name, content in parts(path).items()}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in changed.items():
                archive.writestr(name, content)
        return path

    return rewrite


@pytest.fixture
def workbook(tmp_path):
    """Save rows with openpyxl, after `prepare(sheet)`. Keywords set single cells."""

    def save(rows=(("x", "status"), (1, "a"), (2, "b"), (3, None)), prepare=None, **cells):
        book = openpyxl.Workbook()
        book.active.title = "Data"
        for row in rows:
            book.active.append(row)
        for place, value in cells.items():
            book.active[place] = value
        if prepare:
            prepare(book.active)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def answer(tmp_path):
    """Read a workbook, and write it with answers: "a" and 0.75, unless keywords give others."""

    def add(path, options=None, out="out.xlsx", drop=(), **columns):
        table = read_table(path, options or ReadOptions(target="status"))
        is_data = ~np.isin(table.row_numbers, list(table.asides))
        columns = columns or {
            "status_predicted": np.where(is_data, "a", None),
            "status_confidence": np.where(is_data, 0.75, np.nan),
        }
        cells = table.cells.drop(columns=list(drop)).copy().assign(**columns)
        with open_writer(tmp_path / out, table.layout, changed=list(columns)) as writer:
            writer.write(cells[:2])
            writer.write(cells[2:])
        return SimpleNamespace(path=tmp_path / out, notes=writer.notes, table=table)

    return add


@pytest.fixture
def libreoffice(tmp_path, tmp_path_factory):
    """Open a file in LibreOffice and save it in another format."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice: soffice is not on the PATH")
    profile = (tmp_path_factory.getbasetemp() / "libreoffice").as_uri()

    def convert(path, suffix):
        folder = tmp_path / "converted"
        options = ["--headless", "--convert-to", suffix, "--outdir", folder]
        command = ["soffice", f"-env:UserInstallation={profile}", *options, path]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return folder / f"{path.stem}.{suffix}"

    return convert


@pytest.fixture
def rich(tmp_path):
    """Orders in B3:I64, with all that an analyst adds. Row 14 is blank, and row 65 has totals."""
    path, rng = tmp_path / "rich.xlsm", np.random.default_rng(0)
    book = xlsxwriter.Workbook(path)
    book.add_vba_project(io.BytesIO(b"\xd0\xcf\x11\xe0 stands for macros"), is_stream=True)
    about, sheet = book.add_worksheet("About"), book.add_worksheet("Kim's orders")
    body = {"font_name": "Georgia", "bg_color": "#EEF3FA", "bottom": 1}
    head = book.add_format({"bold": True, "font_color": "white", "bg_color": "#1F3864"})
    plain, zip_code, money, day = (
        book.add_format(body | {"num_format": shown})
        for shown in ("General", "00000", "$#,##0.00", "d mmm yyyy")
    )
    sheet.merge_range("B1:E1", "Orders of the first quarter", book.add_format({"font_size": 16}))
    rows = [*range(4, 14), *range(15, 65)]
    names = ["site", "zip", "amount", "with tax", "weight", "cost", "status", "placed"]
    columns = [{"header": name, "header_format": head} for name in names]
    amounts = [round(20 + 9 * (n % 3) + rng.normal(), 2) for n in range(60)]
    columns[0]["total_string"] = "All orders"
    columns[2] |= {"total_function": "sum", "total_value": round(sum(amounts), 2), "format": money}
    sheet.add_table("B3:I65", {"name": "Orders", "columns": columns, "total_row": True})
    for n, (row, amount) in enumerate(zip(rows, amounts, strict=True)):
        sheet.write_url(f"B{row}", f"https://example.com/{n % 4}", string=f"shop {n % 4}")
        sheet.write(f"C{row}", [2134, 10001, 501, 94105][n % 4], zip_code)
        sheet.write(f"D{row}", amount, money)
        sheet.write_formula(f"E{row}", f"=D{row}*2", money, amount * 2)
        sheet.write_row(f"F{row}", [round(rng.normal() - 3 * (n % 3), 1), n * 7 % 11], plain)
        sheet.write(f"H{row}", STATUSES[n % 3] if n < 24 else None, plain)
        sheet.write(f"I{row}", datetime.date(2024, 1, 1 + n * 11 % 31), day)
    sheet.set_column("B:F", 11)
    sheet.set_column("G:G", None, None, {"hidden": True})
    sheet.set_column("I:I", 14)
    sheet.set_column("J:K", 2, None, {"hidden": True})
    sheet.write_comment("D5", "Checked twice")
    sheet.data_validation("H4:H64", {"validate": "list", "source": STATUSES})
    sheet.conditional_format("D4:D64", {"type": "data_bar", "data_bar_2010": True})
    sheet.freeze_panes(3, 0)
    sheet.print_area("B1:I65")
    sheet.fit_to_pages(1, 1)
    sheet.insert_button("P1", {"caption": "Refresh"})
    chart = book.add_chart({"type": "line"})
    chart.add_series({"values": [sheet.name, 3, 3, 63, 3]})
    sheet.insert_chart("N4", chart)
    about.write_row("A1", ["Sum of the amounts"])
    about.write_formula("B1", "=SUM(Orders[amount])", money, round(sum(amounts), 2))
    about.insert_textbox("A3", "A shape")
    book.close()
    return path
