"""The commands on a Dask cluster, and when the cluster lacks something or dies."""

import importlib.metadata
import os
import shutil
import time
from pathlib import Path
from threading import Thread

import pytest

from tritrain.tables.parts import part
from tritrain.workflow.cluster import checks, connection

distributed = pytest.importorskip("distributed")

LABEL = "label parts --target status --method tri"
PREDICT = "predict threads/model.tritrain parts --out new/answers"
COMPARE = "compare whole.csv --target status --methods tri --counts 9 --repeats 2 --out new"


def start_cluster():
    return distributed.LocalCluster(
        host="127.0.0.1",
        processes=True,
        n_workers=1,
        threads_per_worker=1,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def cluster():
    with start_cluster() as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def inputs(command, orders, monkeypatch):
    monkeypatch.setattr(part, "_FEWEST_BUNDLE_BYTES", 0)
    monkeypatch.setattr(connection, "_LOOK_SECONDS", 0.05)
    Path("parts").mkdir()
    for number in range(24):
        orders[0][10 * number :][:10].to_parquet(f"parts/p{number}.parquet", index=False)
    orders[0].to_csv("whole.csv", index=False)
    command(f"{LABEL} --out threads")


def files(folder):
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_refused(run, words):
    assert (run.status, "Traceback" in run.err) == (2, False)
    assert words in run.err
    assert sorted(path.name for path in Path().iterdir()) == ["parts", "threads", "whole.csv"]


def before_task(monkeypatch, number, action):
    """Do something just before the client submits its task of this number, counted from 1."""
    submit, calls = connection.Cluster._submit, []

    def counting(self, *call):
        calls.append(call)
        if len(calls) == number:
            action(self.client)
        return submit(self, *call)

    monkeypatch.setattr(connection.Cluster, "_submit", counting)


def test_a_cluster_gives_what_threads_do(command, cluster):
    there = f"--scheduler {cluster.scheduler_address}"
    assert command(f"{LABEL} --out cluster {there}").status == 0
    assert files("cluster") == files("threads")
    suggest = "suggest parts --target status --method tri --json"
    assert command(f"{suggest} {there}").summary == command(suggest).summary


@pytest.mark.parametrize("line", [f"{LABEL} --out new", PREDICT, COMPARE], ids=lambda s: s[:5])
def test_a_worker_with_another_tritrain_is_refused(command, cluster, monkeypatch, line):
    line += f" --scheduler {cluster.scheduler_address}"
    monkeypatch.setattr(connection, "fingerprint", os.getpid)
    assert_refused(command(line), "has another build of tritrain")


def test_a_worker_of_another_release_is_named_with_it(command, cluster, monkeypatch):
    monkeypatch.setattr(connection, "_RELEASE", "9.9")
    run = command(f"{PREDICT} --scheduler {cluster.scheduler_address}")
    assert_refused(run, f"has tritrain {importlib.metadata.version('tritrain')}. Every worker")
    assert "tritrain[dask]==9.9" in run.err


@pytest.mark.parametrize("line", [f"{LABEL} --out new", PREDICT])
@pytest.mark.parametrize(
    ("check", "words"),
    [("_can_read", "It cannot read"), ("_can_write_beside", "It does not see this machine's")],
)
def test_a_worker_must_see_the_folders(command, cluster, monkeypatch, line, check, words):
    require = connection.Cluster.require

    def with_hidden_file(self, asked):
        if asked.func is not getattr(checks, check):
            return require(self, asked)
        path = Path(asked.args[0] if check == "_can_write_beside" else max(asked.args[0]))
        hidden = path.rename(path.with_name("hidden"))
        try:
            return require(self, asked)
        finally:
            hidden.rename(path)

    monkeypatch.setattr(connection.Cluster, "require", with_hidden_file)
    assert_refused(command(f"{line} --scheduler {cluster.scheduler_address}"), words)


def test_a_worker_must_have_the_encoder(command, cluster, tiny_encoder, tmp_path_factory):
    encoder = shutil.copytree(tiny_encoder, tmp_path_factory.mktemp("here") / "encoder")
    assert command(f"{LABEL} --out threads --force --encoder {encoder}").status == 0
    shutil.rmtree(encoder)
    run = command(f"{PREDICT} --scheduler {cluster.scheduler_address}")
    assert_refused(run, "cannot take part. The model reads text with a sentence encoder")


def test_a_worker_that_is_replaced_in_time_fails_nothing(command, cluster, monkeypatch):
    def kill(client):
        while not list(Path().glob("new/.*/part-*")):
            time.sleep(0.01)
        (pid,) = client.run(os.getpid).values()
        os.kill(pid, 9)  # Its nanny starts another.

    before_task(monkeypatch, 5, kill)
    run = command(f"{PREDICT} --scheduler {cluster.scheduler_address}")
    assert (run.status, "Waiting for one" in run.err) == (0, True)
    command(f"{PREDICT}-here")
    assert files("new/answers") == files("new/answers-here")


def test_losing_the_last_worker_and_then_the_scheduler_ends_with_a_message(command, monkeypatch):
    with start_cluster() as cluster:
        there = f"--scheduler {cluster.scheduler_address}"
        before_task(monkeypatch, 2, lambda _: cluster.sync(cluster.workers[0].close))
        monkeypatch.setattr(connection, "PATIENCE", 1)
        assert_refused(command(f"{PREDICT} {there}"), "has no worker, and none joined")
        assert_refused(command(f"{COMPARE} {there}"), "has no worker, and none joined")

        monkeypatch.setattr(connection, "PATIENCE", 2)
        (closing := Thread(target=lambda: time.sleep(0.5) or cluster.close())).start()
        assert_refused(command(f"{LABEL} --out new {there}"), "scheduler at")
        closing.join()
