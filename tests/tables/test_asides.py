"""Rows of units, totals and footnotes, and rows of data that only look like them."""

import pytest

from tritrain.tables import ReadOptions, read_table
from tritrain.tables.readers import delimited

BODY = "".join(f"{['Ann Lee', 'Bo'][n % 2]},{n}.5,{n * 3},{'ab'[n % 2]}\n" for n in range(30))


@pytest.mark.parametrize(
    ("above", "below", "asides"),
    [
        (",cm,kg,\n", "", {2: "units or descriptions"}),
        (",(cm),,\n", "", {2: "units or descriptions"}),
        ("", "Grand total:,450,1305,\nMean,15,43.5,\n", {32: "totals", 33: "totals"}),
        ("", "合计,450,-,\n\n* rounded\n", {32: "totals", 34: "a footnote"}),
        ("---,---,---,---\n", "", {2: "units or descriptions"}),
        ("", ",450,1305,Total\n", {32: "totals"}),
        ("", "Exported on 3 May\n", {32: "a footnote"}),
        ("", "name,x,z,y\nCy,1,2,a\n", {32: "the header again"}),
        ("", "Transactions Total,450,1305,\n", {32: "totals"}),
        ("", '人民币合计,"￥1,450.50",,\n', {32: "totals"}),
        ("", "Total for May,=SUM(B2:B31),=SUM(C2:C31),\n", {32: "totals"}),
        ("", "Transactions Total,,,\n", {32: "totals"}),
        ("", "Colgate Total,3.5,9,\n", {}),
        ("", "Totally,900,2000,\n", {}),
        ("Cy,oops,,\n", "Cy Young,,,\n", {}),
        ("Cy,oops,unknown,a\n", "Total,1,2,a\n", {}),
        ("Cy,NA,?,c\n", "Total Energies,1,2,\n", {}),
        ("Average,1,2,\n", "Average,3,4,\n", {}),
    ],
)
@pytest.mark.parametrize("block_rows", [1_000, 20])
def test_what_is_set_aside(tmp_path, monkeypatch, above, below, asides, block_rows):
    monkeypatch.setattr(delimited, "block_rows", lambda width: block_rows)
    path = tmp_path / "table.csv"
    path.write_text(f"name,x,z,y\n{above}{BODY}{below}", encoding="utf-8")
    table = read_table(path, ReadOptions(target="y"))
    assert table.asides == asides
    assert len(table.cells) == len(table.data_rows().cells) + len(asides)


ANSWERS = "".join(
    f"note {'xyz'[n % 3] * n},{['north', 'south'][n % 2]},{'Email' * (n % 3 == 0)},{'ab'[n % 2]}\n"
    for n in range(30)
)


@pytest.mark.parametrize(
    ("opening", "count"),
    [
        (",Response,,Response\n", 1),
        ("Open-Ended Response,Response,Email,Response\n", 1),
        ("Tell us more,Where do you live?,Email,Your verdict\n", 1),
        ('Note,Region,Contact,Verdict\n"{""ImportId"":""QID1""}",,,\n', 2),
        ("string,north south,discrete,discrete\nmeta,,,class\n", 2),
        ("s,d,d,d\n,,,class\n", 2),
        ("a new note,east,,e\n", 0),
        ("Response,north,,a\n", 0),
        ("Why not?,,,\n", 0),
    ],
)
def test_more_header_rows_over_columns_of_words(tmp_path, opening, count):
    path = tmp_path / "table.csv"
    path.write_text(f"note,region,contact,y\n{opening}{ANSWERS}")
    assert list(read_table(path, ReadOptions(target="y")).asides) == [2, 3][:count]


def test_a_net_total_is_told_by_its_sum(tmp_path):
    rows = "".join(f"item {n},{(-1) ** n * n}.25\n" for n in range(20))
    (tmp_path / "table.csv").write_text(f"name,x\n{rows}Net total,-10\n")
    assert read_table(tmp_path / "table.csv").asides == {22: "totals"}


def test_a_row_describes_nothing_without_rows_below_it(tmp_path):
    (tmp_path / "table.csv").write_text("kind,y\nResponse,\n")
    assert read_table(tmp_path / "table.csv", ReadOptions(target="y")).asides == {}
