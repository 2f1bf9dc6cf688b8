// History, as sentences.

import { href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { amount, contrasted, held, label, ordered } from "../lib/format.js";
import { learnNames, shortId, withNames } from "../lib/names.js";
import { ago, blank, consumerLink, firstFew, hostLink, shortLink } from "./basics.js";
import { paged, table } from "./lists.js";

const NAMED = {
  aggregate_name: "Aggregate name",
  flavor: "Flavor",
  quota: "Quota of",
  token: "Token",
};

/** @type {import("./lists.js").Column<Api.HistoryEvent>[]} */
const COLUMNS = [
  { title: "When", cell: ({ time }) => ago(time) },
  {
    title: "Provider",
    cell: ({ provider }) =>
      provider && hostLink({ uuid: provider.uuid, name: provider.name ?? provider.uuid }),
  },
  { title: "Change", kind: "wide", cell: (event) => h("span", change(event)) },
  {
    title: "By",
    cell: ({ user_id }) => user_id && h("span.name.brief", { title: user_id }, user_id),
  },
  {
    title: "Request",
    cell: ({ request_id }) =>
      request_id &&
      h("a.id", { href: href("history", { request_id }), title: request_id }, shortId(request_id)),
  },
];

/** @param {Query} query @param {number} [limit] */
export function eventTable(query, limit, ifEmpty = "Nothing is on record.") {
  return paged(
    {
      async fetch(page) {
        const reply = await get("/ext/history", { ...query, ...page });
        if (reply.events.some(({ action }) => action.startsWith("aggregates"))) await learnNames();
        return reply;
      },
      key: "events",
      show: (/** @type {Api.HistoryEvent[]} */ events) => table(COLUMNS, events),
      empty: blank("history", "No changes", ifEmpty),
    },
    limit,
  );
}

/** @param {Api.HistoryEvent} event @returns {Child} */
function change({ action, consumer, before, after }) {
  const [subject, verb] = action.split(".");
  if (subject === "allocations" && consumer)
    return [consumerLink(consumer), " ", allocationChange(before, after)];
  if (subject === "rules" && consumer)
    return [consumerLink(consumer), ` got new rules: ${edits(before, after)}`];
  if (Object.hasOwn(NAMED, subject)) {
    const { name, project_id, uuid } = after ?? before;
    const said = `${NAMED[/** @type {keyof NAMED} */ (subject)]} ${name ?? project_id ?? uuid} ${verb}d`;
    return before && after ? `${said}: ${edits(before, after)}` : said;
  }
  if (subject === "claims") {
    return [
      "Claim ",
      shortLink(after.claim, href("claims", { claim: after.claim })),
      ` ${after.members ? `${verb}ed in part` : verb === "renew" ? "renewed" : after.state}`,
    ];
  }
  if (subject === "roll") {
    const { name, host, state, reason } = after ?? before;
    const news =
      verb === "update" ? state?.replace("_", " ") : verb === "start" ? "started" : "deleted";
    return `Roll ${name}: ${[host, news].filter(Boolean).join(" ")}${reason ? `. ${reason}` : ""}`;
  }
  if (subject === "facts") {
    const counts = Object.entries(after ?? {}).map(([kind, count]) => `${kind} (${count})`);
    return counts.length
      ? `Facts from Nova changed: ${counts.join(", ")}`
      : "Facts from Nova forgotten";
  }
  if (subject === "inventories") {
    return ordered(Object.keys({ ...before, ...after }))
      .map((name) => inventoryChange(name, before[name], after[name]))
      .join("; ");
  }
  if (subject === "provider") {
    if (verb !== "update") return after ? "Created" : "Deleted";
    return before.name === after.name
      ? "Given another parent"
      : `Renamed from ${before.name} to ${after.name}`;
  }
  if (Array.isArray(after)) return setChange(subject, before.map(withNames), after.map(withNames));
  if (typeof (after ?? before) === "string") {
    return `Custom ${subject.replace("_", " ")} ${[before, after].filter(Boolean).join(" → ")} ${verb}d`;
  }
  return [`${action} `, h("code", JSON.stringify(after ?? before))];
}

/** @param {any} before @param {any} after */
function allocationChange(before, after) {
  if (!before || !after) return `${after ? "took" : "freed"} ${held([after ?? before])}`;
  const resized = ordered(Object.keys({ ...before.resources, ...after.resources }))
    .map(
      (name) =>
        /** @type {const} */ ([name, before.resources[name] ?? 0, after.resources[name] ?? 0]),
    )
    .filter(([, from, to]) => from !== to)
    .map(([name, from, to]) => `${label(name)} ${contrasted(name, from, to).join(" → ")}`);
  const owner = edits({ ...before, resources: null }, { ...after, resources: null });
  return `changed ${[...resized, owner].filter(Boolean).join(", ")}`;
}

/** The fields that differ. @param {any} before @param {any} after */
function edits(before, after) {
  const shown = (/** @type {unknown} */ value) =>
    value === null || value === undefined
      ? "none"
      : typeof value === "object"
        ? JSON.stringify(value)
        : String(value);
  return Object.keys({ ...before, ...after })
    .map((key) => [
      key.replace(/_id$/, "").replace("_", " "),
      shown(before?.[key]),
      shown(after?.[key]),
    ])
    .filter(([, from, to]) => from !== to)
    .map(([key, from, to]) => `${key} ${from} → ${to}`)
    .join(", ");
}

/** @param {string} name @param {Amounts | undefined} before @param {Amounts | undefined} after */
function inventoryChange(name, before, after) {
  if (!after) return `${label(name)} removed`;
  if (!before) return `${label(name)} added, ${amount(name, after.total)}`;
  const fields = Object.keys(after)
    .filter((key) => before[key] !== after[key])
    .map((key) => {
      const values = [before[key], after[key]];
      return `${key} ${(key === "allocation_ratio" ? values : contrasted(name, ...values)).join(" → ")}`;
    });
  return `${label(name)} ${fields.join(", ")}`;
}

/** @param {string} plural @param {string[]} before @param {string[]} after */
function setChange(plural, before, after) {
  /** @param {string} verb @param {string[]} these @param {string[]} others */
  const said = (verb, these, others) => {
    const names = these.filter((name) => !others.includes(name));
    const noun = names.length === 1 ? plural.slice(0, -1) : plural;
    const shown = firstFew(names, (name) => h("span", name));
    return names.length > 0 && h("div.row", `${verb} ${noun} `, shown);
  };
  return [said("Gained", after, before), said("Lost", before, after)];
}
