"""Each part of the page, as a user meets it in Chromium."""

import errno
import os
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import tritrain

CLASSES = "billing,delivery,login"
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 375, "height": 667}


def labels_of(client):
    session = client.desk.session
    numbers = session.grid.row_numbers
    return {int(numbers[place]): mark.label for place, mark in session.book.marks.items()}


@pytest.mark.parametrize(
    ("scheme", "size"),
    [("light", LAPTOP), ("dark", LAPTOP), ("light", PHONE), ("dark", PHONE)],
    ids=["light-laptop", "dark-laptop", "light-phone", "dark-phone"],
)
def test_a_whole_sitting_is_accessible_and_fits_the_screen(
    tickets, tmp_path, serve, visit, settle, scheme, size
):
    table = tickets.drop(columns="topic").assign(day=[f"0{i % 9 + 1}/02/2024" for i in range(300)])
    table.to_csv(tmp_path / "tickets.csv", index=False)
    before, client = (tmp_path / "tickets.csv").read_bytes(), serve(None)
    tab = visit(client, color_scheme=scheme, viewport=size)

    check = tab.is_usable
    check("Choose a table")
    tab.button("tickets.csv").click()
    check("Which column is for the labels?")
    tab.get_by_label("A new column").fill("topic")
    tab.get_by_label("Its classes").fill(CLASSES)
    tab.button("Start").click()
    check("How are the dates written?")
    tab.button("Day, month, year").click()
    for labeled in range(1, 25):
        tab.keyboard.press(str(CLASSES.split(",").index(tickets.topic[tab.row]) + 1))
        if labeled in (20, 24):
            tab.has_saved()
            settle(client.desk.session)
    expect(tab.get_by_role("img", name=re.compile("Accuracy: from .* with 24"))).to_be_visible()
    check("24 of 300 rows labeled")
    tab.go("Review")
    check("300 rows")
    tab.button("Open row 2").click()
    check("The labeled rows most like it")
    tab.keyboard.press("Escape")
    tab.go("Classes")
    check("Rename")
    tab.go("Columns")
    check("an id")
    tab.go("Finish")
    tab.button("Label the whole table").click()
    check("Labeled 276 rows from 24 given labels.")

    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the table").click()
    result = pd.read_csv(download.value.path()).set_axis(tickets.index)
    assert result.topic.dropna().to_dict() == labels_of(client)
    assert (result.topic_predicted == tickets.topic).mean() > 0.9
    model = tritrain.load(tmp_path / "tickets-labeled" / "model.tritrain")
    assert (model.predict(table) == tickets.topic).mean() > 0.9
    assert (tmp_path / "tickets.csv").read_bytes() == before


def test_an_uploaded_workbook_is_asked_about_and_comes_back_as_one(
    partly_labeled, tmp_path, serve, visit
):
    (tmp_path / "elsewhere").mkdir()
    with pd.ExcelWriter(path := tmp_path / "elsewhere" / "years.xlsx") as book:
        for year in ("2023", "2024"):
            pd.read_csv(tmp_path / "tickets.csv").to_excel(book, sheet_name=year, index=False)
    tab = visit(serve(None))
    tab.get_by_label("Choose a table").set_input_files(path)
    tab.button("2024").click()
    tab.button(re.compile(r"^topic.*20% filled")).click()
    tab.sees("60 of 300 rows labeled")
    tab.go("Finish")
    tab.button("Label the whole table").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the table").click()
    assert download.value.suggested_filename == "labeled.xlsx"
    sheets = pd.read_excel(download.value.path(), sheet_name=None, engine="openpyxl")
    assert ["topic_predicted" in sheet for sheet in sheets.values()] == [False, True]
    with tab.expect_popup() as report:
        tab.get_by_role("link", name="Open the report").click()
    expect(report.value.get_by_text("Labeled 240 rows").first).to_be_visible()


def test_a_column_can_be_read_otherwise(tickets, serve, visit):
    client = serve()
    tab = visit(client)
    row = tab.type_label("billing")
    tab.has_saved()
    tab.go("Columns")
    tab.get_by_label("Read amount as").select_option("Not used")
    tab.sees("as you chose")
    assert client.desk.session.opened.schema.kinds["amount"] == "ignored"
    assert labels_of(client) == {row: "billing"}
    tab.get_by_label("Read channel as").select_option("Numbers")
    tab.sees("No cell of 'channel' is a number")
    expect(tab.get_by_label("Read channel as")).to_have_value("Categories")


