// The frame around every screen: the tabs, and whether all is saved.

import { call } from "./api.js";
import { count, fill, h } from "./parts/dom.js";
import { showNotices } from "./parts/notices.js";
import { classesScreen } from "./screens/classes.js";
import { columnsScreen } from "./screens/columns.js";
import { finishScreen } from "./screens/finish.js";
import { labelScreen } from "./screens/label.js";
import { reviewScreen } from "./screens/review.js";
import { startScreen } from "./screens/start.js";
import { Session } from "./session.js";

const screensOf = ({ noun }) => ({
  label: ["Label", labelScreen],
  review: ["Review", reviewScreen],
  ...(noun && { classes: [noun.Many, classesScreen] }),
  columns: ["Columns", columnsScreen],
  finish: ["Finish", finishScreen],
});

const part = (id) => document.getElementById(id);

let session = null;
let firstStep = {};
let shown = new AbortController();

/** Take up whichever table the server has open, and go to that screen. */
async function load(hash = location.hash) {
  const state = await call("state");
  session?.close();
  session = state.session && new Session(state.session);
  firstStep = state.step;
  if (session) {
    await session.poll();
    session.addEventListener("saving", showSaving);
  }
  history.replaceState(null, "", hash || "#label");
  showNotices(part("notices"), session);
  show();
}

function show() {
  const [wanted, query] = location.hash.slice(1).split("?");
  const screens = session ? screensOf(session) : {};
  const name = session && wanted !== "start" ? (wanted in screens ? wanted : "label") : "start";
  const [title, screen] = screens[name] ?? ["Start", startScreen];
  const about = session?.about;
  shown.abort();
  shown = new AbortController();
  document.title = [title, about?.name, "tritrain"].filter(Boolean).join(" · ");
  document.body.dataset.screen = name;
  fill(
    part("subject"),
    about && [
      h("a", { href: "#start", title: "Open another table" }, about.name),
      h("b", {}, about.target),
    ],
  );
  fill(
    part("tabs"),
    session &&
      Object.entries(screens).map(([key, [text]]) =>
        h("a", { href: `#${key}`, "aria-current": key === name && "page" }, text),
      ),
  );
  const options = Object.fromEntries(new URLSearchParams(query));
  fill(part("screen"), screen({ session, signal: shown.signal, options, firstStep, load }));
  showSaving();
}

function showSaving() {
  const { trouble, outbox = [] } = session ?? {};
  const state = trouble ? "trouble" : outbox.length ? "saving" : "saved";
  const words = {
    trouble: outbox.length ? "Not saved" : "Offline",
    saving: "Saving",
    saved: "Saved",
  };
  part("saving").dataset.state = state;
  fill(part("saving"), session && words[state]);
  if (!trouble) return fill(part("trouble"));
  const waiting = outbox.length
    ? `This tab holds ${count(outbox.length, "unsaved change")} and keeps trying.`
    : "";
  const reload = h("button", { onclick: () => load() }, "Show it here");
  fill(
    part("trouble"),
    h(
      "p",
      {},
      h("b", {}, "Cannot save. "),
      `${trouble.message} ${waiting} All earlier labels are safe.`,
    ),
    trouble.status === 410 && reload,
  );
}

addEventListener("hashchange", show);
addEventListener("beforeunload", (event) => session?.outbox.length && event.preventDefault());
load().catch((refusal) => fill(part("trouble"), h("p", {}, refusal.message)));
