"""From a file to an open table."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest


def answer(desk, text):
    step = desk.state()["step"]
    assert "--" not in step["question"]["cause"]
    (choice,) = [each for each in step["question"]["choices"] if each["text"].startswith(text)]
    return desk.open(step["file"], step["target"], step["answers"] | choice["options"])


def table(**columns):
    return pd.DataFrame({"size": np.random.default_rng(0).normal(size=40).round(2), **columns})


@pytest.mark.parametrize(
    ("columns", "text", "holds"),
    [
        (
            {"day": ["01/02/2024", "03/04/2024"] * 20},
            "Month",
            lambda s: s.opened.state.dataset.frame.day[0] == pd.Timestamp("2024-01-02"),
        ),
        (
            {"size": ["1,200", "3,400"] * 20},
            "With a decimal comma",
            lambda s: s.opened.state.dataset.frame["size"][0] == 1.2,
        ),
        ({"topic": ["a", "A", "b", None] * 10}, "No", lambda s: len(s.book.counts) == 2),
        ({"topic": ["a", "A", "b", None] * 10}, "Yes", lambda s: len(s.book.counts) == 3),
        ({"topic": ["x", "y"] + ["TBD"] * 38}, "That", lambda s: list(s.book.counts) == ["x", "y"]),
        ({"topic": [0, 1] + [-1] * 38}, "A class", lambda s: s.book.counts["-1"] == 38),
        ({"topic": [f"x{n}" for n in range(40)]}, "Yes", lambda s: len(s.book.counts) == 40),
    ],
)
def test_a_question_is_asked_once(tmp_path, open_desk, columns, text, holds):
    table(**columns).to_csv(tmp_path / "tickets.csv", index=False)
    desk = open_desk()
    assert answer(desk, text) == {}
    assert holds(desk.session)
    desk.session.save()
    assert holds(open_desk().session)


def test_the_header_is_asked_about(tmp_path, open_desk):
    (tmp_path / "tickets.csv").write_text("ann,oslo\nbo,lima\ncy,rome\n")
    for text, n_rows in [("The names", 2), ("Data", 3)]:
        step = answer(desk := open_desk(target=None), text)
        desk.open(step["file"], "topic", step["answers"])
        assert desk.session.status()["rows"] == n_rows


def test_each_sheet_and_each_table_has_labels_of_its_own(tmp_path, open_desk):
    with (
        pd.ExcelWriter(tmp_path / "a.xlsx") as book,
        closing(sqlite3.connect(tmp_path / "a.db")) as db,
    ):
        for name in ("old", "it's new"):
            table().to_excel(book, sheet_name=name, index=False)
            table().to_sql(name, db, index=False)
    for file, option in [("a.xlsx", "sheet"), ("a.db", "table")]:
        answer(desk := open_desk(file), "it's new")
        desk.session.label("a", 0, "x", "teach")
        assert open_desk(file, **{option: "old"}).session.book.counts == {}
        assert open_desk(file).session.book.counts == {"x": 1}


def test_a_chosen_kind_is_kept_while_its_column_is(tickets, tmp_path, open_desk):
    desk = open_desk()
    desk.read_column_as(desk.session.id, "amount", "ignore")
    desk.read_column_as(desk.session.id, "channel", "ignore")
    tickets[["message", "channel"]].to_csv(tmp_path / "tickets.csv", index=False)
    assert open_desk().session.opened.schema.kinds == {"message": "text", "channel": "ignored"}


def test_looking_leaves_no_file_behind(tickets, tmp_path, open_desk, settle):
    desk = open_desk()
    settle(desk.session)
    desk.close()
    assert [path.name for path in tmp_path.iterdir()] == ["tickets.csv"]


def test_a_new_upload_of_a_name_takes_over_its_labels(tmp_path, open_desk):
    desk = open_desk(None)

    def upload(frame):
        with desk.shelf.inbox() as path:
            frame.to_csv(path, index=False)
            assert desk.open(desk.shelf.keep(path, "sizes.csv"), "topic") == {}
        return desk.session

    upload(table()).label("a", 0, "x", "teach")
    assert upload(table()[::-1]).book.label_of(39) == "x"
    (earlier,) = (tmp_path / "tritrain-uploads" / "earlier").iterdir()
    assert pd.read_csv(earlier).equals(table())


def test_a_folder_of_parts_is_one_table(partly_labeled, tmp_path, open_desk, settle):
    (tmp_path / "parts").mkdir()
    whole = pd.read_csv(tmp_path / "tickets.csv")
    for start in (0, 150):
        whole[start : start + 150].to_csv(tmp_path / "parts" / f"{start}.csv", index=False)
    session = open_desk("parts").session
    session.label("a", 299, "other", "teach")
    session.finish()
    settle(session)
    last = pd.read_csv(tmp_path / "parts-labeled" / "labeled" / "part-00001.csv")
    assert last.topic.iloc[-1] == "other"
