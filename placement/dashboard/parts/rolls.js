// Hosts that are out of service, and the rolls that take them through maintenance.

import { may } from "../lib/access.js";
import { every, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { ago, badge, hostLink } from "./basics.js";
import { abridged, table } from "./lists.js";
import { region } from "./region.js";

/** @type {Record<Api.RollHostReply["state"], string>} */
const STEPS = {
  pending: "waiting for its turn",
  emptying: "being emptied",
  running: "its program is running",
  failed: "its program failed",
  returning: "waiting for its heartbeat",
  done: "done",
  passed_over: "passed over",
};

/** Those that need watching, and none if the token may not see them. */
export async function openRolls() {
  const pages = may("GET /ext/rolls") ? await every("/ext/rolls") : [];
  return pages
    .flatMap(({ rolls }) => rolls)
    .filter(({ state, counts }) => state !== "finished" || counts.passed_over > 0);
}

/** Nothing for a host that takes work. @param {Api.Host} host @param {Api.RollSummary[]} rolls */
export function stateBadges({ uuid, state }, rolls) {
  return [
    state !== "enabled" && badge(state === "down" ? "bad" : "warn", state),
    rolls.map(({ name, out }) => {
      const step = out.find((each) => each.uuid === uuid)?.state;
      return step && badge(step === "failed" ? "bad" : "info", `roll ${name}: ${STEPS[step]}`);
    }),
  ];
}

/** @param {Api.RollSummary} roll */
export function rollProgress({ name, state, reason, counts, out, run_by, updated_at }) {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const { done = 0, passed_over = 0 } = counts;
  const hosts = h("div");
  const ontoggle = () =>
    hosts.firstChild ||
    fill(
      hosts,
      region(() => everyHost(name)),
    );
  return h(
    "li",
    h(
      "div.row",
      h("strong.name", name),
      badge(state === "stopped" ? "bad" : state === "running" ? "info" : "warn", state),
      h("small", `${run_by}, `, ago(updated_at)),
    ),
    h(
      "div.meter.info",
      h("span", `${number(done)} of ${counted(all, "host")} done`),
      h("b", passed_over > 0 && `${number(passed_over)} passed over`),
      h("div.bar", { "--share": done / (all || 1) }),
    ),
    reason && h("p", reason),
    out.map((host) => h("p", hostLink(host), `: ${STEPS[host.state]}`)),
    h("details", { id: `roll-${name}`, ontoggle }, h("summary", "Every host"), hosts),
  );
}

/** @param {string} name */
async function everyHost(name) {
  const { hosts } = await get(`/ext/rolls/${encodeURIComponent(name)}`);
  /** @type {import("./lists.js").Column<Api.RollHostReply>[]} */
  const columns = [
    { title: "Host", kind: "lead", cell: hostLink },
    { title: "Step", cell: ({ state }) => STEPS[state] },
    { title: "Moves", kind: "figure", cell: ({ moves }) => number(moves) },
    { title: "Why", kind: "wide", cell: ({ reason }) => reason },
  ];
  return abridged(hosts, (rows) => table(columns, rows));
}
