import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import tritrain
from tritrain import InputError
from tritrain.methods.registry import METHODS
from tritrain.workflow.table import sample


@pytest.fixture(scope="module")
def found(orders):
    return tritrain.label(orders[0].set_index(orders[0].index[::-1] // 2), "status")


def test_the_frame_keeps_its_rows_cells_and_index(found, orders):
    table, truth = orders
    assert_frame_equal(found.table.iloc[:, :-2], table.set_index(table.index[::-1] // 2))
    assert np.mean(found.table.status_predicted.to_numpy() == truth.to_numpy()) > 0.97
    assert found.table.status_confidence.isna().tolist() == table.status.notna().tolist()


def test_the_summary(found):
    summary = json.loads(json.dumps(found.summary, allow_nan=False))
    assert (summary["rows"], summary["labeled"], summary["unlabeled"]) == (240, 60, 180)
    assert summary["classes"] == {"fine": 20, "late": 20, "refund": 20}
    assert list(summary["columns"].values()) == [
        "ignored",
        "number",
        "number",
        "category",
        "date",
        "text",
    ]
    assert (
        0.8
        < summary["accuracy"]["low"]
        < summary["accuracy"]["estimate"]
        <= summary["accuracy"]["high"]
        <= 1
    )
    assert "Labeled 180 rows from 60 given labels" in found._repr_html_()


def test_the_model_answers_as_the_table_does_whatever_rows_are_around(found, orders):
    table, _ = orders
    assert_array_equal(found.model.predict(table)[60:], found.table.status_predicted[60:])
    alone = found.model.predict_proba(table.iloc[[100], ::-1])
    assert_allclose(alone.max(), found.table.status_confidence.iloc[100], atol=1e-4)


def test_polars_in_polars_out(found, orders):
    table = tritrain.label(pl.from_pandas(orders[0]), "status").table
    assert table["status_predicted"].to_list() == found.table.status_predicted.tolist()


def test_a_second_run_replaces_the_answers(found):
    assert_frame_equal(tritrain.label(found.table, "status").table, found.table)


def test_numbered_columns_and_numeric_labels(orders):
    table, truth = orders
    codes = pd.Series(pd.factorize(truth)[0] * 10).where(table.status.notna())
    result = tritrain.label(pd.DataFrame({0: table.amount, 1: table.weight, 2: codes}), 2)
    assert list(result.table) == [0, 1, 2, "2_predicted", "2_confidence"]
    assert result.table["2_predicted"][:3].tolist() == [0, 10, 20]


def test_probabilities_and_min_confidence(orders):
    table = orders[0][["region", "weight", "status"]]
    answers = tritrain.label(table, "status", probabilities=True, min_confidence=0.8).table[60:]
    shares = answers.filter(like="status_probability_")
    assert_allclose(shares.sum(axis=1), 1, atol=1e-3)
    assert_array_equal(shares.max(axis=1), answers.status_confidence)
    assert_array_equal(answers.status_predicted.isna(), answers.status_confidence < 0.8)
    assert 0 < answers.status_predicted.isna().mean() < 1


def test_a_group_is_not_a_feature(orders):
    assert (
        tritrain.label(orders[0], "status", group="Region").summary["columns"]["region"]
        == "ignored"
    )


def test_a_long_table_is_fitted_on_a_sample_and_labeled_whole(orders, monkeypatch):
    monkeypatch.setattr(sample, "MAX_DRAWN", 50)
    result = tritrain.label(orders[0], "status")
    assert 60 + 25 <= len(result.model.estimator.transduction_) <= 60 + 50
    assert sum(result.summary["predicted"].values()) == 180


def test_a_fully_labeled_table_trains_a_model(orders):
    result = tritrain.label(orders[0].assign(status=orders[1]), "status")
    assert "Every row already had a label" in result.report()
    assert result.summary["next_rows"] == []


@pytest.mark.parametrize("method", METHODS)
def test_every_method_on_four_rows(method):
    table = pd.DataFrame({"x": [0, 0.1, 1, 1.1], "y": ["a", None, "b", None]})
    result = tritrain.label(table, "y", method=method)
    assert result.table.y_predicted[[0, 2]].tolist() == ["a", "b"]
    assert result.summary["accuracy"] is None
    assert "There is no estimate" in result.report()


def test_users_text_stays_text_in_the_report(orders):
    attack = '<script>alert("x")</script>'
    table = orders[0].replace({"late": attack}).rename(columns={"amount": attack, "status": "<b>"})
    result = tritrain.label(table, "<b>")
    for page in (result.report(), result._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "<script" not in page
        assert "<b>" not in page
        assert "http:" not in page.replace("http://www.w3.org", "")


def test_suggest_keeps_the_index_and_skips_labeled_rows(orders):
    table = orders[0].set_index("order_id")
    chosen = tritrain.suggest(table, "status", 7)
    assert_frame_equal(chosen, table.loc[chosen.index])
    assert chosen.status.isna().sum() == chosen.index.nunique() == 7


def test_suggest_without_a_target_covers_every_class(orders):
    chosen = tritrain.suggest(orders[0].drop(columns="status"), "status", 6)
    assert orders[1][chosen.index].nunique() == 3


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([[1, 2]], "pandas or polars frame"),
        (pd.DataFrame({"y": []}), "needs rows"),
        (pd.DataFrame([[1, 2]], columns=["y", "y"]), "two columns"),
    ],
)
def test_what_is_no_table(table, message):
    with pytest.raises(InputError, match=message):
        tritrain.label(table, "y")


def test_a_number_as_the_unlabeled_mark_can_be_saved(orders, tmp_path):
    table = orders[0].assign(status=pd.factorize(orders[0].status)[0])
    model = tritrain.label(table, "status", method="tri", unlabeled=-1).model
    tritrain.save(model, tmp_path / "model")
    assert tritrain.load(tmp_path / "model").classes == (0, 1, 2)


def test_string_views_and_two_levels_of_column_names(orders):
    table = orders[0][["amount", "region", "status"]]
    views = pd.arrays.ArrowExtensionArray(pa.array(table.region.tolist(), pa.string_view()))
    odd = pd.concat({"order": table.assign(region=views)}, axis=1)
    answers = tritrain.label(odd, 3, method="tddc").table.iloc[:, -2]
    assert answers.tolist() == tritrain.label(table, 3, method="tddc").table.iloc[:, -2].tolist()
