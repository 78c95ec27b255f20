import io
import json
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, SplineTransformer, StandardScaler
from sklearn.svm import SVC

import tritrain
from tritrain import InputError, TriTrainingClassifier
from tritrain.columns import ColumnOptions, infer_and_parse
from tritrain.limits import Limit
from tritrain.methods.registry import METHODS, make_method
from tritrain.model import archive, foreign

X, TRUTH = load_iris(return_X_y=True)
Y = np.where(np.arange(150) % 4 == 0, TRUTH, -1)


class HomeMade(LogisticRegression):
    pass


@pytest.fixture(scope="module")
def saved(tmp_path_factory, orders):
    path = tmp_path_factory.mktemp("model") / "model.tritrain"
    tritrain.save(tritrain.label(orders[0], "status", method="tri").model, path)
    return path


def reloaded(model, folder):
    tritrain.save(model, folder / "model.tritrain")
    return tritrain.load(folder / "model.tritrain")


def rewritten(path, folder, change, sealed=True):
    """A copy with changed entries, and with fresh checksums if `sealed`."""
    with zipfile.ZipFile(path) as source:
        entries = {name: source.read(name) for name in source.namelist()}
    change(entries)
    copy = folder / "changed.tritrain"
    if sealed:
        del entries["manifest.json"]
        archive.write_archive(copy, entries)
    else:
        with zipfile.ZipFile(copy, "w") as target:
            for name, content in entries.items():
                target.writestr(name, content)
    return copy


def with_fields(kind, **fields):
    def change(entries):
        objects = json.loads(entries["model.json"])
        next(each for each in objects if each["type"] == kind)["fields"].update(fields)
        entries["model.json"] = json.dumps(objects).encode()

    return change


@pytest.mark.parametrize("method", METHODS)
def test_every_method_comes_back_identical(method, orders, tmp_path):
    table, _ = orders
    features = table.drop(columns="status")
    model = make_method(method).fit(features, table.status)
    loaded = reloaded(model, tmp_path)
    assert_array_equal(loaded.predict_proba(features), model.predict_proba(features))
    assert_array_equal(loaded.predict(features), model.predict(features))
    assert (loaded.get_params(), loaded.history_) == (model.get_params(), model.history_)
    with zipfile.ZipFile(tmp_path / "model.tritrain") as entries:
        assert {name.split(".")[1] for name in entries.namelist()} == {"json", "npy"}


def test_a_folded_sparse_matrix(tmp_path):
    wide = sparse.random_array((300, 30_000), density=0.002, format="csr", rng=0)
    model = TriTrainingClassifier(random_state=0).fit(wide, np.arange(300) % 3 - 1)
    assert_array_equal(reloaded(model, tmp_path).predict_proba(wide), model.predict_proba(wide))


def test_labels_of_bytes(tmp_path):
    model = TriTrainingClassifier(max_iter=0).fit(X, np.array([b"a", b"\xff", b"c"], object)[TRUTH])
    assert_array_equal(reloaded(model, tmp_path).predict(X), model.predict(X))


def test_parameters_and_the_marker_survive(tmp_path):
    labels = np.where(Y < 0, "?", np.array(["a", "b", "c"])[TRUTH])
    model = TriTrainingClassifier(
        unlabeled="?", categorical_features=[1], random_state=np.random.RandomState(0)
    )
    loaded = reloaded(model.fit(X, labels), tmp_path)
    assert loaded.score(X, labels) == model.score(X, labels)
    assert clone(loaded).categorical_features == [1]


@pytest.mark.parametrize("how", ["label", "use", "estimator"])
def test_a_model_holds_no_text_of_a_cell_but_the_labels(how, tmp_path):
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("bcdfghjklm"), 9)) for _ in range(160)])
    person = np.arange(300) % 100
    table = pd.DataFrame(
        {
            "email": [f"{words[i]}@example.org" for i in person],
            "ssn": [f"{100 + i}-45-{1000 + 7 * i}" for i in person],
            "name": [f"{words[100 + i % 20]} {words[120 + i // 20]}" for i in person],
            "ward": words[130 + person % 4],
            "note": [" ".join(row) for row in rng.choice(words[140:], (300, 6))],
        }
    )
    y = np.where(np.arange(300) < 60, np.array(["ill", "well"])[person % 2], None)
    if how == "estimator":
        model = make_method("trio").fit(table, y)
    else:
        used = ["email", "ssn"] if how == "use" else []
        model = tritrain.label(table.assign(y=y), "y", use=used).model
    assert_array_equal(reloaded(model, tmp_path).predict_proba(table), model.predict_proba(table))
    with zipfile.ZipFile(tmp_path / "model.tritrain") as entries:
        content = b"".join(map(entries.read, entries.namelist()))
    assert b"well" in content
    for text in [*(word[:5] for word in words), *table.ssn]:
        forms = text.encode(), text.encode("utf-32-le"), text.encode().hex().encode()
        assert not any(form in content for form in forms)


