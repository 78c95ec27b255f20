import gzip
import os
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tritrain.errors import InputError
from tritrain.tables import (
    OUTPUT_FORMATS,
    Layout,
    ReadOptions,
    check_writable,
    escaping,
    format_of,
    open_writer,
    read_table,
    whole_file,
)
from tritrain.tables.table import block_rows

LABEL = ReadOptions(target="label")


def write(path, cells, layout=None, **how):
    with open_writer(path, layout or Layout(), **how) as writer:
        writer.write(cells)
    return writer


def table_of(folder, content, options=LABEL):
    (folder / "in.csv").write_bytes(content)
    return read_table(folder / "in.csv", options)


@pytest.mark.parametrize(
    "content",
    [
        b'sep=;\r\nTitle;;\r\n\r\n;a;a; label \r\n007;1,50;"x;y";\r\n',
        b"x, label\n1, a\n2, \n",
        b'x label\n"a b" ""\n1 c\n',
        "x\tlabel\ré\ta\r".encode("utf-16"),
        "x,label\né,a\n".encode("utf-8-sig"),
        b"5,1,a\n6,2,b\n7,1,a\n",
    ],
)
def test_a_file_is_written_back_byte_for_byte(tmp_path, content):
    table = table_of(tmp_path, content)
    write(tmp_path / "out.csv", table.cells, table.layout)
    assert (tmp_path / "out.csv").read_bytes() == content


def test_added_columns_use_the_decimal_mark_and_blocks_share_one_header(tmp_path):
    table = table_of(tmp_path, b"x;label\n1,5;a\n2;\n")
    cells = table.cells.assign(guess=["a", None], sure=[np.nan, 0.875])
    with open_writer(tmp_path / "out.csv", table.layout, decimal=",") as writer:
        writer.write(cells[:1])
        writer.write(cells[:0])
        writer.write(cells[1:])
    assert (tmp_path / "out.csv").read_text() == "x;label;guess;sure\n1,5;a;a;\n2;;;0,875\n"


@pytest.mark.parametrize("header", [None, False])
def test_the_output_of_a_headerless_file_can_be_labeled_again(tmp_path, header):
    options = ReadOptions(target="2", header=header)
    table = table_of(tmp_path, b"5 a\n6 b\n7 ?\n", options)
    cells = table.cells.assign(column_2_predicted=list("abb"), column_2_confidence=["", "", "0.6"])
    write(tmp_path / "out.csv", cells, table.layout)
    assert read_table(tmp_path / "out.csv", options).cells.equals(cells)


FORMULAS = ["=1+1", "@SUM(A1)", "+A1", "-2+3", " =A1", "\t=A1", "'=1+1", "''@x", "-cmd|' /C'!A0"]
HARMLESS = ["-1", "+2.5", "-1e-3", "-1.200,50", "-12%", "-$5", "-", "+", "'tis", "'-1", "a=b", ""]


def test_formulas_are_escaped_counted_and_restored(tmp_path):
    cells = pd.DataFrame({"=x": FORMULAS + HARMLESS, "y_predicted": "a", "y_confidence": "1"})
    path = tmp_path / "out.csv"
    assert write(path, cells).escaped == len(FORMULAS) + 1
    raw = read_table(path, ReadOptions(unescape=False)).cells
    assert list(raw["'=x"]) == ["'" + cell for cell in FORMULAS] + HARMLESS
    assert read_table(path).cells.equals(cells)
    assert write(path, cells, escape=False).escaped == 0
    assert read_table(path, ReadOptions(unescape=False)).cells.equals(cells)


