// A part of a view that loads by itself, and says so when it is waiting or cannot load.

import { ApiError } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { blank, button } from "./basics.js";

const FIELD_OF_KEY = new Map([
  ["among", "hosts"],
  ["from", "hosts"],
  ["query", "request"],
  ["flavor", "request"],
]);

/** @param {() => Promise<Child>} load */
export function region(load) {
  const element = h("div.region", h("div.skeleton", { role: "status", "aria-label": "Loading" }));
  let latest = 0;

  /** @param {Event} [cause] */
  async function run(cause) {
    const turn = ++latest;
    // An update that nobody asked for does not dim the page.
    if (!(cause instanceof CustomEvent)) element.ariaBusy = "true";
    const loading = load().catch((error) => failure(error, () => run()));
    if (cause instanceof CustomEvent) cause.detail.push(loading);
    const content = await loading;
    if (turn !== latest) return;
    const focused = element.contains(document.activeElement) && document.activeElement;
    // The regions inside start small, and the page must not jump meanwhile.
    element.style.minHeight = element.querySelector(".region") ? `${element.offsetHeight}px` : "";
    const opened = [...element.querySelectorAll("details[open][id]")];
    fill(element, content);
    for (const { id } of opened) document.getElementById(id)?.setAttribute("open", "");
    element.ariaBusy = "false";
    if (focused) refocus(element, focused);
  }

  element.addEventListener("reload", run);
  run();
  return element;
}

/** What is shown stays until its replacement has come. @param {Element[]} regions */
export function reload(...regions) {
  for (const element of regions) element.dispatchEvent(new Event("reload"));
}

export function reloadAll() {
  reload(...outermost());
}

/** The same, for changes that others made. It ends when all has been loaded. */
export function reloadQuietly() {
  /** @type {Promise<unknown>[]} */
  const detail = [];
  for (const element of outermost()) element.dispatchEvent(new CustomEvent("reload", { detail }));
  return Promise.all(detail);
}

function outermost() {
  return [...document.querySelectorAll(".region:not(.region .region)")];
}

/** Keep the keyboard's place. @param {HTMLElement} element @param {Element} old */
function refocus(element, old) {
  const isSuccessor = (/** @type {Element} */ each) =>
    each.getAttribute("href") === old.getAttribute("href");
  const successor =
    document.getElementById(old.id) ?? [...element.querySelectorAll("a")].find(isSuccessor);
  element.tabIndex = -1;
  (successor ?? element).focus({ preventScroll: true });
}

/** @param {unknown} error @param {() => void} retry */
export function failure(error, retry) {
  return h("div", { role: "alert" }, explained(error, button("Try again", retry)));
}

/** @param {unknown} error @param {Child} retry */
function explained(error, retry) {
  if (!(error instanceof ApiError)) {
    reportError(error);
    return blank("warning", "This could not be shown", String(error), retry);
  }
  if (error.isOutage) return blank("warning", "Placement is not answering", error.message, retry);
  if (error.status === 403) return blank("lock", "This token may not see this", error.message);
  if (error.status === 404) return blank("empty", "Not found", error.message);
  if (error.status < 500)
    return blank("warning", "That cannot be answered", withLabel(error.message));
  return blank("warning", "The server failed", error.message, retry);
}

/** The server starts a mistake with the field's key, and the form has a label for it. @param {string} message */
function withLabel(message) {
  return message.replace(/^([a-z_]+)[\w.[\]]*: /, (whole, key) => {
    const name = FIELD_OF_KEY.get(key) ?? key;
    const label = document.querySelector(`label:has([name="${name}"]) > span`)?.textContent;
    return label ? `${label}: ` : whole;
  });
}
