// Changing what the target holds: classes, tags or amounts.

import { dialog, h } from "./dom.js";
import { sayWhy } from "./notices.js";
import { questionView } from "./question.js";

const TASKS = { classes: "One class", tags: "Several tags", amounts: "A number" };

/** The buttons open the table anew. Labels that were given stay, or the server refuses. */
export function taskSwitch(session, load) {
  async function choose(task, answers = {}) {
    await session.allSaved();
    const step = await session.call("read_target_as", { task, answers }).catch(sayWhy);
    await load();
    if (!step?.question) return;
    const onAnswer = (more) => (sheet.close(), choose(task, more));
    const sheet = dialog(step.question.title, {}, questionView(step, onAnswer));
  }
  const buttons = Object.entries(TASKS).map(([task, text]) =>
    h(
      "button",
      { "aria-pressed": String(task === session.about.task), onclick: () => choose(task) },
      text,
    ),
  );
  return h(
    "div",
    { class: "task", role: "group", "aria-label": "What each row gets" },
    h("span", { class: "soft small" }, "Each row gets"),
    h("div", { class: "segments" }, buttons),
  );
}
