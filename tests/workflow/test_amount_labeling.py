"""Amounts through `label`, `predict`, `suggest` and `why`, in frames and in files."""

import json
import subprocess
import sys
from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tritrain
from tritrain import InputError, Labeler
from tritrain.workflow.commands import Output, WriteOptions, label_files

ANSWERS = ["price_predicted", "price_low", "price_high"]


def houses(n_rows=400, n_labeled=40, seed=0):
    rng = np.random.default_rng(seed)
    area, side = rng.lognormal(4.5, 0.4, n_rows).round(1), rng.choice(["north", "south"], n_rows)
    truth = (30 * area * np.where(side == "north", 1, 1.5) * rng.lognormal(0, 0.1, n_rows)).round()
    price = np.where(np.arange(n_rows) < n_labeled, truth, np.nan)
    table = pd.DataFrame({"area": area, "side": side, "luck": rng.normal(size=n_rows).round(2)})
    return table.assign(price=price), truth


def typed(table, pattern):
    return table.assign(price=["" if np.isnan(v) else pattern.format(v) for v in table.price])


def run(path, out, **options):
    return label_files(path, "price", Output(out, True, WriteOptions(), None), options)


@pytest.fixture(scope="module")
def result():
    return tritrain.label(houses()[0], "price")


def test_the_answers_and_the_summary(result):
    (table, truth), found, summary = houses(), result.table, result.summary
    assert list(found.columns) == [*table.columns, *ANSWERS]
    assert_array_equal(found.price_predicted[:40], truth[:40])
    assert found[ANSWERS[1:]][:40].isna().all().all()
    answer, low, high = found[ANSWERS][40:].to_numpy().T
    assert np.all((low > 0) & (low <= answer) & (answer <= high) & (answer % 1 == 0))
    assert 0.8 < np.mean((low <= truth[40:]) & (truth[40:] <= high)) < 0.98
    assert summary["error"]["low"] < np.abs(answer - truth[40:]).mean() < summary["error"]["high"]
    assert summary["baseline"] == pytest.approx(np.abs(truth[:40] - np.median(truth[:40])).mean())
    assert (summary["task"], summary["filled"], summary["suspects"]) == ("amounts", 360, [])
    assert list(summary["influence"]) == ["area", "side", "luck"]
    assert "Always answering the median" in result.report()
    assert "should typically be off by" in result._repr_html_()
    json.dumps(summary, allow_nan=False)


def test_a_saved_model_gives_the_same_answers_and_measures_them(result, tmp_path):
    tritrain.save(result.model, tmp_path / "model")
    (table, truth), model = houses(), tritrain.load(tmp_path / "model")
    assert_array_equal(model.predict(table[40:]), result.table.price_predicted[40:])
    assert_array_equal(model.predict_range(table[40:]), result.table[ANSWERS[1:]][40:])
    assert not model.estimator.stores_rows
    new, truth = houses(300, 300, seed=1)
    found = tritrain.predict(model, pl.from_pandas(new))
    answer, low, high = found.table[ANSWERS].to_numpy().T
    assert found.summary["error"]["estimate"] == pytest.approx(np.abs(answer - truth).mean())
    assert found.summary["in_range"] == np.mean((low <= truth) & (truth <= high))
    assert not found.summary["notes"]


def test_shifted_rows_are_noted_and_get_wider_ranges(result):
    new = houses(seed=1)[0].drop(columns="price")
    usual, shifted = (
        tritrain.predict(result.model, new.assign(area=new.area + d)) for d in (0, 250)
    )
    assert any("unlike" in note for note in shifted.summary["notes"])
    errors = [each.summary["expected_error"]["estimate"] for each in (usual, shifted)]
    assert errors[1] > 2 * errors[0]


@pytest.mark.parametrize(
    ("pattern", "written"),
    [("${:,.0f}", r"\$\d{1,3}(,\d{3})*"), ("{:.2f}", r"\d+\.\d\d"), ("{:.0f} kg", r"\d+ kg")],
)
def test_a_file_gets_answers_in_its_own_notation(pattern, written, tmp_path):
    typed(houses()[0], pattern).to_csv(tmp_path / "in.csv", index=False)
    run(tmp_path / "in.csv", tmp_path / "out")
    cells = pd.read_csv(tmp_path / "out" / "labeled.csv", dtype=str)
    assert cells[ANSWERS][40:].stack().str.fullmatch(written).all()
    assert cells.price_predicted[:40].equals(cells.price[:40])


