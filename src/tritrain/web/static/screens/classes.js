// The figures of each class or tag, and renaming, merging, adding and removing them.

import {
  count,
  dialog,
  fill,
  form,
  h,
  link,
  number,
  percent,
  scroller,
  select,
  tag,
} from "../parts/dom.js";
import { changeWithUndo } from "../parts/notices.js";

export function classesScreen({ session, signal }) {
  const { one, One, many, Many } = session.noun;
  const table = scroller(Many);
  const change = (name, fields, message) => changeWithUndo(session, name, fields, message);

  function rename(old) {
    const submit = ({ name }) => {
      sheet.close();
      const twin = session.classes.find(
        (each) => each !== old && each.toLowerCase() === name.trim().toLowerCase(),
      );
      change(
        "rename_class",
        { old, new: name },
        twin ? `Merged “${old}” into “${twin}”.` : `Renamed “${old}” to “${name}”.`,
      );
    };
    const input = h("input", {
      name: "name",
      value: old,
      required: true,
      maxlength: 200,
      autocomplete: "off",
    });
    const sheet = dialog(
      `Rename “${old}”`,
      {},
      form(
        { class: "inline" },
        submit,
        h("label", {}, "New name", input),
        h("button", { class: "primary" }, "Rename"),
      ),
    );
    input.select();
  }

  function merge({ name: old, labels }) {
    const others = session.classes.filter((name) => name !== old);
    let [into] = others;
    const submit = () => {
      sheet.close();
      change("rename_class", { old, new: into }, `Merged “${old}” into “${into}”.`);
    };
    const choice = select(
      {},
      others.map((name) => [name, name]),
      into,
      (name) => (into = name),
    );
    const sheet = dialog(
      `Merge “${old}”`,
      {},
      form(
        { class: "inline" },
        submit,
        h("label", {}, `Move its ${count(labels, "label")} into`, choice),
        h("button", { class: "primary" }, "Merge"),
      ),
    );
  }

  function classRow(each) {
    const { name, labels, rows, recall, precision } = each;
    const action = (text, onclick) =>
      h(
        "button",
        { class: "quiet", onclick, "aria-label": `${text} ${name}`, "data-key": `${text} ${name}` },
        text,
      );
    return h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        h(
          "a",
          { href: link("review", { label: name }), "data-key": `rows ${name}` },
          tag(session, name),
        ),
      ),
      h("td", { class: "n", "data-name": "Labels" }, number(labels)),
      h(
        "td",
        { class: "n", "data-name": "Rows in all" },
        rows
          ? [
              `≈ ${number(rows.estimate)}`,
              h("small", {}, `${number(rows.low)} to ${number(rows.high)}`),
            ]
          : "–",
      ),
      h("td", { class: "n", "data-name": "Found" }, percent(recall)),
      h("td", { class: "n", "data-name": "Right" }, percent(precision)),
      h(
        "td",
        { class: "actions" },
        action("Rename", () => rename(name)),
        labels
          ? session.classes.length > 1 && action("Merge", () => merge(each))
          : action("Remove", () => change("remove_class", { name }, `Removed “${name}”.`)),
      ),
    );
  }

  function draw() {
    const { classes } = session.status;
    const figures = ["Labels", "Rows in all", "Found", "Right"].map((text) =>
      h("th", { class: "n" }, text),
    );
    const head = h(
      "tr",
      {},
      h("th", {}, One),
      figures,
      h("th", {}, h("span", { class: "unseen" }, "Actions")),
    );
    fill(
      table,
      classes.length
        ? h(
            "table",
            { class: "stacked" },
            h("thead", {}, head),
            h("tbody", {}, classes.map(classRow)),
          )
        : h("p", { class: "empty" }, `There are no ${many} yet. Name them here, or as you label.`),
    );
  }

  const input = h("input", {
    name: "names",
    required: true,
    autocomplete: "off",
    placeholder: "One name, or several with commas",
  });
  async function add({ names }) {
    const listed = names.split(",").filter((name) => name.trim());
    if (await change("add_classes", { names: listed }, `Added ${listed.join(",")}.`))
      input.value = "";
  }

  session.addEventListener("status", draw, { signal });
  draw();
  return h(
    "div",
    { class: "page" },
    h("h1", {}, Many),
    h(
      "p",
      { class: "soft" },
      `“Found” is how many of a ${one}’s rows the model finds. “Right” is how often it is right when it names the ${one}.`,
    ),
    h("section", { class: "card flush" }, table),
    form({ class: "inline" }, add, h("label", {}, `Add a ${one}`, input), h("button", {}, "Add")),
  );
}