def test_an_apostrophe_in_someone_elses_file_is_kept(tmp_path):
    assert table_of(tmp_path, b"x,label\n'=1+1,a\n").cells["x"][0] == "'=1+1"


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = [
        "=1+1",
        "{=A1}",
        "007",
        "http://example.com",
        "<r><t>x</t></r>",
        " a ",
        "_x0041_",
        "a\r\n\x01",
    ]
    cells = pd.DataFrame({"=label": texts, "x": 0.1 + 0.2})
    write(tmp_path / "out.xlsx", cells, format="xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    back = read_table(tmp_path / "out.xlsx").cells
    assert (list(back["=label"]), back["x"][0]) == (texts, 0.1 + 0.2)


@pytest.mark.parametrize("suffix", [*OUTPUT_FORMATS, "csv.gz", "jsonl.gz"])
def test_every_format_reads_back_and_a_rerun_gives_the_same_bytes(tmp_path, suffix):
    table = table_of(tmp_path, 'id;label\n007;"é\t,"\n12345678901234567890;\n'.encode())
    paths = [tmp_path / f"{name}.{suffix}" for name in ("first", "second")]
    for path in paths:
        write(path, table.cells, table.layout, format=format_of(path))
    assert paths[0].read_bytes() == paths[1].read_bytes()
    back = read_table(paths[0], LABEL).cells
    assert back.to_numpy().tolist() == table.cells.to_numpy().tolist()
    if suffix.endswith(".gz"):
        assert paths[0].read_bytes()[4:8] == bytes(4)  # no time stamp
        assert b"007" in gzip.decompress(paths[0].read_bytes())


def test_what_the_output_cannot_hold_is_refused_and_leaves_no_file(tmp_path):
    long_cell = pd.DataFrame({"note": ["x" * 32_768]})
    with pytest.raises(InputError, match="32,767 characters in a cell, as in 'note'"):
        check_writable(long_cell, Layout(), "xlsx")
    with pytest.raises(InputError, match="1,048,576 rows"):
        check_writable(pd.DataFrame({"x": range(1_048_576)}), Layout(format="ods"))
    with pytest.raises(InputError, match="32,767"):
        write(tmp_path / "out.xlsx", long_cell, format="xlsx")
    with pytest.raises(InputError, match="cannot hold '猫'"):
        write(tmp_path / "out.csv", pd.DataFrame({"label": ["猫"]}), Layout(encoding="cp1252"))
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    def interrupted():
        with whole_file(tmp_path / "out") as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    (tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_leaves_no_file_in_any_format(tmp_path):
    script = """
import resource, pandas as pd
from tritrain.tables import OUTPUT_FORMATS, Layout, open_writer
cells = pd.DataFrame({"x": [str(n ** 7) for n in range(5_000)]})
resource.setrlimit(resource.RLIMIT_FSIZE, (4_000, 4_000))
for format in OUTPUT_FORMATS:
    try:
        with open_writer("out", Layout(), format=format) as writer:
            writer.write(cells)
    except OSError:
        print(format)
"""
    done = subprocess.run(
        [sys.executable, "-Bc", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (tuple(done.stdout.split()), done.stderr) == (OUTPUT_FORMATS, "")
    assert not list(tmp_path.iterdir())


def test_a_finished_file_has_ordinary_permissions(tmp_path):
    (tmp_path / "plain").write_text("a")
    with whole_file(tmp_path / "out") as temporary:
        temporary.write_text("a")
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "plain").stat().st_mode


@given(st.lists(st.text("-.10", max_size=4) | st.sampled_from(["-1/2", "-1+2"]), max_size=4))
def test_a_cell_among_numbers_is_escaped_as_it_is_among_words(cells):
    among_numbers, among_words = (
        escaping.escape(pa.array(["-1", other, *cells], pa.large_string())[1:])[0].to_pylist()[1:]
        for other in ("-2.5", "word")
    )
    assert among_numbers == among_words


def test_only_a_short_table_of_bounded_size_is_one_block():
    sizes = [block_rows(4_000, n_rows) for n_rows in (None, 10, 6_000, 9_000, 1_000_000)]
    assert sizes == [1_000, 1_000, 6_000, 1_000, 1_000]
