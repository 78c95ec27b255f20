import pyarrow as pa
import pytest
from pyarrow import dataset, parquet

from tritrain.tables import ReadOptions, open_writer
from tritrain.tables.partitions import read_part


@pytest.mark.parametrize(
    ("years", "codes"),
    [([2023, None, -4], ["7", "a/b=c", None]), ([1, 2, 2**31], ["01", "02", "03"])],
)
def test_folder_columns_have_the_types_that_arrow_gives_them(tmp_path, years, codes):
    table = pa.table({"x": [0.5, 1.5, 2.5], "year": years, "code": codes})
    parquet.write_to_dataset(table, tmp_path / "in", ["year", "code"])
    expected = dataset.dataset(tmp_path / "in", partitioning="hive").to_table().sort_by("x")
    written = []
    for path in (tmp_path / "in").rglob("*.parquet"):
        (block,) = read_part(path, ReadOptions())
        with open_writer(tmp_path / "out", block.layout) as writer:
            writer.write(block.cells)
        written.append(parquet.read_table(tmp_path / "out"))
    assert pa.concat_tables(written).sort_by("x").equals(expected)


def test_beside_text_cells_a_folder_is_text_and_an_empty_part_has_no_blocks(tmp_path):
    (folder := tmp_path / "zip=02134" / "x=9").mkdir(parents=True)
    (folder / "a.csv").write_text("x,y\n1,a\n")
    (folder / "b.csv").touch()
    (block,) = read_part(folder / "a.csv", ReadOptions())
    assert block.cells.to_dict("records") == [{"x": "1", "y": "a", "zip": "02134"}]
    assert not list(read_part(folder / "b.csv", ReadOptions()))
