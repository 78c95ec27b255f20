// All rows, to search, sort, filter and correct.

import { showDetail } from "../parts/detail.js";
import {
  bar,
  count,
  dialog,
  fill,
  h,
  labelView,
  number,
  percent,
  scroller,
  select,
  spelled,
} from "../parts/dom.js";
import { changeWithUndo, sayWhy } from "../parts/notices.js";
import { labelPicker } from "../parts/picker.js";
import { marked } from "../parts/row.js";

const SHOW = [
  ["all", "All rows"],
  ["labeled", "With a label"],
  ["unlabeled", "Left to the model"],
  ["suspect", "Labels that look wrong"],
  ["skipped", "Skipped"],
];
const CONFIDENCE = [
  [[0, 1], "Any confidence"],
  [[0, 0.6], "Under 60% sure"],
  [[0, 0.8], "Under 80% sure"],
  [[0.8, 1], "80% sure or more"],
  [[0.95, 1], "95% sure or more"],
];
const MOST_COLUMNS = 100;
const SHORT = 24;

export function reviewScreen({ session, signal, options }) {
  const { noun } = session;
  const { columns } = session.about;
  const wanted = {
    text: "",
    column: null,
    label: options.label ?? null,
    show: options.show ?? "all",
    sort: "row",
    descending: false,
  };
  const shownColumns = columns
    .map((column, place) => ({ ...column, place }))
    .toSorted((a, b) => (b.kind === "text") - (a.kind === "text"))
    .slice(0, MOST_COLUMNS);
  let found = null;
  let revision = null;
  let turns = 0;
  let shownTurn = 0;
  let drawn = "";

  const summary = h("div", { class: "found" });
  const table = scroller("Rows");
  const pages = h("div", { class: "pages" });

  async function search(changes = {}, start = 0) {
    const turn = ++turns;
    revision = session.status.revision;
    try {
      const answer = await session.call("search", {
        wanted: Object.assign(wanted, changes),
        start,
      });
      if (turn !== turns || signal.aborted) return;
      if (answer.start !== found?.start || Object.keys(changes).length) table.scrollTop = 0;
      [found, shownTurn] = [answer, turn];
      draw();
      if (found.is_partial || revision !== session.status.revision)
        setTimeout(() => turn === turns && !signal.aborted && refreshIfCalm(), 2000);
    } catch (refusal) {
      sayWhy(refusal);
    }
  }

  const refresh = () => search({}, found?.start);

  /** Rows that the model's answers select or order would jump about under the user's hand. */
  function refreshIfCalm() {
    if (shownTurn !== turns) return; // The user waits for a search.
    const { label, sort, least_confidence: least = 0, most_confidence: most = 1 } = wanted;
    const wouldJump =
      label !== null || ["label", "confidence"].includes(sort) || least > 0 || most < 1;
    if (!found?.total || !wouldJump) refresh();
    else drawSummary(true);
  }

  function drawSummary(isStale = false) {
    const isNarrowed = found.total && found.total < session.status.rows;
    fill(
      summary,
      h(
        "p",
        { role: "status" },
        h("b", {}, count(found.total, "row")),
        found.is_partial && h("span", { class: "soft" }, " · the model is still answering"),
      ),
      isStale &&
        h(
          "button",
          { class: "quiet", onclick: refresh, "data-key": "refresh" },
          "Show the model’s newest answers",
        ),
      isNarrowed && h("button", { onclick: labelAll, "data-key": "all" }, "Label all of these…"),
    );
  }

  function draw() {
    const { rows, start, total, page } = found;
    const head = [
      ["row", "Row"],
      ["label", session.about.target],
      ["confidence", noun ? "Confidence" : "90% range"],
      ...shownColumns.map(({ place, name, kind }) => [place, name, kind]),
    ];
    drawSummary();
    if (drawn === (drawn = JSON.stringify([rows, total, wanted, session.classes]))) return;
    fill(
      table,
      total
        ? h(
            "table",
            { class: "rows" },
            h("thead", {}, h("tr", {}, head.map(headCell))),
            h("tbody", {}, rows.map(bodyRow)),
          )
        : h(
            "p",
            { class: "empty" },
            wanted.show === "suspect" && !wanted.text
              ? "No label looks wrong."
              : "No row fits this search.",
          ),
    );
    const turnPage = (text, to) =>
      h(
        "button",
        { disabled: to < 0 || to >= total, onclick: () => search({}, to), "data-key": text },
        text,
      );
    fill(
      pages,
      total > page && [
        h(
          "span",
          { class: "soft small" },
          `${number(start + 1)} to ${number(start + rows.length)}`,
        ),
        turnPage("Previous", start - page),
        turnPage("Next", start + page),
      ],
    );
  }

  function headCell([sort, name, kind]) {
    const isSorted = wanted.sort === sort;
    const onclick = () => search({ sort, descending: isSorted && !wanted.descending });
    const direction = isSorted && (wanted.descending ? "descending" : "ascending");
    return h(
      "th",
      { "aria-sort": direction, class: kind === "number" && "n" },
      h("button", { onclick, "data-key": `sort ${sort}` }, name),
    );
  }

  function bodyRow(row) {
    const label = row.label ?? row.guess;
    const state =
      row.label !== null
        ? h(
            "span",
            { class: row.likelier ? "given wrong" : "given" },
            row.likelier ? `Maybe ${spelled(row.likelier)}` : "Labeled",
          )
        : label !== undefined &&
          h("span", { class: "sure" }, row.range ?? [bar(row.confidence), percent(row.confidence)]);
    return h(
      "tr",
      {
        onclick: () => String(getSelection()) || showDetail(session, row.id, found.terms, refresh),
      },
      h(
        "th",
        { scope: "row" },
        h(
          "button",
          { "aria-label": `Open row ${row.number}`, "data-key": `row ${row.id}` },
          number(row.number),
        ),
      ),
      h("td", {}, label !== undefined && labelView(session, label)),
      h("td", {}, state),
      shownColumns.map(({ place, kind }) => cell(row.cells[place], kind)),
    );
  }

  function cell(text, kind) {
    const content = marked(text, found.terms);
    const mayOverflow = kind === "text" || text.length > SHORT;
    return h(
      "td",
      { class: kind === "number" ? "n" : kind },
      mayOverflow ? h("div", { dir: "auto" }, content) : content,
    );
  }

  function labelAll() {
    const { search: name, total, unlabeled } = found;
    const replace = h("input", { type: "checkbox", checked: !unlabeled });
    const picker = labelPicker(session, (label) => {
      sheet.close();
      changeWithUndo(
        session,
        "label_found",
        { search: name, label, replace: replace.checked },
        "",
        refresh,
      );
    });
    const sheet = dialog(
      `Label ${count(unlabeled || total, "row")} at once`,
      {},
      h(
        "p",
        { class: "soft", tabindex: -1, autofocus: true },
        "These labels teach the model. Since you picked the rows, they do not count toward its accuracy.",
      ),
      unlabeled < total &&
        h(
          "label",
          { class: "check" },
          replace,
          `Replace the label of ${count(total - unlabeled, "row")} that already had one`,
        ),
      h("div", { class: "answers" }, picker.buttons, h("div", { class: "tools" }, picker.input)),
    );
    sheet.addEventListener("keydown", picker.handleKey);
  }

  function onKey(event) {
    const row = event.target.closest?.(".rows tbody tr");
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[
      event.key
    ];
    if (next) next.querySelector("button").focus();
    else if (
      event.key === "/" &&
      !event.target.matches("input") &&
      !document.querySelector("dialog[open]")
    )
      box.focus();
    else return;
    event.preventDefault();
  }

  const box = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search",
    oninput: () => search({ text: box.value }),
  });
  const named = (names, all) => [[null, all], ...names.map((name) => [name, name])];
  document.addEventListener("keydown", onKey, { signal });
  session.addEventListener(
    "status",
    () => session.status.revision !== revision && refreshIfCalm(),
    { signal },
  );
  search();
  return h(
    "div",
    { class: "review" },
    h("h1", { class: "unseen" }, "Review"),
    h(
      "div",
      { class: "filters", role: "search" },
      box,
      select(
        { "aria-label": "Search in" },
        named(
          columns.map(({ name }) => name),
          "In any column",
        ),
        null,
        (column) => search({ column }),
      ),
      select({ "aria-label": "Show" }, SHOW, wanted.show, (show) =>
        search({ show, sort: show === "labeled" ? "latest" : "row", descending: false }),
      ),
      noun && [
        select(
          { "aria-label": noun.One },
          named(session.classes, `Any ${noun.one}`),
          wanted.label,
          (label) => search({ label }),
        ),
        select({ "aria-label": "Confidence" }, CONFIDENCE, null, ([least, most]) =>
          search({ least_confidence: least, most_confidence: most }),
        ),
      ],
    ),
    h("section", { class: "card" }, summary, table, pages),
  );
}
