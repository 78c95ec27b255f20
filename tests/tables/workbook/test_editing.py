import datetime
import pickle
import re
import shutil
from dataclasses import replace
from xml.dom import minidom

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from python_calamine import CalamineWorkbook

from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_table
from tritrain.tables.workbook import markup

pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # by openpyxl

STATUS = ReadOptions(target="status")
SHEET = "xl/worksheets/sheet1.xml"
NAMES = ["status_predicted", "status_confidence"]
ANSWERED = [["x", "status", *NAMES], *([x, y, "a", 0.75] for x, y in [(1, "a"), (2, "b"), (3, "")])]


def values(path, sheet=0):
    with CalamineWorkbook.from_path(path) as book:
        return book.get_sheet_by_index(sheet, load_merged_cells=False).to_python(False)


def sheet_of(path, index=0, **options):
    return openpyxl.load_workbook(path, **options).worksheets[index]


def without_additions(xml, columns):
    """A sheet's bytes without the cells of some columns, and without what says how wide it is."""
    cell = rb'<c r="(%s)\d+"[^>]*?(/>|>.*?</c>)' % "|".join(columns).encode()
    return re.sub(cell + rb'|<cols>.*</cols>|<dimension [^>]*>| spans="[\d:]*"', b"", xml)


def test_only_the_additions_change(rich, answer, parts):
    before, after = parts(rich), parts(answer(rich, out="out.xlsm").path)
    assert list(after) == list(before)
    sheet = "xl/worksheets/sheet2.xml"
    changed = {name for name in before if before[name] != after[name]}
    assert changed - {"xl/styles.xml"} == {sheet, "xl/tables/table1.xml", "xl/workbook.xml"}
    assert without_additions(after[sheet], "JK") == without_additions(before[sheet], "JK")
    assert after["xl/workbook.xml"] == before["xl/workbook.xml"].replace(b"$I$65", b"$K$65")
    assert b'<dimension ref="B1:K65"/>' in after[sheet]


def test_new_cells_look_like_their_neighbors(rich, answer):
    sheet = sheet_of(answer(rich, out="out.xlsm").path, 1)
    for new, old in [("J3", "I3"), ("K3", "I3"), ("J4", "I4"), ("K64", "I64")]:
        for look in ("font", "fill", "border"):
            assert repr(getattr(sheet[new], look)) == repr(getattr(sheet[old], look))
    assert (sheet["K4"].value, sheet["K4"].number_format) == (0.75, "General")
    assert (sheet["C4"].value, sheet["C4"].number_format) == (2134, "00000")
    assert [sheet[place].value for place in ("J14", "J15", "J65")] == [None, "a", None]
    columns = sheet.column_dimensions
    assert [columns[name].hidden for name in "GJK"] == [True, False, False]
    assert min(columns["J"].width, columns["K"].width) > len("status_confidence")
    table = sheet.tables["Orders"]
    assert (table.ref, table.autoFilter.ref) == ("B3:K65", "B3:K64")
    assert [(column.id, column.name) for column in table.tableColumns[8:]] == [
        (9, NAMES[0]),
        (10, NAMES[1]),
    ]


def test_an_answer_does_not_look_like_a_link(workbook, answer):
    def prepare(sheet):
        sheet["B2"].font = Font(name="Georgia")
        sheet["C2"].hyperlink, sheet["C2"].style = "https://example.com", "Hyperlink"

    path = workbook(prepare=prepare, C1="page")
    assert sheet_of(answer(path).path)["D2"].font.name == "Georgia"


def test_libreoffice_opens_the_result_with_its_formulas(rich, answer, libreoffice):
    out = answer(rich, out="out.xlsm").path
    again = libreoffice(out, "xlsx")
    for index in (0, 1):
        for old, new in zip(values(out, index), values(again, index), strict=True):
            assert new == [pytest.approx(cell) if type(cell) is float else cell for cell in old]
    sheet = sheet_of(again, 1)
    assert (sheet["E4"].value, sheet["D5"].comment.text) == ("=D4*2", "Checked twice")
    assert sheet.tables["Orders"].ref == "B3:K65"
    # And the other way around: what LibreOffice saves can be added to.
    last = answer(again, out="last.xlsx", extra=1.5).path
    assert [row[11] for row in values(last, 1)[2:5]] == ["extra", 1.5, 1.5]