def test_the_other_columns_settle_the_decimal_mark(result, tmp_path):
    table = houses()[0]
    table = typed(table.assign(price=table.price / 1000), "{:.3f}")
    table.assign(price=table.price.str.replace(".", ",")).to_csv(
        tmp_path / "in.csv", index=False, sep=";", decimal=","
    )
    run(tmp_path / "in.csv", tmp_path / "out")
    found = pd.read_csv(tmp_path / "out" / "labeled.csv", sep=";", decimal=",")
    assert_allclose(found.price_predicted * 1000, result.table.price_predicted, rtol=0.02)


def test_a_workbook_gets_numbers_in_the_targets_format(tmp_path):
    houses()[0][::-1].to_excel(tmp_path / "in.xlsx", index=False)
    book = openpyxl.load_workbook(tmp_path / "in.xlsx")
    for cell in book.active["D"][-40:]:
        cell.number_format = '"$"#,##0'
    book.save(tmp_path / "in.xlsx")
    run(tmp_path / "in.xlsx", tmp_path / "out")
    book = openpyxl.load_workbook(tmp_path / "out" / "labeled.xlsx")
    assert {(c.data_type, c.number_format) for c in book.active[2][4:]} == {("n", '"$"#,##0')}
    book.active["E2"] = 4321
    book.save(tmp_path / "again.xlsx")
    assert run(tmp_path / "again.xlsx", tmp_path / "again")["labeled"] == 41


@pytest.mark.parametrize("pattern", [None, "${:,.0f}", "{:.2f}", "{:.1f}%"])
@pytest.mark.parametrize("zeros", [False, True])
def test_corrections_become_labels_and_stay_so(pattern, zeros, tmp_path):
    table = houses()[0]
    table["price"] = (table.price - 3000 * zeros).clip(lower=0)
    (table if pattern is None else typed(table, pattern)).to_csv(tmp_path / "in.csv", index=False)
    first = run(tmp_path / "in.csv", tmp_path / "a")
    cells = pd.read_csv(tmp_path / "a" / "labeled.csv", dtype=str)
    assert run(tmp_path / "a" / "labeled.csv", tmp_path / "b")["notes"] == first["notes"]
    numbers = cells.price_predicted[100:150].str.replace("[$,%]", "", regex=True).astype(float)
    fixes = (numbers + np.resize([1, 10, 500], 50)).map((pattern or "{}").format)
    cells.loc[fixes.index, "price_predicted"] = fixes
    cells.sample(frac=1, random_state=0).to_csv(tmp_path / "fixed.csv", index=False)
    for source, out in ("fixed.csv", "c"), ("c/labeled.csv", "d"):
        summary = run(tmp_path / source, tmp_path / out)
        assert summary["labeled"] == 90
        assert any("are labels now: 50" in note for note in summary["notes"])
        assert not any("differ" in note for note in summary["notes"])
        assert [summary["columns"][name] for name in ANSWERS] == ["ignored"] * 3
        assert set(fixes) <= set(pd.read_csv(tmp_path / out / "labeled.csv", dtype=str).price)


def test_predict_keeps_a_correction(result):
    new = tritrain.predict(result.model, houses(seed=1)[0].drop(columns="price")).table
    new.loc[3, "price_predicted"] += 1
    again = tritrain.predict(result.model, new).table
    assert_array_equal(again.price_predicted, new.price_predicted)


def test_rounded_ranges_lose_no_correction(result):
    table = result.table.round(dict.fromkeys(ANSWERS, -2))
    table.loc[99, "price_predicted"] = 77777
    again = tritrain.label(table, "price")
    assert again.summary["labeled"] == 40
    assert again.table.price_earlier[99] == 77777


@pytest.mark.parametrize("own", [["price_low"], ["price_low", "price_high"], ["price_predicted"]])
def test_a_users_own_columns_are_kept(own):
    table = houses()[0]
    table = table.assign(**dict.fromkeys(own, table.area * 20))
    first = tritrain.label(table, "price")
    again = tritrain.label(first.table, "price")
    assert list(again.table) == [*table, *(n.replace("price", "price_tritrain") for n in ANSWERS)]
    assert again.table.equals(first.table)
    assert again.table[own].equals(table[own])
    assert (again.summary["columns"][own[0]] == "number") == ("price_low" in own)


def test_a_class_targets_own_low_and_high_are_features():
    table = houses()[0]
    table = table.assign(price=table.side.where(table.index < 30), price_low=1.5 * table.luck)
    table = tritrain.label(table.assign(price_high=table.area), "price").table
    assert tritrain.label(table, "price").summary["columns"]["price_low"] == "number"
    assert {"price_low", "price_high", "price_confidence"} <= set(table)


