// The small pieces that every view is made of.

import { mayOpen } from "../lib/access.js";
import { href } from "../lib/address.js";
import { now } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { duration, label, number, percent, share, usedOf } from "../lib/format.js";
import { shortId } from "../lib/names.js";
import { icon } from "./icons.js";

/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

export const NEARLY_FULL = 0.9;

/** @param {string} title @param {Child} summary @param {Child} [actions] */
export function heading(title, summary, actions) {
  return h(
    "header.heading",
    h("div", h("h1", title), h("div.summary", summary)),
    h("div.row", actions),
  );
}

/** @param {string} title @param {Child} body @param {Child} [tools] */
export function card(title, body, tools) {
  return h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), h("div.row", tools)),
    body,
  );
}

/** @param {Tone} tone @param {Child} text */
export function badge(tone, text) {
  return h(`span.badge.${tone}`, text);
}

/** @param {Tone} tone @param {Child[]} text */
export function notice(tone, ...text) {
  return h(
    `div.notice.${tone}`,
    icon(tone === "good" ? "check" : tone === "info" ? "info" : "warning"),
    h("div", text),
  );
}

/**
 * What stands in for content that is not there.
 * @param {import("./icons.js").IconName} picture
 * @param {string} title
 * @param {Child} detail
 * @param {Child} [action]
 */
export function blank(picture, title, detail, action) {
  return h("div.blank", icon(picture), h("strong", title), h("p", detail), action);
}

/** @param {Child} text @param {EventListener} onclick */
export function button(text, onclick, classes = "") {
  return h(`button.button.${classes}`, { type: "button", onclick }, text);
}

/**
 * Plain text, if the token may not open the view.
 * @param {"a" | `a.${string}`} classes
 * @param {Attributes & { href: string }} attributes
 * @param {Child[]} text
 */
export function link(classes, { href, ...attributes }, ...text) {
  if (mayOpen(href)) return h(classes, { href, ...attributes }, text);
  return h(`span.${classes.slice(2)}`, attributes, text);
}

/** Nothing, if the token may not open the view. @param {string} text @param {string} address */
export function linkButton(text, address, classes = "small") {
  return mayOpen(address) && h(`a.button.${classes}`, { href: address }, text);
}

/** @param {Api.ProviderName} provider */
export function hostLink({ uuid, name }) {
  return link("a.name", { href: href(`hosts/${uuid}`), title: name }, name);
}

/** Each host once. @param {Api.ProviderName[]} hosts */
export function hostLinks(hosts, most = 3) {
  return firstFew([...new Map(hosts.map((host) => [host.uuid, host])).values()], hostLink, most);
}

/**
 * Items in a line, with a button for the rest.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Child} show
 */
export function firstFew(items, show, most = 3) {
  const line = h("span.row.loose", { tabindex: -1 });
  const spaced = (/** @type {Item[]} */ some) => some.map((item) => [show(item), " "]);
  function onclick() {
    line.focus({ preventScroll: true });
    fill(line, spaced(items));
  }
  const rest = items.length - most;
  const more =
    rest > 0 && h("button.rest", { type: "button", onclick }, `and ${number(rest)} more`);
  fill(line, spaced(items.slice(0, most)), more);
  return line;
}

/** The start of a UUID, as a link. @param {string} uuid @param {string} address */
export function shortLink(uuid, address) {
  return link("a.id", { href: address, title: uuid }, shortId(uuid));
}

/** @param {string} uuid @param {string | null} [name] */
export function consumerLink(uuid, name) {
  const address = href(`consumers/${uuid}`);
  return name ? link("a.name", { href: address, title: uuid }, name) : shortLink(uuid, address);
}

/** To its hosts. @param {{ uuid: string, name?: string | null }} aggregate */
export function aggregateLink({ uuid, name }) {
  const address = href("hosts", { member_of: name ?? uuid });
  return name ? link("a.name", { href: address, title: uuid }, name) : shortLink(uuid, address);
}

/** A long class name wraps after an underscore, and not within a word. @param {string} name */
export function breakable(name) {
  return name.split(/(?<=_)/).map((word) => [word, h("wbr")]);
}

/** @param {number} fraction @returns {Tone} */
export function toneOf(fraction) {
  return fraction > 1 ? "bad" : fraction >= NEARLY_FULL ? "warn" : "info";
}

/** A bar with its figures, so that colour is never the only sign. @param {string} resourceClass @param {Api.Usage | undefined} usage */
export function meter(resourceClass, usage) {
  if (!usage) return null;
  const fraction = share(usage);
  const figure = usage.capacity ? percent(fraction) : "no capacity";
  return h(
    `div.meter.${toneOf(fraction)}`,
    { title: label(resourceClass) },
    h("span", usedOf(resourceClass, usage)),
    h("b", fraction > 1 && icon("warning"), figure),
    h("div.bar", { "--share": Math.min(1, fraction) }),
  );
}

/** `5 min ago` or `in 5 min`, kept current by `tick`. @param {string} time */
export function ago(time) {
  return clocked(h("time", { datetime: time, title: time }));
}

/** `4 min 10 s left`, likewise. @param {string} time */
export function timeLeft(time, words = "left") {
  return clocked(h("time.left", { datetime: time, title: time, "data-words": words }));
}

export function tick() {
  document.querySelectorAll("time").forEach(clocked);
}

/** @param {HTMLTimeElement} element */
function clocked(element) {
  const ahead = (Date.parse(element.dateTime) - now()) / 1000;
  let text = ahead > -60 ? "just now" : `${duration(-ahead)} ago`;
  if (element.matches(".left")) {
    text = ahead > 0 ? `${duration(ahead, 2)} ${element.dataset.words}` : "checking…";
    element.classList.toggle("due", ahead <= 0);
  } else if (ahead > 5) text = `in ${duration(ahead, 2)}`;
  if (element.textContent !== text) element.textContent = text;
  return element;
}
