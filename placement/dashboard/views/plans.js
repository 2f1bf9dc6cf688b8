// Plans of moves. The dashboard only shows them.

import { here, href, remember } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import * as typed from "../lib/request.js";
import { blank, heading, notice } from "../parts/basics.js";
import { areaField, choiceField, question, textField } from "../parts/forms.js";
import { planView } from "../parts/plan.js";
import { region } from "../parts/region.js";
import { besideSurvival, consolidated, drained, rebalanced, roomMade } from "../parts/verdicts.js";
import whatIf from "./what-if.js";

/** @typedef {Record<string, string>} Asked The form's values, from the address. */

/**
 * @typedef {object} Kind
 * @property {string} title
 * @property {string} purpose
 * @property {() => Child} fields
 * @property {(asked: Asked) => unknown} isComplete
 * @property {(asked: Asked) => Promise<[Plan, Child]>} plan With its verdict.
 * @property {(asked: Asked) => string[]} words Its own on the command line.
 */

/** @type {Record<string, Kind>} By route. */
const KINDS = {
  drain: {
    title: "Drain",
    purpose: "Move everything off some hosts",
    fields: selectionFields,
    isComplete: selection,
    async plan(asked) {
      const plan = await post("/ext/drain", { from: selection(asked), ...options(asked) });
      return [plan, [drained(plan), besideSurvival(plan, asked)]];
    },
    words: selectionWords,
  },
  make_room: {
    title: "Make room",
    purpose: "The fewest moves after which a request fits",
    fields: () => [
      areaField("request", "Query or flavor", "resources=VCPU:32,MEMORY_MB:200GiB", 2),
      textField("on", "On host", "Any"),
      textField("member_of", "In aggregate", "Any"),
      textField("count", "How many", "1", { type: "number", min: 1 }),
      textField("evict_below", "End priorities below", "None", { type: "number" }),
    ],
    isComplete: ({ request }) => request,
    async plan(asked) {
      const plan = await post("/ext/make_room", {
        ...typed.parsedRequest(asked.request),
        plus: typed.inAggregate(asked.member_of),
        among: asked.on ? { hosts: typed.commaList(asked.on) } : undefined,
        count: typed.figure(asked.count),
        evict_below: typed.figure(asked.evict_below),
        ...options(asked),
      });
      return [plan, roomMade(plan)];
    },
    words: ({ request, on, member_of, count, evict_below }) => [
      ...typed.requestOptions(request),
      ...typed.commandOptions({ on: typed.commaList(on), in: member_of, count }),
      ...typed.commandOptions({ "evict-below": evict_below }),
    ],
  },
  consolidate: {
    title: "Consolidate",
    purpose: "Empty as many hosts as possible",
    fields: () => [selectionFields(), textField("survive", "Survive the loss of", "host")],
    isComplete: ({ run }) => run,
    async plan(asked) {
      const body = { among: selection(asked), survive: asked.survive, ...options(asked) };
      const plan = await post("/ext/consolidate", body);
      return [plan, consolidated(plan)];
    },
    words: (asked) => [
      ...typed.commandOptions({ survive: asked.survive }),
      ...selectionWords(asked),
    ],
  },
  rebalance: {
    title: "Rebalance",
    purpose: "Mend over-commits and broken rules, and lower the fullest hosts",
    fields: () => [
      selectionFields(),
      choiceField("mend_only", "Goal", [
        ["", "Even out too"],
        ["true", "Only mend"],
      ]),
    ],
    isComplete: ({ run }) => run,
    async plan(asked) {
      const body = { among: selection(asked), mend_only: Boolean(asked.mend_only) };
      const plan = await post("/ext/rebalance", { ...body, ...options(asked) });
      return [plan, rebalanced(plan)];
    },
    words: (asked) => [
      ...typed.commandOptions({ "mend-only": Boolean(asked.mend_only) }),
      ...selectionWords(asked),
    ],
  },
};

