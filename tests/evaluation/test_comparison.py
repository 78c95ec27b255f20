import json
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.semi_supervised import LabelSpreading

from tritrain import TriTrainingClassifier
from tritrain.errors import InputError
from tritrain.evaluation import compare, experiment
from tritrain.evaluation.contenders import choose_contenders
from tritrain.evaluation.contests import ClassContest
from tritrain.evaluation.protocol import Problem, Protocol, Size

X, y = load_wine(return_X_y=True)
FEW = np.where(np.arange(len(y)) % 6 == 0, y, -1)
NUMBERED = np.column_stack([np.arange(len(y)), X])


def quick(X=X, y=y, methods=("tri", "single"), **options):
    return compare(X, y, methods, **{"repeats": 2, "baselines": False, **options})


@pytest.fixture
def spy():
    """A classifier that is handed raw columns, and the (X, y, X_test) of each of its fits."""
    seen = []

    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.given_ = X, y
            return self

        def predict(self, X):
            seen.append((*self.given_, X))
            return np.zeros(len(X), int)

    return make_pipeline(Spy()), seen


class Fragile(DummyClassifier):
    def fit(self, X, y):
        if len(y) < 15:
            raise RuntimeError("too few")
        return super().fit(X, y)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30))
def test_scores_are_scikit_learns(pairs):
    truth, predicted = np.array([*pairs, (0, 0), (1, 1), *[(0, 0)] * 9]).T
    expected = [accuracy_score(truth, predicted), f1_score(truth, predicted, average="macro")]
    assert ClassContest().score(truth, predicted) == pytest.approx(expected)


def test_a_run_is_the_plain_fit_on_its_split():
    runs = quick(methods=["tri", "logistic"], counts=[20], random_state=3).runs
    protocol = Protocol(seed=3)
    [(train, test)] = protocol.splits(Problem("t", X, y), 1)
    shown = protocol.show(y[train], Size(count=20), 1)
    tri = TriTrainingClassifier(random_state=protocol.method_seed(1)).fit(X[train], shown)
    scaled = StandardScaler().fit(X[train]).transform(X)
    logistic = LogisticRegression().fit(scaled[train][shown >= 0], shown[shown >= 0])
    expected = [tri.score(X[test], y[test]), logistic.score(scaled[test], y[test])]
    assert runs.query("repeat == 1")["accuracy"].tolist() == pytest.approx(expected)


def test_cells_are_means_with_standard_errors():
    result = quick(methods="single", repeats=4)
    assert result.cells["size"].tolist() == ["5%", "10%", "15%", "20%"]
    assert result.cells["labels"].tolist() == [7, 14, 21, 28]
    first = result.runs["accuracy"].to_numpy()[:4]
    assert result.cells.loc[0, "accuracy"] == pytest.approx(first.mean())
    assert result.cells.loc[0, "accuracy_se"] == pytest.approx(first.std(ddof=1) / 2)
    assert f"{first.mean():.3f}".rstrip("0") in repr(result)


@pytest.mark.parametrize(("labels", "options"), [(y, {"counts": 12}), (FEW, {"folds": 3})])
def test_methods_share_splits_and_no_test_row_reaches_a_fit(spy, labels, options):
    estimator, seen = spy
    methods = {"plain": estimator, "semi": estimator}
    quick(NUMBERED, labels, methods, semi_supervised=["semi"], **options)
    assert seen
    for (few, few_y, test), (every, every_y, same_test) in zip(seen[::2], seen[1::2], strict=True):
        assert np.array_equal(test, same_test)
        assert np.array_equal(few, every[every_y >= 0])
        assert np.array_equal(few_y, y[few[:, 0].astype(int)])
        assert sorted([*every[:, 0], *test[:, 0]]) == list(range(len(y)))


def test_medians_come_from_the_training_rows(spy):
    estimator, seen = spy
    table = NUMBERED.copy()
    table[::3, 1] = np.nan
    problem = Problem("t", table, y, fill_with_medians=True)
    contenders = choose_contenders({"spy": estimator}, {}, semi_supervised=["spy"])
    experiment.Experiment([problem], contenders, Protocol((Size(0.2),)), 1).run()
    [(train, _, test)] = seen
    median = np.nanmedian(table[train[:, 0].astype(int), 1])
    assert median != np.nanmedian(table[:, 1])
    assert {row[1] for row in [*train, *test] if row[0] % 3 == 0} == {median}


def test_a_fixed_test_set_skips_blanks_and_misses_unknown_classes():
    train = [[0.0], [0.1], [1.0], [1.1], [0.5]], ["b", "b", "c", "c", None]
    test = [[0.0], [1.0], [1.0], [0.0], [0.0]], ["b", "c", "a", "c", None]
    result = quick(*train, "single", test=test)
    assert result.cells["accuracy"].tolist() == [0.5]
    assert result.summary["tables"][0]["tested"] == 4


def test_a_class_with_one_label_does_not_break_its_fold():
    labels = np.where(y == 0, -1, FEW)
    labels[0] = 0
    assert quick(y=labels, methods=["tddc", "self-training"]).summary["failures"] == []


def test_results_do_not_depend_on_jobs_batches_or_company(monkeypatch):
    alone = quick(methods=["tddc"], counts=[20]).runs
    assert quick(methods=["tddc"], counts=[20], n_jobs=2).runs.equals(alone)
    monkeypatch.setattr(experiment, "_LARGE_TABLE_CELLS", 0)
    with joblib.parallel_config(backend="sequential"):
        together = quick(methods=["tri", "tddc"], counts=[10, 20]).runs
    assert together.query("method == 'tddc' and labels == 20").reset_index(drop=True).equals(alone)


