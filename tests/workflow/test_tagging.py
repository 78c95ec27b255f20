"""A target of tags through `Labeler`, the functions and the commands."""

import json
import sqlite3
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale

import tritrain
from tritrain import InputError, Labeler

NAMES = np.array(["cost", "late", "rare", "rude, curt"])
ARROW_LISTS = pd.ArrowDtype(pa.list_(pa.string()))


def made_up(n_rows, seed=0, sharpness=12):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4)).round(3)
    has = rng.random(X.shape) < expit(sharpness * (X - [0.3, 0.5, 1.5, 0.8]))
    return pd.DataFrame(X, columns=list("wxyz")), has, pd.Series([NAMES[h].tolist() for h in has])


X, HAS, LISTS = made_up(400)
TEXTS = LISTS.map(lambda tags: "|".join(tags[::-1]) or "none")


def table(labels, n=80):
    return X.assign(t=labels.where(labels.index < n, None))


def matrix(answers):
    sets = [answer.split("|") if isinstance(answer, str) else list(answer) for answer in answers]
    return np.array([np.isin(NAMES, each) for each in sets])


@pytest.fixture(scope="module")
def result():
    return tritrain.label(table(TEXTS), "t", task="tags", probabilities=True)


def test_answers_are_joined_as_typed_and_follow_each_tags_chance(result):
    answers, summary = result.table, result.summary
    found = matrix(answers.t_predicted)
    assert (found[:80] == HAS[:80]).all()
    assert answers.t_confidence[:80].isna().all()
    assert set(answers.t_predicted[~found.any(axis=1)]) == {"none"}
    assert f1_score(HAS[80:], found[80:], average="micro") > 0.8
    chances = answers[[f"t_probability_{name}" for name in NAMES]][80:].to_numpy()
    assert (found[80:] == (chances >= summary["threshold"])).mean() > 0.999
    assert summary["classes"] == dict(zip(NAMES, HAS[:80].sum(axis=0), strict=True))
    assert summary["predicted"] == dict(zip(NAMES, found[80:].sum(axis=0), strict=True))
    json.dumps(summary, allow_nan=False)


def test_lists_give_lists_and_the_same_answers(result):
    found = tritrain.label(table(LISTS), "t", task="tags")
    assert found.table.t_predicted.tolist() == [
        NAMES[h].tolist() for h in matrix(result.table.t_predicted)
    ]
    assert found.model.predict(X[80:]).tolist() == found.table.t_predicted[80:].tolist()


def test_polars_lists(result):
    pl = pytest.importorskip("polars")
    frame = pl.from_pandas(X).with_columns(t=pl.Series(table(LISTS).t.tolist()))
    labeler = Labeler(frame, "t", task="tags")
    labeler.set_labels({0: LISTS[0], 1: TEXTS[1]})
    found = labeler.result().table
    assert found["t"].dtype == found["t_predicted"].dtype == pl.List(pl.String)
    assert (matrix(found["t_predicted"].to_list()) == matrix(result.table.t_predicted)).all()


def test_a_saved_model_answers_alike_scores_new_rows_and_holds_no_row(result, tmp_path):
    tritrain.save(result.model, tmp_path / "m")
    found = tritrain.predict(tmp_path / "m", X.assign(t=TEXTS)[80:])
    assert found.table.t_predicted.equals(result.table.t_predicted[80:])
    said = matrix(found.table.t_predicted)
    assert found.summary["f1"] == pytest.approx(f1_score(HAS[80:], said, average="micro"))
    assert found.summary["accuracy"]["estimate"] == (said == HAS[80:]).all(axis=1).mean()
    assert found.summary["per_class"]["late"]["recall"] == said[HAS[80:, 1], 1].mean()
    (part,) = result.model.fitted.model.parts
    rows = tritrain.features.rows.Rows.encode(
        result.model.schema.parse(X), result.model.fitted.encoder
    )
    for space, ridge in part.kernels.items():
        gaps = ridge.centers[:, None] - part.geometry.place(rows, space)
        assert np.abs(gaps).max(axis=2).min() > 1e-4


