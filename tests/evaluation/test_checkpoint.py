from tritrain.evaluation.output import checkpoint
from tritrain.evaluation.output.checkpoint import Checkpoint


def test_a_line_cut_short_loses_no_other(tmp_path):
    path = tmp_path / "runs"
    Checkpoint(path).update({"a": [0.1, 0.2]})
    Checkpoint(path).update({"b": [0.3, 0.4]})
    path.write_bytes(path.read_bytes()[:-5])
    Checkpoint(path).update({"c": [1 / 3, 0.0]})
    assert [Checkpoint(path).get(key) for key in "abc"] == [[0.1, 0.2], None, [1 / 3, 0.0]]


def test_runs_of_other_code_are_not_reused(tmp_path, monkeypatch):
    Checkpoint(tmp_path / "runs").update({"a": [1.0, 1.0]})
    monkeypatch.setattr(checkpoint, "fingerprint", lambda: "edited")
    assert Checkpoint(tmp_path / "runs").get("a") is None


def test_finishing_one_experiment_keeps_the_runs_of_another(tmp_path):
    path = tmp_path / "runs"
    Checkpoint(path).update({"a": [1.0, 1.0], "b": [0.5, 0.5]})
    first = Checkpoint(path)
    first.get("a")
    first.close()
    second = Checkpoint(path)
    assert [second.get("a"), second.get("b")] == [None, [0.5, 0.5]]
    second.close()
    assert not path.exists()
