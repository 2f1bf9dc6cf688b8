// What the page prints in place of a UUID, and the way back from that.

import { may } from "./access.js";
import { every } from "./api.js";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const SHORT_IDS = "placement-short-ids";
const MOST_SHORT_IDS = 5000;

/** @type {Map<string, Api.CountedAggregate>} */
let aggregates = new Map();
/** @type {Map<string, string>} */
const wholeIds = new Map(JSON.parse(sessionStorage.getItem(SHORT_IDS) ?? "[]"));
addEventListener("pagehide", () =>
  sessionStorage.setItem(SHORT_IDS, JSON.stringify([...wholeIds].slice(-MOST_SHORT_IDS))),
);

/** Fetch the aggregates' names. A view is still of use without them, so this never fails. */
export async function learnNames() {
  if (!may("GET /ext/aggregates")) return;
  try {
    const pages = await every("/ext/aggregates");
    aggregates = new Map(pages.flatMap((page) => page.aggregates).map((each) => [each.uuid, each]));
  } catch {
    // Those that were known stay known.
  }
}

/** The kinds of aggregate, with zones first. */
export function kinds() {
  const all = new Set([...aggregates.values()].flatMap(({ kind }) => kind ?? []));
  return [...all].sort((a, b) => Number(b === "zone") - Number(a === "zone") || a.localeCompare(b));
}

/** @param {string} uuid @returns {Api.NamedAggregate} */
export function aggregate(uuid) {
  return aggregates.get(uuid) ?? { uuid, name: null, kind: null };
}

/**
 * The `member_of` for a rack or a zone. An aggregate outside a zone may have taken its name.
 * @param {Api.AggregateName} area
 */
export function memberOf({ uuid, name }) {
  const isTaken = [...aggregates.values()].some(
    (each) => each.name === name && each.zone !== name && each.uuid !== uuid,
  );
  return isTaken ? uuid : (name ?? uuid);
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