def test_a_model_of_text_holds_no_word_but_the_tags(topic_texts, tiny_encoder, tmp_path):
    texts, topics = topic_texts(150)
    found = tritrain.label(
        texts, "t", task="tags", classes="fruit,tool,animal", encoder=tiny_encoder
    )
    assert np.mean([t in a for t, a in zip(topics, found.table.t_predicted, strict=True)]) > 0.8
    tritrain.save(found.model, tmp_path / "m")
    stored = zipfile.ZipFile(tmp_path / "m").read("model.json").decode()
    assert not [word for word in set(" ".join(texts.text).split()) if f'"{word}"' in stored]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl", "xlsx"])
def test_a_corrected_answer_in_a_file_becomes_a_label(command, suffix):
    write, read = {
        "csv": (lambda f, p: f.to_csv(p, index=False), lambda p: pd.read_csv(p, dtype=str)),
        "xlsx": (
            lambda f, p: f.to_excel(p, index=False),
            partial(pd.read_excel, engine="openpyxl"),
        ),
        "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
        "jsonl": (
            lambda f, p: f.to_json(p, orient="records", lines=True),
            lambda p: pd.read_json(p, lines=True),
        ),
    }[suffix]
    are_lists = suffix in ("parquet", "jsonl")
    write(table(LISTS if are_lists else TEXTS), f"a.{suffix}")
    first = command(f"label a.{suffix} --target t --task tags --json").summary
    answers = read(first["outputs"]["table"])
    assert isinstance(answers.t_predicted[90], str) != are_lists
    fixed = answers.t_predicted.astype(object)
    row = 80 + matrix(fixed[80:]).any(axis=1).argmax()
    fixed.at[row], fixed.at[399] = ([], ["new", "late"]) if are_lists else ("none", "new|late")
    write(answers.assign(t_predicted=fixed), f"b.{suffix}")
    second = command(f"label b.{suffix} --target t --task tags --json").summary
    assert (second["labeled"], second["classes"]["new"]) == (82, 1)
    assert second["no_tag"]["labels"] == first["no_tag"]["labels"] + 1
    assert not [note for note in second["notes"] if "differ" in note]
    again = read(second["outputs"]["table"])
    assert isinstance(again.t[399], str) != are_lists
    kept = command(f"predict {first['outputs']['model']} b.{suffix} --out c.{suffix}")
    assert "had corrected were kept" in kept.out
    assert isinstance(read(f"c.{suffix}").t_predicted[399], str) != are_lists


def test_labels_from_a_filled_in_file_join_a_column_of_lists(command):
    parquet.write_table(pa.Table.from_pandas(table(LISTS)), "a.parquet")
    command("suggest a.parquet --target t --task tags -n 3 --out todo.csv")
    pd.read_csv("todo.csv").assign(t=["late, cost", "none", ""]).to_csv("todo.csv", index=False)
    found = command("label a.parquet --target t --task tags --labels todo.csv --json").summary
    column = parquet.read_table(found["outputs"]["table"])["t"]
    rows = pd.read_csv("todo.csv").tritrain_row - 1
    assert column.take(rows.to_numpy()).to_pylist() == [["late", "cost"], [], None]


def test_a_database_gets_a_table_of_answers(command, result):
    with closing(sqlite3.connect("a.db")) as database:
        database.execute("CREATE TABLE a (id INTEGER PRIMARY KEY, w, x, y, z, t)")
        table(TEXTS).to_sql("a", database, if_exists="append", index=False)
    assert command("label a.db --table a --target t --task tags --out-table b").status == 0
    with closing(sqlite3.connect("a.db")) as database:
        found = pd.read_sql("SELECT * FROM b", database).t_predicted
    assert found.tolist() == result.table.t_predicted.tolist()


