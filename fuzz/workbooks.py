"""Fuzz reading a workbook and adding columns to it.

    python fuzz/workbooks.py --seconds 600

Each input is a sheet laid out at random, as xlsx or ods, and most have their XML mutated. It must
raise `InputError`, or come back with the answers in their rows and all else as it was. The first
input of each kind of failure is kept in the folder given by --keep. If the process dies, the
input that killed it is there as `workbook-last`.
"""

import io
import random
import re
import sys
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import pandas as pd
import xlsxwriter
from campaign import option_parser, run_campaign

from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_table
from tritrain.tables.workbook import markup

VALUES = [None, None, " ", 1, 2.5, True, "a", "b", "007", "é<&\x01", "=1+1", "=SUM(A1:A3)"]
TOKENS = [
    *"<>/\"'&: \né09AZ$",
    *("<!-- <c> -->", "<![CDATA[</row>]]>", "&#60;", "<c/>", "<row/>", "<v/>", "<f/>", "<cols/>"),
    *('<c r="XFD1048576"><v>1</v></c>', '<row r="9"><c><v>1</v></c></row>', "<extLst/>"),
    *(' r="B2"', ' s="1"', ' t="s"', ' hidden="1"', "99999", "4294967297", "x:", "../"),
    *(' table:number-rows-repeated="99999"', ' table:number-columns-repeated="9999"'),
]
SPELLINGS = [
    lambda xml: re.sub(r' r="\w+"', "", xml),
    lambda xml: re.sub(r"<(/?)(\w+[ />])", r"<\1x:\2", xml).replace("xmlns=", "xmlns:x="),
    lambda xml: re.sub(r"><(?!/)", ">\n <", xml),
    lambda xml: re.sub(r"<(\w+)([^<>]*)/>", r"<\1\2></\1>", xml),
]
# A damaged file is reported whatever the exception, but these would be faults of our own.
OWN_FAULTS = (TypeError, AttributeError, AssertionError, NameError)


def random_xlsx(rng: random.Random) -> bytes:
    file = io.BytesIO()
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    sheet = book.add_worksheet(rng.choice(["Data", "Kim's & co"]))
    styles = [None, *(book.add_format({"num_format": n, "border": 1}) for n in ("000", "d/m", 0))]
    top, left, n_rows = rng.choice([0, 0, 3]), rng.choice([0, 0, 2]), rng.randint(1, 9)
    bottom, right, names = top + n_rows, left + 2, ["x", "y", "label"]
    if rng.random() < 0.3:
        columns = [{"header": name} for name in names]
        sheet.add_table(top, left, bottom + 1, right, {"columns": columns, "total_row": top > 0})
    elif rng.random() < 0.8:
        sheet.write_row(top, left, names)
        sheet.autofilter(top, left, bottom, right)
        with suppress(xlsxwriter.exceptions.OverlappingRange):
            row, column = rng.randint(bottom - 1, bottom + 1), left + rng.randrange(5)
            sheet.merge_range(row, column, row + 1, column + rng.randrange(2), "a")
    for row in range(top + 1, bottom + 1):
        for column, usual in enumerate([row, rng.random(), rng.choice("ab")], left):
            value = usual if rng.random() < 0.8 else rng.choice(VALUES)
            sheet.write(row, column, value, rng.choice(styles))
    for _ in range(rng.randrange(3)):
        row, column = rng.choice([rng.randrange(14)] * 9 + [99_999]), rng.choice([5, 6, 7, 9, 999])
        sheet.write(row, column, rng.choice(VALUES), rng.choice(styles))
    first = rng.randrange(7)
    sheet.set_column(first, first + rng.randrange(9), 3, rng.choice(styles), {"hidden": first % 2})
    if rng.random() < 0.5:
        sheet.print_area(0, 0, bottom, right)
        sheet.insert_textbox(1, rng.randrange(9), "A shape")
        book.add_worksheet("Notes").write(0, 0, "Ask Kim")
    book.close()
    return file.getvalue()


def an_ods() -> bytes:
    file = io.BytesIO()
    rows = {"x": [1, 2, None, 4], "y": [0.5, 0.5, None, 1], "label": ["a", "b", None, None]}
    pd.DataFrame(rows).to_excel(file, index=False, engine="odf")
    return file.getvalue()


