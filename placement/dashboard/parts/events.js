// History, as sentences.

import { href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { amount, contrasted, held, label, ordered } from "../lib/format.js";
import { ago, blank, consumerLink, hostLink, shortLink } from "./basics.js";
import { paged, table } from "./lists.js";

/** @type {import("./lists.js").Column<Api.Event>[]} */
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
      h(
        "a.id",
        { href: href("history", { request_id }), title: request_id },
        request_id.slice(0, 12),
      ),
  },
];

/** @param {Query} query @param {number} [limit] */
export function eventTable(query, limit) {
  return paged(
    {
      fetch: (page) => get("/ext/history", { ...query, ...page }),
      key: "events",
      show: (/** @type {Api.Event[]} */ events) => table(COLUMNS, events),
      empty: blank("history", "No changes", "None that match are on record."),
    },
    limit,
  );
}

/** @param {Api.Event} event @returns {Child} */
function change({ action, consumer, before, after }) {
  const [subject, verb] = action.split(".");
  if (subject === "allocations" && consumer) {
    const words = !before ? "took" : after ? `went from ${held([before])} to` : "freed";
    return [consumerLink(consumer), ` ${words} ${held([after ?? before])}`];
  }
  if (subject === "claims") {
    return [
      "Claim ",
      shortLink(after.claim, href("claims", { claim: after.claim })),
      ` ${verb === "renew" ? "renewed" : after.state}`,
    ];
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
  if (Array.isArray(after)) return setChange(subject, before, after);
  if (typeof (after ?? before) === "string") {
    return `Custom ${subject.replace("_", " ")} ${[before, after].filter(Boolean).join(" → ")} ${verb}d`;
  }
  return [`${action} `, h("code", JSON.stringify(after ?? before))];
}

/** @param {string} name @param {Api.Amounts | undefined} before @param {Api.Amounts | undefined} after */
function inventoryChange(name, before, after) {
  if (!after) return `${label(name)} removed`;
  if (!before) return `${label(name)} added, ${amount(name, after.total)}`;
  const edits = Object.keys(after)
    .filter((key) => before[key] !== after[key])
    .map((key) => {
      const values = [before[key], after[key]];
      return `${key} ${(key === "allocation_ratio" ? values : contrasted(name, ...values)).join(" → ")}`;
    });
  return `${label(name)} ${edits.join(", ")}`;
}

/** @param {string} plural @param {string[]} before @param {string[]} after */
function setChange(plural, before, after) {
  /** @param {string} verb @param {string[]} these @param {string[]} others */
  const said = (verb, these, others) => {
    const names = these.filter((name) => !others.includes(name));
    const rest = names.length > 3 ? ` and ${names.length - 3} more` : "";
    const noun = names.length === 1 ? plural.slice(0, -1) : plural;
    return (
      names.length > 0 &&
      h(
        "div",
        { title: names.join("\n") },
        `${verb} ${noun} ${names.slice(0, 3).join(", ")}${rest}`,
      )
    );
  };
  return [said("Gained", after, before), said("Lost", before, after)];
}
