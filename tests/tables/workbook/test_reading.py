import re

import pytest
import xlwt
from openpyxl.worksheet.table import Table

from tritrain.errors import InputError
from tritrain.tables import ReadOptions, read_table
from tritrain.tables.workbook.read.sheets import Book

STATUS = ReadOptions(target="status")
ROWS = [["x", "y", "status"], *([n, n * 7 % 5 + 0.5, "ab"[n % 2]] for n in range(1, 13))]


def rows_of(path, options=STATUS):
    cells = read_table(path, options).cells
    return [list(cells), *cells.to_numpy().tolist()]


def test_rows_have_the_sheets_own_numbers_and_codes_their_zeros(rich):
    table = read_table(rich, STATUS)
    assert table.row_numbers.tolist() == [*range(4, 14), *range(15, 66)]
    assert table.cells.zip[:3].tolist() == ["02134", "10001", "00501"]
    assert table.cells["with tax"][0] == 2 * table.cells.amount[0]
    assert table.asides == {65: "totals"}
    assert not any("no value yet" in decision for decision in table.decisions)


def test_formulas_without_a_result_are_pointed_out(workbook):
    table = read_table(workbook(C1="twice", C2="=A2*2", C3="=A3*2"), STATUS)
    assert table.cells.twice.tolist() == ["", "", ""]
    assert "2 formulas in 'twice' have no value yet" in table.decisions[-1]


def test_a_formula_whose_result_is_empty_text_has_a_value(workbook, repack):
    path = workbook(C1="flag", C2='=""')
    repack(path, lambda name, xml: xml.replace(b'<c r="C2"', b'<c r="C2" t="str"'))
    assert not any("no value yet" in decision for decision in read_table(path, STATUS).decisions)


def test_rows_that_sum_up_their_column_are_set_aside(workbook):
    rows = [*ROWS[:6], ["So far", "=SUBTOTAL(9,B2:B6)"], *ROWS[6:], ["All in", "=SUM(B$2:B14)"]]
    path = workbook(rows, B4="=AVERAGE(B2:B3)")  # a gap in a row of data, filled in
    assert read_table(path, STATUS).asides == {7: "totals", 15: "totals"}
    assert not read_table(path, ReadOptions(target="status", all_rows=True)).asides


def test_a_merged_label_counts_for_each_row(workbook, tmp_path):
    rows = [["x", "status"], [1, "a"], [2], [], [3], [4], [5, "b"]]
    expected = [["x", "status"], [1, "a"], [2, "a"], [3, "a"], [4, ""], [5, "b"]]
    assert rows_of(workbook(rows, lambda sheet: sheet.merge_cells("B2:B5"))) == expected

    book = xlwt.Workbook()
    sheet = book.add_sheet("Data", cell_overwrite_ok=True)
    for number, row in enumerate(rows):
        for position, cell in enumerate(row):
            sheet.write(number, position, cell)
    sheet.write_merge(1, 4, 1, 1, "a")
    book.save(str(tmp_path / "old.xls"))
    assert rows_of(tmp_path / "old.xls") == expected


def test_a_name_merged_down_into_the_header_names_its_column(workbook):
    rows = [["x", "Group"], [None, "y", "status"], *ROWS[1:]]
    assert rows_of(workbook(rows, lambda sheet: sheet.merge_cells("A1:A2"))) == ROWS


@pytest.mark.parametrize("place", ["XFD1048576", "ALL150000", "A1048576", "XFD3"])
@pytest.mark.parametrize("is_on_another_sheet", [False, True])
def test_a_stray_space_far_away_changes_nothing(workbook, answer, place, is_on_another_sheet):
    def prepare(sheet):
        sheet = sheet.parent.create_sheet("Notes") if is_on_another_sheet else sheet
        sheet["A1"], sheet[place] = sheet["A1"].value or "Notes", " "

    path = workbook(ROWS, prepare)
    assert rows_of(path) == ROWS
    assert rows_of(answer(path, new=1).path) == [[*ROWS[0], "new"], *([*r, 1] for r in ROWS[1:])]


