from tritrain.jobs import journal
from tritrain.jobs.journal import Journal


def test_a_line_cut_short_loses_no_other(tmp_path):
    path = tmp_path / "runs"
    Journal(path).update({"a": [0.1, 0.2]})
    Journal(path).update({"b": [0.3, 0.4]})
    path.write_bytes(path.read_bytes()[:-5])
    Journal(path).update({"c": [1 / 3, 0.0]})
    assert [Journal(path).get(key) for key in "abc"] == [[0.1, 0.2], None, [1 / 3, 0.0]]


def test_runs_of_other_code_are_not_reused(tmp_path, monkeypatch):
    Journal(tmp_path / "runs").update({"a": [1.0, 1.0]})
    monkeypatch.setattr(journal, "_source_digest", lambda: "edited")
    assert Journal(tmp_path / "runs").get("a") is None


def test_finishing_one_experiment_keeps_the_runs_of_another(tmp_path):
    path = tmp_path / "runs"
    Journal(path).update({"a": [1.0, 1.0], "b": [0.5, 0.5]})
    first = Journal(path)
    first.get("a")
    first.close()
    second = Journal(path)
    assert [second.get("a"), second.get("b")] == [None, [0.5, 0.5]]
    second.close()
    assert not path.exists()
