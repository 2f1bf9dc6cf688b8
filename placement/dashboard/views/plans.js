// Plans of moves. The dashboard only shows them.

import { here, href } from "../lib/address.js";
import { send } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, percent } from "../lib/format.js";
import { parsedRequest } from "../lib/request.js";
import { blank, heading, hostLinks, notice } from "../parts/basics.js";
import { choiceField, textField } from "../parts/forms.js";
import { planView } from "../parts/plan.js";
import { region, reload } from "../parts/region.js";

/**
 * @typedef {object} Kind
 * @property {string} title
 * @property {string} purpose
 * @property {() => Child} fields
 * @property {(asked: Record<string, string>) => object | undefined} body Undefined if too little is given.
 * @property {(plan: Api.Plan) => Child} verdict
 */

/** @type {Record<string, Kind>} By route. */
const KINDS = {
  drain: {
    title: "Drain",
    purpose: "Move everything off some hosts",
    fields: selectionFields,
    body: (asked) => selection(asked) && { from: selection(asked) },
    verdict: drained,
  },
  make_room: {
    title: "Make room",
    purpose: "The fewest moves after which a request fits",
    fields: () => [
      textField("request", "Query or saved flavor", "resources=VCPU:32", { required: true }),
      textField("count", "How many", "1", { type: "number", min: 1 }),
      textField("evict_below", "End priorities below", "None", { type: "number" }),
    ],
    body: ({ request, count, evict_below }) =>
      request
        ? { ...parsedRequest(request), count: figure(count), evict_below: figure(evict_below) }
        : undefined,
    verdict: ({ moves, places = [], evictions = [], minimal }) =>
      notice(
        "good",
        moves.length + evictions.length
          ? `After ${effort(moves, evictions)}, it fits on `
          : "It fits already, on ",
        hostLinks(places.map(({ host }) => host)),
        !minimal && "A plan with fewer moves may exist.",
      ),
  },
  consolidate: {
    title: "Consolidate",
    purpose: "Empty as many hosts as possible",
    fields: selectionFields,
    body: (asked) => (asked.run && { among: selection(asked) }) || undefined,
    verdict: ({ moves, emptied = [] }) =>
      emptied.length
        ? notice(
            "good",
            `${effort(moves)} would empty ${counted(emptied.length, "host")}: `,
            hostLinks(emptied, 20),
          )
        : notice("info", "No host can be emptied."),
  },
  rebalance: {
    title: "Rebalance",
    purpose: "Mend over-commits, and lower the fullest hosts",
    fields: selectionFields,
    body: (asked) => (asked.run && { among: selection(asked) }) || undefined,
    verdict: ({ moves, before = 0, after = 0 }) =>
      moves.length
        ? notice(
            "good",
            `After ${effort(moves)}, the fullest host goes from ${percent(before)} to ${percent(after)}.`,
          )
        : notice("info", `No move is worth making. The fullest host is at ${percent(before)}.`),
  },
};

/** @param {string} [route] */
export default function plans(route = "") {
  if (!Object.hasOwn(KINDS, route)) route = "drain";
  const kind = KINDS[route];
  const plan = region(async () => {
    const asked = here().query;
    const body = kind.body(asked);
    if (!body) return blank("plans", kind.purpose, "Fill in the form, and press Plan.");
    const { strategy, max_moves, max_parallel, lossless } = asked;
    const options = {
      strategy,
      max_moves: figure(max_moves),
      max_parallel: figure(max_parallel),
      lossless: Boolean(lossless),
    };
    /** @type {Api.Plan} */
    const found = await send("POST", `/ext/${route}`, { ...body, ...options });
    return planView(found, kind.verdict(found));
  });
  const form = h(
    "form.filters",
    kind.fields(),
    choiceField("strategy", "Strategy", [
      ["", "Default"],
      ["spread", "Spread"],
      ["pack", "Pack"],
      ["least_waste", "Least waste"],
    ]),
    choiceField("lossless", "Losses", [
      ["", "Allow"],
      ["true", "Forbid"],
    ]),
    textField("max_parallel", "Moves at once", "Any", { type: "number", min: 1 }),
    textField("max_moves", "Moves in all", "Any", { type: "number", min: 0 }),
    h("button.button.primary", "Plan"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const values = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    const address = href(`plans/${route}`, { ...Object.fromEntries(values), run: 1 });
    if (address !== location.hash) history.pushState(null, "", address);
    reload(plan);
  });
  const tabs = Object.entries(KINDS).map(([path, { title }]) =>
    h("a.button", { href: href(`plans/${path}`), "aria-current": path === route && "page" }, title),
  );
  return [heading("Plans", `${kind.purpose}. Nothing is moved.`, tabs), h("div.card", form), plan];
}

function selectionFields() {
  return [
    textField("hosts", "Hosts", "cn1, r03-*", { value: here().query.hosts ?? here().query.host }),
    textField("member_of", "In aggregate", "rack3"),
    textField("traits", "With traits", "TRAIT,!OTHER"),
  ];
}

/** @param {Record<string, string>} asked */
function selection({ host, hosts, member_of, traits }) {
  const named = hosts?.split(/\s*,\s*/).filter(Boolean) ?? (host ? [host] : undefined);
  if (!named && !member_of && !traits) return undefined;
  return {
    hosts: named,
    member_of: member_of ? [member_of] : undefined,
    traits: traits ? [traits.toUpperCase().replace(/^IN:/, "in:")] : undefined,
  };
}

/** @param {string | undefined} text */
function figure(text) {
  return text ? Number(text) : undefined;
}

/** @param {Api.Move[]} moves @param {Api.Eviction[]} evictions */
function effort(moves, evictions = []) {
  const parts = [
    evictions.length && counted(evictions.length, "eviction"),
    moves.length && counted(moves.length, "move"),
  ];
  return parts.filter(Boolean).join(" and ");
}

/** @param {Api.Plan} plan */
function drained({ hosts = [], moves, stranded }) {
  const all = counted(moves.length + stranded.length, "consumer");
  const targets = counted(new Set(moves.map(({ host }) => host.uuid)).size, "host");
  let said = `${all} would go to ${targets}. That empties `;
  if (stranded.length) said = `${stranded.length} of ${all} would be stranded, in a drain of `;
  else if (!moves.length) said = "Nothing is allocated on ";
  return notice(stranded.length ? "bad" : "good", said, hostLinks(hosts, 20));
}
