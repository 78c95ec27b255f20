"""What the page computes: the next rows, the progress, and searches."""

import numpy as np
import pandas as pd
import pytest

from tritrain import Labeler
from tritrain.workflow.session.advice import advice
from tritrain.workflow.session.review import Search
from tritrain.workflow.table import sample


def teach(session, truth, n, mode="teach", then=lambda session: None):
    rows = []
    for _ in range(n):
        row = session.next_rows(mode)[0]
        session.label(f"{mode} {row['id']}", row["id"], truth[row["number"]], row["how"])
        rows.append(row["id"])
        then(session)
    return rows


def numbers(session, **search):
    return session.grid.row_numbers[
        Search(**search).run(session.grid, session.book, session.learning.findings)
    ].tolist()


def test_every_fifth_row_is_the_next_of_the_audit(tickets, tmp_path, open_desk, settle):
    session = open_desk(seed=3).session
    rows = teach(session, tickets.topic, 25, then=lambda s: s.learning.picker.wait())
    order = Labeler(tmp_path / "tickets.csv", "topic", seed=3).suggest(300, audit=True).index
    for place in range(4, 25, 5):
        assert rows[place] == next(row for row in order if row not in rows[:place])
    assert teach(session, tickets.topic, 5, "audit") == [r for r in order if r not in rows][:5]
    assert settle(session).learning.findings.summary["labeled"] == 30


def test_the_figures_are_those_of_the_result(partly_labeled, tmp_path, open_desk, settle):
    session = open_desk().session
    teach(session, partly_labeled.topic, 10)
    session.label_found("all", session.search(Search("courier"))["search"], "delivery")
    status, labeler = (
        settle(session).status(),
        Labeler(tmp_path / "tickets.csv", "topic", labels=session.book.file.path),
    )
    result = labeler.result()
    assert status["accuracy"] == pytest.approx(result.summary["accuracy"])
    assert {c["name"]: c["rows"] for c in status["classes"]} == result.summary["counts"]
    assert set(session.book.marked("search")) == labeler.state.edits.untested != set()
    assert session.learning.findings.state.edits.untested == labeler.state.edits.untested
    rows = session.search(Search(show="unlabeled"))["rows"]
    expected = result.table.loc[[row["id"] for row in rows]]
    assert [row["guess"] for row in rows] == expected.topic_predicted.tolist()
    assert [row["confidence"] for row in rows] == pytest.approx(expected.topic_confidence, abs=1e-3)
    assert open_desk().session.status()["history"][-1]["labeled"] == status["labeled"]


def test_skipped_rows_come_back_last(tmp_path, open_desk):
    pd.DataFrame({"size": [1.5, 9.1, 4.2, 7.7, 3.3, 0.4]}).to_csv(
        tmp_path / "tickets.csv", index=False
    )
    session = open_desk().session
    session.skip("skip", skipped := session.next_rows("teach")[0]["id"])
    session = open_desk().session
    assert teach(session, dict.fromkeys(range(9), "a"), 6)[-1] == skipped
    assert (session.next_rows("teach"), session.status()["stage"]) == ([], "stop")


def test_a_repeated_request_and_a_late_undo_change_nothing(tickets, open_desk):
    session = open_desk().session
    session.label("first", 0, "a", "teach")
    session.label("second", 0, "b", "review", seen="a")
    session.label("first", 0, "a", "teach")
    session.undo("first")
    assert session.book.label_of(0) == "b"
    session.undo("second")
    session.undo("second")
    assert session.book.counts == {"a": 1}


def test_a_class_can_have_any_name_and_change_its_case(partly_labeled, open_desk, settle):
    session = open_desk().session
    session.rename_class("a", "login", "Login")
    for row, name in enumerate(["unknown", "billinh", " LOGIN "]):
        session.label(name, row, name, "teach")
    names = ["billing", "delivery", "Login", "unknown", "billinh"]
    assert list(session.book.counts) == names
    assert settle(session).learning.findings.summary["classes"] == session.book.counts


def test_search_filters_and_sorting(partly_labeled, open_desk, settle):
    session, table = settle(open_desk().session), partly_labeled

    def rows(where):
        return table.index[where].tolist()

    has = table.message.str.contains
    assert numbers(session, text="URGENT chat") == rows(has("urgent") & (table.channel == "chat"))
    assert numbers(session, text='"is late"') == rows(has("is late"))
    assert numbers(session, text="ch", column="message") == rows(has("ch"))
    assert numbers(session, text=".* (") == []
    assert numbers(session, label="login", show="labeled") == rows(
        (table.topic == "login") & (table.index % 5 == 0)
    )
    assert table.amount[numbers(session, sort=2, descending=True)].is_monotonic_decreasing
    confidence = pd.Series(session.learning.findings.guesses.sureness, table.index)[
        table.index % 5 > 0
    ]
    assert confidence[numbers(session, sort="confidence")[:240]].is_monotonic_increasing
    cut = confidence.median()
    assert numbers(session, most_confidence=cut) == confidence.index[confidence < cut].tolist()


def test_rows_beyond_the_sample_are_answered_and_can_be_labeled(
    partly_labeled, open_desk, settle, monkeypatch
):
    monkeypatch.setattr(sample, "MAX_DRAWN", 100)
    session = settle(open_desk().session)
    assert session.search(Search())["is_partial"]
    seen = settle(session).learning.findings.state.table.cells.index
    beyond = min(set(range(300)) - set(seen))
    assert not session.search(Search())["is_partial"]
    assert (
        len(
            set(numbers(session, label="login"))
            ^ set(partly_labeled.query("topic == 'login'").index)
        )
        < 10
    )
    assert session.why(beyond)["predicted"] == partly_labeled.topic.iloc[beyond]
    session.label_found("all", session.search(Search("parcel"))["search"], "delivery")
    assert settle(session).learning.findings.summary["classes"] == session.book.counts


def test_more_labels_pay_on_a_hard_table_and_not_on_an_easy_one(tmp_path, open_desk, settle):
    rng, truth, stages = np.random.default_rng(0), np.arange(600) % 3, []
    for apart in (0.6, 6):
        table = pd.DataFrame(
            rng.normal(size=(600, 12)) + apart * np.eye(3).repeat(4, axis=1)[truth]
        )
        table.add_prefix("x").assign(topic=pd.Series(truth[:45])).to_csv(
            tmp_path / "tickets.csv", index=False
        )
        stages.append(settle(open_desk().session).status()["stage"])
    assert stages == ["continue", "stop"]
    assert (
        "'rare' has fewer than 5 labels"
        in advice("classes", {"usual": 99, "rare": 2}, 101, 500, 0.0)[1]
    )
