// A plan: what is left behind, its waves, and its hosts before and after.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, held, label, ordered, percent, share } from "../lib/format.js";
import { badge, card, consumerLink, hostLink, notice, toneOf } from "./basics.js";
import { icon } from "./icons.js";
import { abridged, table } from "./lists.js";
import { region } from "./region.js";

const ROWS = 10;
const WAVES = 5;

/** @template Row @typedef {import("./lists.js").Column<Row>} Column */

/** @type {Column<Api.Resident>[]} */
const RESIDENT = [
  { title: "Consumer", kind: "lead", cell: ({ consumer }) => consumerLink(consumer) },
  { title: "Holds", kind: "wide", cell: ({ source }) => held(Object.values(source)) },
  { title: "From", cell: ({ source_host }) => hostLink(source_host) },
];

/** @param {Api.Plan} plan @param {Child} verdict */
export function planView(plan, verdict) {
  const { moves, stranded, evictions = [] } = plan;
  const lossy = moves.filter((move) => losses(move, plan).length > 0).length;
  /** @type {Column<Api.Stranded>} */
  const why = { title: "Why", kind: "wide", cell: ({ reason }) => reason };
  /** @type {Column<Api.Eviction>} */
  const priority = { title: "Priority", kind: "figure", cell: (each) => each.priority };
  return h(
    "div.stack",
    h("div", { role: "status" }, verdict),
    plan.hints?.map(({ message }) => notice("warn", message)),
    plan.truncated && notice("warn", "The plan stopped at a limit. It is legal as far as it goes."),
    lossy > 0 &&
      notice("warn", `${counted(lossy, "move")} would lose a trait, an aggregate or a pool.`),
    stranded.length > 0 && card("Stranded", listed([...RESIDENT, why], stranded)),
    evictions.length > 0 && card("To be ended first", listed([...RESIDENT, priority], evictions)),
    moves.length > 0 && waves(plan),
    moves.length + evictions.length > 0 && card("Before and after", beforeAndAfter(plan)),
  );
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
function listed(columns, rows) {
  return abridged(rows, (shown) => table(columns, shown), ROWS);
}

/** @param {Api.Move} move @param {Api.Plan} plan */
function losses({ loses }, { names }) {
  return [
    ...loses.traits,
    ...loses.aggregates.map((uuid) => `aggregate ${names[uuid] ?? uuid}`),
    ...loses.pools.map((uuid) => `pool ${names[uuid] ?? uuid}`),
  ];
}

/** @param {Api.Plan} plan */
function waves(plan) {
  /** @type {Column<Api.Move>[]} */
  const columns = [...RESIDENT, { title: "To", cell: ({ host }) => hostLink(host) }];
  if (plan.moves.some((move) => losses(move, plan).length > 0)) {
    columns.push({ title: "Loses", kind: "wide", cell: (move) => losses(move, plan).join(", ") });
  }
  /** @type {Api.Move[][]} */
  const all = [];
  for (const move of plan.moves) (all[move.wave - 1] ??= []).push(move);
  const wave = (/** @type {Api.Move[]} */ moves) =>
    h(
      "li",
      card(
        `Wave ${moves[0].wave}`,
        listed(columns, moves),
        h("small", `${counted(moves.length, "move")} at once`),
      ),
    );
  return abridged(all, (shown) => h("ol.waves", shown.map(wave)), WAVES);
}

/** @param {Api.Plan} plan */
function beforeAndAfter({ moves, evictions = [] }) {
  /** @type {Map<string, Api.Amounts>} By provider. */
  const changes = new Map();
  /** @param {Api.Allocations} allocations @param {number} sign */
  function add(allocations, sign) {
    for (const [uuid, { resources }] of Object.entries(allocations)) {
      const change = changes.get(uuid) ?? {};
      for (const [name, count] of Object.entries(resources)) {
        change[name] = (change[name] ?? 0) + sign * count;
      }
      changes.set(uuid, change);
    }
  }
  for (const { source } of [...moves, ...evictions]) add(source, -1);
  for (const { allocations } of moves) add(allocations, 1);
  const hosts = new Set([
    ...[...evictions, ...moves].map(({ source_host }) => source_host.uuid),
    ...moves.map(({ host }) => host.uuid),
  ]);
  /** @type {Map<string, Promise<Api.Host>>} Each is fetched once, when it is first shown. */
  const fetched = new Map();
  const row = (/** @type {string} */ uuid) =>
    h(
      "li",
      region(async () => {
        const host = await (fetched.get(uuid) ?? get(`/ext/hosts/${uuid}`));
        fetched.set(uuid, Promise.resolve(host));
        return h("div.change", hostLink(host), classChanges(host, changes));
      }),
    );
  return abridged([...hosts], (shown) => h("ul.items", shown.map(row)), ROWS);
}

/** @param {Api.Host} host @param {Map<string, Api.Amounts>} changes */
function classChanges({ resources, providers }, changes) {
  return ordered(Object.keys(resources)).map((name) => {
    const { used, capacity } = resources[name];
    const change = providers.reduce((sum, { uuid }) => sum + (changes.get(uuid)?.[name] ?? 0), 0);
    const [before, after] = [used, used + change].map((count) => share({ used: count, capacity }));
    return (
      change !== 0 &&
      h(
        `div.meter.${toneOf(after)}`,
        h("span", label(name)),
        h(
          "b",
          h("span.muted", percent(before)),
          icon("arrow"),
          badge(toneOf(after), percent(after)),
        ),
        h("div.bar.plain.before", { "--share": Math.min(1, before) }),
        h("div.bar", { "--share": Math.min(1, after) }),
      )
    );
  });
}
