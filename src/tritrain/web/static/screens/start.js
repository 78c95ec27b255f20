// From nothing to an open table: a file, a column, and any question about them.

import { call, upload } from "../api.js";
import { fill, form, h, percent } from "../parts/dom.js";
import { questionView } from "../parts/question.js";

export function startScreen({ firstStep, load, signal }) {
  const page = h("div", { class: "page narrow start" });
  const problem = h("div", { role: "alert" });

  function show(title, ...children) {
    const heading = h("h1", { tabindex: -1 }, title);
    fill(page, heading, problem, children);
    heading.focus();
  }

  /** Show that it runs, and why if it fails. */
  async function attempt(doing, job) {
    fill(problem, h("p", { class: "advice" }, h("span", { class: "spinner" }), ` ${doing}`));
    page.classList.add("busy");
    try {
      await job();
      fill(problem);
    } catch (refusal) {
      fill(problem, h("p", { class: "advice problem" }, refusal.message));
    }
    page.classList.remove("busy");
  }

  const open = (fields, classes = []) =>
    attempt("Reading the table", async () => {
      const step = await call("open", fields);
      if (step.file) return takeStep(step, classes);
      const { session } = await call("state");
      if (classes.length)
        await call("add_classes", {
          session: session.id,
          change: crypto.randomUUID(),
          names: classes,
        });
      await load("#label");
    });

  const send = (file) =>
    file &&
    attempt(`Copying ${file.name}`, async () => takeStep(await call("open", await upload(file))));

  function takeStep(step, classes) {
    const { file, target } = step;
    const back = h("button", { class: "quiet back", onclick: askForFile }, "Choose another table");
    if (!step.question) return askForTarget(step, back);
    show(
      step.question.title,
      questionView(step, (answers) => open({ file, target, answers }, classes)),
      back,
    );
  }

  async function askForFile() {
    const { folder, tables } = await call("tables");
    const input = h("input", {
      type: "file",
      class: "unseen",
      onchange: () => send(input.files[0]),
    });
    const entry = ({ file, name, is_copy: isCopy, targets }) =>
      h(
        "li",
        {},
        h(
          "button",
          { class: "option", onclick: () => open({ file }) },
          h("b", {}, name),
          isCopy && h("span", { class: "soft small" }, "a copy"),
        ),
        targets.map((target) =>
          h(
            "button",
            { class: "primary", onclick: () => open({ file, target }) },
            `Continue “${target}”`,
          ),
        ),
      );
    show(
      "Label a few rows, and get all the rest",
      h(
        "p",
        { class: "soft lead" },
        "tritrain learns from each label, tells you how good the result is, and says when to stop. Your table stays on this computer and is never changed.",
      ),
      h(
        "label",
        { class: "drop" },
        input,
        h("b", {}, "Choose a table, or drop it here"),
        h("span", { class: "soft small" }, "Excel, CSV, Parquet, JSON and more"),
      ),
      tables.length &&
        h(
          "section",
          {},
          h("h2", {}, "Or take one from this folder"),
          h("p", { class: "soft small" }, folder),
          h("ul", { class: "tables" }, tables.map(entry)),
        ),
    );
  }

  function askForTarget({ file, name, answers, columns }, back) {
    const entry = ({ name: target, filled, examples }) =>
      h(
        "button",
        { class: "option", onclick: () => open({ file, target, answers }) },
        h("b", {}, target),
        h("span", { class: "soft small examples" }, examples.join(" · ")),
        h("span", { class: "soft small" }, filled ? `${percent(filled)} filled` : "empty"),
      );
    const [likely, others] = [true, false].map((is) =>
      columns.filter((each) => each.is_likely === is).map(entry),
    );
    const create = ({ target, classes }) =>
      open(
        { file, target: target.trim(), answers },
        classes.split(",").filter((each) => each.trim()),
      );
    const field = (text, attributes) =>
      h("label", {}, text, h("input", { autocomplete: "off", ...attributes }));
    show(
      "Which column is for the labels?",
      h("p", { class: "soft" }, `In ${name}. Labels that it has already are kept.`),
      likely.length && h("div", { class: "options" }, likely),
      form(
        { class: "card inline" },
        create,
        field("A new column", {
          name: "target",
          required: true,
          pattern: ".*[^\\d\\s].*",
          title: "A name, not only digits",
          placeholder: "topic",
        }),
        field("Its classes or tags, if you know them", {
          name: "classes",
          placeholder: "billing, delivery, other",
        }),
        h("button", { class: "primary" }, "Start"),
      ),
      others.length &&
        h(
          "section",
          {},
          h("h2", {}, likely.length ? "Or another column" : "Or one that is there"),
          h("div", { class: "options" }, others),
        ),
      back,
    );
  }

  const onDrag = (event) => {
    event.preventDefault();
    page.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") send(event.dataTransfer.files[0]);
  };
  for (const type of ["dragover", "dragleave", "drop"]) addEventListener(type, onDrag, { signal });
  if (firstStep.file) takeStep(firstStep);
  else askForFile();
  return page;
}
