// Small parts that every view uses.

/** @import { Child, IconName } from "./dom.js" */
import { fill, h, icon } from "./dom.js";
import { formatError } from "./format.js";

const TOAST_MS = 4000;

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {{kind?: "primary" | "danger" | "quiet", icon?: IconName, name?: string}} options
 *   `name` is what a screen reader says, where the label alone would not tell buttons apart.
 */
export function button(label, onclick, options = {}) {
  return h(
    "button",
    { type: "button", class: options.kind, "aria-label": options.name, onclick },
    options.icon && icon(options.icon),
    label,
  );
}

/**
 * @param {IconName} picture
 * @param {string} name
 * @param {() => unknown} onclick
 */
export function iconButton(picture, name, onclick) {
  const attributes = { type: "button", class: "quiet square", "aria-label": name, title: name };
  return h("button", { ...attributes, onclick }, icon(picture));
}

/**
 * Says briefly, to screen readers too, how an action ended.
 * @param {string} message
 */
export function toast(message) {
  const note = h("p", { class: "toast" }, message);
  // An open dialog covers the page and silences it, so it has a place of its own for these.
  const place = document.querySelector("dialog[open] .toasts") ?? document.querySelector(".toasts");
  place?.replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * Runs an action that has no form to show its error in.
 * @param {() => Promise<unknown>} action
 */
export function attempt(action) {
  return action().catch((error) => toast(formatError(error)));
}

/**
 * The older way to copy. Browsers offer no other on plain http.
 * @param {string} text
 */
function copyByCommand(text) {
  /** @param {ClipboardEvent} event */
  const onCopy = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", onCopy);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", onCopy);
  return copied;
}

/** @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  } catch {
    toast(copyByCommand(text) ? "Copied" : "Could not copy. Select the text and copy it yourself.");
  }
}

/**
 * @param {string} title
 * @param {string} summary
 * @param {Child[]} actions
 */
export function pageHeader(title, summary, ...actions) {
  return h(
    "header",
    { class: "page-header" },
    h("div", {}, h("h1", { tabindex: -1 }, title), h("p", { class: "soft" }, summary)),
    ...actions,
  );
}

export function loadingState() {
  return h(
    "div",
    { class: "loading", role: "status" },
    h("span", { class: "unseen" }, "Loading…"),
    h("i"),
    h("i"),
    h("i"),
  );
}

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {string} advice
 * @param {Child} [action]
 */
export function emptyState(picture, title, advice, action) {
  return h(
    "div",
    { class: "state" },
    icon(picture),
    h("strong", {}, title),
    h("p", { class: "soft" }, advice),
    action,
  );
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function errorState(error, retry) {
  const again = button("Try again", retry);
  const state = emptyState("alert", "This could not be loaded", formatError(error), again);
  state.classList.add("failed");
  state.setAttribute("role", "alert");
  return state;
}

/**
 * Fills `place` with the loading state, and then with what `render` gives or with its error.
 * Returns a function that does so again, where the latest call wins.
 * @param {HTMLElement} place
 * @param {() => Promise<Node>} render
 */
export function loadInto(place, render) {
  let latest = 0;
  async function load() {
    const turn = ++latest;
    place.setAttribute("aria-busy", "true");
    const content = await render().catch((error) => errorState(error, load));
    if (turn === latest) {
      place.removeAttribute("aria-busy");
      fill(place, content);
    }
  }
  fill(place, loadingState());
  load();
  return load;
}

/**
 * @param {string[]} headings The last column holds each row's action.
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = headings.map((heading, index) =>
    h(
      "th",
      { scope: "col" },
      h("span", { class: index === headings.length - 1 && "unseen" }, heading),
    ),
  );
  const body = rows.map((cells) =>
    h("tr", {}, ...cells.map((cell, index) => h("td", { "data-label": headings[index] }, cell))),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...body));
}

/** For when the element that had the focus is gone. */
export function focusHeading() {
  document.querySelector("h1")?.focus({ preventScroll: true });
}
