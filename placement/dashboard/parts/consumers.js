import { href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { held } from "../lib/format.js";
import { ago, blank, consumerLink, hostLinks, link, shortLink } from "./basics.js";
import { paged, table } from "./lists.js";
import { releaseConsumerButton } from "./releases.js";

/** @type {import("./lists.js").Column<Api.RuledConsumer>[]} */
const COLUMNS = [
  {
    title: "Consumer",
    kind: "lead",
    cell: ({ uuid, name, claim, rules }) => [
      consumerLink(uuid, name ?? rules.labels.name),
      claim && h("small", "claim ", shortLink(claim, href("claims", { claim }))),
    ],
  },
  { title: "Project", cell: ({ project_id }) => projectLink(project_id) },
  { title: "Type", cell: ({ consumer_type }) => h("span.muted", consumer_type) },
  {
    title: "On",
    cell: ({ allocations }) => hostLinks(Object.values(allocations).map(({ root }) => root)),
  },
  { title: "Holds", kind: "wide", cell: ({ allocations }) => held(Object.values(allocations)) },
  { title: "Created", cell: ({ created_at }) => ago(created_at) },
  {
    title: "Action",
    kind: "action",
    cell: (consumer) => releaseConsumerButton(consumer, "small"),
  },
];

/** @param {string} project_id */
export function projectLink(project_id) {
  if (!project_id) return h("span.muted", "several");
  return link(
    "a.name.brief",
    { href: href("consumers", { project_id }), title: project_id },
    project_id,
  );
}

/** @param {Query} query @param {string} ifEmpty @param {number} [limit] */
export function consumerTable(query, ifEmpty, limit) {
  return paged(
    {
      fetch: (page) => get("/ext/consumers", { ...query, ...page }),
      key: "consumers",
      show: (/** @type {Api.RuledConsumer[]} */ consumers) => table(COLUMNS, consumers),
      empty: blank("consumers", "No consumers", ifEmpty),
    },
    limit,
  );
}