@pytest.mark.parametrize(
    "member",
    [
        make_pipeline(StandardScaler(), SVC()),
        [
            CalibratedClassifierCV(LogisticRegression(), cv=2),
            make_pipeline(SelectKBest(k=2), SplineTransformer(), KNeighborsClassifier(p=1)),
            GridSearchCV(
                GaussianProcessClassifier(optimizer=None), {}, scoring="accuracy", cv=KFold(2)
            ),
        ],
        [
            RandomForestClassifier(3),
            KNeighborsClassifier(3),
            HistGradientBoostingClassifier(max_iter=2),
        ],
    ],
)
def test_own_members_go_through_skops(member, tmp_path):
    model = TriTrainingClassifier(member, max_iter=1, random_state=0).fit(X, Y)
    assert_array_equal(reloaded(model, tmp_path).predict_proba(X), model.predict_proba(X))


def test_an_untrusted_member_is_refused_when_saving(tmp_path):
    with pytest.raises(InputError, match="HomeMade"):
        reloaded(TriTrainingClassifier(HomeMade(), max_iter=0).fit(X, Y), tmp_path)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["sklearn.calibration.Parallel", "sklearn.datasets.fetch_file"])
def test_only_what_a_trusted_module_defines_is_trusted(name):
    assert not foreign._is_trusted(name)


def test_a_pipeline_gets_the_categories_as_training_spelled_them(tmp_path):
    table = pd.DataFrame({"x": ["Red", "Blue", "Red", "blue ", "Blue"] * 8, "y": [*"ababb"] * 8})
    member = make_pipeline(make_column_transformer((OneHotEncoder(), ["x"])), LogisticRegression())
    schema, parsed, _ = infer_and_parse(table, "y", None, ColumnOptions())
    estimator = TriTrainingClassifier(member, max_iter=0, random_state=0).fit(parsed, table.y)
    new = schema.parse(pd.DataFrame({"x": ["BLUE", "red"]}))
    assert reloaded(estimator, tmp_path).predict(new).tolist() == ["b", "a"]


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "skops.io", None)
    with pytest.raises(InputError, match=r"tritrain\[skops\]"):
        reloaded(TriTrainingClassifier(LogisticRegression(), max_iter=0).fit(X, Y), tmp_path)


def test_only_fitted_models_of_tritrain_are_saved(tmp_path):
    with pytest.raises(NotFittedError):
        reloaded(TriTrainingClassifier(), tmp_path)
    with pytest.raises(InputError, match="not DataFrame"):
        reloaded(pd.DataFrame(), tmp_path)


@given(st.data())
def test_a_cut_or_flipped_file_is_refused_or_unharmed(saved, orders, data):
    content = bytearray(saved.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[at:]
    else:
        content[at] ^= data.draw(st.integers(1, 255))
    damaged = saved.with_name("damaged.tritrain")
    damaged.write_bytes(content)
    try:
        loaded = tritrain.load(damaged)
    except InputError:
        return
    assert_array_equal(
        loaded.predict_proba(orders[0]), tritrain.load(saved).predict_proba(orders[0])
    )


def test_an_altered_file_is_refused(saved, tmp_path):
    with pytest.raises(InputError, match="altered"):
        tritrain.load(
            rewritten(saved, tmp_path, with_fields("class model", target="x"), sealed=False)
        )


def test_a_newer_file_asks_for_an_upgrade(saved, tmp_path):
    def newer(entries):
        entries["manifest.json"] = entries["manifest.json"].replace(
            b'"version": 2', b'"version": 99'
        )

    with pytest.raises(InputError, match="newer tritrain"):
        tritrain.load(rewritten(saved, tmp_path, newer, sealed=False))


@pytest.mark.parametrize(
    "change",
    [
        with_fields("trees", n_columns=0),
        with_fields("trees", n_classes=1),
        with_fields("trees", roots="0"),
        with_fields("majority vote", members=[{"object": 10**6}]),
        with_fields("class model", classes=["only one"]),
        with_fields("estimator", method="os.system"),
        lambda entries: entries.update({"model.json": b'[{"type": "Popen", "fields": {}}]'}),
    ],
)
def test_fresh_checksums_do_not_get_nonsense_in(saved, tmp_path, change):
    with pytest.raises(InputError):
        tritrain.load(rewritten(saved, tmp_path, change))


def test_a_pickled_array_is_never_opened(saved, tmp_path):
    content = io.BytesIO()
    np.save(content, np.array([{}], dtype=object), allow_pickle=True)
    with pytest.raises(InputError, match="allow_pickle=False"):
        tritrain.load(rewritten(saved, tmp_path, lambda e: e.update({"0.npy": content.getvalue()})))


def test_the_unpacked_size_is_limited(saved, monkeypatch):
    monkeypatch.setattr(archive, "UNPACKED_MODEL", Limit(1_000, "unpacked bytes"))
    with pytest.raises(InputError, match="limit of 1,000 unpacked bytes"):
        tritrain.load(saved)
