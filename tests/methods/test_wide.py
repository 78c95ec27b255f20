"""Wide tables take short cuts, which must give what the long way does."""

import numpy as np
import pandas as pd
import pytest

import tritrain
from tritrain import TrioClassifier
from tritrain.features.rows import Rows
from tritrain.features.scaler import Scaler
from tritrain.methods.trio import geometry


def categories(n_rows, n_columns, n_levels):
    """Every fourth column leans to a level that tells the class. Returns the classes too."""
    rng = np.random.default_rng(0)
    truth, codes = np.arange(n_rows) % 3, rng.integers(0, n_levels, (n_rows, n_columns))
    leans = (rng.random(codes.shape) < 0.4) & (np.arange(n_columns) % 4 == 0)
    codes = np.where(leans, truth[:, None], codes)
    return pd.DataFrame(np.char.add("k", codes.astype(str))).add_prefix("c"), truth


@pytest.mark.parametrize("most_rows", [100, 1000])
@pytest.mark.parametrize("n_categories", [0, 12])
def test_the_answers_are_those_of_dense_points(monkeypatch, n_categories, most_rows):
    table, truth = categories(240, n_categories, 20)
    rng = np.random.default_rng(1)
    numbers = pd.DataFrame(rng.normal(size=(240, 140)) + truth[:, None] / 2).add_prefix("n")
    table = pd.concat([numbers, table], axis=1).assign(n0=rng.integers(0, 5, 240))
    labels, found = np.where(np.arange(240) < 45, truth, -1), []
    for name in "_MOST_ROWS", "_MOST_ROWS_IF_WIDE":
        monkeypatch.setattr(geometry, name, most_rows)
    for wide in 130, 10_000:
        monkeypatch.setattr(geometry, "_WIDE", wide)
        found.append(TrioClassifier(random_state=0).fit(table, labels).predict_proba(table))
    np.testing.assert_allclose(*found, atol=1e-6)
    assert np.mean(found[0].argmax(axis=1) == truth) > 0.8


def test_the_rough_scaler_keeps_the_commonest_categories():
    table, _ = categories(900, 40, 50)
    rows = Rows.fit(table.assign(few=["a", "b", "c"] * 300))
    rough, full = rows.rough_scaler, rows.scaler
    assert (full.width, rough.width, rough.widths[-1]) == (2003, 1000, 3)
    assert rough.transform(rows.matrix).sum(axis=0).min() >= np.median(rows.scaled.sum(axis=0)) - 1
    np.testing.assert_array_equal(full.one_hot(rows.matrix).toarray(), rows.scaled)


def test_no_step_spells_out_every_category_of_many_rows(monkeypatch):
    table, truth = categories(600, 40, 30)
    table["kind"] = pd.Series(truth).where(np.arange(600) < 24)
    monkeypatch.setattr("tritrain.features.rows._ROUGH_ONE_HOT", 100)
    monkeypatch.setattr(geometry, "_WIDE", 100)
    transform, sizes = Scaler.transform, []

    def recording(self, matrix, *more):
        sizes.append(len(matrix) * self.width)
        return transform(self, matrix, *more)

    monkeypatch.setattr(Scaler, "transform", recording)
    labeler = tritrain.Labeler(table, "kind")
    labeler.suggest(5), labeler.suggest(5, find=1), labeler.why(30)
    assert np.mean(labeler.result().table.kind_predicted == truth) > 0.8
    assert max(sizes) <= 200 * 40 * 30  # The rows on which the columns' influence is tried.
