from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import tritrain
from tritrain import InputError, Labeler
from tritrain.workflow.table import sample


@pytest.fixture
def table(orders):
    return orders[0].set_index("order_id")


@pytest.fixture
def truth(orders, table):
    return orders[1].set_axis(table.index)


def test_labels_that_are_set_count_as_if_they_were_in_the_table(table, truth):
    labeler, before = Labeler(table, "status"), table.copy()
    changes = {**truth[100:110], table.index[0]: None, table.index[1]: "fine"}
    labeler.set_labels(changes)
    edited = table.copy()
    edited.loc[list(changes), "status"] = list(changes.values())
    assert_frame_equal(labeler.suggest(5), tritrain.suggest(edited, "status", 5))
    found, expected = labeler.result(), tritrain.label(edited, "status")
    assert found.summary == expected.summary
    assert_frame_equal(found.table, expected.table)
    assert_frame_equal(table, before)


def test_the_table_can_be_passed_by_name(table):
    assert_frame_equal(
        tritrain.suggest(table=table, target="status"), tritrain.suggest(table, "status")
    )


def test_the_reports_next_rows_are_those_of_suggest(orders):
    listed = [entry["row"] for entry in tritrain.label(orders[0], "status").summary["next_rows"]]
    assert listed == tritrain.suggest(orders[0], "status", 20).index[:10].tolist()


@pytest.mark.parametrize("labels", [[0, 1, 2], [True, False, False], ["a", "b", "c"], [0.5, 1, 2]])
@pytest.mark.parametrize("start", ["absent", np.nan, None, "polars"])
def test_a_new_target_takes_the_type_of_its_labels(orders, labels, start):
    frame = orders[0][["amount", "weight"]]
    if start == "polars":
        frame = pl.from_pandas(frame)
    elif start != "absent":
        frame = frame.assign(kind=start)
    labeler = Labeler(frame, "kind", method="tri")
    labeler.set_labels({row: labels[row % 3] for row in range(12)})
    answers = labeler.result().table
    assert list(answers["kind"][:3]) == list(answers["kind_predicted"][:3]) == labels


def test_a_categorical_target_gains_a_class(table):
    labeler = Labeler(table.astype({"status": "category"}), "status", method="tri")
    labeler.set_labels({table.index[99]: "lost"})
    status = labeler.result().table.status
    assert (status.iloc[99], status.dtype.name) == ("lost", "category")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"nobody": "late"}, "no row 'nobody'"),
        ({"twin": "late"}, "several rows"),
        ({"third": ["late"]}, "a word or a number"),
        ({"third": "lAte"}, "differ only in case"),
    ],
)
def test_refused_labels_change_nothing(table, labels, message):
    table.index = [*table.index[:-4], "free", "third", "twin", "twin"]
    labeler = Labeler(table, "status")
    with pytest.raises(InputError, match=message):
        labeler.set_labels({"free": "fine", **labels})
    assert labeler.describe()["labeled"] == 60


def test_a_files_rows_go_by_position(orders, tmp_path):
    orders[0].to_csv(tmp_path / "orders.csv", index=False)
    labeler = Labeler(tmp_path / "orders.csv", "status", method="tri")
    chosen = labeler.suggest(4)
    assert (chosen.tritrain_row == chosen.index + 2).all()
    labeler.set_labels(orders[1][chosen.index])
    assert labeler.result().table.status[chosen.index].tolist() == orders[1][chosen.index].tolist()
    for key in 240, -1, "7":
        with pytest.raises(InputError, match=repr(key)):
            labeler.set_labels({key: "late"})


def test_a_row_outside_the_sample_can_be_labeled(table, truth, monkeypatch):
    monkeypatch.setattr(sample, "MAX_DRAWN", 40)
    labeler = Labeler(table, "status", method="tri")
    labeler.set_labels(truth[200:])
    edited = table.assign(status=table.status.fillna(truth[200:]))
    assert labeler.result().summary == tritrain.label(edited, "status", method="tri").summary


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_parts_give_what_one_file_does_past_the_sample_and_with_minus_one(
    command, monkeypatch, suffix
):
    monkeypatch.setattr(sample, "MAX_DRAWN", 30)
    rng = np.random.default_rng(0)
    truth = rng.choice([-1, 1], 600)
    whole = pd.DataFrame({"x": (truth + rng.normal(size=600)).round(2), "z": rng.random(600)})
    whole["y"] = pd.Series(truth, dtype="Int64").where(rng.random(600) < 0.2)
    Path("parts").mkdir()
    getattr(whole, f"to_{suffix}")(f"whole.{suffix}", index=False)
    for number, rows in enumerate(np.split(np.arange(600), [7, 300, 450])):
        getattr(whole.iloc[rows], f"to_{suffix}")(f"parts/{number}.{suffix}", index=False)
    one, parts = (tritrain.label(path, "y") for path in (f"whole.{suffix}", "parts"))
    assert_frame_equal(parts.table, one.table)
    assert parts.summary["accuracy"] == one.summary["accuracy"]
    assert list(parts.summary["classes"]) == ["-1", "1"]
    assert_frame_equal(tritrain.suggest("parts", "y"), tritrain.suggest(f"whole.{suffix}", "y"))


def test_the_loop_runs_on_parts_with_a_group_and_settings(command, orders):
    Path("parts").mkdir()
    for number in range(3):
        orders[0][80 * number :][:80].to_csv(f"parts/{number}.csv", index=False)
    options = "parts --target status --group region --set max_iter=0"
    assert command(f"suggest {options} -n 9 --out todo.csv").status == 0
    todo = pd.read_csv("todo.csv")
    rows = todo.tritrain_row - 2
    assert todo.order_id.tolist() == orders[0].order_id[rows].tolist()
    todo.assign(status=orders[1][rows].tolist()).to_csv("todo.csv", index=False)
    assert command(f"label {options} --labels todo.csv --json").summary["labeled"] == 69
    written = pd.concat(map(pd.read_csv, sorted(Path("parts-labeled/labeled").glob("part*"))))
    assert written.status.iloc[rows].tolist() == orders[1][rows].tolist()


@pytest.mark.parametrize("n_labeled", [30, 200])
def test_after_any_edits_the_sample_is_that_of_a_fresh_run(orders, monkeypatch, n_labeled):
    monkeypatch.setattr(sample, "MAX_DRAWN", 40)
    table, rng = orders[0][["amount", "status"]].copy(), np.random.default_rng(0)
    table["status"] = orders[1].where(table.index < n_labeled)
    labeler = Labeler(table.copy(), "status")
    for _ in range(12):
        drawn = labeler.state.table.cells.index
        rows = rng.choice([drawn, table.index][rng.integers(2)], rng.integers(1, 4), replace=False)
        labels = {int(row): orders[1][row] if pd.isna(table.status[row]) else None for row in rows}
        labeler.set_labels(labels)
        table.loc[rows, "status"] = list(labels.values())
        fresh = Labeler(table, "status")
        assert labeler.state.table.cells.index.equals(fresh.state.table.cells.index)
    assert labeler.result().table.equals(fresh.result().table)
