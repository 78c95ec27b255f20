// Choosing a class or tags: by key, by a click, or by typing part of a name or a new one.

import { amountPicker } from "./amount.js";
import { dot, fill, h } from "./dom.js";

const DIGITS = [..."1234567890"];

/** Each class's key, if it has one. Classes such as “0” or “4 stars” get their own digit. */
function keysOf(classes) {
  const own = classes.map((name) => name.match(/^(\d)(\.0)?( |$)/)?.[1]);
  if (own.every(Boolean) && new Set(own).size === own.length) return own;
  const areNumbers = classes.length > DIGITS.length && classes.some((name) => /^\d/.test(name));
  return areNumbers ? [] : DIGITS;
}

/** The best first: the name itself, then its start, the start of a word, and anywhere. */
function matching(classes, typed, isNew) {
  const plain = (text) =>
    text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("_", " ");
  const [wanted, words] = [plain(typed), plain(typed).split(/\s+/)];
  const rank = (name) =>
    [
      name.toLowerCase() === typed.toLowerCase(),
      plain(name).startsWith(wanted),
      words.every((word) => ` ${plain(name)}`.includes(` ${word}`)),
      words.every((word) => plain(name).includes(word)),
    ].indexOf(true);
  const found = classes.filter((name) => rank(name) >= 0).sort((a, b) => rank(a) - rank(b));
  // Among a few classes, “spam” is likelier a new one than short for “not spam”.
  const ahead = classes.length > DIGITS.length ? found : found.filter((name) => rank(name) < 2);
  return isNew ? found.toSpliced(ahead.length, 0, typed) : found;
}

/** A label is a class's name, a list of tags, or an amount as it was typed. */
export const labelPicker = (session, onPick, current = null) =>
  (session.noun ? namePicker : amountPicker)(session, onPick, current);

function namePicker(session, onPick, current) {
  const { one, Many } = session.noun;
  const areTags = session.about.task === "tags";
  let ticked = areTags ? (current ?? []) : [];
  let choices = [];
  let active = 0;
  let drawn = "";
  const buttons = h("div", { class: "choices", role: "group", "aria-label": Many });
  const hint = h("span", { class: "unseen", role: "status" });
  const input = h("input", {
    type: "text",
    maxlength: 200,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "done",
    "aria-label": `Find a ${one}, or name a new one`,
    oninput: () => ((active = 0), draw()),
  });

  const done = areTags && h("button", { type: "button", class: "primary", onclick: submit });
  const known = () => [...new Set([...session.classes, ...ticked])];

  function pick(name) {
    input.value = "";
    input.blur();
    if (!areTags) onPick(name);
    else ticked = ticked.includes(name) ? ticked.filter((tag) => tag !== name) : [...ticked, name];
    draw();
  }

  function submit() {
    if (input.value.trim() && !ticked.includes(choices[active])) pick(choices[active]);
    onPick(ticked);
  }

  function reset(label = null) {
    if (!areTags) return;
    [ticked, input.value] = [label ?? [], ""];
    draw();
  }

  function draw() {
    const [classes, typed] = [known(), input.value.trim().replace(/\s+/g, " ")];
    if (drawn === (drawn = JSON.stringify([classes, typed, active, ticked]))) return;
    const isNew = typed && !classes.some((name) => name.toLowerCase() === typed.toLowerCase());
    const keys = typed ? [] : keysOf(classes);
    choices = typed ? matching(classes, typed, isNew) : classes;
    input.placeholder = classes.length
      ? `Type to find or add a ${one}`
      : `Type a name for this row’s ${one}`;
    if (done)
      fill(done, ticked.length ? "Save" : "No tag", h("kbd", { "aria-hidden": "true" }, "Enter"));
    buttons.classList.toggle("many", classes.length > DIGITS.length);
    fill(
      buttons,
      choices.map((name, place) => {
        const [isActive, exists] = [typed && place === active, classes.includes(name)];
        return h(
          "button",
          {
            type: "button",
            class: isActive ? "choice active" : "choice",
            "data-key": `class ${name}`,
            "aria-keyshortcuts": keys[place],
            "aria-current": name === current && "true",
            "aria-pressed": areTags && String(ticked.includes(name)),
            onclick: () => pick(name),
          },
          exists ? dot(session, name) : h("span", { class: "soft" }, `New ${one}`),
          h("bdi", {}, name),
          (isActive || keys[place]) &&
            h("kbd", { "aria-hidden": "true" }, isActive ? "Enter" : keys[place]),
        );
      }),
    );
    fill(hint, typed && `Enter chooses ${choices[active]}`);
    buttons.querySelector(".active")?.scrollIntoView({ block: "nearest" });
  }

  /** Returns whether the key was the picker's. */
  function handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return false;
    const isTyping = event.target === input;
    if (isTyping && input.value.trim()) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) active = (active + step + choices.length) % choices.length;
      else if (event.key === "Enter") pick(choices[active]);
      else if (event.key === "Escape") ((input.value = ""), input.blur());
      else return true;
      event.preventDefault();
      draw();
      return true;
    }
    if (isTyping && event.key === "Escape") input.blur();
    const isOnOwnKey =
      event.target.matches("a, button, summary") && !buttons.contains(event.target);
    if (areTags && event.key === "Enter" && !isOnOwnKey) {
      event.preventDefault();
      if (!event.repeat) submit();
      return true;
    }
    if (isTyping || [...event.key].length !== 1 || event.key === " ") return false;
    const name = known()[keysOf(known()).indexOf(event.key)];
    if (name === undefined) input.focus();
    else {
      event.preventDefault();
      if (areTags && isOnOwnKey) event.target.blur(); // Or Enter would press it again.
      if (!event.repeat) pick(name);
    }
    return true;
  }

  draw();
  return {
    buttons,
    input: [h("div", { class: "typing" }, input, hint), done],
    draw,
    reset,
    handleKey,
  };
}
