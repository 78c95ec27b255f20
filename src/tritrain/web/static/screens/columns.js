// How each column was read, and changing that.

import { dialog, h, scroller, select } from "../parts/dom.js";
import { sayWhy, toast } from "../parts/notices.js";
import { questionView } from "../parts/question.js";
import { taskSwitch } from "../parts/task.js";

const KINDS = {
  number: "Numbers",
  category: "Categories",
  date: "Dates",
  text: "Text",
  vector: "Vectors",
  ignored: "Not used",
};
const OPTIONS = [
  ["number", "Numbers"],
  ["categorical", "Categories"],
  ["date", "Dates"],
  ["text", "Text"],
  ["ignore", "Not used"],
];

export function columnsScreen({ session, load }) {
  const { columns, notes, labels_file: labelsFile } = session.about;

  async function readAs(column, option, answers = {}) {
    toast("Reading the table again…");
    const step = await session.call("read_column_as", { column, option, answers }).catch(sayWhy);
    if (step) toast(step.question ? "" : `Changed how “${column}” is read.`);
    await load();
    document.querySelector(`[data-key="${CSS.escape(`kind ${column}`)}"]`)?.focus();
    if (!step?.question) return;
    const sheet = dialog(
      step.question.title,
      {},
      questionView(step, (more) => (sheet.close(), readAs(column, option, more))),
    );
  }

  const rows = columns.map(({ name, kind, reason, chosen, examples }) => {
    const automatic = [null, chosen ? "Let tritrain decide" : KINDS[kind]];
    const others = OPTIONS.filter(([, text]) => chosen || text !== KINDS[kind]);
    const pairs = [automatic, ...(chosen === "use" ? [["use", KINDS[kind]]] : []), ...others];
    return h(
      "tr",
      { class: kind },
      h("th", { scope: "row" }, h("bdi", {}, name)),
      h(
        "td",
        { class: "examples" },
        examples.map((text) => h("bdi", {}, text)),
      ),
      h(
        "td",
        {},
        select(
          { "aria-label": `Read ${name} as`, "data-key": `kind ${name}` },
          pairs,
          chosen,
          (option) => readAs(name, option),
        ),
      ),
      h(
        "td",
        { class: "soft small" },
        reason.toLowerCase() !== KINDS[kind].toLowerCase() && reason,
      ),
    );
  });
  const head = h(
    "tr",
    {},
    ["Column", "Examples", "Read as", "Why"].map((text) => h("th", {}, text)),
  );
  return h(
    "div",
    { class: "page" },
    h("h1", {}, "Columns"),
    h(
      "p",
      { class: "soft" },
      "The model learns from these. Leave out any column that gives the answer away, or that new rows will not have.",
    ),
    h(
      "section",
      { class: "card flush" },
      scroller(
        "Columns",
        h("table", { class: "stacked columns" }, h("thead", {}, head), h("tbody", {}, rows)),
      ),
    ),
    h(
      "section",
      {},
      h("h2", {}, `The labels in “${session.about.target}”`),
      taskSwitch(session, load),
    ),
    notes.length &&
      h(
        "section",
        {},
        h("h2", {}, "How the file was read"),
        h(
          "ul",
          { class: "notes" },
          notes.map((note) => h("li", {}, note)),
        ),
      ),
    h(
      "section",
      {},
      h("h2", {}, "Where your labels are"),
      h(
        "p",
        { class: "soft" },
        "Your table is never changed. Each label is saved at once in ",
        h("code", {}, labelsFile),
      ),
    ),
  );
}
