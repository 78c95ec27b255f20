"""What people typed, and what they keep private, survives a run."""

import shutil
import sqlite3
import stat
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tritrain
from tritrain.tables import read_table
from tritrain.workflow.delivery.outputs import locked
from tritrain.workflow.table import sample

LABEL = "label orders.csv --target status --method tri"
TABLE = Path("orders-labeled/labeled.csv")


@pytest.fixture(autouse=True)
def _orders_file(command, orders):
    orders[0].to_csv("orders.csv", index=False)


SAVES = {
    "csv": lambda table: table.to_csv("reviewed.csv", index=False),
    "sorted.csv": lambda table: table.sort_values("amount").to_csv(
        "reviewed.sorted.csv", index=False, sep=";", decimal=","
    ),
    "xlsx": lambda table: table.to_excel("reviewed.xlsx", index=False),
    "parquet": lambda table: table.to_parquet("reviewed.parquet"),
}


@pytest.mark.parametrize("suffix", SAVES)
def test_corrected_answers_become_labels(command, suffix, monkeypatch):
    command(LABEL)
    monkeypatch.setattr(sample, "MAX_DRAWN", 40)
    table = pd.read_csv(TABLE)
    rows = table.index[100:150]
    table.loc[rows, "status_predicted"] = table.status_predicted[rows].map(
        {"late": "fine", "fine": "refund", "refund": "lost"}
    )
    table.loc[rows[:5], "status_confidence"] = 1
    table.loc[rows[5:10], "status_confidence"] = None
    table.loc[200, "status_predicted"] = table.status_predicted[200].upper()
    SAVES[suffix](table)
    summary = command(f"label reviewed.{suffix} --target status --format parquet --json").summary
    assert summary["labeled"] == 110
    assert any("are labels now: 50" in note for note in summary["notes"])
    written = (
        pd.read_parquet(summary["outputs"]["table"]).set_index("order_id").loc[table.order_id[rows]]
    )
    assert (
        written.status.tolist()
        == written.status_predicted.tolist()
        == table.status_predicted[rows].tolist()
    )


def test_a_correction_between_codes_of_one_value_is_seen(orders):
    codes = orders[0].replace({"late": "1.1", "fine": "1.10", "refund": "007"})
    table = tritrain.label(codes, "status", method="tri").table
    table.loc[table.index[60:][table.status_predicted[60:] == "1.1"][:3], "status_predicted"] = (
        "1.10"
    )
    table.loc[239, "status_predicted"] = "?"
    assert tritrain.Labeler(table.replace("007", "7"), "status").describe()["classes"] == {
        "1.1": 20,
        "1.10": 23,
        "7": 20,
    }


def test_a_row_that_was_left_blank_can_be_filled_in(orders):
    table = tritrain.label(orders[0], "status", min_confidence=1).table
    table.loc[100, "status_predicted"] = "late"
    assert tritrain.label(table, "status").table.status.count() == 61


@pytest.mark.parametrize("change", ["renamed", "rounded"])
def test_the_models_own_answers_never_become_labels(orders, change):
    table = tritrain.label(orders[0], "status").table
    table = table.replace("late", "slow") if change == "renamed" else table.round(2)
    summary = tritrain.label(table, "status").summary
    assert summary["labeled"] == 60
    assert any("cannot be told" in note for note in summary["notes"]) == (change == "rounded")


