// One row at a time. The next rows are held here, so that a key never waits for the server.

import { count, fill, h, link, number, percent, scroller, select, spelled } from "../parts/dom.js";
import { sayWhy } from "../parts/notices.js";
import { labelPicker } from "../parts/picker.js";
import { progressPanel } from "../parts/progress.js";
import { rowView } from "../parts/row.js";
import { taskSwitch } from "../parts/task.js";

const SCROLL_STEP = 80;

const histories = new WeakMap(); // By session: what can be undone, the latest last.

export function labelScreen({ session, signal, options, load }) {
  const { noun } = session;
  const purposes = { teach: "Teach", ...(noun && { find: `Find a ${noun.one}` }), audit: "Audit" };
  const mode = noun && "find" in options ? "find" : "audit" in options ? "audit" : "teach";
  const findable = () =>
    session.status.classes.filter(({ labels }) => labels).toSorted((a, b) => a.labels - b.labels);
  const find = mode === "find" ? options.find || findable()[0]?.name : undefined;
  const done = histories.get(session) ?? histories.set(session, []).get(session);
  let current = null;
  let upcoming = [];
  let obstacle = null; // Why there is no row to show.
  let moves = 0;
  let isFetching = false;
  let wantsFetch = false;

  const heading = h("h1", { "aria-live": "polite" });
  const tally = h("p", { class: "soft small" });
  const purpose = h("p", { class: "soft small purpose" });
  const cells = h("div", {});
  const view = scroller("The row’s cells", cells);
  const card = h(
    "section",
    { class: "card row" },
    h("div", { class: "row-head" }, heading, tally),
    view,
  );
  const last = h("p", { class: "soft small last" });
  const task = h("section", { class: "card" }, taskSwitch(session, load));
  const progress = h("div", { class: "panels" });
  const aside = h("aside", { "aria-label": "Progress" }, task, progress);
  const picker = labelPicker(session, (label) => answer("label", { label, how: current?.how }));
  const key = (text) => h("kbd", { "aria-hidden": "true" }, text);
  const undoButton = h(
    "button",
    { onclick: undo, "aria-keyshortcuts": "ArrowLeft" },
    key("←"),
    "Undo",
  );
  const skipButton = h(
    "button",
    { onclick: () => answer("skip"), "aria-keyshortcuts": "ArrowRight" },
    "Skip",
    key("→"),
  );

  function answer(name, fields = {}) {
    if (!current || session.trouble) return;
    const { id, saved } = session.change(name, { row: current.id, ...fields });
    const step = { id, row: current, label: fields.label };
    done.push(step);
    saved.catch((refusal) => {
      if (done.includes(step)) done.splice(done.indexOf(step), 1);
      sayWhy(refusal);
      showLast();
    });
    moveTo(upcoming.shift());
  }

  function undo() {
    if (!done.length || session.trouble) return;
    const { id, row, label } = done.pop();
    session.undo(id).catch(sayWhy);
    if (current) upcoming.unshift(current);
    moveTo(row);
    picker.reset(label);
  }

  function moveTo(row = null) {
    if (current) picker.reset();
    [current, obstacle] = [row, null];
    moves++;
    showRow();
    fetchRows();
  }

  /** Replace the upcoming rows with the model's latest. An answer that came too late is dropped. */
  async function fetchRows() {
    wantsFetch = true;
    if (isFetching) return;
    isFetching = true;
    while (wantsFetch && !signal.aborted) {
      wantsFetch = false;
      const before = moves;
      const unsaved = done.filter(({ id }) =>
        session.outbox.some(({ fields }) => fields.change === id),
      );
      const held = [...unsaved.map(({ row }) => row), current]
        .filter(Boolean)
        .map(({ id, how }) => [id, how]);
      try {
        const rows = await session.call("next_rows", { mode, find, held });
        if (before !== moves) continue;
        upcoming = rows;
        if (!current && upcoming.length) moveTo(upcoming.shift());
      } catch (refusal) {
        obstacle = refusal.message;
      }
      if (!current) showRow();
    }
    isFetching = false;
  }

  function showRow() {
    const isAllDone = session.status.labeled === session.status.rows;
    fill(
      heading,
      current ? `Row ${number(current.number)}` : isAllDone ? "All done" : "No row yet",
    );
    if (current) fill(cells, rowView(session.about.columns, current));
    else if (isAllDone)
      fill(
        cells,
        h(
          "p",
          { class: "empty" },
          "Every row has a label. ",
          h("a", { href: "#finish" }, "Finish"),
        ),
      );
    else
      fill(
        cells,
        h(
          "p",
          { class: "empty" },
          obstacle ?? [h("span", { class: "spinner" }), " Choosing the next row"],
        ),
      );
    // The card grows but never shrinks, so that the answers stay under the hand.
    if (cells.isConnected)
      cells.style.minHeight = `${Math.min(cells.offsetHeight, view.clientHeight)}px`;
    view.scrollTop = 0;
    skipButton.disabled = !current;
    showLast();
  }

  function showLast() {
    const step = done.at(-1);
    undoButton.disabled = !step;
    fill(last, step && `Row ${number(step.row.number)}: ${spelled(step.label) ?? "skipped"}`);
  }

  function showStatus() {
    const { labeled, rows, audited, remaining, accuracy } = session.status;
    const left = find && remaining[find];
    const reasons = {
      teach: labeled
        ? "The rows that teach the model most."
        : `Say what “${session.about.target}” is for this row. The model labels the rest.`,
      find: left
        ? `About ${number(left.estimate)} left to find (${number(left.low)} to ${number(left.high)}).`
        : "The rows likeliest to have this label.",
      audit: `Random rows, which check the model: ${number(audited)} so far. Try not to skip.`,
    };
    fill(
      tally,
      `${number(labeled)} of ${count(rows, "row")} labeled`,
      accuracy && h("b", {}, ` · ${percent(accuracy.estimate)}`),
    );
    fill(purpose, reasons[mode]);
    fill(progress, progressPanel(session));
    task.hidden = labeled > 0;
    picker.draw();
  }

  function onKey(event) {
    if (document.querySelector("dialog[open]") || event.target.matches("select")) return;
    if (picker.handleKey(event) || event.altKey || event.target.value) return;
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
    const scroll = { ArrowDown: SCROLL_STEP, ArrowUp: -SCROLL_STEP }[event.key];
    if (scroll) view.scrollBy(0, scroll);
    else if (isUndo || event.key === "ArrowLeft") event.repeat || undo();
    else if (event.key === "ArrowRight") event.repeat || answer("skip");
    else return;
    event.preventDefault();
  }

  document.addEventListener("keydown", onKey, { signal });
  addEventListener("resize", () => (cells.style.minHeight = ""), { signal });
  session.addEventListener("status", () => (showStatus(), fetchRows()), { signal });
  showStatus();
  showRow();
  if (mode === "find" && !find)
    ((obstacle = "Label a row first, and tritrain finds more like it."), showRow());
  else fetchRows();

  const modes = Object.entries(purposes).map(([name, text]) =>
    h(
      "a",
      {
        href: name === "teach" ? "#label" : `#label?${name}`,
        "aria-current": name === mode && "true",
      },
      text,
    ),
  );
  const choices = findable().map(({ name }) => [name, name]);
  return h(
    "div",
    { class: "labeling" },
    h(
      "div",
      { class: "work" },
      h(
        "div",
        { class: "modes" },
        h("nav", { class: "segments", "aria-label": "Why you label" }, modes),
        find &&
          select(
            { "aria-label": `The ${noun.one} to find` },
            choices,
            find,
            (name) => (location.hash = link("label", { find: name })),
          ),
        purpose,
      ),
      card,
      h(
        "section",
        { class: "card answers", "aria-label": "Your answer" },
        picker.buttons,
        h("div", { class: "tools" }, picker.input, last, undoButton, skipButton),
      ),
    ),
    aside,
  );
}
