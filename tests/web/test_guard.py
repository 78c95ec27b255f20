"""Who the server answers."""

import json
import signal
import subprocess
import sys

import pytest

from tritrain.limits import Limit
from tritrain.web import routes
from tritrain.web.server import PageServer
from tritrain.workflow.session.saving.labels_file import Contents


def test_every_address_needs_the_token(tickets, serve):
    client = serve()
    for path, body in [("/static/app.js", None), ("/api/state", "{}"), ("/upload?name=a", "a")]:
        assert client.request(f"/{client.token}{path}", body).status == 200
        for start in ("", "/", "/wrong", f"/{client.token[:-1]}", "/%C3%A9"):
            assert client.request(start + path, body).status == 403
    assert client.request(f"/?token={client.token}").status == 200
    for path in ("/", "/?token=", "/?token=wrong", "/?ticket="):
        refused = client.request(path)
        assert (refused.status, client.token.encode() in refused.body) == (403, False)


def test_other_hosts_and_origins_are_refused(tickets, serve):
    client = serve()
    path, own = f"/{client.token}/api/state", f"localhost:{client.port}"
    assert client.request(path, "{}", Host=own, Origin=f"http://{own}").status == 200
    for host in (f"example.invalid:{client.port}", "localhost:1", f"{own}.example.invalid"):
        assert client.request(path, "{}", Host=host).status == 403
    for origin in ("http://example.invalid", "null", "http://127.0.0.1:1"):
        assert client.request(path, "{}", Origin=origin).status == 403


def test_it_listens_on_loopback_and_allows_only_its_own_scripts(serve):
    client = serve(None)
    assert client.server._socket.getsockname()[0] == "127.0.0.1"
    policy = client.request(f"/?token={client.token}").getheader("Content-Security-Policy")
    assert policy.startswith("default-src 'none'; script-src 'self';")


def test_the_browsers_ticket_works_once(serve):
    client = serve(None)
    path = f"/?ticket={client.server._guard.issue_ticket()}"
    assert client.request(path).getheader("Location") == f"/?token={client.token}"
    assert client.request(path).status == 403


def test_a_large_upload_is_refused_and_leaves_nothing(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(routes, "UPLOAD", Limit(100, "bytes"))
    client = serve(None)
    for body in (b"a" * 101, iter([b"a" * 60, b"a" * 60])):  # The second states no length.
        response = client.request(f"/{client.token}/upload?name=a.csv", body)
        assert response.status == 413
        assert "limit of 100 bytes" in json.loads(response.body)["error"]
    assert not list(tmp_path.iterdir())


def test_names_reach_no_file_but_those_listed(tickets, serve, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "tickets.csv").rename(hidden := tmp_path / "private" / "tickets.csv")
    client = serve(None)
    for file in (str(hidden), "private/tickets.csv"):
        assert client.call("open", file=file)[0] == 400
    sent = client.request(f"/{client.token}/upload?name=../private/tickets.csv", "a,b\n1,2\n")
    assert json.loads(sent.body) == {"file": "tritrain-uploads/_private_tickets.csv"}
    assert client.request(f"/{client.token}/static/../guard.py").status == 404


def test_a_malformed_request_gets_a_message(tickets, serve):
    client = serve()
    sound = {
        "session": client.desk.session.id,
        "change": "a",
        "row": 0,
        "label": "x",
        "how": "teach",
    }
    for wrong in (
        {"row": -1},
        {"row": 300},
        {"row": "a"},
        {"label": 5},
        {"label": "?"},
        {"how": ""},
    ):
        status, answer = client.call("label", **sound | wrong)
        assert (status, list(answer)) == (400, ["error"])
    assert client.call("label", **sound | {"session": "earlier"})[0] == 410
    assert client.call("open", file="tickets.csv", answers={"labels": ["x"]})[0] == 400
    assert client.request(f"/{client.token}/api/state", "[1").status == 400
    assert client.request(f"/{client.token}/api/close", "{}").status == 404
    assert not client.desk.session.book.marks


def test_the_command_refuses_what_it_cannot_open(command, tickets, serve):
    assert "There is no such file" in command("open nowhere.csv --target a --no-browser").err
    assert "--target needs a table" in command("open --target a --no-browser").err
    client = serve()
    assert f"Cannot use port {client.port}" in command(f"open --port {client.port}").err
    taken = command("open tickets.csv --target topic --no-browser")
    assert (taken.status, "Another tritrain has tickets.csv open" in taken.err) == (2, True)


def test_the_browser_is_opened_without_the_token(open_desk, client_of, monkeypatch):
    server, seen = PageServer(open_desk(None)), []

    def browse(address):
        client = client_of(server.address)
        seen.extend(
            [client.token in address, client.request(address[address.index("/?") :]).status]
        )
        server.stop()

    monkeypatch.setattr("webbrowser.open", browse)
    server.run(opens_browser=True)
    assert seen == [False, 303]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_confirmed_labels_outlive_a_killed_server(tickets, tmp_path, client_of, open_desk):
    line = [sys.executable, "-m", "tritrain", "open", "tickets.csv", "--target", "topic"]
    with subprocess.Popen([*line, "--no-browser"], cwd=tmp_path, stdout=subprocess.PIPE) as server:
        try:
            client = client_of(server.stdout.readline().decode().strip())
            session = client.call("state")[1]["session"]["id"]
            for row, label in enumerate(tickets.topic[:20]):
                given = {"change": str(row), "row": row, "label": label, "how": "teach"}
                assert client.call("label", session=session, **given)[0] == 200
        finally:
            server.send_signal(signal.SIGKILL)
    assert len(Contents.read(tmp_path / "tickets.csv.topic.labels.jsonl").labels) == 20
    book = open_desk().session.book
    assert list(map(book.label_of, range(21))) == [*tickets.topic[:20], None]
