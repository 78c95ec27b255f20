// How good the result is so far, and whether to go on.

import { bar, count, h, link, number, percent, svg, tag } from "./dom.js";

const MOST_CLASSES = 10;
const TITLES = {
  classes: "Accuracy on the other rows",
  tags: "Other rows with every tag right",
  amounts: "Typical error on the other rows",
};
const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 2,
});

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
        TITLES[session.about.task],
        status.is_learning && h("span", { class: "spinner", title: "Learning" }),
      ),
      headline(status),
      status.history.length > 1 && curve(status.history, !session.noun),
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

function headline({ accuracy, error, doubts }) {
  const [found, show] = error ? [error, String] : [accuracy, percent];
  const reasons = doubts.map((text) => h("p", { class: "soft small" }, text));
  const summary = h(
    "summary",
    { "data-key": "doubts" },
    found ? "Part of the table may be unlike your labels" : "Why not?",
  );
  const ontoggle = (event) => (showsDoubts = event.target.open);
  const why = doubts.length && h("details", { open: showsDoubts, ontoggle }, summary, reasons);
  if (!found) return [h("p", { class: "figure none" }, "Not known yet"), why];
  const range = h("span", {}, `likely ${show(found.low)} to ${show(found.high)}`);
  return [
    h("p", { class: "figure", title: "The range is a 95% interval." }, show(found.estimate), range),
    error && h("p", { class: "soft small" }, `The median would be off by ${error.baseline}.`),
    why,
  ];
}

function curve(points, areErrors) {
  const [width, height, left, top, bottom] = [300, 118, 36, 8, 20];
  const [first, last] = [points[0], points.at(-1)];
  const lowest = Math.min(Math.floor(5 * Math.min(...points.map(({ low }) => low))) / 5, 0.8);
  const highest = Math.max(...points.map(({ high }) => high)) || 1;
  const [floor, ceiling, show] = areErrors ? [0, highest, compact.format] : [lowest, 1, percent];
  const x = (labeled) =>
    left + ((width - left - 5) * (labeled - first.labeled)) / (last.labeled - first.labeled);
  const y = (value) => top + ((height - top - bottom) * (ceiling - value)) / (ceiling - floor);
  const line = (key) => points.map((point) => `${x(point.labeled)},${y(point[key])}`);
  const said = [first, last].map((point) => `${show(point.estimate)} with ${point.labeled} labels`);
  return svg(
    "svg",
    {
      class: "curve",
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": `${areErrors ? "Error" : "Accuracy"}: from ${said.join(" to ")}`,
    },
    [floor, (floor + ceiling) / 2, ceiling].map((value) => [
      svg("line", { x1: left, x2: width, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 5, y: y(value) + 3.5, "text-anchor": "end" }, show(value)),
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
    h("th", {}, session.noun.One),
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
        `All ${classes.length} ${session.noun.many}`,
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