@pytest.mark.parametrize(
    ("name", "sheet", "part", "columns"),
    [("buildings", "Data", 1, ["DF", "DG"]), ("portfolios", "all period", 5, "TU")],
)
def test_workbooks_that_excel_saved(public_data, answer, parts, name, sheet, part, columns):
    path, part = public_data / "workbooks" / f"{name}.xlsx", f"xl/worksheets/sheet{part}.xml"
    done = answer(path, ReadOptions(sheet=sheet))
    before, after = parts(path), parts(done.path)
    assert without_additions(after.pop(part), columns) == without_additions(
        before.pop(part), columns
    )
    old, new = before.pop("xl/styles.xml"), after.pop("xl/styles.xml")
    start, end = old.index(b"<cellXfs"), old.index(b"</cellXfs>")
    assert new.startswith(old[:start])
    assert new.endswith(old[end:])
    assert old[old.index(b">", start) : end] in new
    assert list(after.items()) == list(before.items())
    again = read_table(done.path, ReadOptions(sheet=sheet))
    assert again.cells.iloc[:, :-2].equals(done.table.cells)
    assert set(again.cells.status_confidence) == {0.75}


def test_a_rerun_gives_the_same_bytes(rich, answer, monkeypatch):
    first = answer(rich, out="first.xlsm").path
    monkeypatch.setattr(markup, "_CHUNK_BYTES", 7)
    assert answer(rich, out="second.xlsm").path.read_bytes() == first.read_bytes()
    assert answer(first, out="third.xlsm").path.read_bytes() == first.read_bytes()


def test_filters_and_their_names_grow(workbook, answer):
    def prepare(sheet):
        sheet.auto_filter.ref = "A1:B4"
        sheet.auto_filter.add_filter_column(0, ["1"])
        sheet.print_area = ["A1:B4", "A9:B12"]
        sheet.defined_names.add(openpyxl.workbook.defined_name.DefinedName("mine", attr_text=own))

    own = "Data!$A$1:$B$4"
    out = answer(workbook(prepare=prepare)).path
    sheet = sheet_of(out)
    assert (sheet.auto_filter.ref, len(sheet.auto_filter.filterColumn)) == ("A1:D4", 1)
    assert sheet.print_area == "'Data'!$A$1:$D$4,'Data'!$A$9:$B$12"
    assert sheet.defined_names["mine"].attr_text == own


def test_the_filters_hidden_name_grows(workbook, answer, parts):
    path = workbook(prepare=lambda sheet: setattr(sheet.auto_filter, "ref", "A1:B4"))
    assert re.search(
        rb"_FilterDatabase.*!\$A\$1:\$D\$4<", parts(answer(path).path)["xl/workbook.xml"]
    )


def test_a_table_does_not_grow_into_one_that_excel_would_call_damaged(workbook, answer):
    path = workbook(prepare=lambda sheet: sheet.add_table(Table(displayName="T", ref="A1:B4")))
    assert sheet_of(answer(path, p_a=0.5, p_A=0.5).path).tables["T"].ref == "A1:B4"
    grown = sheet_of(answer(path, **{'two\n"lines"': 1}).path).tables["T"]
    assert (grown.ref, grown.tableColumns[2].name) == ("A1:C4", 'two\n"lines"')


def test_one_setting_for_many_columns_is_split(workbook, answer):
    def prepare(sheet):
        sheet.column_dimensions.group("B", "XFD", hidden=True)

    columns = sheet_of(answer(workbook(prepare=prepare)).path).column_dimensions.values()
    found = [(column.min, column.max, column.hidden) for column in columns]
    assert found == [(2, 2, True), (3, 3, False), (4, 4, False), (5, 16_384, True)]


@pytest.mark.parametrize(
    ("beside", "first"),
    [
        ({"F1": "Ask Kim"}, 3),
        ({"E1": "Ask Kim"}, 7),
        ({"D1": "Rate", "E1": 0.2}, 7),
        ({"C3": '=""'}, 4),
    ],
)
def test_content_beside_the_table_is_never_overwritten(workbook, answer, beside, first):
    done = answer(workbook(**beside))
    sheet = sheet_of(done.path)
    assert {place: sheet[place].value for place in beside} == beside
    assert [sheet.cell(1, first).value, sheet.cell(4, first + 1).value] == [NAMES[0], 0.75]
    assert ("no room right beside" in "".join(done.notes)) == (first > 3)
    again = answer(done.path, out="again.xlsx")
    assert list(again.table.cells)[-2:] == NAMES
    assert again.path.read_bytes() == done.path.read_bytes()


