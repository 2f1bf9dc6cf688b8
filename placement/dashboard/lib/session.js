// The token. It lasts as long as the tab, unless the operator asks for it to be kept.

// Two services may share an origin under different prefixes.
const KEY = `placement-token:${new URL("..", import.meta.url).pathname}`;

export function token() {
  return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
}

/** Whether a header can carry it. @param {string} text */
export function isToken(text) {
  return /^[ -~]+$/.test(text);
}

/** @param {string} given @param {boolean} keep */
export function signIn(given, keep) {
  (keep ? localStorage : sessionStorage).setItem(KEY, given);
  dispatchEvent(new CustomEvent("session"));
}

/** @param {string} [reason] */
export function signOut(reason) {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
  dispatchEvent(new CustomEvent("session", { detail: reason }));
}

/** Take `#token=...` out of the address, so that it is not copied or bookmarked with it. */
export function adoptLinkedToken() {
  if (!location.hash.startsWith("#token=")) return;
  const given = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  history.replaceState(null, "", "#/");
  if (given && isToken(given)) sessionStorage.setItem(KEY, given);
}
