// The token. It lasts as long as the tab, unless the operator asks for it to be kept.

// Two services may share an origin under different prefixes.
const KEY = `placement-token:${new URL("..", import.meta.url).pathname}`;

/** @type {string | null} */
let beforeLink = null;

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
  beforeLink = null;
  dispatchEvent(new CustomEvent("session", { detail: reason }));
}

/** The service has refused the token. One from an old link must not cost the one before it. */
export function dropToken() {
  if (!token()) return signOut("You have signed out in another tab.");
  if (!beforeLink) return signOut("The service did not accept that token. It may have expired.");
  if (beforeLink === localStorage.getItem(KEY)) sessionStorage.removeItem(KEY);
  else sessionStorage.setItem(KEY, beforeLink);
  beforeLink = null;
  const detail = "The link's token was not accepted, so your earlier one is still in use.";
  dispatchEvent(new CustomEvent("session", { detail }));
}

/** A token, or the one in a whole link. @param {string} text */
export function tokenIn(text) {
  const [, fragment] = text.split(/#(?=token=)/);
  return fragment
    ? (new URLSearchParams(fragment.replaceAll("+", "%2B")).get("token") ?? "")
    : text;
}

/** Take `#token=...` out of the address, so that it is not copied or bookmarked with it. */
export function adoptLinkedToken() {
  if (!location.hash.startsWith("#token=")) return;
  const given = tokenIn(location.hash);
  history.replaceState(null, "", "#/");
  if (!isToken(given) || given === token()) return;
  beforeLink = token();
  sessionStorage.setItem(KEY, given);
}

// A token that is kept in the browser belongs to all its tabs.
addEventListener("storage", ({ key }) => {
  if (key !== KEY || sessionStorage.getItem(KEY)) return;
  const detail = token() ? undefined : "You have signed out in another tab.";
  dispatchEvent(new CustomEvent("session", { detail }));
});
