// Forms, and the dialogs that hold them.

/** @import { Child } from "./dom.js" */
import { ApiError } from "./api.js";
import { h, uniqueId } from "./dom.js";
import { formatError } from "./format.js";
import { button, iconButton } from "./widgets.js";

/** For inputs that take an address or a name, where a phone's corrections do harm. */
export const VERBATIM = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLSelectElement} control
 */
export function field(label, control, hint = "") {
  control.id = uniqueId();
  const note = hint ? h("small", { id: uniqueId() }, hint) : null;
  if (note) {
    control.setAttribute("aria-describedby", note.id);
  }
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, note);
}

/**
 * @param {string} label
 * @param {HTMLInputElement} control
 */
export function checkbox(label, control) {
  return h("label", { class: "checkbox" }, control, label);
}

/**
 * @param {string} name
 * @param {[value: string, label: string][]} choices
 * @param {string} chosen
 */
export function select(name, choices, chosen) {
  const options = choices.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", { name }, ...options);
}

/**
 * Takes the message and the focus to the control that an error blames: the one named
 * like the API's field.
 * @param {HTMLFormElement} element
 * @param {unknown} error
 * @param {HTMLElement} message
 */
function blame(element, error, message) {
  const name = error instanceof ApiError ? error.field.replace(/\W.*/, "") : "";
  const control = element.elements.namedItem(name);
  if (control instanceof HTMLElement) {
    control.closest("details")?.setAttribute("open", "");
    control.setAttribute("aria-invalid", "true");
    control.setAttribute("aria-errormessage", message.id);
    control.closest(".field, .inline")?.after(message);
    control.focus();
  }
}

/**
 * A form that is sent once at a time, and shows what `submit` throws.
 * @param {() => Promise<unknown>} submit
 * @param {Child[]} controls
 * @param {HTMLElement} [footer]
 */
export function form(submit, controls, footer) {
  const message = h("p", { class: "notice failed", role: "alert", id: uniqueId() });
  const element = h("form", {}, ...controls, message, footer);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) {
      return;
    }
    element.setAttribute("aria-busy", "true");
    element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    message.textContent = "";
    element.insertBefore(message, footer ?? null);
    try {
      await submit();
    } catch (error) {
      message.textContent = formatError(error);
      blame(element, error, message);
      message.scrollIntoView({ block: "nearest" });
    }
    element.removeAttribute("aria-busy");
  });
  return element;
}

/**
 * Shows a modal dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {Child[]} content
 */
export function openDialog(title, ...content) {
  const heading = h("h2", { id: uniqueId() }, title);
  // The close button comes last, so that the focus starts on the content.
  const dialog = h("dialog", { "aria-labelledby": heading.id }, heading, ...content);
  dialog.append(
    iconButton("close", "Close", () => dialog.close()),
    h("div", { class: "toasts", role: "status" }),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog that stays open until `submit` succeeds, and then hands its result to `done`.
 * @template Result
 * @param {object} options
 * @param {string} options.title
 * @param {Child[]} options.content
 * @param {string} options.action The label of the button that submits.
 * @param {boolean} [options.dangerous]
 * @param {() => Promise<Result>} options.submit
 * @param {(result: Result) => unknown} options.done
 */
export function openFormDialog({ title, content, action, dangerous, submit, done }) {
  const footer = h(
    "div",
    { class: "actions end" },
    button("Cancel", () => dialog.close()),
    h("button", { class: dangerous ? "primary danger" : "primary" }, action),
  );
  const send = async () => {
    const result = await submit();
    dialog.close();
    done(result);
  };
  const dialog = openDialog(title, form(send, content, footer));
}