def test_a_mistyped_amount_is_named_and_spoils_nothing(result):
    table = houses()[0]
    table.loc[7, "price"] *= 100
    summary = tritrain.label(table, "price").summary
    assert [suspect["row"] for suspect in summary["suspects"]] == [7]
    assert summary["error"]["estimate"] < 1.5 * result.summary["error"]["estimate"]


@pytest.mark.parametrize("method", ["coreg", "tri"])
def test_the_other_methods(method):
    summary = tritrain.label(
        houses(200)[0], "price", method=method, settings={"max_iter": 3}
    ).summary
    assert summary["error"]["estimate"] < summary["baseline"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"probabilities": True}, "--probabilities is for classes"),
        ({"min_confidence": 0.8}, "--min-confidence is for classes"),
        ({"max_error": 0.1}, "--max-error is for classes"),
        ({"classes": "a,b", "task": "amounts"}, "--classes is for classes"),
        ({"method": "tddc"}, "learns classes"),
        ({"method": "coreg", "task": "classes"}, "learns amounts"),
    ],
)
def test_options_for_classes_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tritrain.label(houses(100, 20)[0], "price", **options)


@pytest.mark.parametrize(
    "amounts", [[5, 5, 5], [0, 0, 0, 0], [1, 2, 3], [-1.5, -7, -3, -2], [1e18, 2e18, 5e18]]
)
def test_a_few_odd_labels_get_ranges_and_no_estimate(amounts):
    table = houses(60)[0].assign(price=pd.Series(amounts, dtype=float))
    found = tritrain.label(table, "price", task="amounts")
    answer, low, high = found.table[ANSWERS][len(amounts) :].to_numpy().T
    assert np.all(
        (low <= answer) & (answer <= high) & (low * amounts[0] >= 0) & (high * amounts[0] >= 0)
    )
    assert found.summary["error"] is None
    assert "too few labels" in found.report()
    assert tritrain.label(found.table, "price", task="amounts").table.equals(found.table)


def test_a_labeler_from_no_label_to_an_explanation():
    table, truth = houses()
    labeler = Labeler(table.drop(columns="price"), "price", task="amounts")
    with pytest.raises(InputError, match="--find is for classes"):
        labeler.suggest(3, find=5)
    for _ in range(3):
        labeler.set_labels({row: f"${truth[row]:,.0f}" for row in labeler.suggest(10).index})
    found = labeler.result()
    assert found.summary["labeled"] == 30
    assert found.table.price_predicted.str.startswith("$").all()
    assert 0 < labeler.state.trainer.gain_from_doubling() < 0.3
    why = labeler.why(table.area.idxmax())
    assert next(iter(why.columns)) == "area"
    assert why.columns["area"] == pytest.approx(truth.max() - truth.mean(), rel=0.5)


def test_the_commands_run_without_scikit_learn(tmp_path):
    typed(houses()[0], "${:,.0f}").to_csv(tmp_path / "in.csv", index=False)
    script = (
        "import sys; from tritrain.cli import app\n"
        "for line in ['label in.csv --target price --out o', 'suggest in.csv --target price',\n"
        "    'predict o/model.tritrain in.csv --out p.csv']:\n"
        "    app(line.split(), standalone_mode=False)\n"
        "assert not {'sklearn', 'scipy.stats'} & set(sys.modules)"
    )
    said = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert said.returncode == 0, said.stderr
    for words in "off by $", "--task classes", "lie in their ranges", "Label these 20 rows":
        assert words in " ".join(said.stdout.split())


def test_rows_that_say_na_are_sampled_as_unlabeled_ones_are(tmp_path, monkeypatch):
    monkeypatch.setattr("tritrain.workflow.table.sample.MAX_DRAWN", 200)
    houses(1000)[0].to_csv(tmp_path / "in.csv", index=False, na_rep="NA")
    state = Labeler(tmp_path / "in.csv", "price").state
    assert state.labels.is_labeled.sum() == 40
    assert len(state.table.cells) <= 240


def test_three_columns_of_the_users_own_lose_nothing():
    table = houses()[0]
    table = table.assign(price_predicted=table.area * 30, price_low=table.area, price_high=1e4)
    found = tritrain.label(table, "price").table
    for each in found, tritrain.label(found.round(dict.fromkeys(ANSWERS, -2)), "price").table:
        assert_array_equal(each.price_earlier_low, table.price_low)
        assert_array_equal(each.price_earlier_high, table.price_high)
    assert_array_equal(found.price_earlier.fillna(found.price_predicted), table.price_predicted)
    assert Labeler(found, "price").describe()["columns"]["price_earlier_low"] == "ignored"