def test_a_chart_over_the_new_columns_is_pointed_out(workbook, answer):
    notes = answer(workbook(prepare=lambda sheet: sheet.add_chart(BarChart(), "D2"))).notes
    assert "lies over columns C to D" in notes[0]
    assert not answer(workbook(prepare=lambda sheet: sheet.add_chart(BarChart(), "E2"))).notes


def test_earlier_answers_are_replaced_in_place(workbook, answer):
    first = answer(workbook(), out="first.xlsx", Status_Predicted="b", p_old=0.5, p_gone=0.1).path
    stale = ["Status_Predicted", "p_old", "p_gone"]
    out = answer(first, drop=stale, status_predicted=["a", None, 7], p_new=0.25).path
    assert [row[2:] for row in values(out)] == [
        ["Status_Predicted", "p_new"],
        ["a", 0.25],
        ["", 0.25],
        [7, 0.25],
    ]


def test_a_cleared_column_of_an_excel_table_keeps_its_name(workbook, answer):
    def prepare(sheet):
        sheet.add_table(Table(displayName="T", ref="A1:C4"))

    out = answer(workbook(prepare=prepare, C1="old", C2=0.5), drop=["old"], new=1).path
    assert [row[2:] for row in values(out)[:2]] == [["old", "new"], ["", 1]]
    assert sheet_of(out).tables["T"].column_names == ["x", "status", "old", "new"]


def test_only_the_labels_that_differ_are_written(workbook, answer, parts):
    rows = [["status", "x"], [1, 5], [" b ", 6], [None, 7], ['=IF(B5>9,"a","")', 8]]
    path = workbook(rows)
    same = answer(path, status=["1", "b", None, ""]).path
    assert parts(same) == parts(path)
    done = answer(path, status=[1.0, " b ", "c", "d"])
    assert [cell.value for cell in sheet_of(done.path)["A"]][1:] == [1, " b ", "c", rows[4][0]]
    assert done.notes == ["Cells that hold formulas were left as they are, not filled in: 1."]


def test_formulas_on_filled_labels_are_worked_out_anew(rich, answer, parts):
    after = parts(answer(rich, out="out.xlsm", status="late").path)
    assert after["xl/workbook.xml"].count(b'fullCalcOnLoad="1"') == 1


def test_without_a_header_no_row_moves_and_a_rerun_knows_its_columns(workbook, answer):
    options, names = ReadOptions(target="2"), ["column_2_predicted", "p é-.1."]
    rows = [[1.5, "a"], [2.5, "b"], [3.5, "a"], [4.5, None]]
    done = answer(workbook(rows), options, **dict.fromkeys(names, 1))
    assert values(done.path) == [[x, y or "", 1, 1] for x, y in rows]
    assert "columns C to D" in done.notes[0]
    again = answer(done.path, options, "again.xlsx", drop=names[1:], column_2_predicted=2)
    assert list(again.table.cells) == ["column_1", "column_2", *names]
    assert list(read_table(again.path, options).cells) == ["column_1", "column_2", names[0]]
    assert values(again.path)[0] == [1.5, "a", 2]


def prefixed(name, xml):
    if not re.match(r"xl/(worksheets/sheet|workbook\.|styles)", name):
        return xml
    return re.sub(rb"<(/?)(\w+[ />])", rb"<\1x:\2", xml).replace(b"xmlns=", b"xmlns:x=")


def strict(name, xml):
    for old, new in [
        (b"spreadsheetml/2006/main", b"spreadsheetml/main"),
        (b"officeDocument/2006/relationships", b"officeDocument/relationships"),
    ]:
        xml = xml.replace(b"schemas.openxmlformats.org/" + old, b"purl.oclc.org/ooxml/" + new)
    return xml


def in_sheet(pattern, replacement):
    return lambda name, xml: re.sub(pattern, replacement, xml) if name == SHEET else xml


@pytest.mark.parametrize(
    "spelling",
    [
        prefixed,
        strict,
        in_sheet(rb' r="\w+"', b""),
        in_sheet(rb'"', b"'"),
        in_sheet(rb"(<row|<c |</row)", rb"\r\n  <!-- <c r='Z9'> -->\1"),
        in_sheet(rb"<dimension[^>]*>", b""),
        in_sheet(rb"</row>", rb"<extLst/></row>"),
        in_sheet(rb"^(<\?xml.*?\?>)?", b'<?xml version="1.0" encoding="ISO-8859-1"?>'),
        lambda name, xml: xml.replace(b"/xl/worksheets/sheet1", b"worksheets/Sheet1"),
    ],
)
def test_other_producers_spellings(workbook, repack, answer, parts, spelling):
    def prepare(sheet):
        sheet.auto_filter.ref = "A1:B4"
        sheet["A4"].number_format = "0.00"

    out = answer(repack(workbook(prepare=prepare), spelling)).path
    assert values(out) == ANSWERED
    for content in parts(out).values():
        root = minidom.parseString(content).documentElement
        for new in root.getElementsByTagNameNS("*", "c") + root.getElementsByTagNameNS("*", "col"):
            assert new.namespaceURI == root.namespaceURI
    assert re.search(rb"autoFilter ref=.A1:D4", parts(out)[SHEET])


