// Where everything on a host could go.

import { asked } from "../lib/address.js";
import { send } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, held } from "../lib/format.js";
import { blank, card, consumerLink, heading, hostLink, notice } from "../parts/basics.js";
import { choiceField, filters } from "../parts/forms.js";
import { abridged, PAGE, table } from "../parts/lists.js";
import { region } from "../parts/region.js";

/** @type {import("../parts/lists.js").Column<Api.Place>[]} */
const MOVES = [
  { title: "Consumer", kind: "lead", cell: ({ consumer }) => consumerLink(consumer) },
  { title: "Holds", kind: "wide", cell: ({ allocations }) => held(Object.values(allocations)) },
  { title: "Would go to", cell: ({ host }) => hostLink(host) },
];

/** @type {import("../parts/lists.js").Column<Api.Stranded>[]} */
const STRANDED = [
  { title: "Consumer", kind: "lead", cell: ({ consumer }) => consumerLink(consumer) },
  { title: "Holds", kind: "wide", cell: ({ source }) => held(Object.values(source)) },
  { title: "Why", kind: "wide", cell: why },
];

/** @param {string} host A name or UUID. */
export default function drain(host) {
  const summary = h("span", "Nothing is moved.");
  const plan = region(async () => {
    /** @type {Api.Drain} */
    const found = await send("POST", "/ext/drain", { host, ...asked("strategy") });
    fill(summary, "Where everything on ", hostLink(found.host), " could go. Nothing is moved.");
    return shown(found);
  });
  const strategy = choiceField("strategy", "Strategy", [
    ["", "Spread"],
    ["pack", "Pack"],
    ["least_waste", "Least waste"],
  ]);
  return [heading("Drain plan", summary, filters(strategy, plan)), plan];
}

/** @param {Api.Stranded} stranded */
function why({ reason, explanation }) {
  return explanation?.hosts ? explanation.summary : reason;
}

/** @param {Api.Drain} plan */
function shown({ moves, stranded }) {
  const all = counted(moves.length + stranded.length, "consumer");
  if (!moves.length && !stranded.length)
    return h("div.card", blank("check", "Already empty", "Nothing is allocated on this host."));
  const targets = counted(new Set(moves.map(({ host }) => host.uuid)).size, "host");
  return h(
    "div.stack",
    stranded.length
      ? notice("bad", `${stranded.length} of ${all} would be stranded.`)
      : notice("good", `It can be emptied: ${all} would go to ${targets}.`),
    stranded.length > 0 &&
      card(
        "Stranded",
        abridged(stranded, (rows) => table(STRANDED, rows), PAGE),
      ),
    moves.length > 0 &&
      card(
        "Moves",
        abridged(moves, (rows) => table(MOVES, rows), PAGE),
      ),
  );
}