def test_one_failure_loses_nothing_else():
    result = quick(methods=["tri", Fragile()], counts=[10, 20])
    assert result.summary["failures"] == [
        {"method": "Fragile", "error": "RuntimeError: too few", "runs": 2, "tables": ["table"]}
    ]
    assert result.cells["accuracy"].isna().tolist() == [False, True, False, False]
    json.dumps(result.summary, allow_nan=False)
    with pytest.raises(InputError, match=r"Every method failed.*too few"):
        quick(methods=[Fragile()], counts=[10])


def test_an_interrupted_comparison_resumes():
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    store, reported = {}, []
    with pytest.raises(KeyboardInterrupt):
        quick(counts=[20], store=store, progress=interrupt)
    resumed = quick(counts=[20], store=store, progress=lambda *state: reported.append(state))
    assert reported == [(2, 4), (4, 4)]
    assert resumed.runs.equals(quick(counts=[20]).runs)


@pytest.mark.parametrize(
    "change",
    [
        {"X": X + 1},
        {"y": y[::-1]},
        {"counts": [21]},
        {"random_state": 1},
        {"test_share": 0.3},
        {"folds": 2},
        {"settings": {"max_iter": 1}},
        {"categorical_features": [4]},
        "version",
    ],
)
def test_only_matching_runs_are_resumed(change, monkeypatch):
    options = {"methods": ["tri"], "counts": [20], "repeats": 1, "store": {}}
    quick(**options)
    assert quick(**options).notes == ["1 of 1 runs were finished earlier."]
    if change == "version":
        monkeypatch.setattr(experiment, "version", lambda name: "99")
    else:
        options |= change
    assert quick(**options).notes == []


def test_settings_reach_our_methods_and_baselines_only_by_name():
    settings = {"tri.max_iter": 2, "max_iter": 5, "cap": False, "forest.n_estimators": 7}
    chosen = choose_contenders(["tri", "tddc"], settings, ["forest", "logistic"])
    tri, tddc, forest, logistic = (contender.estimator for contender in chosen)
    assert (tri.max_iter, tddc.max_iter, logistic.max_iter) == (2, 5, 1000)
    assert (tddc.cap, forest.n_estimators) == (False, 7)


def test_semi_supervised_classifiers_are_recognized_inside_pipelines():
    methods = {
        "spreading": make_pipeline(StandardScaler(), LabelSpreading()),
        "ours": make_pipeline(StandardScaler(), TriTrainingClassifier()),
        "plain": make_pipeline(StandardScaler(), LogisticRegression()),
    }
    assert [c.semi_supervised for c in choose_contenders(methods, {})] == [True, True, False]
    assert (quick(methods=methods, counts=[30]).cells["accuracy"] > 0.7).all()


def test_frames_sparse_matrices_and_baselines():
    frame = pd.DataFrame({"kind": np.array(list("abc"))[y], "noise": np.arange(len(y)) % 7})
    encode = make_column_transformer((OneHotEncoder(), ["kind"]))
    methods = {"tri": "tri", "own": make_pipeline(encode, LogisticRegression())}
    settings = {"forest.n_estimators": 9}
    result = quick(frame, y.astype(str), methods, counts=[60], baselines=True, settings=settings)
    assert result.summary["methods"] == ["tri", "own", "forest", "logistic", "self-training"]
    assert (result.cells["accuracy"] > 0.95).all()
    assert quick(sparse.csr_array(X), counts=[20]).runs.equals(quick(counts=[20]).runs)


def test_several_tables_are_ranked_at_the_sizes_they_share():
    tables = {"wine": (X, y), "half": (X[::2], y[::2])}
    result = quick(tables, None, ["logistic", DummyClassifier(), Fragile()], counts=[12, 100])
    [ranking] = result.summary["ranks"]
    assert ranking["size"] == "12"
    assert ranking["mean_ranks"] == {"logistic": 1, "DummyClassifier": 2}
    assert "half cannot be run with 100 labels" in result.notes[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["tir"]}, "no method 'tir'"),
        ({"methods": []}, "no method to compare"),
        ({"methods": [DummyClassifier]}, "name or a scikit-learn classifier"),
        ({"methods": [DummyClassifier(), DummyClassifier()]}, "Two methods"),
        ({"settings": {"depth": 1}}, "parameter 'depth'"),
        ({"settings": {"tri.cap": True}}, "tri has no parameter 'cap'"),
        ({"settings": {"tddc.cap": True}}, "no method 'tddc'"),
        ({"settings": {"max_iter": -1}}, "max_iter must be"),
        ({"rates": [5]}, "rate must be"),
        ({"rates": [0.1], "counts": [9]}, "not both"),
        ({"counts": [2]}, "from 3, one for each class"),
        ({"repeats": 0}, "repeats must be"),
        ({"n_jobs": 0}, "jobs must be"),
        ({"y": y[1:]}, "178 rows but 177 labels"),
        ({"test": (X, y.astype(str))}, "No test row"),
        ({"test": (X, y), "folds": 2}, "one or the other"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        quick(**options)


def test_the_splitter_comes_without_the_baselines():
    code = "import sys, tritrain.evaluation; sys.exit('sklearn.ensemble' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