def test_keys_label_name_skip_and_undo(tickets, serve, visit):
    client = serve()
    tab = visit(client)
    first, second = tab.type_label("billing"), tab.type_label("2nd line")
    third = tab.row
    tab.keyboard.press("1")
    skipped = tab.row
    tab.keyboard.press("ArrowRight")
    undone = tab.row
    tab.keyboard.press("2")
    tab.keyboard.press("ArrowLeft")
    assert tab.row == undone
    tab.type_label("BILL")
    tab.sees("4 of 300 rows labeled")
    assert labels_of(client) == {
        first: "billing",
        second: "2nd line",
        third: "billing",
        skipped: None,
        undone: "billing",
    }


def test_digits_keep_their_keys_and_a_part_of_a_name_is_a_new_class(tickets, serve, visit):
    client = serve(classes="0,3 not spam")
    tab = visit(client)
    wanted = {tab.row: "3 not spam"}
    tab.keyboard.press("3")
    wanted[tab.type_label("spam")] = "spam"
    tab.has_saved()
    assert labels_of(client) == wanted


def test_many_classes_are_found_by_typing(tickets, serve, visit):
    names = [f"{thing}_{fault}" for thing in ["card", "cash", "loan", "fee"] for fault in "abcd"]
    client = serve(classes=[*names, "Café"])
    tab = visit(client)
    wanted = {tab.type_label("loan c"): "loan_c", tab.type_label("cafe"): "Café", tab.row: "fee_b"}
    tab.keyboard.type("fee")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    tab.has_saved()
    assert labels_of(client) == wanted


def test_quick_keys_still_give_one_random_row_in_five(tickets, serve, visit):
    client = serve(classes=CLASSES)
    tab, rows = visit(client), []
    for _ in range(30):
        rows.append(tab.type_label(tickets.topic[tab.row]))
    tab.has_saved()
    hows = [mark.how for mark in client.desk.session.book.marks.values()]
    assert hows == (["teach"] * 4 + ["random"]) * 6
    assert list(labels_of(client)) == rows


def test_finding_auditing_and_a_promise(partly_labeled, tmp_path, serve, visit):
    truth, tab = partly_labeled.topic, visit(serve())
    tab.get_by_role("link", name="Find a class").click()
    tab.get_by_label("The class to find").select_option("login")
    expect(tab.page).to_have_url(re.compile("find=login"))
    tab.sees("left to find")
    assert [truth[tab.type_label("login")] for _ in range(4)] == ["login"] * 4

    tab.go("Finish")
    tab.get_by_label("The share that may be wrong").select_option("20%")
    tab.button("Label the whole table").click()
    tab.sees("Nothing can be promised yet")
    tab.get_by_role("link", name="Audit them").click()
    tab.sees("Random rows, which check the model")
    for _ in range(25):
        tab.type_label(truth[tab.row])
    tab.go("Finish")
    tab.get_by_label("The share that may be wrong").select_option("20%")
    tab.button("Label the whole table").click()
    tab.sees("With 95% confidence, at most 20% of the rows that were filled in are wrong.")
    assert (tmp_path / "tickets-labeled" / "labeled.csv").exists()
    assert pd.read_csv(tmp_path / "tickets-labeled-2" / "labeled.csv").topic.count() == 89


def test_searching_sorting_and_labeling_all_that_was_found(partly_labeled, serve, visit):
    client, table = serve(), partly_labeled
    tab, found = visit(client), table[table.message.str.contains("courier")]
    tab.go("Review")
    tab.keyboard.type("/COURIER")
    tab.sees(f"{len(found)} rows")
    tab.button("amount").click()
    expect(tab.locator("tbody th")).to_have_text(list(map(str, found.amount.sort_values().index)))
    tab.button("Label all of these").click()
    tab.keyboard.type("lost")
    tab.keyboard.press("Enter")
    unlabeled = found.index[found.index % 5 > 0]
    tab.sees(f"Labeled {len(unlabeled)} rows as")
    assert labels_of(client) == dict.fromkeys(unlabeled, "lost")
    tab.button("Undo").click()
    tab.sees("Undone.")
    assert not labels_of(client)


def test_a_label_that_looks_wrong_is_explained_and_corrected(
    partly_labeled, tmp_path, serve, visit
):
    table = pd.read_csv(tmp_path / "tickets.csv").set_axis(partly_labeled.index)
    row = table.index[table.topic == "login"][0]
    table.loc[row, "topic"] = "delivery"
    table.to_csv(tmp_path / "tickets.csv", index=False)
    client = serve()
    tab = visit(client)
    tab.sees("1 label looks wrong")
    tab.get_by_role("link", name="Check", exact=True).click()
    tab.sees("Maybe login")
    tab.button(f"Open row {row}").click()
    expect(tab.locator(".similar .tag")).to_have_text(["login"] * 5)
    tab.keyboard.press("3")
    tab.sees("No label looks wrong.")
    assert labels_of(client) == {row: "login"}


