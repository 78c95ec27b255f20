"""The labels file, and labels that follow their rows."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tritrain import InputError, Labeler
from tritrain.workflow.session.saving.book import Mark

FILE = "tickets.csv.topic.labels.jsonl"
GIVEN = {0: "a", 5: "b", 17: "a", 100: "c", 299: "b"}


@pytest.fixture
def labeled(tickets, open_desk):
    """The file's frame, with a column `want` of the labels that were given on the page."""
    session = open_desk().session
    for row, label in GIVEN.items():
        session.label(str(row), row, label, "teach")
    return tickets.drop(columns="topic").reset_index(drop=True).assign(want=pd.Series(GIVEN))


def reopened(open_desk, folder, table):
    table.drop(columns="want").to_csv(folder / "tickets.csv", index=False)
    book = open_desk().session.book
    return [book.label_of(row) or "" for row in range(len(table))], book


CHANGES = {
    "unchanged": lambda t: t,
    "sorted": lambda t: t.sort_values("amount"),
    "grown": lambda t: pd.concat([t[:9].assign(ticket_id=list("ABCDEFGHI"), want=None), t]),
    "columns moved, added and dropped": lambda t: (
        t.iloc[::-1, ::-1].drop(columns="channel").assign(new=1)
    ),
    "numbers respelled": lambda t: t.assign(amount=t.amount.map("{:.4f}".format))[::-1],
    "a column rewritten": lambda t: t.assign(channel=t.channel.str.upper())[::-1],
    "a cell edited": lambda t: t.assign(amount=t.amount.mask(t.index == 5, 1))[::-1],
}


@pytest.mark.parametrize("change", CHANGES)
def test_labels_follow_their_rows(labeled, tmp_path, open_desk, change):
    table = CHANGES[change](labeled)
    found, book = reopened(open_desk, tmp_path, table)
    assert (found, book.lost) == (table.want.fillna("").tolist(), [])
    book.file.save()
    assert reopened(open_desk, tmp_path, table)[1].n_moved == 0
    assert reopened(open_desk, tmp_path, labeled)[0] == labeled.want.fillna("").tolist()


def test_a_lost_label_is_kept_until_its_row_returns(labeled, tmp_path, open_desk):
    found, book = reopened(open_desk, tmp_path, without := labeled.drop(index=5))
    assert found == without.want.fillna("").tolist()
    assert [(saved.row, saved.label) for saved, _ in book.lost] == [(7, "b")]
    book.file.save()
    assert reopened(open_desk, tmp_path, labeled)[0][5] == "b"


def test_another_table_with_the_same_ids_gets_no_label(labeled, tmp_path, open_desk):
    other = labeled.assign(message=labeled.message + " now", amount=labeled.amount + 0.001)
    found, book = reopened(open_desk, tmp_path, other)
    assert (set(found), len(book.lost)) == ({""}, 5)
    with pytest.raises(InputError, match=r"No label in .* fits a row"):
        Labeler(tmp_path / "tickets.csv", "topic", labels=tmp_path / FILE)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("numbered", [False, True])
def test_a_deleted_rows_label_never_moves_to_a_similar_row(tmp_path, open_desk, seed, numbered):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.choice(list("xo"), (200, 9))).add_prefix("cell").drop_duplicates()
    table = table.reset_index(drop=True).assign(
        want=lambda t: t.index.astype(str).where(t.index % 4 == 0)
    )

    def as_saved(rows):
        return rows.assign(number=np.arange(len(rows))) if numbered else rows

    book = reopened(open_desk, tmp_path, as_saved(table))[1]
    book.change("all", {row: Mark(label, "teach") for row, label in table.want.dropna().items()})
    kept = table.sample(frac=0.9, random_state=seed).sort_index()
    assert reopened(open_desk, tmp_path, as_saved(kept))[0] == kept.want.fillna("").tolist()


def test_numbered_rows_with_other_texts_get_no_label(labeled, tmp_path, open_desk):
    table = labeled.assign(ticket_id=range(300), message=labeled.message + labeled.ticket_id)
    (tmp_path / FILE).unlink()
    book = reopened(open_desk, tmp_path, table)[1]
    book.change("all", {row: Mark(label, "teach") for row, label in GIVEN.items()})
    assert set(reopened(open_desk, tmp_path, table.assign(message=table.message + "!"))[0]) == {""}
    edited = table.assign(message=table.message.mask(table.index == 17, "corrected"))
    assert reopened(open_desk, tmp_path, edited)[0] == table.want.fillna("").tolist()


