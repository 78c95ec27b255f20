"""`label`, `predict`, `suggest` and `demo`, as a user runs them."""

import csv
import errno
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import tritrain
from tritrain.tables import ReadOptions, read_table
from tritrain.tables.writers.base import BlockWriter

LABEL = "label orders.csv --target status"
TABLE, MODEL = Path("orders-labeled/labeled.csv"), "orders-labeled/model.tritrain"


@pytest.fixture(autouse=True)
def _orders_file(command, orders):
    orders[0].to_csv("orders.csv", index=False)


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def files(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_label_writes_a_table_a_model_and_a_report(command, orders):
    run = command(LABEL)
    assert "Labeled 180 rows from 60 given labels." in run.out
    written = cells(TABLE)
    assert_frame_equal(written.iloc[:, :-2], cells("orders.csv"))
    assert (written.status_predicted == orders[1]).mean() > 0.97
    assert ((written.status_confidence == "") == (written.status != "")).all()
    assert (
        tritrain.load(MODEL).predict(orders[0])[60:].tolist()
        == written.status_predicted[60:].tolist()
    )
    assert "Rows to label next" in Path("orders-labeled/report.html").read_text(encoding="utf-8")


def test_a_rerun_needs_force_and_gives_the_same_files(command):
    summary = command(f"{LABEL} --json").summary
    assert summary["outputs"]["table"] == str(TABLE)
    assert {**summary, "outputs": {}} == tritrain.label("orders.csv", "status").summary
    before = files()
    refused = command(LABEL)
    assert (refused.status, "--force" in refused.err, "Learning" in refused.err) == (2, True, False)
    assert command(f"{LABEL} --force").status == 0
    assert files() == before


def test_force_spares_the_input_and_an_edited_table(command):
    command(LABEL)
    assert (
        "is an input" in command(f"label {TABLE} --target status --out orders-labeled --force").err
    )
    assert "is an input" in command(f"predict {MODEL} orders.csv --out orders.csv --force").err
    edited = cells(TABLE)
    edited.loc[100, "status"] = "refund"
    edited.to_csv(TABLE, index=False)
    before = files()
    assert "was edited" in command(f"{LABEL} --force").err
    assert files() == before
    summary = command(f"label {TABLE} --target status --out second --json").summary
    assert (summary["labeled"], summary["columns"]["status_predicted"]) == (61, "ignored")
    assert list(cells("second/labeled.csv")) == list(edited)


@pytest.mark.parametrize(
    ("failure", "status"),
    [(OSError(errno.ENOSPC, "No space left on device"), 2), (KeyboardInterrupt, 130)],
)
def test_a_failed_write_leaves_the_earlier_outputs_whole(command, monkeypatch, failure, status):
    command(LABEL)
    before, write = files(), BlockWriter.write

    def write_then_fail(self, block):
        write(self, block[:5])
        raise failure

    monkeypatch.setattr(BlockWriter, "write", write_then_fail)
    assert command(f"{LABEL} --force --method tri").status == status
    assert files() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label absent.csv --target status", "no such file"),
        ("label orders.csv --target statsu", "Closest: 'status'"),
        ("label orders.csv --target amount --probabilities", "holds amounts"),
        (f"{LABEL} --method best", "Choose from"),
        (f"{LABEL} --set depth=3", "no parameter 'depth'"),
        (f"{LABEL} --set max_iter=lots", "whole number"),
        (f"{LABEL} --set max_iter", "NAME=VALUE"),
        (f"{LABEL} --method tri --set estimator=tree", "scikit-learn classifier"),
        (f"{LABEL} --out orders.csv", "not a folder"),
        (f"{LABEL} --labels orders.csv", "a file from suggest"),
        ("predict orders.csv orders.csv --out x.csv", "not a tritrain model"),
        ("predict absent orders.csv --out x.csv", "No such file"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(command, line, message):
    run = command(line)
    assert (run.status, run.out, list(files())) == (2, "", [Path("orders.csv")])
    assert message in run.err.splitlines()[-1]


def test_users_text_is_neither_run_nor_obeyed(command, orders):
    orders[0].replace({"late": "=1+1", "fine": "\x1b[2J[red]"}).to_csv("orders.csv", index=False)
    run = command(LABEL)
    assert r"\x1b[2J[red]" in run.out
    assert "\x1b" not in run.out
    assert "apostrophe" in run.out
    assert set(cells(TABLE).status_predicted) == {"'=1+1", "\x1b[2J[red]", "refund"}
    assert command(f"label {TABLE} --target status --json").summary["classes"]["=1+1"] == 20


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.text(
            st.characters(codec="utf-8", exclude_categories=["Cc"]) | st.sampled_from("\n\",;='0"),
            max_size=8,
        ),
        min_size=8,
        max_size=8,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8-sig", "utf-16"]),
    st.sampled_from(["csv", "xlsx", "parquet", "jsonl"]),
)
def test_every_cell_survives(command, texts, delimiter, encoding, format):
    rows = [
        [f"00{i}", text, str(i % 2 * 9 + i % 3), "ab"[i % 2] * (i < 4)]
        for i, text in enumerate(texts)
    ]
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([["code", "note", "x", "y"], *rows])
    Path("odd.csv").write_bytes(content.getvalue().encode(encoding))
    run = command(
        f"label odd.csv --target y --ignore note --method tri --format {format} --force --json"
    )
    written = read_table(run.summary["outputs"]["table"], ReadOptions(target="y")).cells
    assert written.iloc[:, :4].astype(object).fillna("").to_numpy().tolist() == rows


def test_predict_matches_columns_by_name_and_scores_given_labels(command, orders):
    command(LABEL)
    later = orders[0].assign(status=orders[1], region="west", extra=1).iloc[:, ::-1]
    later.loc[0, "status"] = "lost"
    later.to_parquet("later.parquet")
    summary = command(f"predict {MODEL} later.parquet --out out/later.csv --json").summary
    predicted = cells("out/later.csv").status_predicted
    assert predicted.tolist() == tritrain.load(MODEL).predict(later).tolist()
    assert summary["accuracy"]["estimate"] == (predicted == later.status).mean() > 0.95
    assert ["'region'" in summary["notes"][0], "never saw" in summary["notes"][1]] == [True, True]
    assert "unlike the training rows" in summary["notes"][2]

    later.drop(columns="weight").to_csv("short.csv", index=False)
    assert (
        "lacks the column 'weight'" in command(f"predict {MODEL} short.csv --out short-out.csv").err
    )
    assert not Path("short-out.csv").exists()


def test_predict_on_a_headerless_file_that_lacks_the_target(command, orders):
    table = orders[0][["status", "amount", "weight"]]
    table.to_csv("bare.data", header=False, index=False)
    table.iloc[:, 1:].to_csv("new.data", header=False, index=False)
    command("label bare.data --target 1")
    assert (
        "Predicted 240 rows"
        in command("predict bare-labeled/model.tritrain new.data --out new.csv").out
    )
    assert (cells("new.csv").iloc[:, -2] == orders[1]).mean() > 0.9


def fill_in(path, truth):
    todo = cells(path)
    todo.assign(status=truth[todo.tritrain_row.astype(int) - 2].to_numpy()).to_csv(
        path, index=False
    )


def test_the_labeling_loop_loses_no_label(command, orders):
    table, truth = orders
    table.drop(columns="status").to_csv("orders.csv", index=False)
    suggest = "suggest orders.csv --target status -n 9"
    assert "Label these 9 rows next" in command(f"{suggest} --out one.csv").out
    fill_in("one.csv", truth)
    assert "was edited" in command(f"{suggest} --out one.csv --force").err
    second = command(f"{suggest} --labels one.csv --out two.csv --json").summary["suggested"]
    assert not set(map(str, second)) & set(cells("one.csv").tritrain_row)
    fill_in("two.csv", truth)

    assert command(f"{LABEL} --labels one.csv --labels two.csv --json").summary["labeled"] == 18
    given = cells(TABLE).status
    assert (given == truth).sum() == (given != "").sum() == 18

    table.drop(columns="status")[::-1].to_csv("sorted.csv", index=False)
    assert "does not match row" in command("label sorted.csv --target status --labels one.csv").err
    table.assign(status="other").to_csv("clash.csv", index=False)
    assert (
        "Correct one of the two" in command("label clash.csv --target status --labels one.csv").err
    )


def test_demo(command):
    for _ in range(2):
        run = command("demo")
        assert int(re.search(r"(\d+)% are in fact right", run.out)[1]) >= 80


def test_help_imports_nothing_heavy():
    script = "import sys; from tritrain.cli import run; run(['--help']); print(*sys.modules)"
    output = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "reproduce" in output.stdout
    assert not {"numpy", "pandas", "numba", "sklearn"} & set(output.stdout.split())


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_units_and_totals_are_kept_but_change_no_answer(command, orders, suffix):
    table = orders[0][["status", "amount", "weight"]]
    rows = table.to_numpy().tolist()
    rows = [[None, "EUR", "kg"], *rows[:9], list(table), *rows[9:], ["Total", 960, -640]]
    messy = pd.DataFrame([*rows, ["Source: our shop", None, None]], columns=table.columns)
    (messy.to_csv if suffix == "csv" else messy.to_excel)(f"messy.{suffix}", index=False)
    summary = command(f"label messy.{suffix} --target status --method tri --json").summary
    assert (summary["rows"], list(summary["classes"])) == (240, ["fine", "late", "refund"])
    assert "row 244 (totals)" in summary["notes"][-1]
    command(f"predict messy-labeled/model.tritrain messy.{suffix} --out new.{suffix}")

    clean = tritrain.label(table, "status", method="tri").table.status_predicted.tolist()
    for path in summary["outputs"]["table"], f"new.{suffix}":
        written = read_table(path).cells
        assert_frame_equal(written.iloc[:, :3], read_table(f"messy.{suffix}").cells)
        assert written.index[written.status_predicted == ""].tolist() == [0, 10, 242, 243]
        assert written.status_predicted[62:242].tolist() == clean[60:]
    forced = command(f"label messy.{suffix} --target status --method tri --all-rows --force --json")
    assert "Total" in forced.summary["classes"]


def test_a_users_own_confidence_column_is_not_overwritten(command, orders):
    orders[0].assign(status_confidence="high").to_csv("orders.csv", index=False)
    assert "Rename that column" in command(LABEL).err


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_saved_index_is_no_feature(command, orders, suffix):
    some = orders[0].sample(100, random_state=0)
    getattr(some, f"to_{suffix}")(f"some.{suffix}")
    summary = command(f"label some.{suffix} --target status --method tri --json").summary
    assert [summary["columns"][name] for name in summary["columns"] if name not in some] == [
        "ignored"
    ]


def test_answers_follow_the_new_files_decimal_mark_and_json_is_utf8(command, orders):
    command(f"{LABEL} --method tri")
    later = orders[0].assign(region="Köln")
    later.to_csv("later.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    for out in "a.csv", "a.jsonl":
        command(f"predict {MODEL} later.csv --out {out}")
    assert (
        pd.read_csv("a.csv", sep=";", decimal=",", encoding="cp1252").status_confidence.max() <= 1
    )
    assert set(pd.read_json("a.jsonl", lines=True).region) == {"Köln"}


def test_a_todo_file_is_read_in_the_tables_encoding(command, orders):
    table = orders[0].assign(status=None, region="naïve")
    table.to_csv("orders.csv", index=False, encoding="cp1252")
    Path("todo.csv").write_text("tritrain_row,status\n2,naïve\n3,wise\n", encoding="cp1252")
    run = command(f"{LABEL} --labels todo.csv --encoding cp1252 --method tri --json")
    assert list(run.summary["classes"]) == ["naïve", "wise"]


def test_a_class_minus_one_stays_one_in_the_next_round(command):
    Path("t.libsvm").write_text("".join(f"{n % 2 * 2 - 1} 1:{n % 2 + n / 99}\n" for n in range(20)))
    command("label t.libsvm --target 1 --method tri")
    again = command("label t-labeled/labeled.csv --target 1 --method tri --json")
    assert again.summary["classes"] == {"-1": 10, "1": 10}


def test_the_result_comes_first_and_no_line_is_padded(command):
    lines = command(f"{LABEL} --method tri").out.splitlines()
    assert lines[0] == "Labeled 180 rows from 60 given labels."
    assert all(line == line.rstrip() for line in lines)


def test_an_ascii_terminal_and_an_interrupt_that_is_dropped_and_then_disguised():
    script = """
import signal, time, tritrain.cli
class Deaf:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
def run():
    print("\\u662f")
    try:
        Deaf()
        for _ in range(500):
            time.sleep(0.01)
    except KeyboardInterrupt as error:
        raise SystemError from error
tritrain.cli.run = run
tritrain.cli.main()
"""
    plain = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, env=plain, check=False
    )
    assert (done.returncode, done.stdout.strip(), done.stderr) == (130, rb"\u662f", b"")
