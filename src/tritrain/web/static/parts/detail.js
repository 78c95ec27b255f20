// One row in full: its label to correct, and why the model answers as it does.

import { bar, dialog, fill, h, labelView, number, percent, spelled } from "./dom.js";
import { changeWithUndo, sayWhy } from "./notices.js";
import { labelPicker } from "./picker.js";
import { rowView } from "./row.js";

export async function showDetail(session, id, terms, onChange) {
  const row = await session.call("row", { row: id }).catch(sayWhy);
  if (!row) return;
  const setLabel = (label) => {
    sheet.close();
    const said = `Row ${number(row.number)} ${label === null ? "has no label now" : `is labeled “${spelled(label)}”`}.`;
    changeWithUndo(
      session,
      "label",
      { row: id, label, how: "review", seen: row.label },
      said,
      onChange,
    );
  };
  const picker = labelPicker(session, setLabel, row.label);
  const why = h(
    "section",
    { class: "why", "aria-live": "polite" },
    h("p", { class: "soft" }, h("span", { class: "spinner" }), " Asking the model why"),
  );
  const sheet = dialog(
    `Row ${number(row.number)}`,
    { class: "drawer" },
    h(
      "div",
      { tabindex: -1, autofocus: true, class: "cells" },
      rowView(session.about.columns, row, terms),
    ),
    h(
      "section",
      { class: "answers" },
      h(
        "h3",
        {},
        row.label === null ? "Give it a label" : ["Labeled ", labelView(session, row.label)],
      ),
      row.likelier &&
        h(
          "p",
          { class: "advice problem" },
          `The other labels suggest “${spelled(row.likelier)}”. Give the right label, even if it is the same.`,
        ),
      picker.buttons,
      h(
        "div",
        { class: "tools" },
        picker.input,
        row.label !== null && h("button", { onclick: () => setLabel(null) }, "Remove label"),
      ),
    ),
    why,
  );
  document.addEventListener("keydown", picker.handleKey);
  sheet.addEventListener("close", () => document.removeEventListener("keydown", picker.handleKey));
  try {
    fill(why, reasons(session, await session.call("why", { row: id })));
  } catch (refusal) {
    fill(why, h("p", { class: "soft" }, refusal.message));
  }
}

function reasons(session, found) {
  if (!found)
    return h("p", { class: "soft" }, "The model has no answer yet. It needs more labels first.");
  const { columns } = session.about;
  const directions = session.noun ? ["for", "against"] : ["raises", "lowers"];
  const hasOneColumn = columns.filter(({ kind }) => kind !== "ignored").length === 1;
  const deciding = columns
    .map((column, place) => ({ ...column, place }))
    .filter(({ kind }) => kind !== "ignored");
  const rank = ({ name, kind }) =>
    kind === "text" ? -1 : found.columns.findIndex(([each]) => each === name) + 1 || Infinity;
  const gist = deciding.toSorted((a, b) => rank(a) - rank(b) || 0).slice(0, 4);
  const similar = found.similar.map((row) =>
    h(
      "li",
      {},
      h(
        "p",
        {},
        labelView(session, row.label),
        h("span", { class: "soft small" }, `Row ${number(row.number)}`),
      ),
      h(
        "p",
        { class: "gist", dir: "auto" },
        gist
          .map(({ name, kind, place }) =>
            kind === "text" ? row.cells[place] : `${name}: ${row.cells[place] || "empty"}`,
          )
          .join(" · "),
      ),
    ),
  );
  return [
    h(
      "h3",
      {},
      "The model says ",
      labelView(session, found.predicted),
      h(
        "span",
        { class: "soft" },
        found.range ? ` likely ${found.range}` : ` ${percent(found.confidence)} sure`,
      ),
    ),
    h(
      "div",
      { class: "pair" },
      effects("Words that decided it", found.words, directions),
      !hasOneColumn && effects("Columns that decided it", found.columns, directions),
    ),
    similar.length && [
      h("h4", { class: "eyebrow" }, "The labeled rows most like it"),
      h("ul", { class: "similar" }, similar),
    ],
  ];
}

function effects(title, pairs, [up, down]) {
  if (!pairs.length) return null;
  const largest = Math.max(...pairs.map(([, effect]) => Math.abs(effect)));
  const items = pairs.map(([name, effect]) =>
    h(
      "li",
      {},
      h("bdi", { title: name }, name),
      bar(Math.abs(effect) / largest, effect < 0 ? "against" : ""),
      h("span", { class: "soft small" }, effect < 0 ? down : up),
    ),
  );
  return h("div", {}, h("h4", { class: "eyebrow" }, title), h("ul", { class: "effects" }, items));
}
