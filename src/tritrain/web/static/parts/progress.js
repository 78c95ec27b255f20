// How good the result is so far, and whether to go on.

import { bar, count, h, link, number, percent, svg, tag } from "./dom.js";

const MOST_CLASSES = 10;

let showsDoubts = false;

export function progressPanel(session) {
  const { status } = session;
  return [
    h(
      "section",
      { class: "card" },
      h(
        "h2",
        { class: "eyebrow" },
        "Accuracy on the other rows",
        status.is_learning && h("span", { class: "spinner", title: "Learning" }),
      ),
      accuracy(status),
      status.history.length > 1 && curve(status.history),
      h(
        "p",
        { class: status.stage === "stop" ? "advice stop" : "advice" },
        status.advice,
        status.stage === "stop" && [
          " ",
          h("a", { href: "#finish", "data-key": "finish" }, "Finish"),
        ],
      ),
      status.problem &&
        h(
          "p",
          { class: "advice problem" },
          `The model cannot learn. ${status.problem} Your labels are still saved.`,
        ),
    ),
    status.classes.length && counts(session),
    (status.weakest.length || status.suspects) && toImprove(session),
  ];
}

function accuracy({ accuracy: found, doubts }) {
  const reasons = doubts.map((text) => h("p", { class: "soft small" }, text));
  const summary = h(
    "summary",
    { "data-key": "doubts" },
    found ? "Part of the table may be unlike your labels" : "Why not?",
  );
  const ontoggle = (event) => (showsDoubts = event.target.open);
  const why = doubts.length && h("details", { open: showsDoubts, ontoggle }, summary, reasons);
  if (!found) return [h("p", { class: "figure none" }, "Not known yet"), why];
  const range = h("span", {}, `likely ${percent(found.low)} to ${percent(found.high)}`);
  return [
    h(
      "p",
      { class: "figure", title: "The range is a 95% interval." },
      percent(found.estimate),
      range,
    ),
    why,
  ];
}

function curve(points) {
  const [width, height, left, top, bottom] = [300, 118, 36, 8, 20];
  const [first, last] = [points[0], points.at(-1)];
  const floor = Math.min(Math.floor(5 * Math.min(...points.map(({ low }) => low))) / 5, 0.8);
  const x = (labeled) =>
    left + ((width - left - 5) * (labeled - first.labeled)) / (last.labeled - first.labeled);
  const y = (share) => top + ((height - top - bottom) * (1 - share)) / (1 - floor);
  const line = (key) => points.map((point) => `${x(point.labeled)},${y(point[key])}`);
  const said = [first, last].map(
    (point) => `${percent(point.estimate)} with ${point.labeled} labels`,
  );
  return svg(
    "svg",
    {
      class: "curve",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `Accuracy: from ${said.join(" to ")}`,
    },
    [floor, (floor + 1) / 2, 1].map((share) => [
      svg("line", { x1: left, x2: width, y1: y(share), y2: y(share) }),
      svg("text", { x: left - 5, y: y(share) + 3.5, "text-anchor": "end" }, percent(share)),
    ]),
    svg("polygon", { points: [...line("high"), ...line("low").reverse()].join(" ") }),
    svg("polyline", { points: line("estimate").join(" ") }),
    svg("circle", { cx: x(last.labeled), cy: y(last.estimate), r: 3.5 }),
    svg("text", { x: left, y: height - 4 }, number(first.labeled)),
    svg("text", { x: width, y: height - 4, "text-anchor": "end" }, count(last.labeled, "label")),
  );
}

function counts(session) {
  const { classes } = session.status;
  const size = ({ rows, labels }) => rows?.estimate ?? labels;
  const hasEstimates = classes.some(({ rows }) => rows);
  const largest = Math.max(...classes.map(size), 1);
  const shown =
    classes.length > MOST_CLASSES
      ? classes.toSorted((a, b) => size(b) - size(a)).slice(0, MOST_CLASSES)
      : classes;
  const rows = shown.map((each) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, tag(session, each.name), bar(size(each) / largest)),
      h("td", { class: "n" }, number(each.labels)),
      hasEstimates &&
        h(
          "td",
          {
            class: "n",
            title: each.rows && `${number(each.rows.low)} to ${number(each.rows.high)}`,
          },
          each.rows ? `≈ ${number(each.rows.estimate)}` : "–",
        ),
    ),
  );
  const head = h(
    "tr",
    {},
    h("th", {}, "Class"),
    h("th", { class: "n" }, "Labels"),
    hasEstimates && h("th", { class: "n" }, "In all"),
  );
  return h(
    "section",
    { class: "card counts" },
    h("table", {}, h("thead", {}, head), h("tbody", {}, rows)),
    shown.length < classes.length &&
      h(
        "a",
        { href: "#classes", class: "small", "data-key": "all" },
        `All ${classes.length} classes`,
      ),
  );
}

function toImprove(session) {
  const { weakest, suspects } = session.status;
  const weak = weakest.map(({ name, recall, labels }) =>
    h(
      "li",
      {},
      h("span", {}, tag(session, name), h("span", { class: "soft" }, ` ${percent(recall)} found`)),
      labels &&
        h(
          "a",
          {
            href: link("label", { find: name }),
            "aria-label": `Find more of ${name}`,
            "data-key": `find ${name}`,
          },
          "Find more",
        ),
    ),
  );
  const wrong = h(
    "li",
    {},
    h("span", {}, `${count(suspects, "label")} ${suspects === 1 ? "looks" : "look"} wrong`),
    h("a", { href: link("review", { show: "suspect" }), "data-key": "suspects" }, "Check"),
  );
  return h(
    "section",
    { class: "card" },
    h("h2", { class: "eyebrow" }, "Weakest spots"),
    h("ul", { class: "spots" }, weak, suspects && wrong),
  );
}
