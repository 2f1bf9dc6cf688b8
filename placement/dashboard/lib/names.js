// What the page prints in place of a UUID, and the way back from that.

import { get, markerOf } from "./api.js";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const SHORT_IDS = "placement-short-ids";
const MOST_SHORT_IDS = 5000;

/** @type {Map<string, Api.Aggregate>} */
let aggregates = new Map();
/** @type {Map<string, string>} */
const wholeIds = new Map(JSON.parse(sessionStorage.getItem(SHORT_IDS) ?? "[]"));
addEventListener("pagehide", () =>
  sessionStorage.setItem(SHORT_IDS, JSON.stringify([...wholeIds].slice(-MOST_SHORT_IDS))),
);

/** Fetch the aggregates' names. A view is still of use without them, so this never fails. */
export async function learnNames() {
  const found = new Map();
  try {
    for (let marker = /** @type {string | null} */ (""); marker !== null;) {
      const page = await get("/ext/aggregates", { limit: 1000, marker });
      for (const each of page.aggregates) found.set(each.uuid, each);
      marker = markerOf(page);
    }
    aggregates = found;
  } catch {
    // Those that were known stay known.
  }
}

/** The kinds of aggregate, with zones first. */
export function kinds() {
  const all = new Set([...aggregates.values()].flatMap(({ kind }) => kind ?? []));
  return [...all].sort((a, b) => Number(b === "zone") - Number(a === "zone") || a.localeCompare(b));
}

/** @param {string} uuid @returns {Api.Aggregate} */
export function aggregate(uuid) {
  return aggregates.get(uuid) ?? { uuid };
}

/** @param {string} text */
export function withNames(text) {
  return text.replace(UUID, (uuid) => aggregate(uuid).name ?? uuid);
}

/** The start of a UUID or request id. The filters then take it for the whole. @param {string} id */
export function shortId(id) {
  const short = id.slice(0, id.startsWith("req-") ? 12 : 8);
  wholeIds.set(short, id);
  return short;
}

/** @param {string} text */
export function wholeId(text) {
  return wholeIds.get(text.toLowerCase()) ?? text;
}