def unpack(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def mutate(data: bytes, rng: random.Random) -> bytes:
    parts = unpack(data)
    for _ in range(rng.choice([0, 1, 1, 1, 2, 4])):
        weights = [20 if re.search(r"sheet1\.xml$|content", name) else 1 for name in parts]
        [name] = rng.choices(list(parts), weights)
        xml = parts[name].decode()
        marks = [match.end() for match in re.finditer(r'>|"', xml)] or [0]
        start = rng.choice(marks) if rng.random() < 0.8 else rng.randrange(len(xml) + 1)
        elements = list(re.finditer(r"<([\w:-]+)[^<>]*(/>|>.*?</\1>)", xml[start:]))[:1]
        if rng.random() < 0.15:
            xml = rng.choice(SPELLINGS)(xml)
        elif elements and rng.random() < 0.5:  # drop or double a whole element
            cut, stop = (start + edge for edge in elements[0].span())
            xml = xml[:cut] + xml[cut:stop] * rng.choice([0, 0, 2]) + xml[stop:]
        else:
            xml = xml[:start] + rng.choice(TOKENS) + xml[start + rng.choice([0, 0, 0, 1, 5]) :]
        parts[name] = xml.encode()
        if rng.random() < 0.02:
            del parts[name]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    data = file.getvalue()
    if rng.random() < 0.03:
        cut = rng.randrange(4, len(data))
        data = data[:cut] + rng.choice([b"", rng.randbytes(1) + data[cut + 1 :]])
    return data


def filled_cells(xml: bytes) -> list[bytes]:
    """Each cell with a formula or a number, by another parser than the one under test."""
    cells = ElementTree.fromstring(xml).iterfind("{*}sheetData/{*}row/{*}c")
    kept = (
        c
        for c in cells
        if c.find("{*}f") is not None or ("t" not in c.attrib and c.findtext("{*}v"))
    )
    return [repr([(part.tag, part.attrib, part.text) for part in cell.iter()]) for cell in kept]


def check(path: Path, options: ReadOptions, rng: random.Random) -> None:
    table = read_table(path, options)
    cells, layout = table.cells, table.layout
    assert cells.columns.is_unique
    assert len(cells) == len(set(table.row_numbers))
    added = {"label_predicted": [f"é<{n}" for n in range(len(cells))], "label_confidence": 0.5}
    answered = pd.concat([cells, pd.DataFrame(added, cells.index)], axis=1)
    out = path.with_name("out.xlsx")
    with (
        mock.patch.object(markup, "_CHUNK_BYTES", rng.choice([11, 1 << 16])),
        open_writer(out, layout, changed=list(added)) as writer,
    ):
        writer.write(answered)
    if not layout.origin.is_xlsx:
        return
    before, after = unpack(path.read_bytes()), unpack(out.read_bytes())
    assert list(before) == list(after)
    for name in (name for name in before if before[name] != after[name]):
        assert re.search("sheet|styles|workbook.xml|table", name), name
        with suppress(ElementTree.ParseError):  # such as a prefix that the input never declared
            old = filled_cells(before[name])
            try:
                assert set(old) <= set(filled_cells(after[name]))
            except ElementTree.ParseError as error:
                raise AssertionError("the output is not well formed") from error
    known = replace(options, sheet=layout.sheet, header=layout.has_header)
    try:
        back = read_table(out, known if options.target else replace(known, target="label"))
    except InputError as error:
        raise AssertionError("the output is refused") from error
    # New columns may sway where a table of noise is found to start.
    if len(back.layout.title_rows) == len(layout.title_rows):
        found = back.cells.set_axis(back.row_numbers).loc[table.row_numbers]
        assert found["label_predicted"].tolist() == added["label_predicted"]
        assert found[list(cells)].to_numpy().tolist() == cells.to_numpy().tolist()


def own_fault(error: BaseException | None) -> BaseException | None:
    while error and not isinstance(error, OWN_FAULTS):
        error = error.__cause__ or error.__context__
    return error


def accepts(path: Path, options: ReadOptions, rng: random.Random) -> bool:
    try:
        check(path, options, rng)
    except InputError as error:
        if fault := own_fault(error):
            raise fault from None
        return False
    return True


def main() -> int:
    arguments, ods = option_parser(__doc__).parse_args(), an_ods()

    def make_input(rng: random.Random) -> tuple[bytes, ReadOptions]:
        return mutate(ods if rng.random() < 0.1 else random_xlsx(rng), rng), ReadOptions(
            target=rng.choice([None, "label", "label", "label"]),
            header=rng.choice([None, None, None, True, False]),
        )

    return run_campaign("workbook", arguments, make_input, accepts)


if __name__ == "__main__":
    sys.exit(main())
