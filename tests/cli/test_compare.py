import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from tritrain.cli import run, terminal
from tritrain.evaluation import compare, experiment
from tritrain.evaluation.output import folder as experiments

IRIS = load_iris(as_frame=True).frame.sample(frac=1, random_state=0)
QUICK = ["--methods", "tri,single", "--no-baselines", "--repeats", "2"]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(experiments, "render", lambda figure, suffix: b"")  # Tested on its own.
    IRIS.to_csv("iris.csv", index=False)
    few = IRIS["target"].astype("Int64").where(np.arange(150) % 5 == 0)
    IRIS.assign(target=few).to_csv("few.csv", index=False)


def command(*more, jobs="1"):
    return run(["compare", "--target", "target", *QUICK, "--jobs", jobs, *more])


def summary_of(capsys, *more, **options):
    assert command(*more, "--json", **options) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_and_the_function_agree(capsys):
    summary = summary_of(capsys, "iris.csv", "--rates", "10%,0.2", "--set", "tri.max_iter=1")
    X, y = IRIS.drop(columns="target"), IRIS["target"]
    options = {"rates": [0.1, 0.2], "repeats": 2, "settings": {"max_iter": 1}, "baselines": False}
    expected = compare({"iris": (X, y)}, methods=["tri", "single"], **options)
    assert summary["cells"] == expected.summary["cells"]
    pd.testing.assert_frame_equal(pd.read_csv("iris-compared/scores.csv"), expected.cells)
    names = {Path(output).name for output in summary["outputs"]}
    assert names == {"scores.csv", "runs.csv", "tables.tex", "scores.png", "scores.pdf"}


def test_a_partly_labeled_table_is_cross_validated(capsys):
    [table] = summary_of(capsys, "few.csv")["tables"]
    assert (table["protocol"], table["folds"], table["tested"]) == ("cross-validation", 5, 30)


def test_a_test_file_is_matched_by_column_names_and_labels(capsys):
    Path("train.csv").write_text(
        "color,size,target\n" + "red,1,yes\nblue,1,no\nred,2,\nblue,2,\n" * 4
    )
    Path("test.csv").write_text("target;size;color\nYes;1;red\nno;2;blue\nmaybe;1;red\n;1;red\n")
    summary = summary_of(capsys, "train.csv", "--test", "test.csv")
    assert [cell["accuracy"] for cell in summary["cells"]] == pytest.approx([2 / 3] * 2)
    assert "1 of the test rows" in summary["notes"][-1]


def test_keel_splits(public_data, capsys):
    train, test = (str(public_data / f"raw/cleveland-ssl10-10-1{k}.dat") for k in ("tra", "tst"))
    assert (
        run(["compare", train, "--test", test, "--target", "Num", *QUICK, "--jobs=1", "--json"])
        == 0
    )
    [table] = json.loads(capsys.readouterr().out)["tables"]
    assert (table["rows"], table["labeled"], table["tested"]) == (267, 26, 30)


def test_names_stay_text_and_several_tables_are_ranked(capsys):
    IRIS[:100].to_csv("=1+[red]x.csv", index=False)
    assert command("iris.csv", "=1+[red]x.csv", "--counts", "9") == 0
    printed = capsys.readouterr().out
    assert "=1+[red]x: scores" in printed
    assert "Mean rank" in printed
    assert "\n'=1+[red]x," in Path("comparison/scores.csv").read_text()
    assert Path("comparison/ranks.png").exists()


def test_a_narrow_terminal_cuts_no_figure(capsys, monkeypatch):
    monkeypatch.setattr(terminal.results, "_width", 40)
    assert command("iris.csv", "--counts", "6,9,12,15,18,21") == 0
    lines = capsys.readouterr().out.splitlines()
    shown = [cell for line in lines if line.startswith("tri ") for cell in line.split()[1:]]
    cells = pd.read_csv("iris-compared/scores.csv").query("method == 'tri'").itertuples()
    assert shown == [f"{100 * c.accuracy:.1f}±{100 * c.accuracy_se:.1f}" for c in cells]


def test_outputs_are_replaced_only_by_force_and_never_once_edited(capsys):
    assert command("few.csv", "--out", "out") == 0
    assert command("few.csv", "--out", "out") == 2
    assert command("few.csv", "--out", "out", "--force") == 0
    Path("out/tables.tex").write_text("mine")
    assert command("few.csv", "--out", "out", "--force") == 2
    assert Path("out/tables.tex").read_text() == "mine"


def test_it_resumes_after_an_interruption(capsys, monkeypatch):
    run_batch, repeats = experiment._run_batch, []

    def interrupted_once(problem, protocol, repeat, work, **options):
        repeats.append(repeat)
        if repeats == [0, 1]:
            raise KeyboardInterrupt
        return run_batch(problem, protocol, repeat, work, **options)

    monkeypatch.setattr(experiment, "_run_batch", interrupted_once)
    assert command("few.csv") == 130
    assert [path.name for path in Path("few-compared").iterdir()] == [".finished-runs.jsonl"]
    resumed = summary_of(capsys, "few.csv")
    assert repeats == [0, 1, 1]
    assert not Path("few-compared/.finished-runs.jsonl").exists()
    assert resumed["cells"] == summary_of(capsys, "few.csv")["cells"]


def test_a_failing_method_is_reported_beside_the_others(capsys):
    assert command("few.csv", "--set", "single.max_depth=-1") == 0
    printed = capsys.readouterr()
    assert "single failed in 2 runs on few" in printed.err
    assert pd.read_csv("few-compared/scores.csv")["accuracy"].notna().tolist() == [True, False]


def test_a_cluster_gives_the_same_result(capsys):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        processes=True,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        remote = summary_of(capsys, "few.csv", "--scheduler", cluster.scheduler_address, jobs="-1")
        assert cluster.scheduler.n_tasks > 0
    assert remote["cells"] == summary_of(capsys, "few.csv")["cells"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--rates", "5"], "5% or as 0.05"),
        (["--rates", "1"], "5% or as 0.05"),
        (["--counts", "5%"], "whole numbers"),
        (["--counts", "500"], "cannot be run with 500 labels"),
        (["--set", "max_iter=-1"], "max_iter must be"),
        (["--target", "a"], "--target once"),
        (["few.csv", "--test", "few.csv"], "--test once for each"),
        (["--test", "iris.csv"], "its own test set"),
        (["./iris.csv"], "given twice"),
        (["few.csv", "--target", "kind"], "few.csv: There is no column 'kind'"),
    ],
)
def test_bad_input_is_one_message_and_leaves_nothing(more, message, capsys):
    assert command("iris.csv", *more) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["few.csv", "iris.csv"]