@pytest.mark.parametrize("confidence", ["rounded", "high"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_corrections_that_cannot_be_told_are_kept_in_a_column(command, confidence, suffix):
    command(LABEL)
    table = pd.read_csv(TABLE)
    table["status_confidence"] = (
        "high" if confidence == "high" else table.status_confidence.round(2)
    )
    table.loc[[100, 150], "status_predicted"] = "lost"
    SAVES[suffix](table)
    run = command(f"label reviewed.{suffix} --target status --method tri --json")
    written = read_table(run.summary["outputs"]["table"]).cells.replace("", None)
    assert written.status_earlier.dropna().to_dict() == {100: "lost", 150: "lost"}


def test_predict_keeps_corrected_answers_and_label_names_a_clash(orders):
    found = tritrain.label(orders[0], "status", method="tri")
    found.table.loc[[0, 100], "status_predicted"] = "lost"
    row = tritrain.predict(found.model, found.table).table.loc[100]
    assert (row.status_predicted, np.isnan(row.status_confidence)) == ("lost", True)
    assert "beside them: 1." in " ".join(
        tritrain.Labeler(found.table, "status").describe()["notes"]
    )


def test_corrections_alone_are_not_learned_from(orders):
    model = tritrain.label(orders[0], "status", method="tri").model
    table = tritrain.predict(model, orders[0].drop(columns="status")).table
    rows = table.index[table.status_predicted != "refund"][:8]
    table.loc[rows, "status_predicted"] = table.status_predicted.map(
        {"late": "fine", "fine": "late"}
    )
    with pytest.raises(tritrain.InputError, match="8 corrected answers"):
        tritrain.label(table, "status")
    both = pd.concat([orders[0][:60], table], ignore_index=True)
    assert tritrain.label(data=both, target="status", classes=None).summary["labeled"] == 68


def test_a_corrected_output_can_be_run_again_and_again(command):
    command(LABEL)
    table = pd.read_csv(TABLE)
    table.loc[100:119, "status_predicted"] = "lost"
    table.to_csv("first.csv", index=False)
    assert command("predict orders-labeled/model.tritrain first.csv --out new.csv").status == 0
    for path in "first.csv", "first-labeled/labeled.csv":
        summary = command(f"label {path} --target status --method tri --json").summary
        tested = sum(sum(answers.values()) for answers in summary["confusion"].values())
        assert (summary["labeled"], tested) == (80, 60)


def test_a_file_from_suggest_fits_a_table_with_nested_cells(command, orders):
    nested = [{"n": n % 3, "at": pd.Timestamp("2024-01-01")} for n in range(240)]
    orders[0].assign(more=nested).to_parquet("orders.parquet")
    command("suggest orders.parquet --target status -n 3 --out todo.csv")
    pd.read_csv("todo.csv").assign(status="late").to_csv("todo.csv", index=False)
    assert (
        command(
            "label orders.parquet --target status --labels todo.csv --method tri --json"
        ).summary["labeled"]
        == 63
    )


def test_a_users_own_prediction_is_kept_run_after_run(orders):
    table = orders[0].assign(status_predicted="mine")
    first = tritrain.label(table, "status", method="tri")
    second = tritrain.label(first.table, "status", method="tri")
    assert list(second.table) == [*table, "status_tritrain_predicted", "status_tritrain_confidence"]
    assert set(second.table.status_predicted) == {"mine"}
    assert any("is yours" in note for note in first.summary["notes"])


def test_a_copy_without_its_checksum_is_not_replaced(command):
    command(LABEL)
    shutil.copytree("orders-labeled", "copy", ignore=shutil.ignore_patterns(".*"))
    typed = Path("copy/labeled.csv").read_text().replace(",,late", ",late,late", 1)
    Path("copy/labeled.csv").write_text(typed)
    assert "not even --force" in command(f"{LABEL} --out copy --force").err
    assert Path("copy/labeled.csv").read_text() == typed


def test_a_second_run_into_one_folder_is_refused(command):
    with locked(Path("orders-labeled")):
        assert "Another run" in command(f"{LABEL} --force").err
    assert command(LABEL).status == 0


def test_force_keeps_a_private_file_private(command):
    command(LABEL)
    outputs = list(TABLE.parent.glob("[!.]*"))
    for path in outputs:
        path.chmod(0o600)
    assert command(f"{LABEL} --force").status == 0
    assert [stat.S_IMODE(path.stat().st_mode) for path in outputs] == [0o600] * 3


@pytest.mark.parametrize("mark", ["-", "TBD", "unknown", "N/A", "not labeled", "(blank)"])
def test_a_mark_in_most_target_cells_is_asked_about(orders, mark):
    table = orders[0].fillna({"status": mark})
    with pytest.raises(tritrain.InputError, match="--unlabeled"):
        tritrain.label(table, "status")
    assert tritrain.Labeler(table, "status", unlabeled=mark).describe()["labeled"] == 60
    with pytest.raises(tritrain.InputError, match="unlabeled="):
        tritrain.TriTrainingClassifier().fit(table[["amount"]], table.status)


@pytest.mark.parametrize("mark", ["", "?"])
def test_an_estimator_takes_a_blank_for_no_label(orders, mark):
    X, y = orders[0][["amount"]], orders[0].status.fillna(mark)
    model = tritrain.TrioClassifier(random_state=0).fit(X, y)
    assert model.classes_.tolist() == ["fine", "late", "refund"]
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize("slip", ["refnud", "refud", "refunds", "re fund"])
def test_a_slip_is_named_and_not_spread(orders, slip):
    table = orders[0].copy()
    table.loc[1, "status"] = slip
    found = tritrain.label(table, "status", method="tri")
    assert (found.table.status[1], slip in set(found.table.status_predicted)) == (slip, False)
    assert any(
        f"{slip!r} (row 1) looks like a slip for 'refund'" in note
        for note in found.summary["notes"]
    )
    assert slip in tritrain.Labeler(table, "status", classes=[slip]).classes


@pytest.mark.parametrize(
    ("usual", "seldom"),
    [
        ("good", "vgood"),
        ("type a", "type b"),
        ("level1", "level2"),
        ("male", "female"),
        ("paid", "unpaid"),
        ("+", "-"),
    ],
)
def test_classes_with_like_names_stay(usual, seldom):
    table = pd.DataFrame({"x": np.arange(40) % 7, "y": [usual] * 12 + [seldom] + [None] * 27})
    assert set(tritrain.Labeler(table, "y").classes) == {usual, seldom}


def test_labels_of_bytes_come_back_as_bytes(orders, tmp_path):
    table = orders[0].assign(status=orders[0].status.str.encode("utf-8").astype(object))
    found = tritrain.label(table, "status", method="tri")
    tritrain.save(found.model, tmp_path / "model")
    assert (
        set(found.table.status_predicted)
        == set(tritrain.load(tmp_path / "model").predict(table))
        == {b"fine", b"late", b"refund"}
    )


def test_a_column_filled_only_on_unlabeled_rows_changes_nothing(orders):
    table = orders[0][["amount", "weight", "status"]]
    noise = pd.Series(np.random.default_rng(0).normal(size=240)).where(table.status.isna())
    plain, extended = (
        tritrain.label(each, "status", method="propagation").table
        for each in (table, table.assign(later=noise))
    )
    assert plain.status_predicted.tolist() == extended.status_predicted.tolist()


def test_the_summary_says_when_a_model_stores_rows(orders):
    notes = [
        tritrain.label(orders[0], "status", method=name).summary["notes"]
        for name in ("propagation", "trio")
    ]
    assert ["stores rows" in " ".join(each) for each in notes] == [True, False]


def test_a_database_is_labeled_into_a_file_or_a_new_table(command, orders):
    with closing(sqlite3.connect("shop.db")) as connection:
        orders[0].to_sql(
            "my orders", connection, index=False, dtype={"order_id": "TEXT PRIMARY KEY"}
        )
    before, options = Path("shop.db").read_bytes(), "--table 'my orders' --target status"
    assert command(f"suggest shop.db {options} -n 5 --out todo.csv").status == 0
    todo, truth = pd.read_csv("todo.csv"), orders[1].set_axis(orders[0].order_id)
    todo.assign(status=truth[todo.order_id].tolist()).to_csv("todo.csv", index=False)
    summary = command(f"label sqlite:///shop.db {options} --labels todo.csv --json").summary
    assert (summary["labeled"], summary["outputs"]["table"]) == (
        65,
        "my-orders-labeled/labeled.csv",
    )
    assert Path("shop.db").read_bytes() == before

    predict = (
        "predict my-orders-labeled/model.tritrain shop.db --table 'my orders' --out-table answers"
    )
    assert [command(predict).status for _ in range(2)] == [0, 2]
    with closing(sqlite3.connect("shop.db")) as connection:
        answers = pd.read_sql("SELECT * FROM answers", connection, index_col="order_id")
    assert np.mean(answers.status_predicted == truth[answers.index]) > 0.95
    assert "DATA is none" in command(f"{LABEL} --out-table answers").err


@pytest.mark.parametrize("line", ["label {} --target y", "suggest {} --target y --out todo.csv"])
def test_a_password_is_in_no_message(command, tmp_path, line):
    run = command(line.format(f"postgresql://analyst:hunter2@/shop?host={tmp_path}"))
    assert run.status == 2
    assert "hunter2" not in run.out + run.err + str(list(Path().rglob("*")))


def test_named_classes_count_before_any_row_has_them(command):
    summary = command(f"{LABEL} --classes 'Late, lost' --json").summary
    assert summary["classes"] == {"fine": 20, "late": 20, "lost": 0, "refund": 20}
    assert "Names alone" in command("label orders.csv --target new --classes a,b --out other").err
