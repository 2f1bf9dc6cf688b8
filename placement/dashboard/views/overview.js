// How full are we? It keeps itself current while it is open.

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { followEvents } from "../lib/events.js";
import { counted, label, number, ordered, share } from "../lib/format.js";
import { lastSync } from "../parts/advice.js";
import { aggregateLink, blank, card, heading, link } from "../parts/basics.js";
import { byClass } from "../parts/classes.js";
import { findingList, noFindings } from "../parts/findings.js";
import { choiceField, filters } from "../parts/forms.js";
import { heatMap } from "../parts/heatmap.js";
import { abridged, meterColumns, table } from "../parts/lists.js";
import { region, reloadQuietly } from "../parts/region.js";
import { openRolls, rollProgress } from "../parts/rolls.js";
import { roomCard } from "../parts/room.js";

const FINDINGS_SHOWN = 2;
const PURPOSE = "How full the cloud is";
const UNGROUPED = "-";

export default function overview() {
  const summary = h("span", PURPOSE);
  const following = followEvents(reloadQuietly);
  const capacity = shared(() => following.then(() => get("/ext/capacity", { by: "aggregate" })));
  const classes = region(async () => {
    try {
      const found = await capacity();
      fill(summary, hostCounts(found));
      return byClass(found);
    } catch (error) {
      fill(summary, PURPOSE);
      throw error;
    }
  });
  // The first figures must not wait for the other calls, which one worker would take in turns.
  const afterwards = () => capacity().catch(() => undefined);
  const audit = region(() => afterwards().then(findings));
  return [
    heading("Overview", summary),
    classes,
    region(() => capacity().then(rolls, () => null)),
    h(
      "div.columns.level",
      heatCard(capacity),
      h(
        "div.stack",
        roomCard(afterwards),
        card("Audit", audit, link("a", { href: href("audit") }, "Open the audit")),
      ),
    ),
    card(
      "By aggregate",
      region(async () => aggregateTable(await capacity())),
    ),
  ];
}

/** @param {Api.CloudSums} capacity */
function hostCounts(capacity) {
  const { hosts, enabled, down, aggregates = {} } = capacity;
  const closed = { disabled: hosts - (enabled?.hosts ?? hosts) - down, down };
  const sync = lastSync(capacity);
  return [
    counted(hosts, "host"),
    Object.entries(closed).map(
      ([state, count]) =>
        count > 0 && [
          ", ",
          link("a", { href: href("hosts", { state }) }, `${number(count)} ${state}`),
        ],
    ),
    ` · ${counted(Object.keys(aggregates).length, "aggregate")}`,
    sync && [" · ", sync],
  ];
}

async function rolls() {
  const found = await openRolls();
  return found.length > 0 && card("Rolls", h("ul.items", found.map(rollProgress)));
}

/**
 * Regions that load at the same time share one call.
 * @param {() => Promise<Api.CloudSums>} call
 */
function shared(call) {
  /** @type {Promise<Api.CloudSums> | undefined} */
  let pending;
  return () => (pending ??= call().finally(() => (pending = undefined)));
}

/** @param {() => Promise<Api.CloudSums>} capacity */
function heatCard(capacity) {
  const tools = h("div");
  let offered = "";
  const map = region(async () => {
    const { aggregates = {}, resources } = await capacity();
    const kinds = [...new Set(Object.values(aggregates).flatMap(({ kind }) => kind ?? []))].sort();
    const usual = kinds.includes("zone") ? "zone" : UNGROUPED;
    const { group = usual } = asked("group");
    const { hosts } = await get("/ext/fullness", { by: group === UNGROUPED ? "" : group });
    if (!hosts.length) {
      return blank("hosts", "No hosts yet", [
        "Point Nova at this service, or declare some with ",
        h("code", "placement apply"),
        ".",
      ]);
    }
    const classes = ordered(Object.keys(resources));
    // A form that is in use must not be replaced by an update.
    if (offered !== (offered = String([classes, kinds]))) {
      /** @type {[string, string][]} */
      const groups = [
        [UNGROUPED, "nothing"],
        ...kinds.map((kind) => /** @type {[string, string]} */ ([kind, kind])),
      ];
      const fields = [
        kinds.length > 0 && choiceField("group", "Group by", groups, usual),
        choiceField("class", "Colour by", [["", "Fullest class"], ...classes.map(classChoice)]),
        choiceField("order", "Order", [
          ["", "Fullest first"],
          ["name", "By name"],
        ]),
      ];
      fill(tools, filters(fields, map));
    }
    return heatMap(cells(hosts), group === UNGROUPED ? undefined : group);
  });
  return card("Hosts by fullness", map, tools);
}

/** @param {string} name @returns {[string, string]} */
function classChoice(name) {
  return [name, label(name)];
}

/** @param {Api.HostShares[]} hosts They come by name. */
function cells(hosts) {
  const { class: name, order } = asked("class", "order");
  const all = hosts.map((host) => {
    const among = (/** @type {string[]} */ classes = []) =>
      classes.find((each) => !name || each === name);
    const share = name ? host.resources[name] : host.fullness;
    return { host, share, over: among(host.over_committed), withheld: among(host.withheld) };
  });
  const measured = all.filter((cell) => typeof cell.share === "number");
  if (order === "name") return measured;
  return measured.sort((a, b) => Number(!a.over) - Number(!b.over) || b.share - a.share);
}

async function findings() {
  const audit = await get("/ext/audit", { limit: FINDINGS_SHOWN });
  const { findings, total } = audit;
  if (!total) return noFindings(audit);
  return [
    findingList(findings, { remedies: false }),
    h("footer.more", counted(total, "open finding")),
  ];
}

/** @param {Api.CloudSums} capacity */
function aggregateTable({ aggregates = {} }) {
  const fullest = (/** @type {Api.Sums} */ sums) =>
    Math.max(0, ...Object.values(sums.resources).map(share));
  const rows = Object.entries(aggregates).map(([uuid, sums]) => ({ ...sums, uuid }));
  if (!rows.length) return blank("empty", "No aggregates", "No provider is in an aggregate.");
  rows.sort((a, b) => b.hosts - a.hosts || fullest(b) - fullest(a));
  /** @type {import("../parts/lists.js").Column<(typeof rows)[0]>[]} */
  const columns = [
    {
      title: "Aggregate",
      kind: "lead",
      cell: (row) => h("span.row", aggregateLink(row), h("small", row.kind)),
    },
    { title: "Hosts", kind: "figure", cell: ({ hosts }) => number(hosts) },
  ];
  return abridged(
    rows,
    (shown) => table([...columns, ...meterColumns(shown)], shown),
    undefined,
    "aggregates",
  );
}
