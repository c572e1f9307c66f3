// Blocked hosts, for admins.

import { blockHost, listBlockedHosts, unblockHost } from "./api.js";
import { h } from "./dom.js";
import { form, VERBATIM } from "./forms.js";
import {
  attempt,
  button,
  emptyState,
  focusHeading,
  loadInto,
  pageHeader,
  table,
  toast,
} from "./widgets.js";

/**
 * People paste the offending URL as often as they type its host.
 * @param {string} text
 */
function hostFromText(text) {
  try {
    return new URL(text).hostname || text;
  } catch {
    return text;
  }
}

/**
 * @param {string} host
 * @param {() => void} onUnblocked
 */
function hostRow(host, onUnblocked) {
  async function unblock() {
    await unblockHost(host);
    toast(`Unblocked ${host}`);
    focusHeading();
    onUnblocked();
  }
  return [host, button("Unblock", () => attempt(unblock), { name: `Unblock ${host}` })];
}

export function hostsView() {
  const list = h("div", { class: "card" });
  const reload = loadInto(list, async () => {
    const rows = (await listBlockedHosts()).map((host) => hostRow(host, () => void reload()));
    return rows.length
      ? table(["Host", "Action"], rows)
      : emptyState("block", "No hosts are blocked", "Links may lead anywhere.");
  });

  const input = h("input", {
    name: "host",
    placeholder: "spam.example",
    "aria-label": "Host to block",
    required: true,
    ...VERBATIM,
  });
  async function block() {
    const host = hostFromText(input.value.trim());
    await blockHost(host);
    input.value = "";
    toast(`Blocked ${host}`);
    reload();
  }

  const controls = h("div", { class: "inline" }, input, h("button", { class: "primary" }, "Block"));
  const summary =
    "Links to these hosts and their subdomains stop working, and new ones are refused.";
  return h(
    "div",
    { class: "stack" },
    pageHeader("Blocked hosts", summary),
    h("div", { class: "card padded" }, form(block, [controls])),
    list,
  );
}
