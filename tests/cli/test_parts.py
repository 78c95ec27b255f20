"""Tables in many files, on threads and on a Dask cluster."""

import re
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tritrain.workflow.table import sample

LABEL = "label parts --target status"
MODEL = "parts-labeled/model.tritrain"


@pytest.fixture(autouse=True)
def table(command, orders):
    """Twelve parts, whose names sort wrongly as text, with a running row number."""
    whole = orders[0].reset_index(names="n")
    Path("parts").mkdir()
    Path("parts/_SUCCESS").touch()
    for number in range(12):
        whole[20 * number :][:20].to_parquet(f"parts/p{number}.parquet", index=False)
    return whole


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_parts_come_out_in_order_and_as_one_file_would(command, table):
    assert command(f"{LABEL} --json").summary["next_rows"][0]["part"].endswith(".parquet")
    table.to_parquet("whole.parquet", index=False)
    command("label whole.parquet --target status")
    assert_frame_equal(
        pd.read_parquet("parts-labeled/labeled"), pd.read_parquet("whole-labeled/labeled.parquet")
    )


def test_the_fit_sees_every_label_and_a_bounded_sample(command, orders, monkeypatch):
    monkeypatch.setattr(sample, "MAX_DRAWN", 40)
    summary = command("label 'parts/p*.parquet' --target status --format csv --json").summary
    assert (summary["rows"], summary["labeled"], summary["columns"]["n"]) == (240, 60, "ignored")
    assert (
        20 <= int(re.search(r"every labeled row and (\d+) others", summary["reading"][-1])[1]) <= 40
    )
    written = pd.concat(map(pd.read_csv, sorted(Path("parts-labeled/labeled").glob("part-*.csv"))))
    assert (written.status_predicted.to_numpy() == orders[1]).mean() > 0.95


def test_a_failed_run_leaves_nothing(command, table):
    command(LABEL)
    table.drop(columns="amount").to_parquet("parts/p7.parquet")
    run = command(f"predict {MODEL} parts --out answers")
    assert (run.status, "p7.parquet" in run.err, "'amount'" in run.err) == (2, True, True)
    assert "differ in the columns 'amount'" in command(f"{LABEL} --out again").err
    assert sorted(path.name for path in Path().iterdir()) == ["parts", "parts-labeled"]


def test_force_replaces_only_a_folder_of_untouched_parts(command):
    command(LABEL)
    predict = f"predict {MODEL} parts --out answers"
    assert [command(line).status for line in (predict, predict, f"{predict} --force")] == [0, 2, 0]
    Path("answers/notes.txt").write_text("mine")
    assert "notes.txt" in command(f"{predict} --force").err
    assert "did not write" in command(f"predict {MODEL} parts --out parts --force").err


def test_a_cluster_writes_the_same_files_as_threads(command):
    distributed = pytest.importorskip("distributed")
    command(f"{LABEL} --out threads")
    with distributed.LocalCluster(
        host="127.0.0.1",
        processes=True,
        n_workers=2,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        assert command(f"{LABEL} --out cluster --scheduler {cluster.scheduler_address}").status == 0
    assert files("cluster") == files("threads")


def test_parts_may_be_empty_or_lack_the_target(command, table):
    table[:0].to_parquet("parts/a.parquet")
    Path("parts/b.parquet").touch()
    table[200:].drop(columns="status").to_parquet("parts/c.parquet", index=False)
    summary = command(f"{LABEL} --method tri --json").summary
    assert (summary["rows"], summary["labeled"]) == (280, 60)
    assert command(f"predict {MODEL} parts --out answers --json").summary["rows"] == 280


def test_columns_in_folder_names_are_kept(command, table):
    table.to_parquet("split", partition_cols=["region"])
    summary = command("label split --target status --method tri --json").summary
    assert summary["columns"]["region"] == "category"
    written = pd.read_parquet("split-labeled/labeled").sort_values("n")
    assert written.region.tolist() == table.region.tolist()