def test_renaming_and_merging_classes(partly_labeled, serve, visit):
    client, given = serve(), partly_labeled.topic[partly_labeled.index % 5 == 0].value_counts()
    tab = visit(client)
    tab.go("Classes")
    tab.button("Rename billing").click()
    tab.get_by_label("New name").fill("money")
    tab.keyboard.press("Enter")
    tab.button("Merge login").click()
    tab.get_by_label("Move its").select_option("delivery")
    tab.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(tab.locator("tbody th")).to_have_text(["money", "delivery"])
    counts = {"money": given.billing, "delivery": given.delivery + given.login}
    assert client.desk.session.book.counts == counts
    tab.button("Undo").click()
    expect(tab.locator("tbody th")).to_have_text(["money", "delivery", "login"])


def test_a_full_disk_is_shown_and_the_label_is_saved_later(tickets, serve, visit, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    client = serve(classes=CLASSES)
    tab = visit(client)
    first = tab.type_label("login")
    tab.has_saved()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        second = tab.type_label("billing")
        expect(tab.get_by_role("alert")).to_contain_text("Cannot save. No space left on device.")
        expect(tab.locator("#saving")).to_have_text("Not saved")
        assert labels_of(client) == {first: "login"}
    tab.has_saved()
    tab.reload()
    tab.sees("2 of 300 rows labeled")
    assert labels_of(client) == {first: "login", second: "billing"}
    client.server.stop()
    expect(tab.get_by_role("alert")).to_contain_text("tritrain does not answer")


def test_a_second_tab_overwrites_nothing(tickets, serve, visit, settle):
    client = serve(classes=CLASSES)
    settle(client.desk.session)
    one, other = visit(client), visit(client)
    assert one.row == other.row
    row = one.type_label("login")
    one.has_saved()
    other.type_label("billing")
    other.sees(f"Row {row} was labeled 'login' in another tab")
    assert labels_of(client) == {row: "login"}


def test_reopening_a_changed_file_says_which_labels_could_not_follow(
    tickets, tmp_path, serve, visit
):
    tab = visit(serve(classes=CLASSES))
    rows = [tab.type_label(name) for name in CLASSES.split(",")]
    tab.has_saved()
    tickets.drop(index=rows[0], columns="topic")[::-1].to_csv(tmp_path / "tickets.csv", index=False)
    tab = visit(serve(None))
    tab.button("Continue “topic”").click()
    tab.sees("2 labels followed their rows. 1 label could not follow.")
    tab.button("See which").click()
    expect(tab.get_by_role("dialog").get_by_role("cell")).to_contain_text([str(rows[0]), "billing"])


def test_markup_stays_text_on_every_screen(tmp_path, serve, visit):
    markup, rng = "<i id=x>hello</i> &amp; <script>", np.random.default_rng(0)
    table = {
        markup: [f"{markup} {i % 2} words {i}" for i in range(60)],
        "size": rng.normal(size=60) + np.arange(60) % 2 * 9,
        "topic": [markup, "b"] * 10 + [None] * 40,
    }
    pd.DataFrame(table).to_csv(tmp_path / "tickets.csv", index=False)
    tab = visit(serve())
    for screen in ("Label", "Classes", "Columns", "Review"):
        tab.go(screen)
        tab.sees(markup)
        assert not tab.locator("#x").count()


@pytest.mark.parametrize(("size", "scrolls"), [(LAPTOP, False), (PHONE, True)])
def test_eighty_columns_leave_the_answers_in_view(tmp_path, serve, visit, size, scrolls):
    numbers = np.random.default_rng(0).normal(size=(50, 80)).round(2)
    pd.DataFrame(numbers).add_prefix("sensor_").to_csv(tmp_path / "tickets.csv", index=False)
    tab = visit(serve(classes="ok,faulty"), viewport=size)
    expect(tab.get_by_role("term")).to_have_count(80)
    expect(tab.button("faulty")).to_be_in_viewport(ratio=1)
    for _ in range(20 * scrolls):
        tab.keyboard.press("ArrowDown")
    expect(tab.get_by_text("sensor_79")).to_be_in_viewport()