def test_a_label_typed_into_the_table_since_is_the_newer_one(labeled, tmp_path, open_desk):
    found, book = reopened(open_desk, tmp_path, labeled.assign(topic=pd.Series({0: "z", 5: "b"})))
    assert (found[0], found[5]) == ("z", "b")
    assert [why for _, why in book.lost] == ["The table has since been given 'z' there."]


def test_a_file_cut_at_any_byte_keeps_every_whole_line(labeled, tmp_path, open_desk):
    open_desk(None)
    text = (tmp_path / FILE).read_bytes()
    start = text.rindex(b'{"labels"')
    for end in (start, start + 1, start + 40, text.index(b"\n", start) - 1):
        (tmp_path / FILE).write_bytes(text[:end])
        open_desk().session.label("new", 1, "c", "teach")
        assert list(open_desk().session.book.marks) == [0, 5, 17, 100, 1]
        open_desk(None)


def test_a_failed_write_changes_nothing(labeled, tmp_path, open_desk, settle, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    session = settle(open_desk().session)
    before = (tmp_path / FILE).read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        with pytest.raises(OSError, match="No space"):
            session.label("new", 1, "d", "teach")
    assert ((tmp_path / FILE).read_bytes(), "d" in session.book.counts) == (before, False)
    (tmp_path / FILE).unlink()  # Even that loses nothing while the page is open.
    session.label("new", 1, "d", "teach")
    assert open_desk().session.book.counts == {"a": 2, "b": 2, "c": 1, "d": 1}


def test_damage_and_later_versions_are_named_and_left_alone(labeled, tmp_path, open_desk):
    open_desk(None)
    head, *rest = (tmp_path / FILE).read_text().splitlines(keepends=True)
    for lines, message in [
        ([head, '{"labels": [{"row": "x"}]}\n', *rest], "Line 2 of .* is damaged"),
        ([json.dumps(json.loads(head) | {"version": 2}) + "\n", *rest], "A later tritrain"),
        (["my own notes\n"], "not a labels file"),
    ]:
        (tmp_path / FILE).write_text("".join(lines))
        with pytest.raises(InputError, match=message):
            open_desk()
        assert (tmp_path / FILE).read_text() == "".join(lines)


def test_the_command_reads_the_pages_labels(partly_labeled, tmp_path, open_desk, command):
    session = open_desk().session
    session.label("a", 0, "login", "teach")
    session.label("b", 3, "other", "review", seen=session.book.label_of(3))
    session.label("c", 8, None, "review", seen=session.book.label_of(8))
    session.skip("d", 1)
    assert (
        command(f"label tickets.csv --target topic --labels {FILE} --json").summary["labeled"] == 60
    )
    found = pd.read_csv("tickets-labeled/labeled.csv").topic.fillna("")
    assert found[[0, 1, 3, 8]].tolist() == ["login", "", "other", ""]
    assert Labeler("tickets.csv", "topic", labels=FILE).state.edits.untested == {3, 8}
    assert (
        "has labels for 'topic'"
        in command(f"label tickets.csv --target channel --out b --labels {FILE}").err
    )


def test_a_file_of_version_1_opens(tmp_path, open_desk):
    """The files in frozen/ are never rewritten."""
    shutil.copytree(Path(__file__).with_name("frozen") / "v1", tmp_path, dirs_exist_ok=True)
    session = open_desk("fruit.csv", "kind").session
    assert list(map(session.book.label_of, range(6))) == ["pome", None, "berry", None, None, "pome"]
    assert list(session.book.counts) == ["pome", "berry", "citrus"]
    assert session.book.marked("skip").tolist() == [1]
    assert session.opened.schema.kinds["color"] == "ignored"


@pytest.mark.parametrize(
    ("target", "labels"),
    [("traits", [["red", "sweet"], [], ["Sour, sharp"]]), ("price", ["$1,200", "$0.75", "$3"])],
)
def test_files_of_version_1_keep_their_tags_and_amounts(tmp_path, open_desk, target, labels):
    shutil.copytree(Path(__file__).with_name("frozen") / "v1", tmp_path, dirs_exist_ok=True)
    assert list(map(open_desk("fruit.csv", target).session.book.shown, range(4))) == [*labels, None]