/** @param {string} [route] */
export default function plans(route = "") {
  if (!Object.hasOwn(KINDS, route) && route !== "what_if") route = "drain";
  const tabs = Object.entries({ ...KINDS, what_if: { title: "What if" } }).map(
    ([path, { title }]) =>
      h(
        "a.button",
        { href: href(`plans/${path}`), "aria-current": path === route && "page" },
        title,
      ),
  );
  if (route === "what_if") return whatIf(tabs);
  const kind = KINDS[route];
  const answer = region(async () => {
    const [asked, address] = [here().query, location.hash];
    if (!kind.isComplete(asked))
      return blank("plans", kind.purpose, "Fill in the form, and press Plan.");
    const [plan, verdict] = await kind.plan(asked);
    // An address holds the question, so whoever opens it later must learn that the answer is new.
    if (!asked.planned && address === location.hash) remember({ planned: plan.planned_at });
    const anew =
      asked.planned &&
      notice("info", `This is a new plan, and may differ from the one of ${asked.planned}.`);
    const words = [
      "placement",
      route.replace("_", "-"),
      ...optionWords(asked),
      ...kind.words(asked),
    ];
    return planView(plan, [anew, verdict], words.join(" "));
  });
  const form = question([kind.fields(), optionFields()], "Plan", answer);
  return [heading("Plans", `${kind.purpose}. Nothing is moved.`, tabs), form, answer];
}

function optionFields() {
  return [
    textField("to", "Only to hosts", "Any"),
    choiceField("strategy", "Strategy", [
      ["", "Default"],
      ["spread", "Spread"],
      ["pack", "Pack"],
      ["least_waste", "Least waste"],
    ]),
    choiceField("lossless", "Losses", [
      ["", "Default"],
      ["false", "Allow"],
      ["true", "Forbid"],
    ]),
    choiceField("allow", "Restarts", [
      ["", "None"],
      ["downtime", "Allow downtime"],
      ["evacuate", "Evacuate down hosts"],
      ["downtime,evacuate", "Both"],
    ]),
    textField("max_parallel", "Moves at once", "Any", { type: "number", min: 1 }),
    textField("max_moves", "Moves in all", "Any", { type: "number", min: 0 }),
  ];
}

/** @param {Asked} asked */
function options({ to, strategy, lossless, allow, max_moves, max_parallel }) {
  return {
    to: to ? { hosts: typed.commaList(to) } : undefined,
    strategy,
    lossless: lossless ? lossless === "true" : undefined,
    allow: typed.commaList(allow),
    max_moves: typed.figure(max_moves),
    max_parallel: typed.figure(max_parallel),
  };
}

/** @param {Asked} asked */
function optionWords({ to, strategy, lossless, allow = "", max_moves, max_parallel }) {
  return typed.commandOptions({
    to: typed.commaList(to),
    strategy,
    lossless: lossless === "true",
    "no-lossless": lossless === "false",
    "allow-downtime": allow.includes("downtime"),
    evacuate: allow.includes("evacuate"),
    "max-moves": max_moves,
    "max-parallel": max_parallel,
  });
}

function selectionFields() {
  return [
    textField("hosts", "Hosts", "cn1, r03-*", { value: here().query.hosts ?? here().query.host }),
    textField("member_of", "In aggregate", "rack3, rack4"),
    textField("traits", "With traits", "TRAIT,!OTHER"),
  ];
}

/** @param {Asked} asked */
function selection({ host, hosts, member_of, traits }) {
  const named = typed.commaList(hosts) ?? (host ? [host] : undefined);
  if (!named && !member_of && !traits) return undefined;
  return {
    hosts: named,
    member_of: member_of ? [member_of] : undefined,
    traits: traits ? [typed.traitCondition(traits)] : undefined,
  };
}

/** @param {Asked} asked */
function selectionWords(asked) {
  const { hosts = [] } = selection(asked) ?? {};
  return [
    ...typed.commandOptions({ in: asked.member_of, trait: asked.traits }),
    ...(hosts.some((name) => name.startsWith("-")) ? ["--"] : []),
    ...hosts.map(typed.shellWord),
  ];
}
