"""The labeling page: how quick it is, what its labels are worth, and whether its advice holds.

python benchmarks/page.py speed DATA    # needs Chromium
python benchmarks/page.py worth DATA
python benchmarks/page.py payoff DATA
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from tritrain import Labeler
from tritrain.workflow.session.advice import advice
from tritrain.workflow.session.starting.desk import Desk

QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]
QUERIES = ["e", "12", "how to", "tcp http", '"in a"', "0.5", "nothing like this", "sql", "1 2 3"]

# From an event to the frame after the page has changed as it should.
STOPWATCH = """
window.times = [];
window.time = (event, read) => addEventListener(event, ({ timeStamp }) => {
  const before = read(), busy = Boolean(document.querySelector("aside .spinner"));
  const look = () => read() === before || read() === "No row yet" ? requestAnimationFrame(look)
    : setTimeout(() => times.push([performance.now() - timeStamp, busy]));
  requestAnimationFrame(look);
}, true);
"""


def large_tables(data):
    """Real rows, repeated with a change where a set has too few."""
    rng = np.random.default_rng(0)
    network = pd.read_csv(data / "large/nsl-kdd-train.csv.gz")
    titles = pd.read_csv(data / "large/stackoverflow.csv.gz")
    for n in (5_000, 200_000):
        for name, table in [("numbers", network), ("text", titles)]:
            table = table.sample(n, replace=n > len(table), random_state=0, ignore_index=True)
            if name == "text":
                table["text"] += [f" ({i})" for i in rng.permutation(n)]
            codes = pd.factorize(table.pop("class"))[0] % 5
            yield f"{n:,} rows of {name}", table, codes


@contextmanager
def served(table):
    """With an empty cache, so that every text has yet to be encoded."""
    with TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False)
        line = "-m tritrain open table.csv --target kind --header --classes a,b,c,d,e --no-browser"
        start, environment = time.perf_counter(), os.environ | {"TRITRAIN_CACHE": folder}
        with subprocess.Popen(
            [sys.executable, *line.split()],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as server:
            try:
                yield server.stdout.readline().decode().strip(), start
            finally:
                server.terminate()


def speed(data, seeds):
    from playwright.sync_api import sync_playwright

    def timed(page, act, text):
        n = page.evaluate("times.length")
        act(text)
        while page.evaluate("times.length") == n:
            page.wait_for_timeout(20)

    with sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in QUIET]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        for name, table, codes in large_tables(data):
            with closing(browser.new_page()) as page, served(table) as (address, start):
                page.add_init_script(STOPWATCH)
                page.goto(address)
                heading = page.locator(".row:has(dd) h1")
                heading.wait_for()
                found = {"first row, s": time.perf_counter() - start}
                page.evaluate("time('keydown', () => document.querySelector('h1').textContent)")
                for _ in range(100):  # About four labels a second.
                    row = int(heading.inner_text()[4:].replace(",", "")) - 2
                    timed(page, page.keyboard.press, str(codes[row] + 1))
                    page.wait_for_timeout(200)
                keys, busy = np.array(page.evaluate("times.splice(0)")).T
                page.get_by_role("link", name="Review").click()
                page.locator(".rows").wait_for()
                page.evaluate("time('input', () => document.querySelector('.review .scroll > *'))")
                for query in QUERIES * 3:
                    timed(page, page.get_by_role("searchbox").fill, query)
                searches = np.array(page.evaluate("times"))[:, 0]
            found |= {"key p95, ms": np.percentile(keys, 95), "key max": keys.max()}
            found |= {"% during a refit": 100 * busy.mean(), "search median": np.median(searches)}
            found |= {"search p95": np.percentile(searches, 95), "search max": searches.max()}
            print(name, {key: round(float(value), 1) for key, value in found.items()}, flush=True)


def small_tables(data):
    for path in sorted(data.glob("suite/*.csv")):
        table = pd.read_csv(path)
        if len(table) >= 800:
            table = table.sample(min(len(table), 2_000), random_state=0, ignore_index=True)
            yield path.stem, table, "class " + table.pop("class").astype(str)


def accuracy(labeler, truth):
    state = labeler.state
    answers = np.array(labeler.classes)[
        state.trainer.fit.probabilities(state.trainer.rows).argmax(axis=1)
    ]
    return np.mean((answers == truth)[state.labels.codes < 0])


def on_the_page(table, truth, seed, refit_every):
    """As a tab asks: it shows the next row that it holds, and only then hears of a refit."""
    with TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        with closing(Desk(path.parent, {"seed": seed})) as desk:
            desk.start_with(path, "kind")
            session, picker = desk.session, desk.session.learning.picker
            session.learning.assessor.close()
            picker.wait()
            refit, picker.request = picker.request, lambda: None
            shown = session.next_rows("teach")[0]
            for n in range(1, 51):
                following = session.next_rows("teach", held=[(shown["id"], shown["how"])])[0]
                session.label(str(n), shown["id"], truth[shown["id"]], shown["how"])
                shown = following
                if n % refit_every == 0:
                    refit()
                    picker.wait()
        return Labeler(path, "kind", seed=seed, labels=session.book.file.path)


def in_batches(labeler, truth, n_batches):
    for _ in range(n_batches):
        labeler.set_labels(truth[labeler.suggest(10).index])
    return labeler


def worth(data, seeds):
    scores = []
    for name, table, truth in small_tables(data):
        for seed in range(seeds):
            labelers = {
                "suggest": in_batches(Labeler(table, "kind", seed=seed), truth, 5),
                "page": on_the_page(table, truth, seed, 1),
                "page, refit every 5": on_the_page(table, truth, seed, 5),
            }
            scores.append({"table": name} | {k: accuracy(v, truth) for k, v in labelers.items()})
    scores = pd.DataFrame(scores).set_index("table") * 100
    print(scores.groupby("table").mean().round(1), scores.mean().round(2), sep="\n")
    print(scores.sub(scores.suggest, axis=0).agg(["mean", "sem"]).round(2))


def payoff(data, seeds):
    found = []
    for name, table, truth in small_tables(data):
        for seed in range(seeds):
            labeler = in_batches(Labeler(table, "kind", seed=seed), truth, 4)
            for n in (40, 80, 160):
                said, before = labeler.state.trainer.gain_from_doubling(), accuracy(labeler, truth)
                stage = advice("classes", labeler.describe()["classes"], n, len(table) - n, said)[0]
                gained = accuracy(in_batches(labeler, truth, n // 10), truth) - before
                found.append((name, n, stage, 100 * said, 100 * gained))
    found = pd.DataFrame(found, columns=["table", "labels", "advice", "said", "gained"])
    for by in ("table", "labels", "advice"):
        print(found.groupby(by)[["said", "gained"]].agg(["size", "mean", "max"]).round(1))
    print("Correlation:", round(found.said.corr(found.gained), 2))


if __name__ == "__main__":
    studies = {study.__name__: study for study in (speed, worth, payoff)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    studies[given.study](given.data, given.seeds)
