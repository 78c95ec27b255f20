"""Comparisons on tags and on amounts."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression

from tritrain.errors import InputError
from tritrain.evaluation import compare
from tritrain.evaluation.contests import AmountContest, TagContest

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 3)), columns=["a", "b", "c"])
AMOUNTS = 100 + 10 * X.a - 5 * X.b
TAGS = pd.Series([["up"] * (a > 0) + ["far"] * (b > 0.5) for a, b, _ in X.to_numpy().tolist()])


def test_the_scores_are_those_of_scikit_learn():
    truth, answers = RNG.random((2, 50, 4)) < 0.3
    expected = [metrics.f1_score(truth, answers, average=how) for how in ("micro", "macro")]
    assert TagContest(()).score(truth, answers) == pytest.approx(expected)
    truth, answers = RNG.normal(size=(2, 50))
    expected = [metrics.r2_score(truth, answers), metrics.d2_absolute_error_score(truth, answers)]
    assert AmountContest().score(truth, answers) == pytest.approx(expected)


def test_amounts_get_regressors_and_a_linear_one_finds_a_line():
    methods = {"trio": "trio", "coreg": "coreg", "line": LinearRegression()}
    found = compare(X, AMOUNTS, methods, counts=[20], repeats=2)
    r2 = found.cells.set_index("method").r2
    assert list(r2.index) == ["trio", "coreg", "line", "forest", "ridge"]
    assert r2["line"] == pytest.approx(1)
    assert r2["trio"] > 0.95 > r2["forest"] > 0.3


@pytest.mark.parametrize(("y", "task"), [(AMOUNTS, None), (TAGS, "tags")])
def test_labels_that_are_shuffled_cannot_be_learned(y, task):
    y = y.sample(frac=1, random_state=0).set_axis(X.index).where(X.index % 2 == 0)
    found = compare(X, y, ["trio", "single"], task=task, repeats=1, baselines=False)
    assert found.summary["tables"][0]["tested"] == 100
    assert found.cells[found.metric].max() < (0.65 if task else 0.1)


def test_tags_are_asked_about_and_one_that_training_lacks_is_missed():
    with pytest.raises(InputError, match="--task tags"):
        compare(X, TAGS.map("; ".join), repeats=1)
    run = {"task": "tags", "repeats": 1, "counts": [100], "baselines": False}
    methods = ["trio", "tri", LogisticRegression()]
    plain = compare(X, TAGS, methods, test=(X[:80], TAGS[:80]), **run).cells
    assert plain.macro_f1.min() > 0.85
    more = compare(X, TAGS, methods, test=(X[:80], [[*t, "new"] for t in TAGS[:80]]), **run).cells
    assert more.macro_f1.tolist() == pytest.approx((plain.macro_f1 * 2 / 3).tolist())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["tddc"]}, "Choose from trio, coreg, tri"),
        ({"methods": [LogisticRegression()]}, "regressor"),
        ({"metric": "accuracy"}, "r2"),
    ],
)
def test_what_is_for_classes_is_refused_for_amounts(options, message):
    with pytest.raises(InputError, match=message):
        compare(X, AMOUNTS, **options)


def test_the_command_reads_amounts_as_typed_and_keeps_kinds_apart(command, tmp_path):
    X.assign(y=(100 * AMOUNTS).map("${:,.2f}".format)).to_csv(tmp_path / "prices.csv", index=False)
    X.assign(y=np.where(X.a > 0, "up", "down")).to_csv(tmp_path / "kinds.csv", index=False)
    run = command("compare prices.csv --target y --counts 20,40 --repeats 2 --jobs 1 --json")
    summary = json.loads(run.out)
    assert (summary["task"], summary["metric"]) == ("amounts", "r2")
    assert summary["methods"] == ["trio", "coreg", "tri", "forest", "ridge"]
    assert min(cell["r2"] for cell in summary["cells"] if cell["method"] == "ridge") > 0.99
    assert "R$^2$" in (tmp_path / "prices-compared/tables.tex").read_text()
    run = command("compare prices.csv kinds.csv --target y")
    assert (run.status, "prices has amounts and kinds has classes" in run.err) == (2, True)