def test_label_studios_several_choices_and_none(tmp_path):
    def task(row, tags):
        result = [{"from_name": "t", "value": {"choices": tags}}] * bool(tags)
        return {"data": X.loc[row].to_dict(), "annotations": [{"result": result}] * (row < 80)}

    (tmp_path / "a.json").write_text(json.dumps(list(map(task, X.index, LISTS))))
    found = Labeler(tmp_path / "a.json", "t", task="tags").describe()
    assert found["labeled"] == 80
    assert found["classes"] == dict(zip(NAMES, HAS[:80].sum(axis=0), strict=True))


@pytest.mark.parametrize("column", [None, np.nan, "", TEXTS[:5], LISTS[:5]])
def test_set_labels_takes_lists_and_text_into_any_column(column):
    labeler = Labeler(X.assign(t=column), "t", task="tags")
    labeler.set_labels({10: ("a, b",), 11: [], 12: "c; d", 13: {"c"}, 14: "c", 15: np.array(["d"])})
    labeler.set_labels({14: None})
    labels = labeler.state.labels
    found = [labels.target.having(labels.sets[c]) if c >= 0 else None for c in labels.codes[10:16]]
    assert found == [["a, b"], [], ["c", "d"], ["c"], None, ["d"]]


@pytest.mark.parametrize("column", [None, TEXTS[:5], LISTS[:5], LISTS[:5].astype(ARROW_LISTS)])
@pytest.mark.parametrize("n_rows", [1, 2, 3])
@pytest.mark.parametrize("tags", [[], ["a"], ["a", "b"]])
def test_lists_of_one_length_are_not_taken_for_a_matrix(column, n_rows, tags):
    labeler = Labeler(X[:30].assign(t=column), "t", task="tags")
    labeler.set_labels(dict.fromkeys(range(10, 10 + n_rows), tags))
    labels = labeler.state.labels
    assert list(map(labels.target.split, labels.spelled()[10:].dropna())) == [tags] * n_rows


def test_bad_input_is_refused_with_its_cause():
    with pytest.raises(InputError, match="pass task='tags'"):
        Labeler(X, "t").set_labels({0: ["a"]})
    with pytest.raises(InputError, match="a list of tags, not"):
        Labeler(X, "t", task="tags").set_labels({0: [["a"]]})
    with pytest.raises(InputError, match="all have the same tags"):
        tritrain.label(table(pd.Series(["a; b", "b; a"] * 200)), "t", task="tags")
    with pytest.raises(InputError, match=r"--find takes one tag.*The tags are 'cost'"):
        Labeler(table(TEXTS), "t", task="tags").suggest(find="other")


def test_suggest_starts_from_nothing_and_finds_a_rare_tag():
    labeler = Labeler(X, "t", task="tags")
    for _ in range(3):
        labeler.set_labels(LISTS[labeler.suggest(20).index])
    assert HAS[labeler.suggest(10, find="RARE").index, 2].mean() >= 0.6
    assert labeler.result().summary["sampling"] == "selected"


def test_100_labels_beat_logistic_regression_by_3_points_on_real_tags(public_data):
    music = pd.read_csv(public_data / "tags" / "music-moods.csv").sample(frac=1, random_state=0)
    has, scaled = music.tags.str.get_dummies("; "), scale(music.drop(columns="tags"))
    frame = music.assign(tags=music.tags[:100])
    found = tritrain.label(frame, "tags", task="tags").table.tags_predicted[100:]
    mine = f1_score(has[100:], found.str.get_dummies("; "), average="micro")
    for peer in (
        LogisticRegression(),
        LogisticRegression(C=30, class_weight="balanced", max_iter=999),
    ):
        theirs = OneVsRestClassifier(peer).fit(scaled[:100], has[:100]).predict(scaled[100:])
        assert mine > f1_score(has[100:], theirs, average="micro") + 0.03


def test_why_names_the_column_behind_a_tag():
    row = X[80:].query("x > 1 and w < -0.5 and y < 0 and z < 0").index[0]
    found = Labeler(table(TEXTS), "t", task="tags").why(row)
    assert (found.predicted, next(iter(found.columns))) == (["late"], "x")