def test_shared_formulas_stay(workbook, repack, answer):
    def share(name, xml):
        xml = xml.replace(b"<f>A2*2</f>", b'<f t="shared" ref="C2:C3" si="0">A2*2</f>')
        return xml.replace(b"<f>A3*2</f>", b'<f t="shared" si="0"/>')

    out = answer(repack(workbook(C1="twice", C2="=A2*2", C3="=A3*2"), share)).path
    assert [cell.value for cell in sheet_of(out)[3]] == [2, "b", "=A3*2", "a", 0.75]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*"=@<&\"' \t\r\n\x00\x1f\ufffe猫😀", "_x0041_", "_x0041", "]]>", "007"])
        | st.characters(codec="utf-8"),
        max_size=6,
    ).map(lambda pieces: "".join(pieces) + "1")
)
def test_text_stays_text(workbook, answer, text):
    out = answer(workbook(), **{f"={text}": text}).path
    assert [row[2] for row in values(out)[:2]] == [f"={text}", text]
    assert {cell.data_type for cell in sheet_of(out)["C"]} == {"s"}


def test_each_kind_of_value(workbook, answer):
    labels = [True, 2**60, datetime.date(2024, 2, 1)]
    out = answer(workbook(), label=labels, exact=0.1 + 0.2).path
    assert [row[2:] for row in values(out)[1:]] == [
        [value, 0.1 + 0.2] for value in (True, str(2**60), "2024-02-01")
    ]
    with pytest.raises(InputError, match="32,767 characters"):
        answer(workbook(), label="x" * 40_000)


def test_the_suffix_and_the_content_agree(rich, answer, parts, tmp_path):
    assert read_table(rich, STATUS).layout.suffix == ".xlsm"
    assert read_table(shutil.copy(rich, tmp_path / "misnamed.csv"), STATUS).layout.suffix == ".xlsm"
    done = answer(rich, out="plain.xlsx")
    after = parts(done.path)
    assert set(parts(rich)) - set(after) == {"xl/vbaProject.bin"}
    assert b"macroEnabled" not in after["[Content_Types].xml"]
    assert b"vbaProject" not in after["xl/_rels/workbook.xml.rels"]
    assert "macros were not carried over" in done.notes[0]


@pytest.mark.parametrize("change", ["edited", "deleted"])
def test_an_input_that_changed_meanwhile_is_refused(workbook, tmp_path, change):
    table = read_table(workbook(), STATUS)
    workbook(A2=9) if change == "edited" else workbook().unlink()
    with (
        pytest.raises(InputError, match="changed or moved after it was read"),
        open_writer(tmp_path / "out.xlsx", table.layout, changed=["new"]) as writer,
    ):
        writer.write(table.cells.assign(new=1))
    assert not list(tmp_path.glob("*out*"))


def test_a_layout_from_another_process_is_light_and_still_works(rich, answer, tmp_path):
    done = answer(rich, out="first.xlsm", new=1)
    sent = pickle.dumps(done.table.layout)
    assert b"shop 1" not in sent
    with open_writer(tmp_path / "out.xlsm", pickle.loads(sent), changed=["new"]) as writer:
        writer.write(done.table.cells.assign(new=1))
    assert (tmp_path / "out.xlsm").read_bytes() == done.path.read_bytes()


def test_what_cannot_be_added_to_is_refused(workbook, repack, answer):
    with pytest.raises(InputError, match="no room for more columns"):
        answer(workbook([], XFC1="x", XFD1="status", XFC2=1, XFD2="a"))
    swapped = in_sheet(rb'(<row r="2".*?</row>)(<row r="3".*?</row>)', rb"\2\1")
    with pytest.raises(InputError, match="out of order"):
        answer(repack(workbook(), swapped), replace(STATUS, header=True))
    with pytest.raises(InputError, match="out of order"):
        answer(repack(workbook(), in_sheet(b"</sheetData>", b"</sheetData><cols/>")))