def test_only_a_column_in_the_labels_order_is_called_a_copy():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=100)
    table = pd.DataFrame({"luck": rng.normal(size=100), "taxed": truth * 1.2})
    notes = Labeler(table.assign(price=[*truth[:40], *[None] * 60]), "price").describe()["notes"]
    assert [note.split()[0] for note in notes if "copy" in note] == ["'taxed'"]


def test_money_has_cents_or_none():
    table = houses()[0]
    table = typed(table.assign(price=table.price / 200), "${:.0f}")
    assert tritrain.label(table, "price").table.price_low[40:].str.fullmatch(r"\$\d+\.\d\d").all()


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_typed_amounts_join_a_column_of_numbers_as_numbers(suffix, tmp_path):
    table, path, todo = houses()[0], tmp_path / f"houses.{suffix}", tmp_path / "todo.csv"
    table.to_parquet(path) if suffix == "parquet" else table.to_excel(path, index=False)
    todo.write_text('tritrain_row,price\n100,"$1,200.50"\n')
    found = tritrain.label(path, "price", labels=todo).table
    assert {type(cell) for cell in found.price.tolist() if cell != ""} == {float} | (
        {int} if suffix == "xlsx" else set()
    )
    assert 1200.5 in found.price.tolist()


def test_a_label_file_may_spell_a_known_amount_in_its_own_way(tmp_path):
    (table, truth), todo = houses(), tmp_path / "todo.csv"
    typed(table, "${:,.2f}").to_csv(path := tmp_path / "houses.csv", index=False)
    todo.write_text(f"tritrain_row,price\n2,{truth[0]:.0f}\n")
    assert Labeler(path, "price", labels=todo).describe()["labeled"] == 40
    todo.write_text(f"tritrain_row,price\n2,{truth[0] + 1:.0f}\n")
    with pytest.raises(InputError, match="Correct one"):
        Labeler(path, "price", labels=todo)


def test_durations_in_a_frame_stay_durations(result):
    table = houses()[0]
    labeler = Labeler(table.assign(price=table.price.to_numpy().astype("m8[s]")), "price")
    found = labeler.result().table
    for name in ANSWERS:
        assert_array_equal(found[name].dt.total_seconds(), result.table[name].astype(float))
    labeler.set_labels({98: pd.Timedelta(minutes=50), 99: "1:00:01"})
    assert labeler.result().table.price[98:100].dt.total_seconds().tolist() == [3000, 3601]


def test_durations_in_a_workbook_are_answered_and_corrected_as_such(result, tmp_path):
    book, table = openpyxl.Workbook(), houses()[0]
    book.active.append(list(table))
    for *cells, price in table.to_numpy().tolist():
        book.active.append([*cells, None if np.isnan(price) else timedelta(seconds=price)])
    book.save(tmp_path / "times.xlsx")
    run(tmp_path / "times.xlsx", tmp_path / "out")
    book = openpyxl.load_workbook(tmp_path / "out/labeled.xlsx")
    assert book.active["E101"].value.total_seconds() == result.table.price_predicted[99]
    book.active["E101"] = timedelta(hours=1)
    book.save(tmp_path / "corrected.xlsx")
    assert run(tmp_path / "corrected.xlsx", tmp_path / "again")["labeled"] == 41
    cell = openpyxl.load_workbook(tmp_path / "again/labeled.xlsx").active["D101"]
    assert cell.value == timedelta(hours=1)


def test_typed_durations_are_answered_and_corrected_as_typed():
    table = houses()[0]
    times = ["" if np.isnan(s) else f"{s // 60:.0f}:{s % 60:02.0f}" for s in table.price]
    found = tritrain.label(table.assign(price=times), "price").table
    assert found.price_high[40:].str.fullmatch(r"\d+:\d\d").all()
    found.loc[99, "price_predicted"] = "50:00"
    again = tritrain.label(found, "price")
    assert (again.summary["labeled"], again.table.price[99]) == (41, "50:00")


def test_a_rerun_on_answered_amounts_needs_no_task():
    table = houses()[0]
    first = tritrain.label(table.assign(price=table.price // 2000), "price", task="amounts").table
    first.loc[99, "price_predicted"] = 2.5
    again = Labeler(first, "price").describe()
    assert (again["task"], again["labeled"]) == ("amounts", 41)
    assert Labeler(first.drop(columns=ANSWERS), "price").describe()["task"] == "classes"
