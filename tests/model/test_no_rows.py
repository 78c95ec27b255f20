"""Attempts to work a table's rows out of a saved model."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import tritrain
from tritrain.features.rows import Rows
from tritrain.features.views import MEANING, column_view
from tritrain.learners.graphs.diffusion import DiffusionMap
from tritrain.learners.graphs.local_means import local_means
from tritrain.learners.mixtures import Mixtures
from tritrain.methods.registry import METHODS, make_method
from tritrain.methods.trio.geometry import Geometry
from tritrain.methods.trio.members import KernelMember, LinearMember
from tritrain.methods.trio.text.member import unit


def parts(value):
    yield value
    if is_dataclass(value):
        value = tuple(getattr(value, field.name) for field in fields(value))
    for each in value if isinstance(value, tuple) else ():
        yield from parts(each)


def saved(X, y, tmp_path, **settings):
    tritrain.save(tritrain.TrioClassifier(random_state=0, **settings).fit(X, y), tmp_path / "model")
    return tritrain.load(tmp_path / "model")


def payroll(n_rows, n_labels, copies):
    rng = np.random.default_rng(0)
    X = rng.lognormal([10, 3.6, 2], [0.5, 0.3, 1], (n_rows // copies, 3)).repeat(copies, axis=0)
    y = np.where(np.arange(n_rows) < n_labels, X[:, 0] * X[:, 2] > np.exp(12), -1)
    y[:copies] = 2  # A class of one person.
    return X, y


def stored_points(model, rows):
    """Each set of points in the model, and the table's rows in the same coordinates."""
    for part in parts(model.model_):
        if isinstance(part, KernelMember) and not isinstance(
            part.feature_map.projection, DiffusionMap | Mixtures
        ):
            yield part.ridge.centers, part.feature_map.points(rows)
        if isinstance(part, LinearMember):
            fit = part.discriminant
            yield fit.centers, part.feature_map.points(rows) @ fit.whitener
        if isinstance(part, Geometry):
            diffusion, mixtures = part.clusters(rows)
            yield diffusion.anchors, part.place(rows, "principal")
            yield mixtures.means, part.place(rows, "principal")


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize(("n_rows", "n_labels"), [(102, 20), (300, 60), (300, 300), (1500, 1200)])
def test_no_stored_point_is_a_row(n_rows, n_labels, copies, tmp_path):
    X, y = payroll(n_rows, n_labels, copies)
    model = saved(X, y, tmp_path)
    pairs = list(stored_points(model, Rows.fit(X)))
    assert len(pairs) >= 3
    for stored, rows in pairs:
        assert cdist(stored, rows).min() > 1e-4
    assert not model.stores_rows


def test_overlapping_centers_cannot_be_solved_for_their_rows():
    rng = np.random.default_rng(0)
    points, places = rng.normal(size=(30, 3)), rng.normal(size=(200, 3))
    # The attacker has far more centers than a model holds, and is told each one's four rows.
    members = np.eye(30)[cdist(places, points).argsort(axis=1)[:, :4]].mean(axis=1)

    def recovered(centers):
        solved = np.linalg.lstsq(members, centers)[0]
        return np.sum(np.linalg.norm(solved - points, axis=1) < 0.01)

    assert recovered(members @ points) > 25
    assert recovered(local_means(places, points, rng)) <= 1


def test_no_cell_is_among_the_knots_of_the_ranks(tmp_path):
    X, y = payroll(300, 60, 1)
    geometry = next(p for p in parts(saved(X, y, tmp_path).model_) if isinstance(p, Geometry))
    scaler, knots = geometry.scaling.scaler, geometry.scaling.warp.knots
    assert np.abs((knots / scaler.factor + scaler.center)[:, None] / X - 1).min() > 1e-7


@pytest.mark.parametrize("n_labels", [12, 150])
def test_no_text_is_among_the_weights(n_labels, topic_texts, tiny_encoder, tmp_path):
    X, truth = topic_texts(150)
    truth[0] = "lone"
    model = saved(X, truth.where(truth.index < n_labels), tmp_path, encoder=tiny_encoder)
    (member,) = model.model_.texts
    vectors = column_view(Rows.encode(X, model.encoder_), 0, MEANING)
    centered = unit(vectors - member.centers[MEANING])
    assert np.max(unit(member.scorer.weights[MEANING].T.copy()) @ centered[0]) < 0.95
    assert np.max(vectors @ member.centers[MEANING]) < 0.95


@pytest.mark.parametrize("method", METHODS)
def test_which_methods_store_rows(method):
    model = make_method(method).fit(*payroll(102, 30, 1))
    assert model.stores_rows == (method in ("propagation", "democratic"))


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        (KNeighborsClassifier(1), True),
        (make_pipeline(StandardScaler(), SVC()), True),
        (LogisticRegression(), False),
    ],
)
def test_which_classifiers_store_rows(member, expected):
    model = tritrain.TriTrainingClassifier(member, random_state=0).fit(*payroll(102, 30, 1))
    assert model.stores_rows == expected


def test_trio_stores_the_rows_of_a_tiny_table():
    assert (
        tritrain.TrioClassifier().fit(pd.DataFrame({"x": [0, 1, 5, 6]}), [0, -1, 1, -1]).stores_rows
    )
