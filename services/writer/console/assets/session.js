// Where the API key is kept: for this tab only, unless the user asks to stay signed in.

const ITEM = "segue-key";

/** Fires "end", with the cause for people as its detail, when the key is forgotten. */
export const sessionEvents = new EventTarget();

let key = "";

/**
 * A browser can be set to refuse storage. The key then lasts until the page is left.
 * @param {() => void} use
 */
function withStorage(use) {
  try {
    use();
  } catch (error) {
    if (!(error instanceof DOMException)) {
      throw error;
    }
  }
}

withStorage(() => {
  key = sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM) ?? "";
});

export function sessionKey() {
  return key;
}

/**
 * @param {string} accepted
 * @param {boolean} remember
 */
export function startSession(accepted, remember) {
  key = accepted;
  withStorage(() => (remember ? localStorage : sessionStorage).setItem(ITEM, key));
}

export function endSession(cause = "") {
  key = "";
  withStorage(() => {
    sessionStorage.removeItem(ITEM);
    localStorage.removeItem(ITEM);
  });
  sessionEvents.dispatchEvent(new CustomEvent("end", { detail: cause }));
}
