import openpyxl
import pandas as pd
import pytest
import xlwt

from tritrain.tables import Layout, ReadOptions, open_writer, read_table

STATUS = ReadOptions(target="status")
TODO = pd.DataFrame({"tritrain_row": [7, 9], "note": ["word " * 40, "short"], "status": None})


def write(path, cells, layout, **options):
    with open_writer(path, layout, **options) as writer:
        writer.write(cells)
    return writer.notes


@pytest.mark.parametrize("sheet_name", [None, "Classes"])
@pytest.mark.parametrize(
    "classes", [[1, 2], ["status", 'a, "b"', "=1+1", "007", *(f"class {n}" for n in range(900))]]
)
def test_the_dropdown_offers_every_class_and_allows_others(tmp_path, classes, sheet_name):
    path = tmp_path / "todo.xlsx"
    write(path, TODO, Layout(sheet=sheet_name), format="xlsx", choices={"status": classes})
    sheet, lists = openpyxl.load_workbook(path).worksheets
    [rule] = sheet.data_validations.dataValidation
    assert (rule.type, str(rule.sqref), rule.showErrorMessage) == ("list", "C2:C3", False)
    assert rule.formula1 == f"{lists.title}!$A$1:$A${len(classes)}"
    assert ([cell.value for cell in lists["A"]], lists.sheet_state) == (classes, "hidden")
    assert "f" not in {cell.data_type for cell in lists["A"]}
    assert sheet["C2"].number_format == ("@" if "007" in classes else "General")
    assert (sheet.freeze_panes, sheet["B2"].alignment.wrap_text) == ("A2", True)
    assert sheet.row_dimensions[2].height >= 4 * 15  # the lines of the long note
    for options in (STATUS, ReadOptions()):
        assert read_table(path, options).cells.equals(TODO.fillna("").astype(object))


def test_other_formats_ignore_the_choices(tmp_path):
    write(tmp_path / "todo.csv", TODO[1:], Layout(), changed=["status"], choices={"status": ["a"]})
    assert (tmp_path / "todo.csv").read_text() == "tritrain_row,note,status\n9,short,\n"


def test_a_few_rows_of_a_workbook_make_a_fresh_one(rich, tmp_path, parts):
    table = read_table(rich, STATUS)
    path = tmp_path / f"todo{table.layout.suffix}"
    assert write(path, table.cells[:2], table.layout) == []
    assert b"macroEnabled" in parts(path)["[Content_Types].xml"]  # or Excel would refuse an .xlsm
    assert read_table(path, STATUS).cells.equals(table.cells[:2])


def test_another_format_says_what_it_lacks(rich, tmp_path):
    table = read_table(rich, STATUS)
    [note] = write(tmp_path / "out.csv", table.cells, table.layout, format="csv", changed=[])
    assert all(lost in note for lost in ("formulas", "comments", "charts", "the sheet 'About'"))
    assert ",02134," in (tmp_path / "out.csv").read_text()


def test_xls_keeps_its_row_numbers_and_says_what_it_lost(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for number, row in {0: ["Title"], 2: ["x", "status"], 3: [1, "a"], 6: [2, "b"]}.items():
        for position, cell in enumerate(row):
            sheet.write(number, position, cell)
    book.add_sheet("Notes").write(0, 0, "Ask Kim")
    book.save(str(tmp_path / "old.xls"))
    table = read_table(tmp_path / "old.xls", STATUS)
    [note] = write(tmp_path / "out.xlsx", table.cells.assign(new=1), table.layout, changed=["new"])
    assert "the sheet 'Notes'. To keep them, save the input as xlsx first." in note
    again = read_table(tmp_path / "out.xlsx", STATUS)
    assert (again.row_numbers.tolist(), again.cells.new.tolist()) == ([4, 7], [1, 1])
