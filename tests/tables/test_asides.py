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
        ("", "Exported on 3 May\n", {32: "a footnote"}),
        ("", "name,x,z,y\nCy,1,2,a\n", {32: "the header again"}),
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
