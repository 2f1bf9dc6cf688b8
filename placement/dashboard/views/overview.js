// How full are we?

import { asked, href } from "../lib/address.js";
import { get } from "../lib/api.js";
import { fill, h, svg } from "../lib/dom.js";
import { amount, counted, label, number, ordered, percent, share, usedOf } from "../lib/format.js";
import { blank, card, heading, meter, shortLink, toneOf } from "../parts/basics.js";
import { findingList, noFindings } from "../parts/findings.js";
import { choiceField, filters } from "../parts/forms.js";
import { heatMap } from "../parts/heatmap.js";
import { abridged, meterColumns, table } from "../parts/lists.js";
import { region } from "../parts/region.js";
import { roomCard } from "../parts/room.js";

const FINDINGS_SHOWN = 2;
const CLASS_CARDS = 4;
/** @type {[title: string, key: keyof Api.ClassSums][]} */
const FACTS = [
  ["Free", "free"],
  ["Largest free", "largest_free"],
  ["Reserved", "reserved"],
];

export default function overview() {
  const summary = h("span", "How full the cloud is");
  /** @type {Promise<Api.Capacity>} One call serves two regions, which always load together. */
  let capacity;
  const classes = region(async () => {
    const { hosts, resources, aggregates } = await (capacity = get("/ext/capacity", {
      by: "aggregate",
    }));
    fill(
      summary,
      `${counted(hosts, "host")} · ${counted(Object.keys(aggregates).length, "aggregate")}`,
    );
    return byClass(resources);
  });
  const byAggregate = region(async () => aggregateTable(await capacity));
  const audit = card("Audit", region(findings), h("a", { href: href("audit") }, "Open the audit"));
  return [
    heading("Overview", summary),
    classes,
    h("div.columns.level", heatCard(), h("div.stack", roomCard(), audit)),
    card("By aggregate", byAggregate),
  ];
}

/** Cards for the first few, and a table for the rest. @param {Api.Sums["resources"]} resources */
function byClass(resources) {
  const names = ordered(Object.keys(resources));
  const rest = names.splice(CLASS_CARDS);
  /** @type {import("../parts/lists.js").Column<string>[]} */
  const columns = [
    { title: "Class", kind: "lead", cell: classLink },
    { title: "In use", kind: "gauge", cell: (name) => meter(name, resources[name]) },
  ];
  for (const [title, key] of FACTS) {
    columns.push({ title, kind: "figure", cell: (name) => amount(name, resources[name][key]) });
  }
  return h(
    "div.stack",
    h(
      "div.classes",
      names.map((name) => classCard(name, resources[name])),
    ),
    rest.length > 0 &&
      h(
        "div.card",
        abridged(rest, (rows) => table(columns, rows), CLASS_CARDS),
      ),
  );
}

/** @param {string} name */
function classLink(name) {
  const address = href("hosts", { resource_class: name, sort: "-fullness" });
  return h("a", { href: address, title: name }, label(name));
}

/** @param {string} name @param {Api.ClassSums} sums */
function classCard(name, sums) {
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
  return h(
    "section.card.class",
    { "aria-label": label(name) },
    h(`div.ring.${toneOf(fraction)}`, ring, h("b", sums.capacity ? percent(fraction) : "–")),
    h("div", h("h2", classLink(name)), h("p.muted", usedOf(name, sums))),
    h(
      "dl",
      FACTS.map(([title, key]) => [h("dt", title), h("dd", amount(name, sums[key]))]),
    ),
  );
}

function heatCard() {
  const tools = h("div");
  const map = region(async () => {
    /** @type {{ hosts: Api.Shares[] }} */
    const { hosts } = await get("/ext/fullness");
    if (!hosts.length) {
      fill(tools);
      return blank("hosts", "No hosts yet", [
        "Point Nova at this service, or declare some with ",
        h("code", "placement apply"),
        ".",
      ]);
    }
    const classes = ordered(hosts.flatMap((host) => Object.keys(host.resources)));
    const drawn = region(async () => heatMap(cells(hosts)));
    const fields = [
      choiceField("class", "Colour by", [["", "Fullest class"], ...classes.map(classChoice)]),
      choiceField("order", "Order", [
        ["", "Fullest first"],
        ["name", "By name"],
      ]),
    ];
    fill(tools, filters(fields, drawn));
    return drawn;
  });
  return card("Hosts by fullness", map, tools);
}

/** @param {string} name @returns {[string, string]} */
function classChoice(name) {
  return [name, label(name)];
}

/** @param {Api.Shares[]} hosts They come by name. */
function cells(hosts) {
  const { class: name, order } = asked("class", "order");
  const all = hosts.map((host) => ({ host, share: name ? host.resources[name] : host.fullness }));
  const measured = all.filter((cell) => typeof cell.share === "number");
  return order === "name" ? measured : measured.sort((a, b) => b.share - a.share);
}

async function findings() {
  /** @type {Api.Audit} */
  const { findings, total } = await get("/ext/audit", { limit: FINDINGS_SHOWN });
  if (!total) return noFindings();
  return [
    findingList(findings, { remedies: false }),
    h("footer.more", counted(total, "open finding")),
  ];
}

/** @param {Api.Capacity} capacity */
function aggregateTable({ aggregates }) {
  const fullest = (/** @type {Api.Sums} */ sums) =>
    Math.max(0, ...Object.values(sums.resources).map(share));
  const rows = Object.entries(aggregates).map(([uuid, sums]) => ({ uuid, ...sums }));
  if (!rows.length) return blank("empty", "No aggregates", "No provider is in an aggregate.");
  rows.sort((a, b) => b.hosts - a.hosts || fullest(b) - fullest(a));
  /** @typedef {import("../parts/lists.js").Column<(typeof rows)[0]>} Column */
  /** @type {Column[]} */
  const columns = [
    {
      title: "Aggregate",
      kind: "lead",
      cell: ({ uuid }) => shortLink(uuid, href("hosts", { member_of: uuid })),
    },
    { title: "Hosts", kind: "figure", cell: ({ hosts }) => number(hosts) },
  ];
  return abridged(rows, (shown) => table([...columns, ...meterColumns(shown)], shown));
}
