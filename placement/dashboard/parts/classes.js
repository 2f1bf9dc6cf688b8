// The cloud's resource classes, the scarcest first.

import { href } from "../lib/address.js";
import { h, svg } from "../lib/dom.js";
import { amount, label, ordered, percent, share, usedOf } from "../lib/format.js";
import { breakable, meter, toneOf } from "./basics.js";
import { abridged, table } from "./lists.js";

const CARDS = 4;
/** @type {[title: string, key: keyof Api.ClassSums][]} */
const FACTS = [
  ["Free", "free"],
  ["Largest free", "largest_free"],
  ["Reserved", "reserved"],
];

/** Cards for the first few, and a table for the rest. @param {Api.CloudSums} capacity */
export function byClass({ resources, enabled }) {
  // What is free on a disabled host is offered to nobody.
  const offered = (/** @type {string} */ name) => {
    const { free = 0, largest_free = 0 } = (enabled?.resources ?? resources)[name] ?? {};
    return { ...resources[name], free, largest_free };
  };
  const left = (/** @type {string} */ name) => offered(name).free / (resources[name].capacity || 1);
  const names = ordered(Object.keys(resources)).sort((a, b) => left(a) - left(b));
  const rest = names.splice(CARDS);
  /** @type {import("./lists.js").Column<string>[]} */
  const columns = [
    { title: "Class", kind: "lead", cell: classLink },
    { title: "In use", kind: "gauge", cell: (name) => meter(name, resources[name]) },
  ];
  for (const [title, key] of FACTS) {
    columns.push({ title, kind: "figure", cell: (name) => amount(name, offered(name)[key]) });
  }
  return h(
    "div.stack",
    h(
      "div.classes",
      names.map((name) => classCard(name, offered(name), resources[name].free)),
    ),
    rest.length > 0 &&
      h(
        "div.card",
        abridged(rest, (rows) => table(columns, rows), CARDS),
      ),
  );
}

/** @param {string} name */
function classLink(name) {
  const address = href("hosts", { resource_class: name, sort: "-fullness" });
  return h("a.class-name", { href: address, title: name }, breakable(label(name)));
}

/** @param {string} name @param {Api.ClassSums} sums @param {number} freeAnywhere */
function classCard(name, sums, freeAnywhere) {
  const fraction = share(sums);
  const circle = { cx: 32, cy: 32, r: 28, pathLength: 100 };
  const arc = svg("circle", {
    ...circle,
    class: "arc",
    "stroke-dasharray": `${Math.min(1, fraction) * 100} 100`,
  });
  const ring = svg(
    "svg",
    { viewBox: "0 0 64 64", "aria-hidden": "true" },
    svg("circle", circle),
    arc,
  );
  const facts = FACTS.map(([title, key]) => /** @type {const} */ ([title, sums[key]]));
  if (sums.promised) facts.push(["Promised", sums.promised]);
  if (freeAnywhere > sums.free) facts.push(["Unusable", freeAnywhere - sums.free]);
  return h(
    "section.card.class",
    { "aria-label": label(name) },
    h(`div.ring.${toneOf(fraction)}`, ring, h("b", sums.capacity ? percent(fraction) : "–")),
    h("div", h("h2", classLink(name)), h("p.muted", usedOf(name, sums))),
    h(
      "dl",
      facts.map(([title, count]) => [h("dt", title), h("dd", amount(name, count))]),
    ),
  );
}
