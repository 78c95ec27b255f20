// Typing an amount. The server reads it, in the column's own notation.

import { fill, form, h } from "./dom.js";

export function amountPicker(session, onPick, current = null) {
  const hint = h("p", { class: "soft small", role: "status" });
  const input = h("input", {
    type: "text",
    inputmode: "decimal",
    maxlength: 200,
    autocomplete: "off",
    enterkeyhint: "next",
    placeholder: "Type this row’s amount",
    "aria-label": `The amount for ${session.about.target}`,
    oninput: () => fill(hint),
  });

  function submit() {
    const typed = input.value.trim();
    if (!/\p{Nd}/u.test(typed)) return fill(hint, "Type a number, such as 1250 or 12.5.");
    input.value = "";
    onPick(typed);
  }

  function reset(label = null) {
    input.value = label ?? "";
    fill(hint);
    if (label) input.select();
  }

  /** Returns whether the key was the picker's. */
  function handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
    if (event.target === input && event.key === "Escape" && input.value) {
      event.preventDefault();
      reset();
      return true;
    }
    if ([...event.key].length !== 1 || event.key === " ") return false;
    input.focus();
    return true;
  }

  reset(current);
  const save = h(
    "button",
    { class: "primary" },
    "Save",
    h("kbd", { "aria-hidden": "true" }, "Enter"),
  );
  const buttons = h("div", { class: "amount" }, form({}, submit, input, save), hint);
  return { buttons, input: null, draw() {}, reset, handleKey };
}
