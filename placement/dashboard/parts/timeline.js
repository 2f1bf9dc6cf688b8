// Claims that have an end, as bars from now to the last of them.

import { now } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { duration } from "../lib/format.js";
import { abridged } from "./lists.js";

const ROWS = 10;
const MARKS = 4;
const CLOCK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  timeZone: "UTC",
});

/** In UTC, as the API and the commands give it. @param {number | string} time */
export function clockTime(time) {
  return CLOCK.format(new Date(time));
}

/** @param {Claim[]} claims Each has an `end`. @param {(claim: Claim) => Child} title */
export function timeline(claims, title) {
  const spans = claims
    .map((claim) => ({
      claim,
      start: Date.parse(claim.start ?? claim.created_at),
      end: Date.parse(claim.end ?? ""),
    }))
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const first = now();
  const length = spans.reduce((most, { end }) => Math.max(most, end - first), 1);
  const share = (/** @type {number} */ time) => Math.max(0, (time - first) / length);
  const marks = Array.from({ length: MARKS }, (_, at) =>
    h("small", at ? clockTime(first + (length * at) / MARKS) : "Now (UTC)"),
  );

  /** @param {(typeof spans)[0]} span */
  function row({ claim, start, end }) {
    const lasting = duration((end - start) / 1000, 2);
    const place = { "--from": share(start), "--share": share(end) - share(start) };
    return h(
      "li",
      h("div", title(claim), h("small", `${clockTime(start)} to ${clockTime(end)} · ${lasting}`)),
      h("div.span", h(`i.${claim.state}`, place)),
    );
  }
  const axis = () => h("li", { "aria-hidden": "true" }, h("div"), h("div.axis", marks));
  return abridged(spans, (shown) => h("ol.timeline", axis(), shown.map(row)), ROWS);
}
