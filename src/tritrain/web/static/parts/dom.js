// Building elements. A string always becomes a text node, so no cell can act as markup.

export const h = (tag, attributes, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. The focus stays with the control of the same `data-key`. */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus();
  return element;
}

/** A drop-down list of [value, text] pairs. The values may be of any type. */
export function select(attributes, pairs, chosen, onChoose) {
  const onchange = (event) => onChoose(pairs[event.target.selectedIndex][0]);
  const options = pairs.map(([value, text]) => h("option", { selected: value === chosen }, text));
  return h("select", { ...attributes, onchange }, options);
}

export function form(attributes, onSubmit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    onSubmit(Object.fromEntries(new FormData(event.target)));
  };
  return h("form", { ...attributes, onsubmit }, children);
}

/** A modal dialog, which removes itself when closed. */
export function dialog(title, attributes, ...children) {
  const close = h(
    "button",
    { class: "quiet close", "aria-label": "Close", onclick: () => element.close() },
    "✕",
  );
  const element = h(
    "dialog",
    {
      ...attributes,
      "aria-label": title,
      onclose: () => element.remove(),
      onmousedown: (event) => event.target === element && element.close(),
    },
    h(
      "div",
      { class: "sheet" },
      h("div", { class: "sheet-head" }, h("h2", {}, title), close),
      children,
    ),
  );
  addEventListener("hashchange", () => element.close(), { once: true });
  document.body.append(element);
  element.showModal();
  element.querySelector("[autofocus], form input, form select")?.focus();
  return element;
}

/** It scrolls, also by keyboard. */
export const scroller = (name, ...children) =>
  h("div", { class: "scroll", tabindex: 0, role: "region", "aria-label": name }, children);

export const number = (value) => value.toLocaleString("en-US");

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** 0% or 100% only when it is exactly that. */
export function percent(share) {
  if (share == null) return "–";
  if (share > 0 && share < 0.005) return "<1%";
  return share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`;
}

export const link = (screen, options) => `#${screen}?${new URLSearchParams(options)}`;

export const dot = (session, name) =>
  h("span", { class: `dot color-${Math.max(session.classes.indexOf(name), 0) % 10}` });

export const tag = (session, name) =>
  h("span", { class: "tag" }, dot(session, name), h("bdi", {}, name));

/** A label as text: a class, a list of tags or an amount. */
export const spelled = (label) => (Array.isArray(label) ? label.join(", ") || "no tag" : label);

export function labelView(session, label) {
  if (!session.noun) return h("bdi", { class: "amount-label" }, label);
  if (!Array.isArray(label)) return tag(session, label);
  const tags = label.map((name) => tag(session, name));
  return h("span", { class: "tags" }, tags.length ? tags : h("i", { class: "soft" }, "no tag"));
}

export const bar = (share, kind = "") =>
  h("span", { class: `bar ${kind}` }, h("span", { style: { width: `${100 * share}%` } }));
