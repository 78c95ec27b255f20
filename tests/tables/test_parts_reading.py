"""Small files that are read together give what each gives alone."""

import gzip

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import dataset, parquet

from tritrain.errors import InputError
from tritrain.tables import ReadOptions, open_writer, read_blocks
from tritrain.tables.parts import bundle
from tritrain.tables.sources import open_source
from tritrain.tables.table import NoRowsError

OPTIONS = ReadOptions(target="kind")
ROWS = ["1.5,ann,a", "2,bob,", '3,"c,d",b', '4,"two\nlines",a', "5,é,", "6,short", "", ",,"]
ROWS += ['7,5" nail,b', "x,name,kind", "9,Total,", "Source: a survey of ours,,", "kg,text,class"]


def described(block):
    cells = block.cells.to_dict("list")
    return cells, block.row_numbers.tolist(), block.asides, block.layout


def files_of(folder, options=OPTIONS):
    """Each file's block, by its path."""
    stacks = open_source(folder, options).blocks()
    return {each.files[0].path: each for stack in stacks for each in stack.apart()}


def alone(folder, options=OPTIONS):
    found = {}
    for path in folder.iterdir():
        try:
            (found[path],) = map(described, read_blocks(path, options))
        except NoRowsError:
            continue
    return found


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from(ROWS), max_size=2),
            st.sampled_from([0, 8]),
            st.lists(st.sampled_from(ROWS[:-1]), max_size=2),
            st.sampled_from(["\n", "\n", "\r\n"]),
            st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "utf-16"]),
            st.booleans(),
        ),
        min_size=4,
        max_size=8,
    )
)
def test_text_files_have_the_same_cells_numbers_and_asides_as_alone(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("parts")
    for number, (top, n_plain, bottom, line_end, encoding, is_ended) in enumerate(files):
        rows = [*top, *(f"{n},p{n},a" for n in range(n_plain)), *bottom]
        rows = ["0,first,a", *rows] if "x,name,kind" in rows else rows
        text = line_end.join(["x,name,kind", *rows]) + line_end * is_ended
        (folder / f"{number}.csv").write_bytes(text.encode(encoding))
    assert {path: described(block) for path, block in files_of(folder).items()} == alone(folder)


@pytest.mark.parametrize("header", ["x,name,kind\n", ""])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_of_many_files_that_are_alike_few_are_examined(tmp_path, monkeypatch, header, pack):
    for n in range(40):
        text = header + "".join(f"{n}.{row},p{row % 2},a\n" for row in range(6 * (n % 5 != 3)))
        (tmp_path / f"{n}.csv").write_bytes(pack(text.encode()))
    options, examined = ReadOptions(target="kind" if header else "3"), []
    monkeypatch.setattr(bundle, "read_blocks", lambda *a: examined.append(a) or read_blocks(*a))
    found = files_of(tmp_path, options)
    assert {path: described(block) for path, block in found.items()} == alone(tmp_path, options)
    assert len(examined) == 2 + 8 * (not header)  # The first, the bundle's first, and empty ones.


def test_files_of_several_forms_keep_their_places(tmp_path):
    for n in range(9):
        kinds = pa.array(["a", None]) if n % 2 else pa.nulls(2)
        table = pa.table({"x": [2 * n, 2 * n + 1], "kind": kinds})
        parquet.write_table(table, tmp_path / f"{n}.parquet")
    blocks = list(open_source(tmp_path, OPTIONS).blocks())
    assert [len(block.files) for block in blocks] == [1, 4, 4]
    for block in blocks:
        assert block.cells.x.tolist() == block.cells.index.tolist() == block.ordinals.tolist()


def test_a_fault_names_its_file_and_its_own_line(tmp_path):
    for n in range(6):
        (tmp_path / f"{n}.csv").write_text("x,kind\n1,a\n2,b\n" + "3,c,d\n" * (n == 4))
    with pytest.raises(InputError, match=r"4\.csv\. The row on line 4 has 3 cells"):
        files_of(tmp_path)


@pytest.mark.parametrize(
    ("years", "codes"),
    [([2023, None, -4], ["7", "a/b=c", None]), ([1, 2, 2**31], ["01", "02", "03"])],
)
def test_folder_columns_have_the_types_that_arrow_gives_them(tmp_path, years, codes):
    table = pa.table({"x": [0.5, 1.5, 2.5], "year": years, "code": codes})
    parquet.write_to_dataset(table, tmp_path / "in", ["year", "code"])
    expected = dataset.dataset(tmp_path / "in", partitioning="hive").to_table().sort_by("x")
    written = []
    for block in files_of(tmp_path / "in").values():
        with open_writer(tmp_path / "out", block.layout) as writer:
            writer.write(block.cells)
        written.append(parquet.read_table(tmp_path / "out"))
    assert pa.concat_tables(written).sort_by("x").equals(expected)


def test_beside_text_cells_a_folder_is_text_and_an_empty_part_has_no_blocks(tmp_path):
    (folder := tmp_path / "zip=02134" / "x=9").mkdir(parents=True)
    (folder / "a.csv").write_text("x,y\n1,a\n")
    (folder / "b.csv").touch()
    (block,) = files_of(tmp_path, ReadOptions()).values()
    assert block.cells.to_dict("records") == [{"x": "1", "y": "a", "zip": "02134"}]
