// What the user must hear once: on opening a table, and after a change.

import { count, dialog, fill, h, scroller } from "./dom.js";

const TOAST_MS = 10000;

let toastTimer;

export function toast(message, ...actions) {
  const place = document.getElementById("toast");
  fill(place, message && h("p", {}, message), actions);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(place), TOAST_MS);
}

/** Make a change, and once it is saved say so and offer to undo it. Resolves to whether it was. */
export async function changeWithUndo(session, name, fields, message, onChange = () => {}) {
  const { id, saved } = session.change(name, fields);
  const undo = () => session.undo(id).then(() => (toast("Undone."), onChange()), sayWhy);
  try {
    toast((await saved) ?? message, h("button", { onclick: undo }, "Undo"));
    return true;
  } catch (refusal) {
    sayWhy(refusal);
    return false;
  } finally {
    onChange();
  }
}

export const sayWhy = (refusal) => toast(refusal.message);

export function showNotices(place, session) {
  if (!session) return fill(place);
  const { moved, n_lost: nLost } = session.about;
  if (!moved && !nLost) return fill(place, !session.status.by_you && welcome(place, session));
  const followed = moved
    ? `${count(moved, "label")} followed ${moved === 1 ? "its row" : "their rows"}. `
    : "";
  const lost = nLost ? `${count(nLost, "label")} could not follow.` : "None was lost.";
  fill(
    place,
    h(
      "section",
      { class: nLost ? "notice warn" : "notice", "aria-label": "Changes to the file" },
      h("p", {}, h("b", {}, "The file has changed since you labeled it. "), followed, lost),
      nLost && h("button", { onclick: () => showLost(session.about) }, "See which"),
      h("button", { class: "quiet", onclick: () => fill(place) }, "Dismiss"),
    ),
  );
}

/** Until the first label: what tritrain made of the file. */
function welcome(place, session) {
  const { columns, target, is_new_target: isNew } = session.about;
  const unused = columns.filter(({ kind }) => kind === "ignored").map(({ name }) => `“${name}”`);
  if (!isNew && !unused.length) return null;
  const dismiss = () => fill(place);
  addEventListener("hashchange", dismiss, { once: true });
  session.addEventListener("saving", dismiss, { once: true });
  const leftOut = unused.length > 2 ? count(unused.length, "column") : unused.join(" and ");
  return h(
    "section",
    { class: "notice small", "aria-label": "How the file was read" },
    h(
      "p",
      {},
      isNew && `“${target}” is a new column. `,
      unused.length && `The model leaves out ${leftOut}. `,
      h("a", { href: "#columns" }, "Check the columns"),
    ),
  );
}

function showLost({ lost, n_lost: nLost }) {
  const head = ["Was row", "Label", "Why"].map((text) => h("th", {}, text));
  const rows = lost.map(({ row, label, why }) =>
    h(
      "tr",
      {},
      [String(row), label, why].map((text) => h("td", {}, text)),
    ),
  );
  dialog(
    "Labels that could not follow",
    {},
    h("p", { class: "soft" }, "They stay in the labels file, and return if their rows do."),
    scroller(
      "Lost labels",
      h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, rows)),
    ),
    nLost > lost.length && h("p", {}, `And ${count(nLost - lost.length, "other")}.`),
  );
}
