// Writing the labeled table, the model and the report.

import { root } from "../api.js";
import { count, fill, form, h, number, percent, select } from "../parts/dom.js";
import { sayWhy } from "../parts/notices.js";

const LIMITS = [0.01, 0.02, 0.05, 0.1, 0.2].map((share) => [share, `${100 * share}%`]);
const FILES = {
  table: ["Download the table", "Every row, with the model’s answer and how sure it is."],
  report: ["Open the report", "How far to trust the result, on one page to pass on."],
  model: ["Download the model", "It labels new rows, with tritrain predict."],
};

export function finishScreen({ session, signal }) {
  let limit = 0.05;
  let drawn = "";
  const standing = h("p", { class: "soft" });
  const outcome = h("div", { class: "outcome", "aria-live": "polite" });
  const start = h("button", { class: "primary" }, "Label the whole table");

  async function submit({ rows, probabilities }) {
    await session.allSaved();
    const fields = {
      max_error: rows === "promise" ? limit : null,
      probabilities: Boolean(probabilities),
    };
    await session.call("finish", fields).catch(sayWhy);
    session.poll();
  }

  function draw() {
    const { labeled, rows, accuracy, error, advice, export: found } = session.status;
    const right = accuracy
      ? `The model should get about ${percent(accuracy.estimate)} of the others right.`
      : error
        ? `The model should typically be off by ${error.estimate} on the others.`
        : "";
    fill(standing, `${number(labeled)} of ${count(rows, "row")} have a label. ${right} ${advice}`);
    start.disabled = Boolean(found.stage);
    if (drawn === (drawn = JSON.stringify([found, labeled]))) return;
    fill(
      outcome,
      found.stage && h("p", { class: "card" }, h("span", { class: "spinner" }), ` ${found.stage}`),
      found.problem && h("p", { class: "advice problem" }, found.problem),
      found.files && results(found, labeled),
    );
    outcome.scrollIntoView({ block: "nearest" });
  }

  function results({ files, folder, result, headlines, promise, notes, labeled }, labeledNow) {
    if (promise?.threshold === null) return noPromise(promise);
    const links = Object.entries(FILES)
      .filter(([kind]) => files[kind])
      .map(([kind, [text, about]]) => {
        const href = new URL(`results/${session.about.id}/${kind}`, root);
        const how =
          kind === "report" ? { target: "_blank", rel: "noopener" } : { download: files[kind] };
        return h(
          "li",
          {},
          h("a", { href, class: kind === "table" ? "button primary" : "button", ...how }, text),
          h("span", { class: "soft small" }, about),
        );
      });
    return h(
      "section",
      { class: "card results" },
      h("h2", {}, result),
      headlines.map((text) => h("p", {}, text)),
      labeled !== labeledNow &&
        h(
          "p",
          { class: "advice" },
          "Your labels have changed since. Label the whole table again to use them.",
        ),
      h("ul", { class: "files" }, links),
      h("p", { class: "soft small" }, "They are also in ", h("code", {}, folder)),
      notes.length &&
        h(
          "details",
          {},
          h("summary", {}, count(notes.length, "note")),
          h(
            "ul",
            { class: "notes" },
            notes.map((note) => h("li", {}, note)),
          ),
        ),
    );
  }

  function noPromise({ audited, skipped, more_needed: needed }) {
    const step = needed
      ? [
          `About ${count(needed, "more random row")} should be enough. `,
          h("a", { href: "#label?audit" }, "Audit them"),
        ]
      : [h("a", { href: "#label" }, "Teach the model more"), " first, or allow more errors."];
    return h(
      "section",
      { class: "card results" },
      h("h2", {}, "Nothing can be promised yet"),
      h(
        "p",
        {},
        `A promise rests on random rows, and you have labeled ${number(audited)}.`,
        skipped && ` The ${number(skipped)} that you skipped count as wrong.`,
      ),
      h("p", { class: "advice" }, step),
    );
  }

  const radio = (value) =>
    h("input", { type: "radio", name: "rows", id: value, value, checked: value === "all" });
  const promised = radio("promise");
  session.addEventListener("status", draw, { signal });
  draw();
  return h(
    "div",
    { class: "page narrow" },
    h("h1", {}, "Finish"),
    standing,
    form(
      { class: "card finish" },
      submit,
      session.noun &&
        h(
          "fieldset",
          {},
          h("legend", {}, "Which rows should the model fill in?"),
          h(
            "div",
            { class: "check" },
            radio("all"),
            h(
              "div",
              {},
              h("label", { for: "all" }, "All of them"),
              h("small", {}, "Each gets a confidence, so you can check the least sure."),
            ),
          ),
          h(
            "div",
            { class: "check" },
            promised,
            h(
              "div",
              {},
              h("label", { for: "promise" }, "Only those it can promise: at most "),
              select(
                { "aria-label": "The share that may be wrong" },
                LIMITS,
                limit,
                (share) => ((limit = share), (promised.checked = true)),
              ),
              " wrong",
              h(
                "small",
                {},
                "The others stay blank. The promise rests on the random rows that you labeled.",
              ),
            ),
          ),
        ),
      session.noun
        ? h(
            "label",
            { class: "check" },
            h("input", { type: "checkbox", name: "probabilities" }),
            `Add a column with each ${session.noun.one}’s probability`,
          )
        : h("p", {}, "Each row gets an amount, and a range that should hold it 9 times in 10."),
      start,
    ),
    outcome,
  );
}