def test_min_confidence_leaves_rows_blank_and_not_none():
    found = tritrain.label(table(LISTS), "t", task="tags", min_confidence=0.7).table[80:]
    assert (found.t_predicted.isna() == (found.t_confidence < 0.7)).all()
    assert 0 < found.t_predicted.isna().mean() < 1


def test_a_promise_is_about_whole_rows():
    X, has, lists = made_up(2500)
    labeler = Labeler(X.assign(t=lists.where(X.index < 150, None)), "t", task="tags")
    labeler.set_labels(lists[labeler.suggest(200, audit=True).index])
    found = labeler.result(max_error=0.15).table
    filled = found.t.isna() & found.t_predicted.notna()
    assert filled.sum() > 500
    assert (matrix(found.t_predicted[filled]) != has[filled]).any(axis=1).mean() <= 0.15


def test_confidences_and_intervals_hold_over_several_draws():
    held, gaps = [], []
    for seed in range(6):
        X, has, lists = made_up(700, seed, sharpness=3)
        frame = X.assign(t=lists.where(X.index < 120, None))
        found = tritrain.label(frame, "t", task="tags", probabilities=True, seed=seed)
        answers, summary, truth = found.table[120:], found.summary, has[120:]
        said, chances = matrix(answers.t_predicted), answers.filter(like="_probability_").to_numpy()
        right = (said == truth).all(axis=1).mean()
        gaps.append([answers.t_confidence.mean() - right, (chances - truth)[said].mean()])
        checks = [
            (summary["accuracy"], right),
            (summary["f1"], f1_score(truth, said, average="micro")),
        ]
        for name, mine, true, total in zip(NAMES, said.T, truth.T, has.sum(axis=0), strict=True):
            rates = summary["per_class"][name]
            checks += [
                (summary["counts"][name], total),
                (rates["recall_interval"], mine[true].mean()),
            ]
            checks += [(rates["precision_interval"], true[mine].mean())] if mine.any() else []
        held += [ends["low"] <= value <= ends["high"] for ends, value in checks if ends]
    assert len(held) > 70
    assert np.mean(held) >= 0.9
    assert np.abs(np.mean(gaps, axis=0)).max() < 0.05


def test_the_top_of_a_sorted_file_gets_no_figures():
    frame = X.assign(t=TEXTS).sort_values("w", ignore_index=True)
    summary = tritrain.label(frame.assign(t=frame.t[:80]), "t", task="tags").summary
    assert (summary["sampling"], summary["accuracy"], summary["counts"]) == ("apart", None, {})


def test_a_label_that_lacks_a_plain_tag_is_a_suspect():
    row = X[:200].x.idxmax()
    labels = TEXTS.mask(TEXTS.index == row, "cost")
    suspects = tritrain.label(table(labels, 200), "t", task="tags").summary["suspects"]
    assert "late" in {each["row"]: each["likelier"] for each in suspects}[row]


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "none"],
        ["a; b", "c"],
        ["a", "a; b", "a"],
        [f"t{n}; u{n % 7}" for n in range(43)],
        ["a", "b"] * 200,
    ],
)
def test_odd_labels_give_a_result_and_a_report(command, labels):
    X.assign(t=pd.Series(labels)).to_csv("a.csv", index=False)
    found = command("label a.csv --target t --task tags --probabilities")
    assert found.status == 0
    assert pd.read_csv("a-labeled/labeled.csv").t_predicted.notna().all()
    assert "How many rows has each tag?" in Path("a-labeled/report.html").read_text()


def test_the_terminal_and_the_report_show_each_tag_as_text(command):
    table(TEXTS.str.replace("late", "<b>late")).to_csv("a.csv", index=False)
    asked = command("label a.csv --target t")
    assert asked.status
    assert "--task tags" in " ".join(asked.err.split())
    found = command("label a.csv --target t --task tags --method tri")
    assert all(word in found.out for word in ("F1", "Precision", "Recall", "<b>late"))
    report = Path("a-labeled/report.html").read_text()
    assert "&lt;b&gt;late" in report
    assert "<b>late" not in report
