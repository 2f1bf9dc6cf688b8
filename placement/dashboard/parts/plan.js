// A plan: what is left behind, its waves, its hosts before and after, and how to carry it out.

import { fill, h } from "../lib/dom.js";
import { counted, held, label, ordered, percent, share } from "../lib/format.js";
import { lastSync, upperBound } from "./advice.js";
import { ago, badge, button, card, consumerLink, hostLink, notice, toneOf } from "./basics.js";
import { icon } from "./icons.js";
import { abridged, table } from "./lists.js";

const ROWS = 10;
const WAVES = 5;
const FILE = "plan.json";
/** @type {Record<Api.PlannedMove["method"], [import("./basics.js").Tone, string]>} */
const METHODS = {
  live: ["plain", "It keeps running."],
  cold: ["warn", "It is stopped while it moves."],
  evacuate: ["bad", "It is rebuilt, since its host is down."],
};

/** @template Row @typedef {import("./lists.js").Column<Row>} Column */

/** @type {Column<Api.PlannedMove | Api.Stranded | Api.Eviction>[]} */
const RESIDENT = [
  {
    title: "Consumer",
    kind: "lead",
    // The member of a booking is no consumer yet, and has no page.
    cell: ({ consumer, name, promised }) =>
      promised ? h("span", { title: consumer }, "Promised room") : consumerLink(consumer, name),
  },
  { title: "Holds", kind: "wide", cell: ({ source }) => held(Object.values(source)) },
  { title: "From", cell: ({ source_host }) => hostLink(source_host) },
];

/** @param {Plan} plan @param {Child} verdict @param {string} command Without `--nova`. */
export function planView(plan, verdict, command) {
  const { moves, stranded, usage } = plan;
  const { evictions = [], hints = [] } = "places" in plan ? plan : {};
  const lossy = moves.filter((move) => losses(move, plan).length > 0).length;
  /** @type {Column<Api.Eviction>} */
  const priority = { title: "Priority", kind: "figure", cell: (each) => each.priority };
  return h(
    "div.stack",
    h("div.stack", { role: "status" }, verdict),
    upperBound(plan),
    hints.map(({ message }) => notice("warn", message)),
    plan.truncated && notice("warn", "The plan stopped at a limit. It is legal as far as it goes."),
    lossy > 0 && notice("warn", `${counted(lossy, "move")} would give something up: see Loses.`),
    handOver(plan, command),
    stranded.length > 0 && card("Stranded", strandedTable(stranded)),
    evictions.length > 0 && card("To be ended first", listed([...RESIDENT, priority], evictions)),
    moves.length > 0 && waves(plan),
    usage.length > 0 &&
      card(
        "Before and after",
        abridged(usage, (shown) => h("ul.items", shown.map(beforeAndAfter)), ROWS),
      ),
  );
}

/** @param {Api.Stranded[]} stranded */
export function strandedTable(stranded) {
  return listed([...RESIDENT, { title: "Why", kind: "wide", cell: (s) => s.reason }], stranded);
}

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows */
function listed(columns, rows) {
  return abridged(rows, (shown) => table(columns, shown), ROWS);
}

/** @param {Plan} plan @param {string} command */
function handOver(plan, command) {
  const when = h("span.muted", `Planned at ${plan.planned_at}, `, ago(plan.planned_at));
  const ways = [
    h("p", "With Nova. This plans anew, shows the plan and asks before it moves anything:"),
    commandLine(command.replace(/^placement \S+/, "$& --nova")),
    h("p", "With another scheduler. This starts the first wave of the downloaded plan:"),
    commandLine(`placement start-wave ${FILE} 1`),
  ];
  return card(
    plan.moves.length ? "Carry it out" : "This plan",
    h(
      "div.padded.stack.close",
      h("p.row.loose", when, lastSync(plan)),
      plan.moves.length > 0 && ways,
    ),
    button("Download", () => download(plan), "small"),
  );
}

/** @param {string} text */
function commandLine(text) {
  const copy = button(
    "Copy",
    () => navigator.clipboard.writeText(text).then(() => fill(copy, "Copied")),
    "small",
  );
  // Over plain HTTP a page has no clipboard. A click then still selects the whole command.
  return h("div.command", h("code", text), isSecureContext && copy);
}

/** As the command prints it with `--json`. @param {Plan} plan */
function download(plan) {
  const file = new Blob([JSON.stringify(plan, null, 2)], { type: "application/json" });
  const href = URL.createObjectURL(file);
  h("a", { href, download: FILE }).click();
  URL.revokeObjectURL(href);
}

/** @param {Api.PlannedMove} move @param {Plan} plan */
function losses({ loses }, { names }) {
  return [
    ...loses.traits,
    ...loses.aggregates.map((uuid) => `aggregate ${names[uuid] ?? uuid}`),
    ...loses.pools.map((uuid) => `pool ${names[uuid] ?? uuid}`),
    ...(loses.groups ?? []).map((name) => `its place in the soft group ${name}`),
    ...(loses.preferences ?? []),
  ];
}

/** @param {Api.PlannedMove} move */
function method({ method, unknown, promised }) {
  if (promised)
    return h(
      "span",
      { title: "Only promised room moves: nothing runs there." },
      badge("plain", "rebook"),
    );
  const [tone, title] = METHODS[method];
  return [
    h("span", { title }, badge(tone, method)),
    unknown.length > 0 && h("small", `if ${unknown.join(" and ")} allows`),
  ];
}

/** @param {Plan} plan */
function waves(plan) {
  /** @type {Column<Api.PlannedMove>[]} */
  const columns = [
    ...RESIDENT,
    { title: "To", cell: ({ host }) => hostLink(host) },
    { title: "Method", cell: method },
  ];
  if (plan.moves.some((move) => losses(move, plan).length > 0)) {
    columns.push({ title: "Loses", kind: "wide", cell: (move) => losses(move, plan).join(", ") });
  }
  /** @type {Api.PlannedMove[][]} */
  const all = [];
  for (const move of plan.moves) (all[move.wave - 1] ??= []).push(move);
  const wave = (/** @type {Api.PlannedMove[]} */ moves) =>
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

/** @param {Api.PlannedUsage} host */
function beforeAndAfter(host) {
  const meters = ordered(Object.keys(host.resources)).map((name) => {
    const { capacity, before, after } = host.resources[name];
    const [from, to] = [before, after].map((used) => share({ used, capacity }));
    return before !== after && changeMeter(label(name), from, to);
  });
  return h("li", h("div.change", hostLink(host), meters));
}

/** @param {Child} title @param {number} before The share in use. @param {number} after */
export function changeMeter(title, before, after) {
  return h(
    `div.meter.${toneOf(after)}`,
    h("span", title),
    h("b", h("span.muted", percent(before)), icon("arrow"), badge(toneOf(after), percent(after))),
    h("div.bar.plain.before", { "--share": Math.min(1, before) }),
    h("div.bar", { "--share": Math.min(1, after) }),
  );
}
