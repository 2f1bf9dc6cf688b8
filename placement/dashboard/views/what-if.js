// The cloud as it would be after some changes, beside the cloud as it is.

import { here, href } from "../lib/address.js";
import { post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { amount, counted, label, number, ordered, share } from "../lib/format.js";
import { commaList, inAggregate, parsedRequest } from "../lib/request.js";
import { headroomCount, lastSync, survivalOutcome, upperBound } from "../parts/advice.js";
import { blank, card, firstFew, heading, notice } from "../parts/basics.js";
import { areaField, question, textField } from "../parts/forms.js";
import { abridged, table } from "../parts/lists.js";
import { changeMeter, strandedTable } from "../parts/plan.js";
import { region } from "../parts/region.js";

/** @typedef {Api.Post["/ext/what_if"]} Answer */

const MOST_COPIES = 10_000;
const HOSTS_NAMED = 10;
const SHOWN_KEYS = ["count", "stranded", "exact", "upper_bound"];
const PURPOSE = "The cloud after some changes, beside today's";

/** @param {Child} tabs */
export default function whatIf(tabs) {
  const answer = region(answered);
  const count = { type: "number", min: 1, max: MOST_COPIES };
  const file = areaField(
    "document",
    "Or a file, in place of the fields above",
    'providers:\n  - {names: "new[1-8]", like: cn07}',
    3,
    ["What ", h("code", "placement what-if"), " reads, in YAML or JSON."],
    false,
  );
  const fields = [
    textField("remove", "Remove hosts", "cn1, r03-*"),
    textField("like", "Add hosts like", "cn07"),
    textField("copies", "How many hosts", "1", count),
    h("div.break"),
    textField("request", "Add work", "A saved flavor, or a query"),
    textField("count", "How many of it", "1", count),
    textField("member_of", "In aggregate", "Any"),
    file,
    textField("by", "Headroom by", "zone or rack"),
    textField("each", "Survive the loss of each", "host"),
  ];
  return [
    heading("Plans", `${PURPOSE}. Nothing is written.`, tabs),
    question(fields, "Compare", answer),
    answer,
  ];
}

/** @param {Record<string, string>} asked */
function changes({ remove, like, copies = "1", request, count = "1", member_of }) {
  // A selection takes patterns and refuses a mistyped name, which `name` would take as gone already.
  const removed = remove ? [{ select: { hosts: commaList(remove) }, absent: true }] : [];
  const added = like ? [{ names: `what-if-[1-${copies}]`, like }] : [];
  const work = request && { ...parsedRequest(request), plus: inAggregate(member_of) };
  if (!remove && !like && !work) return undefined;
  return {
    providers: [...removed, ...added],
    add: work ? [{ ...work, count: Number(count) }] : [],
  };
}

async function answered() {
  const { document, by, each, ...form } = here().query;
  const body = changes(form);
  if (body && document) return notice("bad", "Fill in the form or paste a file, but not both.");
  if (!body && !document) return blank("plans", PURPOSE, "Say what changes, and press Compare.");
  const answer = await post("/ext/what_if", { ...(body ?? { document }), by, each });
  return h(
    "div.stack",
    h("div.stack", { role: "status" }, verdict(answer), changedHosts(answer)),
    upperBound(answer),
    answer.truncated && notice("warn", "It stopped at a limit, so more may be possible."),
    [...answer.warnings, ...answer.hints].map(({ message }) => notice("warn", message)),
    card("Capacity", capacity(answer), lastSync(answer)),
    h("div.columns.even", card("Headroom", headroom(answer)), card("Survival", survival(answer))),
    answer.stranded.length > 0 &&
      card(
        "Stranded",
        strandedTable(answer.stranded),
        answer.stranded_total > answer.stranded.length &&
          `The first ${number(answer.stranded.length)}. A drain of these hosts lists all.`,
      ),
  );
}

/** @param {Answer} answer */
function changedHosts({ hosts, pools }) {
  const lines = Object.entries({ host: hosts, pool: pools }).flatMap(([kind, changes]) =>
    Object.entries(changes)
      .filter(([, some]) => some.length)
      .map(([verb, some]) =>
        h(
          "div.row",
          `${counted(some.length, kind)} ${verb}: `,
          firstFew(some, ({ name }) => h("span", name), HOSTS_NAMED),
        ),
      ),
  );
  return lines.length ? lines : h("p", "No host changes.");
}

/** @param {Answer} answer */
function verdict({ before, after, moves, stranded_total, unplaced, upper_bound }) {
  const [from, to] = [before, after].map(({ capacity }) => capacity.hosts);
  const said = `${counted(to, "host")}, from ${number(from)} today, after ${counted(moves, "move")}.`;
  if (!stranded_total && !unplaced.length)
    return notice(upper_bound ? "info" : "good", h("strong", "Everything has a place. "), said);
  return notice(
    "bad",
    h("strong", "Not everything has a place. "),
    stranded_total > 0 && `${number(stranded_total)} would be stranded. `,
    unplaced.map(({ flavor, count }) => `${number(count)} of ${flavor} would not fit. `),
    said,
  );
}

/** @param {Answer} answer */
function capacity({ before, after }) {
  const [now, then] = [before, after].map((side) => side.capacity);
  const none = { used: 0, capacity: 0, free: 0 };
  /** @param {Api.CloudSums} sums @param {string} name */
  const free = (sums, name) => amount(name, (sums.enabled ?? sums).resources[name]?.free ?? 0);
  /** @param {string} name */
  const inUse = (name) =>
    changeMeter(null, share(now.resources[name] ?? none), share(then.resources[name] ?? none));
  return table(
    [
      { title: "Class", kind: "lead", cell: (name) => h("span.name", label(name)) },
      { title: "Free today", kind: "figure", cell: (name) => free(now, name) },
      { title: "Free after", kind: "figure", cell: (name) => h("b", free(then, name)) },
      { title: "In use", kind: "gauge", cell: inUse },
    ],
    ordered(Object.keys({ ...now.resources, ...then.resources })),
  );
}

/**
 * Today's rows beside those of after. Those that differ come first.
 * @template Row
 * @param {string} title
 * @param {Row[][]} sides
 * @param {(row: Row) => string} nameOf
 * @param {(row: Row) => Child} show
 */
function sideBySide(title, sides, nameOf, show) {
  const [now, then] = sides.map((rows) => new Map(rows.map((row) => [nameOf(row), row])));
  const cell = (/** @type {Row | undefined} */ row) =>
    row ? show(row) : h("span.muted", "not there");
  /** @param {Row | undefined} row */
  const figures = (row) => row && JSON.stringify(row, SHOWN_KEYS);
  const isSame = (/** @type {string} */ name) => figures(now.get(name)) === figures(then.get(name));
  const names = [...new Set([...then.keys(), ...now.keys()])];
  /** @type {import("../parts/lists.js").Column<string>[]} */
  const columns = [
    { title, kind: "lead", cell: (name) => h("span.name", name) },
    { title: "Today", kind: "figure", cell: (name) => cell(now.get(name)) },
    { title: "After", kind: "figure", cell: (name) => cell(then.get(name)) },
  ];
  const changedFirst = [...names.filter((name) => !isSame(name)), ...names.filter(isSame)];
  return abridged(changedFirst, (rows) => table(columns, rows));
}

/** @param {Answer} answer */
function headroom({ before, after }) {
  if (!after.headroom.length)
    return h(
      "p.padded.muted",
      "No flavor is saved: see ",
      h("a", { href: href("headroom") }, "Headroom"),
      ".",
    );
  return sideBySide(
    "Flavor",
    [before.headroom, after.headroom],
    ({ flavor, aggregate }) => (aggregate ? `${flavor} in ${aggregate.name}` : flavor),
    headroomCount,
  );
}

/** @param {Answer} answer */
function survival({ before, after }) {
  const sides = [before.survival, after.survival];
  return sideBySide("Lost", sides, ({ name, uuid }) => name ?? uuid ?? "", survivalOutcome);
}
