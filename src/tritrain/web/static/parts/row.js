// One row, laid out for reading: long texts as prose, and the other cells in a grid.

import { h } from "./dom.js";

const LONG = 90;
const CROWDED = 24;

export function rowView(columns, row, terms = []) {
  const cells = columns.map((column, place) => ({ ...column, text: row.cells[place] }));
  const isProse = ({ kind, text }) => kind === "text" || (kind !== "vector" && text.length > LONG);
  const [prose, fields] = [cells.filter(isProse), cells.filter((cell) => !isProse(cell))];
  const entry = ({ name, kind, text }) =>
    h(
      "div",
      { class: `${kind} ${text.length > 4 * LONG ? "long" : ""}` },
      h("dt", { title: name }, name),
      text.trim()
        ? h(
            "dd",
            { dir: "auto" },
            marked(kind === "vector" ? `${text.slice(0, 24)}…` : text, terms),
          )
        : h("dd", { class: "blank" }, "empty"),
    );
  const lists = [
    prose.length && h("dl", { class: "prose" }, prose.map(entry)),
    fields.length &&
      h("dl", { class: fields.length > CROWDED ? "fields crowded" : "fields" }, fields.map(entry)),
  ];
  // A few short cells go first where a long text would push them out of sight.
  const isLong = prose.some(({ text }) => text.length > 4 * LONG);
  return isLong && fields.length <= CROWDED ? lists.reverse() : lists;
}

/** The text, with each of the terms highlighted. */
export function marked(text, terms) {
  if (!terms.length) return text;
  const escaped = terms.map((term) => term.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pieces = text.split(new RegExp(`(${escaped.join("|")})`, "iu"));
  return pieces.map((piece, place) => (place % 2 ? h("mark", {}, piece) : piece));
}
