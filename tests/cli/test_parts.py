"""Tables in many files."""

import gzip
import re
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tritrain import Labeler
from tritrain.tables.parts import part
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


def as_csv(rows, path, n):
    rows.to_csv(path.with_suffix(".csv"), index=False)


def as_odd_csv(rows, path, n):
    """Every third has totals, a formula or no labels, and some have no rows."""
    rows = rows.drop(columns="status") if n in (7, 9) else rows[:0] if n == 5 else rows
    text = rows.assign(comment="=" + rows.comment).to_csv(index=False, sep=";", decimal=",")
    path.with_suffix(".csv").write_text(text + ";Total;12,5;;;;;\n" * (n % 3 == 1 and n != 7))


def as_gzip(rows, path, n):
    rows.to_csv(path.with_suffix(".csv.gz"), index=False)


def as_categories(rows, path, n):
    rows.astype({"region": "category", "status": "category"}).to_parquet(path.with_suffix(".pq"))


def as_folders(rows, path, n):
    (folder := path.with_name(f"day={n}")).mkdir()
    rows.to_parquet(folder / "0.parquet", index=False)


def as_json(rows, path, n):
    rows.to_json(path.with_suffix(".jsonl"), orient="records", lines=True)


def as_workbook(rows, path, n):
    rows.to_excel(path.with_suffix(".xlsx"), index=False)


@pytest.mark.parametrize(
    ("save", "more"),
    [
        (as_csv, ""),
        (as_csv, "--format parquet"),
        (as_odd_csv, "--probabilities"),
        (as_gzip, ""),
        (as_categories, ""),
        (as_folders, "--format tsv"),
        (as_json, ""),
        (as_workbook, "--format csv"),
    ],
)
def test_small_parts_come_out_as_they_do_one_by_one(command, table, monkeypatch, save, more):
    Path("saved").mkdir()
    for n in range(12):
        save(table[20 * n :][:20], Path(f"saved/p{n}"), n)
    found = []
    for out in "together", "alone":
        label = command(f"label saved --target status --method tri --out {out} {more} --json")
        predict = command(f"predict {out}/model.tritrain saved --out {out}/new {more} --json")
        unpacked = {
            path.relative_to(out): gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
            for path in Path(out).glob("*/part-*")
            if (data := path.read_bytes())
        }
        found.append((unpacked, label.summary | {"outputs": 0}, predict.summary["notes"]))
        assert command(f"predict {out}/model.tritrain saved --out {out}/new --force").status == 0
        monkeypatch.setattr(part, "_SMALL_BYTES", 0)
    assert len(found[0][0]) >= 22
    assert found[0] == found[1]


def test_one_small_part_with_other_decimal_marks_is_still_refused(command, table):
    command(f"{LABEL} --method tri")
    Path("new").mkdir()
    for n in range(12):
        rows = table[20 * n :][:20].assign(amount=["1,200", "2,5"] * 10 if n == 6 else "2.5")
        rows.to_csv(f"new/{n}.csv", sep=";", index=False)
    error = command(f"predict {MODEL} new --out answers").err
    assert "6.csv" in error
    assert "'1,200' can be read as more than one number" in error


@pytest.mark.parametrize("n_labeled", [60, 225])
def test_parts_that_hand_over_few_rows_give_the_sample_of_one_file(
    table, orders, monkeypatch, n_labeled
):
    monkeypatch.setattr(sample, "MAX_DRAWN", 20)
    monkeypatch.setattr(part, "_SMALL_BYTES", 0)
    table = table.assign(status=orders[1].where(table.index < n_labeled))
    for number in range(12):
        table[20 * number :][:20].to_parquet(f"parts/p{number}.parquet", index=False)
    for seed in range(4):
        split, whole = (Labeler(t, "status", seed=seed).state.table.cells for t in ("parts", table))
        assert split.index.tolist() == whole.index.tolist() == split.n.tolist()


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