def test_no_room_is_made_for_blank_rows_and_columns(workbook):
    loaded = Book(workbook(ROWS, ALL150000=" ").read_bytes()).sheet("Data").loaded
    assert (loaded.height, loaded.width) == (len(ROWS) + 1, len(ROWS[0]) + 1)


def test_an_ods_file_with_a_merged_label_and_a_stray_space(workbook, libreoffice):
    rows = [[None, *row] for row in [[], ROWS[0], [1, 1, "a"], [1, 1], [], [2, 2, "b"]]]
    path = workbook(rows, lambda sheet: sheet.merge_cells("D3:D4"), XFD1000000=" ")
    table = read_table(libreoffice(path, "ods"), STATUS)
    assert table.cells.to_numpy().tolist() == [[1, 1, "a"], [1, 1, "a"], [2, 2, "b"]]
    assert table.row_numbers.tolist() == [3, 4, 6]


def test_a_table_far_from_the_corner(workbook):
    def prepare(sheet):
        sheet.move_range("A1:C13", rows=500_000, cols=5_000)

    table = read_table(workbook(ROWS, prepare), STATUS)
    assert (table.cells.to_numpy().tolist(), table.row_numbers[0]) == (ROWS[1:], 500_002)


@pytest.mark.parametrize(
    "beside",
    [{"E1": "Status", "F1": "Count", "E2": "a", "F2": 6}, {"H9": "Ask Kim"}, {"XFD900000": "x"}],
)
def test_notes_beside_the_table_are_no_part_of_it(workbook, beside):
    path = workbook(ROWS, **beside)
    assert rows_of(path) == ROWS
    assert "no part of the table" in read_table(path, STATUS).decisions[-1]


def test_an_excel_table_says_where_it_ends(workbook):
    long_list = {f"E{n}": f"item {n}" for n in range(1, 30)}
    path = workbook(ROWS, lambda s: s.add_table(Table(displayName="T", ref="A1:C13")), **long_list)
    assert rows_of(path) == ROWS


def test_a_table_may_have_blank_columns_in_it(workbook):
    path = workbook([[x, None, y, None, None] for x, y, _ in ROWS], E1="status", G1="rare", G12=1)
    assert [name for name in rows_of(path)[0] if "column" not in name] == [
        "x",
        "y",
        "status",
        "rare",
    ]


def test_entities_are_refused(workbook, repack):
    doctype = b'<!DOCTYPE worksheet [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><worksheet'
    with pytest.raises(InputError, match="DOCTYPE"):
        read_table(repack(workbook(), lambda name, xml: xml.replace(b"<worksheet", doctype)))


def test_a_sheet_too_large_even_without_its_gaps_is_refused(workbook):
    def prepare(sheet):
        for number in range(1, 15_001):
            sheet.cell(number, number, 1)

    with pytest.raises(InputError, match="200,000,000 cells"):
        read_table(workbook([], prepare))


@pytest.mark.parametrize("row", [b"0", b"4000000000"])
def test_a_row_outside_any_sheet_is_refused(workbook, repack, row):
    path = repack(workbook(), lambda name, xml: re.sub(rb'( r="[AB]?)4"', rb'\g<1>%b"' % row, xml))
    with pytest.raises(InputError, match="outside the sheet"):
        read_table(path, STATUS)


def test_a_code_format_on_a_blank_column_changes_no_other(workbook, repack):
    def prepare(sheet):
        sheet["A2"].number_format = "000"

    path = workbook([[None, *row] for row in ROWS], prepare)
    repack(path, lambda name, xml: re.sub(rb'(<c r="A2"[^>]*)/>', rb"\1><v/></c>", xml))
    assert rows_of(path) == ROWS
