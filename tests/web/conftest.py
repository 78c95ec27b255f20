import json
import os
import re
import shutil
from http.client import HTTPConnection
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tritrain.web.server import PageServer
from tritrain.workflow.session.starting.desk import Desk

SUBJECTS = {
    "billing": ["the invoice is wrong", "I was charged twice", "please refund the invoice"],
    "delivery": ["the parcel is late", "the courier lost my parcel", "where is the parcel"],
    "login": ["my password is refused", "I cannot reset the password", "the account is locked"],
}
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]

expect.set_options(timeout=20_000)


@pytest.fixture
def tickets(tmp_path):
    """`tickets.csv`, with no label. The frame has the true ones, and is indexed by row number."""
    rng, n = np.random.default_rng(0), 300
    topics = rng.choice(list(SUBJECTS), n)
    more = rng.choice(["again", "today", "thanks", "sorry", "urgent", "hello", "still"], (n, 3))
    table = pd.DataFrame(
        {
            "ticket_id": [f"T{number:04}" for number in rng.permutation(n)],
            "message": [
                " ".join([rng.choice(SUBJECTS[t]), *m]) for t, m in zip(topics, more, strict=True)
            ],
            "amount": (rng.gamma(3, 20, n) + 60 * (topics == "billing")).round(2),
            "channel": rng.choice(["mail", "chat", "phone"], n),
        },
        index=np.arange(n) + 2,
    )
    table.to_csv(tmp_path / "tickets.csv", index=False)
    return table.assign(topic=topics)


@pytest.fixture
def partly_labeled(tickets, tmp_path):
    """The same, with the true labels of every fifth row in the file."""
    table = tickets.assign(topic=tickets.topic.where(tickets.index % 5 == 0))
    table.to_csv(tmp_path / "tickets.csv", index=False)
    return tickets


def _settle(session):
    for worker in (*session.learning.workers, session.export.worker):
        worker.wait()
        assert not worker.problem
    return session


@pytest.fixture
def settle():
    """Wait until the model has caught up."""
    return _settle


@pytest.fixture
def open_desk(tmp_path):
    """Like `tritrain open`, without the server. It first closes the one opened before."""
    desks = []

    def close():
        for desk in desks:
            session = desk.session
            desk.close()
            for worker in (*session.learning.workers, session.export.worker) if session else ():
                worker.wait()

    def open_(data="tickets.csv", target="topic", **options):
        close()
        desks.append(desk := Desk(tmp_path, options))
        if data:
            desk.start_with(tmp_path / data, target)
        return desk

    yield open_
    close()


class Client:
    """Plain HTTP to a page's server."""

    def __init__(self, address):
        parts = urlsplit(address)
        self.address, self.port, self.token = address, parts.port, parse_qs(parts.query)["token"][0]

    def request(self, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def call(self, name, **fields):
        response = self.request(f"/{self.token}/api/{name}", json.dumps(fields))
        return response.status, json.loads(response.body)


@pytest.fixture
def client_of():
    return Client


@pytest.fixture
def serve(open_desk):
    running = []

    def serve_(*arguments, **options):
        server = PageServer(desk := open_desk(*arguments, **options))
        running.append((server, thread := Thread(target=server.run)))
        thread.start()
        client = Client(server.address)
        client.desk, client.server = desk, server
        return client

    yield serve_
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop while it runs.
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        (pytest.fail if os.environ.get("TRITRAIN_TEST_BROWSER") else pytest.skip)("needs Chromium")
    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in QUIET)]
        yield playwright.chromium.launch(executable_path=path, args=flags)


class Tab:
    """A Playwright page, with the steps that a user repeats."""

    def __init__(self, page):
        self.page = page

    def __getattr__(self, name):
        return getattr(self.page, name)

    @property
    def row(self):
        heading = self.page.get_by_role("heading", level=1, name=re.compile(r"^Row \d"))
        return int(re.sub(r"\D", "", heading.inner_text()))

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def go(self, screen):
        self.page.get_by_label("Steps").get_by_role("link", name=screen).click()
        expect(self.page).to_have_title(re.compile(f"^{screen}"))

    def type_label(self, text):
        row = self.row
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        return row

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def is_usable(self, text):
        """Once it shows this text, it is accessible and fits the screen."""
        self.sees(text)
        found = Axe().run(self.page).response["violations"]
        assert not [
            (each["id"], each["nodes"][0]["html"])
            for each in found
            if each["impact"] in ("serious", "critical")
        ]
        assert self.evaluate(
            "[...document.querySelectorAll('html, main, dialog')]"
            ".every((each) => each.scrollWidth <= each.clientWidth)"
        )

    def has_saved(self):
        expect(self.page.locator("#saving")).to_have_text("Saved")


@pytest.fixture
def visit(browser):
    """A test fails if a script does, or if the page asks any other host for anything."""
    contexts, faults = [], []

    def visit_(client, **look):
        contexts.append(context := browser.new_context(**look))
        page, home = context.new_page(), f"http://127.0.0.1:{client.port}/"
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.on("request", lambda sent: sent.url.startswith(home) or faults.append(sent.url))
        page.goto(client.address)
        return Tab(page)

    yield visit_
    for context in contexts:
        context.close()
    assert not faults
