"""Tags and amounts on the page."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tritrain
from tritrain.errors import InputError
from tritrain.workflow.session.review import Search
from tritrain.workflow.session.session import Conflict

PHONE = {"width": 375, "height": 667}


def tags_of(ticket):
    return [ticket.topic] * (ticket.topic != "login") + ["urgent"] * ("urgent" in ticket.message)


def price_of(ticket):
    return round(30 * ticket.amount + 500 * (ticket.channel == "phone"))


def audit(tab):
    """Its rows are the same in every run, however quickly the model follows."""
    tab.get_by_role("link", name="Audit").click()
    tab.sees("Random rows, which check the model")


def found(session, **search):
    return Search(**search).run(session.grid, session.book, session.learning.findings).tolist()


def write(tickets, tmp_path, labels):
    table = tickets.assign(topic=pd.Series(labels, tickets.index).where(tickets.index % 4 == 0))
    table.to_csv(tmp_path / "tickets.csv", index=False)


@pytest.mark.parametrize("look", [{}, {"viewport": PHONE, "color_scheme": "dark"}])
def test_tags_are_ticked_saved_and_written(tickets, tmp_path, serve, visit, settle, look):
    client = serve(classes="billing,delivery,urgent")
    tab, given = visit(client, **look), {}
    tab.button("Several tags").click()
    tab.is_usable("No tag")
    audit(tab)
    for labeled in range(1, 31):
        given[tab.row] = tags = tags_of(tickets.loc[tab.row])
        for tag in tags:
            tab.keyboard.press(str(["billing", "delivery", "urgent"].index(tag) + 1))
        tab.keyboard.press("Enter")
        tab.sees(f"{labeled} of 300 rows labeled")
    settle(client.desk.session)
    tab.is_usable("likely")
    tab.go("Review")
    tab.button("Open row 2").click()
    tab.is_usable("The model says")
    tab.keyboard.press("Escape")
    tab.go("Tags")
    tab.is_usable("Add a tag")
    tab.go("Finish")
    tab.button("Label the whole table").click()
    tab.sees("Labeled 270 rows from 30 given labels")
    table = pd.read_csv(tmp_path / "tickets-labeled/labeled.csv").set_axis(tickets.index)
    assert table.topic.dropna().to_dict() == {r: "; ".join(t) or "none" for r, t in given.items()}
    truth = ["; ".join(tags_of(ticket)) or "none" for ticket in tickets.itertuples()]
    assert (table.topic_predicted == truth).mean() > 0.7


def test_a_typed_tag_joins_the_ticked_ones_and_undo_brings_them_back(tickets, serve, visit):
    client = serve(task="tags", classes="billing")
    tab = visit(client)
    row = tab.row
    tab.keyboard.press("1")
    tab.type_label("Food, drink")
    tab.keyboard.press("Enter")
    tab.sees("1 of 300 rows labeled")
    assert client.desk.session.book.shown(row - 2) == ["billing", "Food, drink"]
    tab.keyboard.press("ArrowLeft")
    expect(tab.get_by_role("group", name="Tags").get_by_role("button", pressed=True)).to_have_count(
        2
    )
    tab.keyboard.press("1")
    tab.keyboard.press("Enter")
    tab.sees(f"Row {row}: Food, drink")
    tab.has_saved()
    assert client.desk.session.book.counts == {"billing": 0, "Food, drink": 1}


@pytest.mark.parametrize("look", [{}, {"viewport": PHONE, "color_scheme": "dark"}])
def test_amounts_are_typed_saved_and_written(tickets, tmp_path, serve, visit, settle, look):
    client = serve()
    tab = visit(client, **look)
    tab.button("A number").click()
    expect(tab.get_by_label("The amount for topic")).to_be_visible()
    audit(tab)
    row = tab.type_label("soon")
    tab.is_usable("Type a number")
    tab.keyboard.press("Escape")
    assert tab.row == row
    for labeled in range(1, 26):
        tab.type_label(f"${price_of(tickets.loc[tab.row]):,}")
        tab.sees(f"{labeled} of 300 rows labeled")
    settle(client.desk.session)
    tab.is_usable("The median would be off by $")
    tab.go("Review")
    tab.is_usable("90% range")
    tab.go("Finish")
    tab.button("Label the whole table").click()
    tab.is_usable("Labeled 275 rows from 25 given labels")
    table = pd.read_csv(tmp_path / "tickets-labeled/labeled.csv")
    assert table.topic_predicted.str.fullmatch(r"\$\d{1,3}(,\d{3})*").all()
    answers = table.topic_predicted.str.replace(r"\D", "", regex=True).astype(int)
    assert np.corrcoef(answers, list(map(price_of, tickets.itertuples())))[0, 1] > 0.9


def test_the_page_asks_about_tags_and_renames_them_inside_labels(
    tickets, tmp_path, open_desk, settle
):
    write(tickets, tmp_path, ["|".join(tags_of(t)[::-1]) or "none" for t in tickets.itertuples()])
    desk = open_desk()
    step = desk.state()["step"]
    assert not desk.open(step["file"], "topic", step["question"]["choices"][0]["options"])
    session, own = settle(desk.session), tickets[tickets.index % 4 == 0]
    is_urgent = own.message.str.contains("urgent")
    assert session.book.counts["urgent"] == is_urgent.sum()
    assert found(session, label="urgent", show="labeled") == (own.index[is_urgent] - 2).tolist()
    guessed = session.search(Search(label="urgent", show="unlabeled"))["rows"]
    assert guessed
    assert all("urgent" in row["guess"] for row in guessed)

    session.rename_class("merge", "urgent", "billing")
    merged = (is_urgent | (own.topic == "billing")).sum()
    assert session.book.counts == {"billing": merged, "delivery": (own.topic == "delivery").sum()}
    with pytest.raises(InputError, match="no tag"):
        session.rename_class("bad", "billing", "none")
    path = session.book.file.path
    summary = tritrain.label(tmp_path / "tickets.csv", "topic", labels=path).summary
    assert (summary["task"], summary["classes"]) == ("tags", session.book.counts)


def test_a_row_with_no_tag_is_labeled_and_another_tab_cannot_overwrite_it(tickets, open_desk):
    session = open_desk(task="tags", classes="late").session
    session.label("a", 0, [], "teach")
    assert (session.status()["labeled"], session.row(0)["label"]) == (1, [])
    with pytest.raises(Conflict, match="'none'"):
        session.label("b", 0, ["late"], "teach")
    session.label("c", 0, ["Late", "late", "dear"], "review", seen=[])
    assert session.row(0)["label"] == ["dear", "late"]


def test_amounts_sort_by_size_with_their_guesses(tickets, tmp_path, open_desk, settle):
    write(tickets, tmp_path, list(map(price_of, tickets.itertuples())))
    session = settle(open_desk().session)
    assert session.about()["task"] == "amounts"
    rows = [session.row(place) for place in found(session, sort="label")]
    values = [float(row["label"] or row["guess"]) for row in rows]
    assert values == sorted(values)
    assert " to " in session.why(1)["range"]
    with pytest.raises(InputError, match="not a number"):
        session.label("a", 1, "12 or 15", "teach")


def test_the_kind_of_target_changes_only_if_the_labels_allow_it(tickets, open_desk):
    desk = open_desk()
    desk.session.label("a", 0, "12", "teach")
    desk.read_target_as(desk.session.id, "amounts")
    desk.read_target_as(desk.session.id, "tags")
    desk.session.label("b", 1, ["late"], "teach")
    with pytest.raises(InputError, match="'late' is not a number"):
        desk.read_target_as(desk.session.id, "amounts")
    assert open_desk().session.book.counts == {"12": 1, "late": 1}
    assert open_desk().session.about()["task"] == "tags"
