"""The download is always a stand-in here, which answers as the UCI repository's client does."""

import json
import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import ucimlrepo

from tritrain.cli import run
from tritrain.errors import InputError
from tritrain.evaluation.output import folder as experiments
from tritrain.evaluation.paper import data as paper_data
from tritrain.evaluation.paper.data import load_paper_set
from tritrain.evaluation.paper.study import ABLATIONS, DATA_SETS, paper_experiment, paper_problem

NAMES = {109: "wine", 143: "australian", 52: "ionosphere", 33: "dermatology", 45: "heart"}


def made_up(name):
    shape = DATA_SETS[name]
    labels = np.repeat(np.arange(len(shape.class_counts)), shape.class_counts)
    noise = np.random.default_rng(0).normal(size=(len(labels), shape.n_columns))
    features = pd.DataFrame((noise + labels[:, None]).round(1)).add_prefix("x")
    features.iloc[3, 2] = np.nan
    features["x1"] = 0.0  # As in ionosphere. It still counts as a column.
    return features, labels


@pytest.fixture(autouse=True)
def downloads(tmp_path, monkeypatch):
    asked = []

    def fetch(id):
        asked.append(id)
        features, labels = made_up(NAMES[id])
        if id == 45:
            labels = labels * (1 + np.arange(len(labels)) % 4)
        targets = pd.DataFrame({"num": labels})
        return SimpleNamespace(data=SimpleNamespace(features=features, targets=targets))

    monkeypatch.setattr(ucimlrepo, "fetch_ucirepo", fetch)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(experiments, "render", lambda figure, suffix: b"")  # Tested on its own.
    monkeypatch.chdir(tmp_path)
    return asked


def test_a_download_is_cached_and_heart_has_two_classes(downloads):
    features, labels = made_up("heart")
    for _ in range(2):
        X, codes = load_paper_set("heart", None)
        np.testing.assert_array_equal(X, features)
        assert codes.tolist() == labels.tolist()
    assert downloads == [45]


def test_a_wrong_download_is_refused_and_not_cached(tmp_path, monkeypatch):
    monkeypatch.setitem(NAMES, 109, "australian")
    with pytest.raises(InputError, match="690 rows and 14 features, not 178 and 13"):
        load_paper_set("wine", None)
    assert not (tmp_path / "cache").exists()


def test_a_failed_or_silent_download_points_to_a_folder(monkeypatch):
    def refuse(id):
        raise ConnectionError("Error connecting to server")

    monkeypatch.setattr(ucimlrepo, "fetch_ucirepo", refuse)
    with pytest.raises(InputError, match=r"Error connecting.*--data"):
        load_paper_set("wine", None)
    released = threading.Event()
    monkeypatch.setattr(ucimlrepo, "fetch_ucirepo", lambda id: released.wait())
    monkeypatch.setattr(paper_data, "_DOWNLOAD_SECONDS", 0.01)
    with pytest.raises(InputError, match="no answer in"):
        load_paper_set("wine", None)
    released.set()


def test_a_folder_is_checked_and_nothing_is_downloaded(tmp_path, downloads):
    features, labels = made_up("wine")
    with pytest.raises(InputError, match=r"There is no .*wine\.csv"):
        load_paper_set("wine", tmp_path)
    features.assign(**{"class": labels}).to_csv("wine.csv", sep=";", decimal=",", index=False)
    np.testing.assert_array_equal(load_paper_set("wine", tmp_path)[0], features)
    features.assign(**{"class": labels % 2}).to_csv("wine.csv", index=False)
    with pytest.raises(InputError, match=r"classes have \[107, 71\] rows"):
        load_paper_set("wine", tmp_path)
    assert downloads == []


def test_json_has_the_mean_of_the_cells_and_a_paired_ablation(capsys):
    command = ["reproduce", "--methods", "tddc", "--set", "max_trials=3", "--repeats", "2"]
    assert run([*command, "--jobs", "1", "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert len(summary["cells"]) == 20
    mean = np.mean([cell["accuracy"] for cell in summary["cells"]])
    assert summary["accuracy"] == pytest.approx({"tddc": mean})
    assert 50 < mean < 100
    assert [row["variant"] for row in summary["ablation"]] == list(ABLATIONS)
    by_repeat = pd.read_csv("reproduction/runs.csv").pivot_table("accuracy", "repeat", "method")
    for row in summary["ablation"]:
        first, second = by_repeat[row["variant"]] - by_repeat["tddc"]
        assert row["change"] == pytest.approx((first + second) / 2)
        assert row["change_se"] == pytest.approx(abs(first - second) / 2)


def test_it_runs_twice_and_prints_the_papers_tables(capsys, tmp_path):
    command = ["reproduce", "--methods", "single,tri,tri-d,tce,tddc", "--no-ablation"]
    command += ["--repeats", "1", "--jobs", "1"]
    assert run(command) == 0
    first = capsys.readouterr().out
    assert run(command) == 0
    assert capsys.readouterr().out == first
    assert (tmp_path / "reproduction-2" / "figure-2.png").exists()
    papers = [line.split()[1:] for line in first.splitlines() if line.startswith("  paper")]
    assert papers[0] == ["70.42", "70.83", "70.69", "74.44", "78.61"]
    assert papers[-1] == ["77.90", "78.77", "78.99", "79.03", "81.81"]


def test_the_default_methods_and_the_other_readings():
    problem = paper_problem("heart", *load_paper_set("heart", None), categories=True, medians=False)
    contenders = paper_experiment([problem], None, {}, False, 1, 0).contenders
    assert " ".join(c.name for c in contenders) == "single tri tri-d tce tddc trio forest"
    runs, _ = paper_experiment([problem], ["single", "tddc"], {}, False, 1, 0).run()
    assert (runs["accuracy"] > 0.5).all()


def test_the_baselines_come_near_the_paper(public_data, capsys):
    command = ["reproduce", "--data", str(public_data / "paper"), "--methods", "single,tri"]
    assert run([*command, "--repeats", "10", "--jobs", "1", "--json"]) == 0
    accuracy = json.loads(capsys.readouterr().out)["accuracy"]
    assert accuracy == pytest.approx(
        {"single": 77.90, "tri": 78.77}, abs=2
    )  # Three standard errors.
