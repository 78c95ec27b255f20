// What tritrain cannot tell from the file, as a plain choice.

import { h } from "./dom.js";

/** `onAnswer` gets all answers so far, with this one. */
export function questionView({ question, answers }, onAnswer) {
  const choice = ({ text, options }, place) =>
    h(
      "button",
      { class: "option", autofocus: !place, onclick: () => onAnswer({ ...answers, ...options }) },
      text,
    );
  return [
    h("p", { class: "soft" }, question.cause),
    h("div", { class: "options" }, question.choices.map(choice)),
  ];
}
