// What does this consumer hold, and what does it need?

import { href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { exactAmount, label, ordered } from "../lib/format.js";
import { learnNames, wholeId, withNames } from "../lib/names.js";
import { may } from "../lib/access.js";
import { ago, badge, blank, card, heading, hostLink, link, shortLink } from "../parts/basics.js";
import { projectLink } from "../parts/consumers.js";
import { eventTable } from "../parts/events.js";
import { table } from "../parts/lists.js";
import { region } from "../parts/region.js";
import { releaseConsumerButton } from "../parts/releases.js";

const SOURCES = { claim: "its claim", search: "its scheduler's search", given: "an operator" };

/** @param {string} id */
export default function consumer(id) {
  const uuid = wholeId(id);
  const present = region(async () => {
    const [{ consumers }] = await Promise.all([
      get("/ext/consumers", { consumer: uuid }),
      learnNames(),
    ]);
    if (consumers.length) return described(consumers[0]);
    const nothing = blank("consumers", "It holds nothing", "It has ended, or has not begun.");
    return h("div.stack", heading("Consumer", h("span.id", uuid)), h("div.card", nothing));
  });
  return [
    present,
    may("GET /ext/history") &&
      card(
        "History",
        region(() => eventTable({ consumer: uuid })),
      ),
  ];
}

/** @param {Api.RuledConsumer} found */
function described(found) {
  const { uuid, rules, claim } = found;
  const facts = h(
    "div.row",
    h("span.id", uuid),
    badge("plain", found.consumer_type),
    rules.pinned && badge("warn", "pinned"),
  );
  const owner = terms([
    ["Project", projectLink(found.project_id)],
    ["User", h("span.name", found.user_id)],
    ["Created", ago(found.created_at)],
    ["Claim", claim && shortLink(claim, href("claims", { claim }))],
  ]);
  return h(
    "div.stack",
    heading(found.name ?? rules.labels.name ?? "Consumer", facts, releaseConsumerButton(found)),
    h(
      "div.columns",
      h("div.stack", card("Holds", holdings(found)), card("Rules", needs(rules))),
      card("Owner", owner),
    ),
  );
}

/** @param {Api.ListedConsumer} found */
function holdings({ allocations }) {
  const rows = Object.values(allocations).flatMap(({ name, root, resources }) =>
    ordered(Object.keys(resources)).map((kind) => ({ name, root, kind, count: resources[kind] })),
  );
  return table(
    [
      { title: "Class", kind: "lead", cell: ({ kind }) => h("span.name", label(kind)) },
      { title: "Amount", kind: "figure", cell: ({ kind, count }) => exactAmount(kind, count) },
      { title: "Provider", cell: ({ name }) => h("span.name", name) },
      { title: "Host", cell: ({ root }) => hostLink(root) },
    ],
    rows,
  );
}

/** @param {Api.RuledConsumer["rules"]} rules */
function needs({ query, source, group, pinned, priority, labels }) {
  if (!source)
    return h("p.padded.muted", "None are known. A move keeps it on providers like these.");
  const explain = link(
    "a",
    { href: href("explain", { request: query, of: "consumer" }) },
    "Where else does it fit?",
  );
  return terms([
    [
      "Query",
      query && [h("code", withNames(query)), h("p.muted", `From ${SOURCES[source]}. `, explain)],
    ],
    ["Group", group && `${affinity(group.affinity)}, in the group ${group.name}`],
    ["Pinned", pinned ? "Yes: no plan moves it" : "No"],
    ["Priority", String(priority)],
    [
      "Labels",
      Object.entries(labels)
        .map(([name, text]) => `${name}=${text}`)
        .join(", "),
    ],
  ]);
}

/** @param {Api.GroupFields["affinity"]} given */
function affinity(given) {
  if (typeof given === "string") return given;
  const [[kind, among]] = Object.entries(given);
  return `${kind} (${withNames([among].flat().join(", "))})`;
}

/** @param {[title: string, value: Child][]} all */
function terms(all) {
  return h(
    "dl.terms.padded",
    all.map(([title, value]) => (value ? [h("dt", title), h("dd", value)] : null)),
  );
}
