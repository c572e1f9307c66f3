// Making elements. Text only ever becomes a text node or an attribute: nothing is parsed as HTML.

/** @typedef {Node | string | false | null | undefined} Child What is not a node or text is left out. */
/** @typedef {Record<string, string | number | boolean | undefined | (() => unknown)>} Attributes */

const SVG = "http://www.w3.org/2000/svg";

/** Strokes on a 24 by 24 grid. */
const ICONS = {
  alert: "M12 3 2 20h20zM12 10v4M12 17v.01",
  back: "M15 6l-6 6 6 6",
  block: "M3 12a9 9 0 1 0 18 0 9 9 0 0 0-18 0M5.6 5.6l12.8 12.8",
  close: "M6 6l12 12M18 6 6 18",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  key: "M3 16a4.5 4.5 0 1 0 9 0 4.5 4.5 0 0 0-9 0M11 13l9-9M16 8l3 3",
  link: "M9 15l6-6M11 6l1-1a5 5 0 0 1 7 7l-1 1M13 18l-1 1a5 5 0 0 1-7-7l1-1",
  qr: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2v2h-2zM20 14v.01M14 20h.01M18 18h2v2h-2z",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 0 0-14 0M16 16l5 5",
};

/** @typedef {keyof typeof ICONS} IconName */

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/**
 * Makes an element. A function under `onclick` or the like listens for that event.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.replace(/^on/, ""), value);
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, ...children);
  return element;
}

/** @param {IconName} name */
export function icon(name) {
  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", ICONS[name]);
  const picture = document.createElementNS(SVG, "svg");
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("class", "icon");
  picture.setAttribute("aria-hidden", "true");
  picture.append(path);
  return picture;
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}
